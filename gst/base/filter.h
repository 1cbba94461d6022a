// What all the elements share: the choice of back end, the CUDA context, and one buffer out for
// each buffer in. GstBaseTransform passes on everything else about the main stream.
#pragma once

#include <gst/base/gstbasetransform.h>

#include <mutex>

#include "memory/gpu_context.h"
#include "support/debug.h"
#include "support/properties.h"
#include "support/thread_team.h"

namespace cudaops {

enum class BackendChoice { kAuto, kCuda, kCpu };

struct FilterSettings {
  BackendChoice backend;
  BackendChoice active_backend;
  int device_id;
  unsigned threads;
};

/// The GObject holds one of these, and its callbacks only forward to it. All functions but those
/// that say otherwise run on the main stream's thread, or while it is stopped.
class Filter {
 public:
  explicit Filter(GstElement* element);
  virtual ~Filter() = default;

  static GType type();
  /// Registers the class of an element, which has a static init_class().
  template <typename Element>
  static GType type_for(const char* name, GType base, GType implements = 0) {
    const auto init = [](void* self) { slot_of(self) = new Element(GST_ELEMENT_CAST(self)); };
    return register_class({name, base, Element::init_class, init, implements});
  }
  template <typename Element = Filter>
  static Element& of(void* element) {
    return static_cast<Element&>(*slot_of(element));
  }

  GstElement* element() const { return &transform_->element; }
  GstPad* sink_pad() const { return transform_->sinkpad; }
  GstPad* src_pad() const { return transform_->srcpad; }
  const GstSegment& segment() const { return transform_->segment; }
  GpuContext& gpu_context() { return gpu_context_; }
  template <typename Body>
  GstFlowReturn flow_of(Body body) {
    return error_boundary_.flow_of(element(), body);
  }
  /// From any thread. Null unless the CUDA back end is running.
  ObjectRef<GstAllocator> host_allocator();
  /// From any thread: lets go of the inputs that a job still running on the GPU holds.
  void release_inputs();

  // GStreamer's functions of these names, on its threads. They do not throw.
  virtual GstStateChangeReturn change_state(GstStateChange change);
  virtual GstFlowReturn chain(GstBuffer* buffer);
  virtual GstFlowReturn sink_event(GstEvent* event);
  virtual gboolean src_event(GstEvent* event);
  virtual gboolean query(GstPadDirection direction, GstQuery* query);
  virtual gboolean propose_allocation(GstQuery* decided, GstQuery* query);
  virtual GstCaps* fixate_caps(GstPadDirection direction, GstCaps* caps, GstCaps* other);
  virtual GstFlowReturn submit_input_buffer(gboolean is_discont, GstBuffer* buffer);
  virtual GstFlowReturn generate_output(GstBuffer** output);
  /// What the other pad can have while the one of this direction has `caps`. `filter` may be null,
  /// and is applied afterwards.
  virtual CapsRef transform_caps(GstPadDirection direction, GstCaps* caps, GstCaps* filter) const;

 protected:
  template <typename Element, typename Settings>
  static Properties<Settings> properties_of(void* klass, Guarded<Settings> Element::*settings) {
    return {klass, [=](void* self) { return &(of<Element>(self).*settings); }};
  }

  /// The buffer that generate_output() is to work on, or null.
  GstBuffer*& queued_buffer() const { return transform_->queued_buf; }
  DeviceContext& device() const { return *device_; }
  /// Differ from the input's only in cudaresize and cudatonemap. For configure() and later.
  GstCaps* output_caps() const { return output_caps_.get(); }
  /// Whether something downstream reads CUDA memory without waiting for the work queued on it.
  bool has_unsynced_consumer();
  /// Whether downstream knows only the caps of a frame, and not its GstVideoMeta.
  bool reader_needs_default_layout();
  bool has_caps(const GstCaps* caps) const { return caps_ && gst_caps_is_equal(caps_.get(), caps); }

  /// Makes device() ready. start() may call this if it knows the kind of media already.
  void choose_device(bool video);

  /// Adds to a latency query that upstream has answered. From any thread.
  virtual void add_own_latency(GstQuery* /*query*/) {}
  /// How many of its input buffers the element may keep after it has returned.
  virtual guint held_inputs() { return host_allocator() ? 1 : 0; }
  /// Whether downstream's offer to take a GstVideoCropMeta may be passed upstream.
  virtual bool reads_crop_meta() const { return false; }

  // These may throw Error.
  /// Sees each event of the main stream before it is passed on. Flushes come from any thread.
  virtual void observe(GstEvent* /*event*/) {}
  virtual void start() {}
  /// Builds the stream's state for these caps and the current device().
  virtual void configure(GstCaps* caps) = 0;
  /// Reports what that state has gathered, before a stop or a change of context drops it.
  virtual void conclude() {}
  /// Drops that state.
  virtual void unconfigure() = 0;
  /// Drops what has outlived unconfigure() in the device's memory, as the device is about to go.
  virtual void release_device() {}
  virtual void stop() {}
  /// Returns the buffer to push, or null to drop it.
  virtual BufferRef process(BufferRef buffer) = 0;

 private:
  static Filter*& slot_of(void* element);
  static void init_class(void* klass);

  void handle_start();
  void handle_stop();
  void handle_caps(GstCaps* caps, GstCaps* output_caps);
  BufferRef handle_buffer(BufferRef buffer);
  void drain();
  std::unique_ptr<DeviceContext> open_gpu(const FilterSettings& settings);
  void set_device(std::unique_ptr<DeviceContext> device);

  GstBaseTransform* transform_;
  GstPadChainFunction base_chain_;
  Guarded<FilterSettings> settings_;
  ErrorBoundary error_boundary_;
  GpuContext gpu_context_;
  ThreadTeam team_;
  CapsRef caps_;  ///< Null until negotiated.
  CapsRef output_caps_;
  bool device_is_for_video_ = false;
  // Each is found when it is first needed.
  std::optional<bool> has_unsynced_consumer_;
  std::optional<bool> reader_needs_default_layout_;
  std::atomic<bool> reader_may_have_changed_ = true;
  std::mutex device_mutex_;  ///< Held to replace the device, and to use it from another thread.
  std::unique_ptr<DeviceContext> device_;
};

/// Has the pipeline ask for the element's latency again.
void announce_latency(GstElement* element);

/// Adds an element's own latency to a query that upstream has answered.
void add_latency(GstQuery* query, GstClockTime own);

/// Names and describes an element's class, and gives it a debug category of that name.
void describe_element(void* element_class, const char* name, const char* long_name,
                      const char* classification, const char* description);

/// Adds the always pads. Call it before adding a request pad, so that a link tries `sink` first.
void add_main_pads(void* element_class, GstCaps* caps, GstCaps* other_sink_caps = nullptr);

}  // namespace cudaops
