// Masks that are valid, but probably hide the wrong thing. Each kind gets one warning a run.
#pragma once

#include "base/render/plan.h"
#include "memory/engine.h"

namespace cudaops {

class MaskWarnings {
 public:
  explicit MaskWarnings(GstElement* element) : element_(element) {}

  /// Sees the main stream's serialized events.
  void observe(GstEvent* event);
  /// A mask is about to be used. `uses_alpha`: its alpha multiplies the frame's.
  void check(Engine& engine, const LayerFrame& mask, Channel channel, bool uses_alpha);

 private:
  void check_orientation();
  void check_alpha(Engine& engine, const LayerFrame& mask, Channel channel);

  GstElement* element_;
  std::string stream_orientation_;
  std::string global_orientation_;
  bool orientation_is_checked_ = false;
  bool warned_of_orientation_ = false;
  /// The caps and channel whose first frame has been looked at.
  std::shared_ptr<const VideoStream> checked_stream_;
  Channel checked_channel_ = Channel::kColor;
  bool warned_of_alpha_ = false;
};

}  // namespace cudaops
