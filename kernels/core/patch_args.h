// Filling rectangles of planes, each from one plane of like samples. No colour is worked out.
#pragma once

#include <span>

#include "core/scaling.h"

namespace cudaops {

/// Columns are samples. Where U and V alternate, each pair of columns is a group; elsewhere each
/// column is.
struct Patch {
  Plane src;  ///< From the corner of what is copied, or from the origin of what is filtered.
  Plane dst;  ///< From the corner.
  int columns = 0;
  int rows = 0;

  // A copy has none of these. The order of the arithmetic is that of a Scaling.
  Taps across;  ///< In groups, from the corner. Not steep.
  Taps down;
  int group_shift = 0;  ///< log2 of the columns in a group.
  float shrink = 0;     ///< Over n groups, `across.firsts` rises by at most n * shrink + 2.
  int src_begin = 0;    ///< The columns that may be read. They hold all taps.
  int src_end = 0;

  constexpr bool is_copy() const { return across.count == 0; }

  /// The first source column that a column reads.
  constexpr int first_tap(int column) const {
    return (across.firsts[column >> group_shift] << group_shift) + (column & group_shift);
  }
};

struct PatchArgs {
  std::span<const Patch> patches;  ///< In host memory. None is empty, and no two overlap.
  Sample sample;                   ///< Little-endian codes.
};

}  // namespace cudaops
