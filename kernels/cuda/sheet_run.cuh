// A thread takes a run of four samples down the rows of a sheet, whatever components they are, so
// one kernel serves every format of a sample size.
#pragma once

#include "cuda/row_piece.cuh"
#include "cuda/tuning.h"

namespace cudaops::cuda {

template <int kBytes>
using Run = RowPiece<kHideRun, kBytes>;

/// Samples over lanes, without a division.
CUDAOPS_FORMULA int group_of(int sample, int lanes) {
  return lanes == 3 ? sample / 3 : sample >> (lanes >> 1);
}

}  // namespace cudaops::cuda
