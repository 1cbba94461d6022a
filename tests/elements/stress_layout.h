// The pipeline of one round of the stress test, and what its frames must be.
#pragma once

#include "elements/buffers.h"
#include "elements/mask_history.h"
#include "support/test.h"

namespace test {

/// Main frame n, its mask and its layer are all of value n, and the layer covers the first pixel.
struct Layout {
  enum class Neighbour { kNone, kQueue, kTee, kValve, kVideorate, kConcat, kSelector };
  enum class Mask { kOwnSource, kSharedWithLayer, kSharedWithMain, kSwapped };

  static constexpr int kFrames = 250;
  /// The value of each mask that is swapped in.
  static constexpr int kSwappedMask = 100;

  /// Every fourth round has no neighbours, and so the strictest checks and the widest operations.
  static Layout draw(int seed);

  std::string description() const;
  GstClockTime frame_time() const { return GST_SECOND / fps(); }
  int fps() const { return live ? 500 : 25; }
  bool has(Neighbour neighbour) const { return std::ranges::count(neighbours, neighbour) != 0; }

  bool forks() const {
    return has(Neighbour::kTee) || mask == Mask::kSharedWithLayer || mask == Mask::kSharedWithMain;
  }
  bool is_plain() const;
  /// Each frame waits for its mask and its layer.
  bool waits() const;
  bool is_lossless() const;
  /// Fails unless frame n has a mask: its own, where times allow that to be told.
  void check_frame(GstBuffer* buffer, const GstCaps* caps, int n,
                   const MaskHistory<kFrames>& masks) const;

  bool live = false;
  bool queues = true;  ///< After each tee that feeds two of the element's pads.
  bool black = false;  ///< The mask's on-missing.
  Mask mask = Mask::kOwnSource;
  const char* schedule = "";  ///< Of the layer. It shows the same frames, by another way.
  std::array<Neighbour, 3> neighbours{};  ///< Before the main pad, the mask and the layer.
};

}  // namespace test
