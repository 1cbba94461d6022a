// Masks that are valid, but probably hide the wrong thing. Each kind gets one warning a run.
#pragma once

#include "base/orientation_tags.h"
#include "base/render/plan.h"
#include "memory/engine.h"

namespace cudaops {

class MaskWarnings {
 public:
  explicit MaskWarnings(GstElement* element) : element_(element) {}

  /// A mask is about to be laid on the stored frame of a stream with these tags.
  void check_orientation(const OrientationTags& tags);
  /// A mask is about to be used. `uses_alpha`: its alpha multiplies the frame's.
  void check(Engine& engine, const LayerFrame& mask, Channel channel, bool uses_alpha);

 private:
  void check_alpha(Engine& engine, const LayerFrame& mask, Channel channel);

  GstElement* element_;
  bool warned_of_orientation_ = false;
  /// The caps and channel whose first frame has been looked at.
  std::shared_ptr<const VideoStream> checked_stream_;
  Channel checked_channel_ = Channel::kColor;
  bool warned_of_alpha_ = false;
};

}  // namespace cudaops
