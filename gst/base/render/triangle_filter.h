// The triangle filter of one axis, as the table that kernels read.
#pragma once

#include <vector>

#include "core/scaling.h"

namespace cudaops {

struct Axis {
  int origin;  ///< The first source pixel that counts.
  int from;    ///< In pixels, as is `to`.
  int to;
  int shift = 0;            ///< log2 of the source pixels that one sample covers.
  bool interlaced = false;  ///< Samples alternate between two fields.
  /// For a result that is itself subsampled: each output is the mean of this many pixels.
  int cell = 1;
  int first_pixel = 0;  ///< Of the first output.

  int outputs() const { return (to - first_pixel) / cell; }
  bool operator==(const Axis&) const = default;
};

/// Laid out as Taps says, with the margins.
struct TapTable {
  std::vector<std::int32_t> firsts;
  std::vector<float> weights;
  int count = 0;

  int pitch() const { return static_cast<int>(firsts.size()); }
  /// The first sample that an output reads.
  int begin(int output) const { return firsts[Taps::kMargin + output]; }
  int end(int output) const { return begin(output) + count; }
};

/// Pixel centres are aligned, the triangle is widened by the shrink, and weights are renormalised
/// at the edges. A sample has the weight of all the pixels that it covers.
TapTable triangle_filter(const Axis& axis);

}  // namespace cudaops
