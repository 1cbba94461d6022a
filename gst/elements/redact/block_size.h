// The size of the blocks of pixelation and blur.
#pragma once

#include "base/side/timeline.h"
#include "core/image.h"

namespace cudaops {

/// The automatic size only ever doubles or halves. Each grid is then part of the finest, and many
/// frames of one face tell no more than that would.
class BlockSize {
 public:
  /// `widest` is the longest of the shorter sides of what is hidden, in pixels.
  int next(int wanted, double widest, const Image& frame, Time now) {
    const auto rounded = [](int size) { return divide_up(size, 4) * 4; };
    if (wanted != 0) return rounded(wanted);
    const int least = rounded(divide_up(std::min(frame.width, frame.height), 16));
    // Wherever it lies on the grid, a side of 4 blocks meets at most 5.
    constexpr double kRoundingError = 1e-6;
    int scale = 1;
    while (4.0 * least * scale < widest - kRoundingError) scale *= 2;
    constexpr Time kSteadyFor = 2'000'000'000;
    if (scale >= scale_ || now - needed_at_ > kSteadyFor) {
      scale_ = scale;
      needed_at_ = now;
    }
    return least * scale_;
  }

 private:
  int scale_ = 1;
  Time needed_at_ = 0;
};

}  // namespace cudaops
