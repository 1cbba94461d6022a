// The base of elements whose output has other caps than their input. It shares the choice of back
// end with all filters, and the pools and transfers with VideoFilter.
#pragma once

#include "base/filter.h"
#include "memory/frame_writer.h"

namespace cudaops {

class Converter : public Filter {
 public:
  using Filter::Filter;

  static Converter& of(void* element) { return static_cast<Converter&>(Filter::of(element)); }

  // From any thread.
  /// What the other pad can have while the one of this direction has `caps`, best first.
  virtual CapsRef counterpart(GstPadDirection direction, const GstCaps* caps) const = 0;
  /// The fixed caps to send for `input`, out of those that downstream takes of its counterpart.
  virtual CapsRef choose(const GstCaps* /*input*/, CapsRef possible) const {
    return CapsRef(gst_caps_fixate(possible.release()));
  }

  void observe(GstEvent* event) override;
  /// Upstream has been told that any layout will do, whatever the reader takes.
  void note_video_meta_offer() { has_offered_video_meta_ = true; }

 protected:
  /// Comes before the first frame of new caps, or of a new device. Throws Error if it cannot be
  /// done.
  virtual void prepare(const VideoStream& from, const VideoStream& to) = 0;
  /// Asked for each frame whose format, range and matrix stay the same: whether it may pass
  /// untouched.
  virtual bool changes_nothing() { return true; }
  /// Queues the kernels that write all of `dst`. `input` is for its times and flags.
  virtual void convert(Job& job, GstBuffer* input, const Image& src, const Image& dst) = 0;

 private:
  struct State {
    State(GstCaps* input, GstCaps* output, DeviceContext& device);

    VideoStream from;
    VideoStream to;
    bool same_codes;
    FrameWriter writer;
  };

  void configure(GstCaps* caps) override;
  void unconfigure() override { state_.reset(); }
  BufferRef process(BufferRef buffer) override;

  std::optional<State> state_;
  bool has_offered_video_meta_ = false;
};

}  // namespace cudaops

struct GstCudaOpsConverter {
  GstCudaOpsFilter parent;
};

struct GstCudaOpsConverterClass {
  GstCudaOpsFilterClass parent;
};

GType gst_cuda_ops_converter_get_type();
