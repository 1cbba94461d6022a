// The parameters of the kernels in average.cu, hide.cu and coverage.cu.
#pragma once

#include "core/redact_args.h"
#include "cuda/box_list.h"
#include "cuda/tuning.h"

namespace cudaops::cuda {

/// How each plane is cut into pieces for redaction, one for each block of threads.
struct Pieces {
  struct OfPlane {
    int first;  ///< The number of its first piece; INT32_MAX past the last plane.
    int in_row;
  };

  std::array<OfPlane, kComponents> planes;

  constexpr int plane_of(int piece) const {
    return (piece >= planes[1].first ? 1 : 0) + (piece >= planes[2].first ? 1 : 0) +
           (piece >= planes[3].first ? 1 : 0);
  }
};

/// How the frame's blocks are shared out for averaging.
struct Teams {
  struct OnPlane {
    int across;      ///< Threads side by side.
    int per_across;  ///< 2^16 over that, rounded up.
    int down;
    int rows_in_part;
  };

  Rect blocks;
  int size_bits;
  std::array<OnPlane, kComponents> planes;
  int parts;  ///< A block too large for one block of threads is summed in so many bands of rows.
  std::uint32_t* part_sums;  ///< `parts` for each mean.

  constexpr int size() const { return 1 << size_bits; }
};

/// Each lane's means lie together, so that a spline's four are neighbours.
constexpr int place_of_mean(const RedactParams& params, int lane, int x, int y) {
  return (lane * params.block_rows + y) * params.block_columns + x;
}

}  // namespace cudaops::cuda
