// One element, driven from the test's own thread through GstHarness. Nothing is live.
#pragma once

#include <gst/check/gstharness.h>

#include <map>

#include "elements/buffers.h"
#include "elements/messages.h"
#include "support/test.h"

namespace test {

/// Sets properties written as for gst-launch: "a=1 b=2".
void set_properties(void* object, const std::string& properties);

/// Each element, set so that it has work to do on a frame.
std::vector<std::string> every_element();

BufferRef timed(BufferRef buffer, GstClockTime timestamp,
                GstClockTime duration = GST_CLOCK_TIME_NONE);

class Rig {
 public:
  /// `description` is as for gst-launch; the back end is the one under test unless it names one.
  explicit Rig(const std::string& description);
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  GstElement* element() const { return element_.get(); }
  /// The harness of a sink pad, which is requested if need be.
  GstHarness* pad(const std::string& name = "sink");
  void set_pad(const std::string& name, const std::string& properties);
  void release(const std::string& name);
  /// Takes the element to NULL and unlinks it. The next use of a pad starts it again.
  void stop();

  void set_caps(const std::string& caps, const std::string& name = "sink");
  /// Sets the caps, and then sends an image-orientation tag.
  void set_orientation(const std::string& caps, const std::string& tag,
                       const std::string& name = "sink");
  GstFlowReturn push(BufferRef buffer, const std::string& name = "sink");
  GstFlowReturn push(const Picture& picture, GstClockTime timestamp, GstClockTime duration,
                     const std::string& name = "sink");
  void end(const std::string& name = "sink");
  /// One frame, then the end of the stream.
  void still(const std::string& name, const Picture& picture, const std::string& properties = "",
             Where where = Where::kSystem);

  /// Null if no buffer has come out.
  BufferRef pull();
  /// Sends a main frame through. If not `writable`, checks that the input is left as it was; if so,
  /// that the bytes between rows are.
  Picture run(const Picture& main, Where where = Where::kSystem, bool writable = true);

  /// Is given each main frame that run() sends.
  void set_dresser(std::function<void(GstBuffer*)> dress) { dress_ = std::move(dress); }

  Messages& messages();
  /// Fails unless `flow` is a refusal, no frame has left, and one error names the cause.
  void expect_refusal(GstFlowReturn flow, const std::string& cause);

 private:
  ObjectRef<GstElement> element_;
  ObjectRef<GstBus> bus_;
  std::map<std::string, GstHarness*> harnesses_;
  std::map<std::string, std::string> caps_;
  Messages messages_;
  std::function<void(GstBuffer*)> dress_;
};

}  // namespace test
