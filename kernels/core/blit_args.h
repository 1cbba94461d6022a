// Filling rectangles of planes, each from one plane: copied, or filtered. No colour is worked out.
#pragma once

#include <span>

#include "core/scaling.h"

namespace cudaops {

/// What a table of taps across says of the source samples that its outputs read. Components may
/// alternate in a row, so its firsts may fall, and each holds the step between its taps too.
struct BlitWindow {
  static constexpr int kSamples = 248;
  static constexpr int kStepShift = 28;  ///< The step less 1 lies above this bit of a first.

  std::int16_t behind = 0;   ///< No later output reads further before an output's first tap.
  std::int16_t ahead = 0;    ///< Nor it or an earlier one this far past it.
  std::int16_t outputs = 0;  ///< So many, at least 4, read within kSamples.
};

struct Blit {
  Plane src;        ///< From the corner of what is copied, or from the origin of what is filtered.
  Plane dst;        ///< From the corner.
  int columns = 0;  ///< Samples, or for a copy bytes.
  int rows = 0;

  // A copy has none of these. The order of the arithmetic is that of a Scaling.
  Taps across;  ///< From the corner.
  Taps down;
  BlitWindow window;
  Sample sample;              ///< Of the source: little-endian codes.
  std::uint8_t dst_step = 1;  ///< In samples. Those between are left alone.
  int src_begin = 0;          ///< The samples of a row that may be read. They hold all taps.
  int src_end = 0;
  float gain = 1;  ///< From the source's codes to the target's.
  float lift = 0;

  constexpr bool is_copy() const { return across.count == 0; }

  constexpr int first_tap(int column) const {
    return across.firsts[column] & ((1 << BlitWindow::kStepShift) - 1);
  }
  constexpr int tap_step(int column) const {
    return (across.firsts[column] >> BlitWindow::kStepShift) + 1;
  }

  /// These bound the samples that the outputs from one column to another read.
  constexpr int begin_of(int first) const {
    return std::max(first_tap(first) - window.behind, src_begin);
  }
  constexpr int end_of(int last) const { return std::min(first_tap(last) + window.ahead, src_end); }
};

struct BlitArgs {
  std::span<const Blit> blits;  ///< In host memory. None is empty, and no two share a sample.
  Sample sample;                ///< Of the target.
};

}  // namespace cudaops
