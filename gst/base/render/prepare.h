// Making the frames of layers ready for a kernel, with as little work as possible.
#pragma once

#include "base/render/scalings.h"

namespace cudaops {

/// Takes each frame through the stages that its View needs: those of stages.h, and then scaling.
/// Keying, converting and scaling are left to the kernel that draws, if that can do them; the last
/// two only until a frame has proved to be held.
class Preparer {
 public:
  /// Fills in each layer's image, and its scaling if it still needs one. Returns what else the last
  /// layer needs.
  LateStages prepare(Job& job, const Target& target, std::span<PlannedLayer> layers);

 private:
  LateStages prepare_plain(Job& job, const Target& target, PlannedLayer& planned, const Rect& part,
                           bool may_defer);
  void prepare_scaled(Job& job, PlannedLayer& planned, const Staged& staged, bool may_defer);
  void defer_scaling(Job& job, PlannedLayer& planned, const Staged& staged);
  Image scale_stamp(Job& job, PlannedLayer planned, const Staged& staged, Scratch& memory);
  Image scale(Job& job, const PlannedLayer& planned, const Staged& staged, Product& product);

  Scalings scalings_;
  Products products_;
  Scratch halfway_;
  std::uint64_t last_converted_ = 0;  ///< The content of the last lone layer that needed it.
};

}  // namespace cudaops
