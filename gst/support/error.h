// Errors travel as exceptions inside the plugin, and become bus messages at its edge.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <new>
#include <sstream>
#include <stdexcept>
#include <string>

namespace cudaops {

template <typename... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

class Error : public std::runtime_error {
 public:
  /// `code` is a GstCoreError or its like. The parts make the text.
  Error(auto code, const auto&... parts) requires(sizeof...(parts) > 0)
      : std::runtime_error(text(parts...)), domain_(domain_of(code)), code_(code) {}

  /// Takes the element's object lock.
  void post(GstElement* element, GstMessageType type = GST_MESSAGE_ERROR) const {
    gst_element_message_full(element, type, domain_, code_, g_strdup(what()), nullptr, "cudaops",
                             G_OBJECT_TYPE_NAME(element), 0);
  }

 private:
  static GQuark domain_of(GstCoreError /*code*/) { return GST_CORE_ERROR; }
  static GQuark domain_of(GstLibraryError /*code*/) { return GST_LIBRARY_ERROR; }
  static GQuark domain_of(GstResourceError /*code*/) { return GST_RESOURCE_ERROR; }
  static GQuark domain_of(GstStreamError /*code*/) { return GST_STREAM_ERROR; }

  GQuark domain_;
  int code_;
};

/// Thrown to give up on a buffer without an error message of its own.
struct FlowStop {
  GstFlowReturn flow;
};

void post_warning(GstElement* element, const auto&... parts) {
  Error(GST_STREAM_ERROR_FAILED, parts...).post(element, GST_MESSAGE_WARNING);
}

/// Stands between a stream's work and GStreamer. One fault makes much fail after it, so only the
/// first error is posted.
class ErrorBoundary {
 public:
  /// The flow that body returns or throws, or GST_FLOW_ERROR for anything else that it throws.
  template <typename Body>
  GstFlowReturn flow_of(GstElement* element, Body body) noexcept {
    try {
      return body();
    } catch (const FlowStop& stop) {
      return stop.flow;
    } catch (const Error& error) {
      report(element, error);
    } catch (const std::bad_alloc&) {
      report(element, Error(GST_RESOURCE_ERROR_NO_SPACE_LEFT, "Out of host memory."));
    } catch (const std::exception& error) {
      report(element, Error(GST_LIBRARY_ERROR_FAILED, error.what()));
    }
    return GST_FLOW_ERROR;
  }

  /// For a body with no flow. Returns false if it throws.
  template <typename Body>
  bool run(GstElement* element, Body body) noexcept {
    const auto flowing = [&] {
      body();
      return GST_FLOW_OK;
    };
    return flow_of(element, flowing) == GST_FLOW_OK;
  }

  /// The stream starts afresh, and its next error is news again.
  void rearm() { has_posted_ = false; }

 private:
  void report(GstElement* element, const Error& error) {
    if (!has_posted_.exchange(true)) error.post(element);
  }

  std::atomic<bool> has_posted_ = false;
};

}  // namespace cudaops
