// The parameters of the kernels in average.cu, redact.cu and coverage.cu.
#pragma once

#include "core/redact_args.h"
#include "cuda/tuning.h"

namespace cudaops::cuda {

/// Boxes that fit among a kernel's arguments need no copy of their own.
struct BoxList {
  static constexpr int kInline = 384;

  int count;
  const Box* uploaded;  ///< Null if they are here.
  std::array<Box, kInline> boxes;

  constexpr const Box* data() const { return uploaded != nullptr ? uploaded : boxes.data(); }
  constexpr Box operator[](int i) const { return uploaded != nullptr ? uploaded[i] : boxes[i]; }
};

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

  constexpr int size() const { return 1 << size_bits; }
};

/// From a plane's first. Each lane's means lie together, so that a spline's four are neighbours.
constexpr int place_of_mean(const RedactArgs& args, int lane, int x, int y) {
  return (lane * args.block_rows + y) * args.block_columns + x;
}

}  // namespace cudaops::cuda
