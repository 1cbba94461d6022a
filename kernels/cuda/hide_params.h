// The parameters of the kernels in average.cu, hide.cu and stencil.cu.
#pragma once

#include "core/hide_args.h"
#include "cuda/tuning.h"

namespace cudaops::cuda {

/// Boxes that fit among a kernel's arguments need no copy of their own.
struct BoxList {
  static constexpr int kInline = 384;

  int count;
  const Box* uploaded;  ///< Null if they are here.
  std::array<Box, kInline> boxes;

  constexpr Box operator[](int i) const { return uploaded != nullptr ? uploaded[i] : boxes[i]; }
};

/// How each sheet is cut into pieces, one for each block of threads.
struct Pieces {
  struct OfSheet {
    int first;  ///< The number of its first piece; INT32_MAX past the last sheet.
    int in_row;
    int width;  ///< For averaging, in the frame's blocks.
    int height;
  };

  std::array<OfSheet, kComponents> sheets;

  constexpr int sheet_of(int piece) const {
    return (piece >= sheets[1].first ? 1 : 0) + (piece >= sheets[2].first ? 1 : 0) +
           (piece >= sheets[3].first ? 1 : 0);
  }
};

/// A block too large for one block of threads is summed in `parts` bands of rows.
struct PartSums {
  int parts;
  std::uint32_t* sums;  ///< `parts` for each mean.
};

}  // namespace cudaops::cuda
