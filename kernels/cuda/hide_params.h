// The parameters of the kernels in average.cu, hide.cu and stencil.cu.
#pragma once

#include "core/hide_args.h"
#include "cuda/box_list.h"
#include "cuda/tuning.h"

namespace cudaops::cuda {

/// How each sheet is cut into pieces for hiding, one for each block of threads.
struct Pieces {
  struct OfSheet {
    int first;  ///< The number of its first piece; INT32_MAX past the last sheet.
    int in_row;
  };

  std::array<OfSheet, kComponents> sheets;

  constexpr int sheet_of(int piece) const {
    return (piece >= sheets[1].first ? 1 : 0) + (piece >= sheets[2].first ? 1 : 0) +
           (piece >= sheets[3].first ? 1 : 0);
  }
};

/// How the frame's blocks are shared out for averaging.
struct Teams {
  struct OnSheet {
    int across;      ///< Threads side by side.
    int per_across;  ///< 2^16 over that, rounded up.
    int down;
    int rows_in_part;
  };

  Rect blocks;
  int size_bits;
  std::array<OnSheet, kComponents> sheets;
  int parts;  ///< A block too large for one block of threads is summed in so many bands of rows.
  std::uint32_t* part_sums;  ///< `parts` for each mean.

  constexpr int size() const { return 1 << size_bits; }
};

/// Each lane's means lie together, so that a spline's four are neighbours.
constexpr int place_of_mean(const Veil& veil, int lane, int x, int y) {
  return (lane * veil.block_rows + y) * veil.block_columns + x;
}

}  // namespace cudaops::cuda
