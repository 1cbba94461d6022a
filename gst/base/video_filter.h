// The base of the elements that draw on their main stream. It waits for the side pads' frames, has
// the element say what to draw, and finds the memory to draw in.
#pragma once

#include "base/filter.h"
#include "base/orientation_tags.h"
#include "base/render/renderer.h"
#include "base/side/pad_source.h"
#include "memory/frame_writer.h"

namespace cudaops {

class VideoFilter : public Filter, protected PadSource::Placer {
 public:
  explicit VideoFilter(GstElement* element);

  static GType type();

 protected:
  GstStateChangeReturn change_state(GstStateChange change) override;
  gboolean src_event(GstEvent* event) override;
  void add_own_latency(GstQuery* query) override { side_pads_.add_latency(query); }
  void observe(GstEvent* event) override;

  PadSource& side_pads() { return side_pads_; }
  /// What to draw on a frame that is not withheld.
  virtual Drawing prepare(const MainFrame& frame, std::span<const SideFrame> side_frames) = 0;
  Drawing drawing_of(Pass pass, const MainFrame& frame);
  Renderer& renderer() { return state_->renderer; }

  void start() override;
  void configure(GstCaps* caps) override;
  void unconfigure() override { state_.reset(); }
  BufferRef process(BufferRef buffer) override;
  void stop() override { side_pads_.forget_pads(); }

 private:
  static void init_class(void* klass);

  struct State {
    State(GstCaps* caps, DeviceContext& device)
        : video(parse_video_caps(caps, "sink")), writer(device) {}

    VideoStream video;
    FrameWriter writer;
    Renderer renderer;
  };

  OrientationTags tags_;
  PadSource side_pads_;
  std::optional<State> state_;
};

/// Adds a template for side pads. With null they take the caps that any video pad does.
void add_request_pad(void* element_class, const char* name, GType pad_type,
                     GstCaps* caps = nullptr);

}  // namespace cudaops
