// The base of the elements that change pixels: side pads, and where the output goes.
#pragma once

#include <map>

#include "base/filter.h"
#include "base/painter/preparation.h"
#include "base/painter/seeks.h"
#include "base/painter/side_pads.h"
#include "memory/pools.h"

namespace cudaops {

struct PainterSettings {
  guint64 latency;
};

/// A side pad, and what it shows on the current main frame.
struct Shown {
  GstPad* pad;
  std::shared_ptr<const SideFrame> frame;
  Preparation* preparation;
};

class Painter : public Filter {
 public:
  explicit Painter(GstElement* element) : Filter(element), pads_(element) {}

  static Painter& of(void* element) { return static_cast<Painter&>(Filter::of(element)); }

  Guarded<PainterSettings>& painter_settings() { return settings_; }
  SidePads& pads() { return pads_; }

  // From any thread.
  /// The main stream is about to be sought.
  void expect_seek(GstEvent* seek);
  void cancel_seek(guint32 seqnum);
  void add_latency(GstQuery* answered_by_main);

  void observe(GstEvent* event) override;

 protected:
  /// Decides the work for a frame of this shape, and returns the area that it may change.
  /// `shown` lasts until paint() has returned.
  virtual Rect plan(const Image& shape, const std::vector<Shown>& shown) = 0;
  /// Queues that work. The canvas may hold nothing outside that area.
  virtual void paint(Job& job, const Canvas& canvas) = 0;
  /// For paint() to use.
  Scratch& scratch() { return state_->scratch; }

 private:
  struct PadState {
    ObjectRef<GstPad> pad;
    Preparation preparation;
  };

  /// Built from the caps.
  struct State {
    VideoStream video;
    OutputPool pool;
    Scratch staging;
    Scratch scratch;
    std::map<GstPad*, PadState> pads;
    Latency upstream;
  };

  void start() override;
  void configure(GstCaps* caps) override;
  void unconfigure() override { state_.reset(); }
  BufferRef process(BufferRef buffer) override;

  void follow_seek(GstEvent* segment_event);
  Demand demand_of(GstBuffer* buffer);
  bool collect(GstBuffer* buffer, std::vector<Shown>& shown);
  BufferRef render(BufferRef input, const Rect& area);

  Guarded<PainterSettings> settings_;
  Guarded<Seeks> seeks_;
  SidePads pads_;
  std::optional<State> state_;
  Moment moment_;  ///< Of the last frame that had a time.
  bool warned_of_drop_ = false;
};

/// Adds the always pads, and a template for request pads of `pad_type`.
void add_painter_pads(void* element_class, const char* name_template, GType pad_type);

}  // namespace cudaops

struct GstCudaOpsPainter {
  GstCudaOpsFilter parent;
};

struct GstCudaOpsPainterClass {
  GstCudaOpsFilterClass parent;
};

GType gst_cuda_ops_painter_get_type();
