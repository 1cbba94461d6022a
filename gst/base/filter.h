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

/// The GObject holds one of these, and its callbacks only forward to it. Virtual functions may
/// throw Error. All but those that say otherwise run on the main stream's thread, or while it is
/// stopped.
class Filter {
 public:
  explicit Filter(GstElement* element) : element_(element), gpu_context_(element) {}
  virtual ~Filter() = default;

  static Filter& of(void* element);

  Guarded<FilterSettings>& filter_settings() { return settings_; }
  GpuContext& gpu_context() { return gpu_context_; }
  ErrorBoundary& error_boundary() { return error_boundary_; }
  template <typename Body>
  GstFlowReturn flow_of(Body body) {
    return error_boundary_.flow_of(element_, body);
  }
  /// From any thread. Null unless the CUDA back end is running.
  ObjectRef<GstAllocator> host_allocator();

  void handle_start();
  void handle_stop();
  void handle_caps(GstCaps* caps, GstCaps* output_caps);
  BufferRef handle_buffer(BufferRef buffer);
  /// Lets go of the inputs that a job still running on the GPU holds.
  void drain();
  /// The same from another thread.
  void release_inputs();

  /// Sees each event of the main stream before it is passed on. Flushes come from any thread.
  virtual void observe(GstEvent* /*event*/) {}
  /// How many of its input buffers the element may keep after it has returned.
  virtual guint held_inputs();
  /// Whether downstream's offer to take a GstVideoCropMeta may be passed upstream.
  virtual bool reads_crop_meta() const { return false; }
  /// From any thread: an element downstream has been linked, or wants something else.
  void note_reconfigure() { reader_may_have_changed_ = true; }

 protected:
  GstElement* element() const { return element_; }
  const GstSegment& segment() const { return GST_BASE_TRANSFORM_CAST(element_)->segment; }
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
  std::unique_ptr<DeviceContext> open_gpu(const FilterSettings& settings);
  void set_device(std::unique_ptr<DeviceContext> device);

  GstElement* element_;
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

/// Names and describes an element's class, and gives it a debug category of that name.
void describe_element(void* element_class, const char* name, const char* long_name,
                      const char* classification, const char* description);

/// Adds the always pads. Call it before adding a request pad, so that a link tries `sink` first.
void add_main_pads(void* element_class, GstCaps* caps, GstCaps* other_sink_caps = nullptr);

}  // namespace cudaops

struct GstCudaOpsFilter {
  GstBaseTransform parent;
  cudaops::Filter* filter;  ///< Made by the final class's init; deleted by this one.
};

using GstCudaOpsFilterClass = GstBaseTransformClass;

GType gst_cuda_ops_filter_get_type();
