// The geometry of scaling along one axis.
#pragma once

#include <algorithm>

#include "core/pixel_args.h"

namespace cudaops {

/// Positions are counted in 1 / (2 * to) of a source pixel, which makes every weight a whole
/// number: a weight that should be zero is zero. Sizes up to kMaxSize keep them within an int.
struct TriangleFilter {
  static constexpr int kMaxSize = 16384;

  int from;
  int to;

  constexpr int radius() const { return 2 * std::max(from, to); }
  constexpr int centre(int output) const { return (2 * output + 1) * from; }

  /// No output pixel has more.
  constexpr int most_taps() const { return divide_up(radius(), to); }

  /// The first source pixel that has weight in an output pixel.
  constexpr int begin(int output) const {
    return std::max(0, centre(output) - radius() + to) / (2 * to);
  }

  /// One past the last.
  constexpr int end(int output) const {
    return std::min(from, (centre(output) + radius() + to - 1) / (2 * to));
  }
};

constexpr TriangleFilter horizontal_filter(const ScaleArgs& args) {
  return {args.src.width, args.width};
}

constexpr TriangleFilter vertical_filter(const ScaleArgs& args) {
  return {args.src.height, args.height};
}

/// The source pixels that a scaling reads.
constexpr Rect source_area(const ScaleArgs& args) {
  const TriangleFilter across = horizontal_filter(args);
  const TriangleFilter down = vertical_filter(args);
  return {across.begin(args.window.left), down.begin(args.window.top),
          across.end(args.window.right - 1), down.end(args.window.bottom - 1)};
}

}  // namespace cudaops
