// The base of the elements that draw on their main stream. It asks its sources what shows on each
// frame, and hands their plan to the renderer.
#pragma once

#include "base/filter.h"
#include "base/orientation_tags.h"
#include "base/render/renderer.h"
#include "base/side/pad_source.h"

namespace cudaops {

class VideoFilter : public Filter, protected PadSource::Placer {
 public:
  explicit VideoFilter(GstElement* element) : Filter(element), side_pads_(element, *this) {}

  static VideoFilter& of(void* element) { return static_cast<VideoFilter&>(Filter::of(element)); }

  PadSource& side_pads() { return side_pads_; }

  void observe(GstEvent* event) override;

 protected:
  /// For the constructor. Its layers lie under those of the side pads and of earlier sources.
  void add_source_below(LayerSource& source) { sources_.insert(sources_.begin(), &source); }
  /// Says what kind of work a frame gets, before the sources add their layers.
  virtual void begin_plan(Plan& plan, const MainFrame& frame) = 0;

  void start() override;
  void configure(GstCaps* caps) override;
  BufferRef process(BufferRef buffer) override;
  void stop() override { side_pads_.forget_pads(); }

 private:
  void unconfigure() override { renderer_.reset(); }

  OrientationTags tags_;
  PadSource side_pads_;
  std::vector<LayerSource*> sources_{&side_pads_};
  std::optional<Renderer> renderer_;
};

/// Has the pipeline ask for the element's latency again.
void announce_latency(GstElement* element);

/// Adds the always pads, and a template for request pads of `pad_type`.
void add_video_filter_pads(void* element_class, const char* name_template, GType pad_type,
                           GstCaps* other_sink_caps = nullptr);

}  // namespace cudaops

struct GstCudaOpsVideoFilter {
  GstCudaOpsFilter parent;
};

struct GstCudaOpsVideoFilterClass {
  GstCudaOpsFilterClass parent;
};

GType gst_cuda_ops_video_filter_get_type();
