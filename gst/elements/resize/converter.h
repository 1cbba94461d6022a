// The stream of cudaresize or cudatonemap: its caps, tags and times, and what each frame becomes.
#pragma once

#include "base/filter.h"
#include "base/orientation_tags.h"
#include "base/render/renderer.h"
#include "elements/resize/deinterlacer.h"
#include "elements/resize/metas.h"
#include "elements/resize/settings.h"
#include "memory/colour_tables.h"
#include "memory/frame_writer.h"

namespace cudaops::resize {

class Converter : public Filter {
 public:
  static GType type();

 protected:
  /// Unless it `resizes`, it keeps the size and the kind of memory, and prefers SDR.
  Converter(GstElement* element, bool resizes) : Filter(element), resizes_(resizes) {}

  Guarded<Settings> settings_;

 private:
  struct State {
    State(GstCaps* input, GstCaps* output, DeviceContext& device, bool heeds_sites);

    VideoStream from;
    VideoStream to;
    std::optional<ChromaSite> from_site;
    ChromaSite to_site;
    bool from_cuda;
    bool to_cuda;
    bool same_codes;
    FrameWriter writer;
  };

  /// What outlasts a change of caps.
  struct DeviceState {
    explicit DeviceState(DeviceContext& device) : exposure(device) {}

    AutoExposure exposure;
    ColourTables tables;
    Renderer renderer;
    Deinterlacer deinterlacer;
  };

  /// What the output's caps were chosen for.
  struct Negotiated {
    CapsRef open;  ///< All but the size is fixed.
    Cutout cutout;
    int frames = 0;
    bool doubles = false;
    bool keeps_light = true;
  };

  /// An interlaced frame that waits for the next. The deinterlacer has its pixels.
  struct Waiting {
    BufferRef metadata;
    Request request;
    MemoryKind memory;
    ObjectRef<GstObject> context;  ///< Keeps the memory's.
    bool is_top_first;
  };

  static void init_class(void* klass);

  GstFlowReturn sink_event(GstEvent* raw) override;
  void add_own_latency(GstQuery* query) override { add_latency(query, latency_); }
  gboolean propose_allocation(GstQuery* decided, GstQuery* query) override;
  CapsRef transform_caps(GstPadDirection direction, GstCaps* caps, GstCaps* filter) const override;
  GstCaps* fixate_caps(GstPadDirection direction, GstCaps* input, GstCaps* possible) override;
  GstFlowReturn submit_input_buffer(gboolean is_discont, GstBuffer* buffer) override;
  GstFlowReturn generate_output(GstBuffer** output) override;

  void configure(GstCaps* caps) override;
  void conclude() override;
  void unconfigure() override { state_.reset(); }
  void release_device() override;
  void stop() override;
  BufferRef process(BufferRef buffer) override;

  GstFlowReturn receive(EventRef& event);
  void receive(GstBuffer* frame);
  void check_downstream(GstCaps* input) const;
  Request request_for(const VideoStream& stream, GstBuffer* frame) const;
  bool keeps_light(const Settings& settings) const;
  bool doubles_rate() const { return has_had_fields_ && request_.settings.frames() == 2; }
  bool needs_other_caps();
  void send_tags();
  bool feeds_detections();

  ResizeStep step_for(const Request& request, bool interlaced) const;
  MemoryKind memory_for(GstBuffer* input);
  bool keeps_samples(const Request& request, const ResizeStep& step);
  BufferRef convert(BufferRef input, const VideoStream& stream);
  /// `next` is the frame after it, or null.
  BufferRef deinterlace(Waiting frame, GstBuffer* next, const VideoStream& stream);
  void push_waiting();
  void render(Job& job, const Image& src, const Image& dst, const Request& request,
              const ResizeStep& step, GstBuffer* times);
  BufferRef describe(BufferRef output, const ResizeStep& step, bool is_new);

  const bool resizes_;
  std::atomic<GstClockTime> latency_ = 0;

  std::optional<State> state_;
  std::optional<DeviceState> on_device_;
  Negotiated negotiated_;
  Request request_{};  ///< For the newest frame, or caps.
  OrientationTags tags_;
  Orientation sent_orientation_;
  std::optional<Waiting> waiting_;
  BufferRef second_field_;
  MetaMover metas_;
  std::optional<bool> feeds_detections_;
  bool has_had_fields_ = false;  ///< Under these caps. NVDEC calls progressive clips mixed.
  /// Upstream has been told that any layout will do, whatever the reader takes.
  bool has_offered_video_meta_ = false;
};

}  // namespace cudaops::resize
