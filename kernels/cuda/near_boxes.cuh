// Which of a frame's boxes a block of threads need look at.
#pragma once

#include "core/box.h"
#include "cuda/lanes.cuh"
#include "cuda/prologue.cuh"
#include "cuda/tuning.h"

namespace cudaops::cuda {

/// The boxes that reach an area, for a whole block of threads.
template <typename List>
struct NearBoxes {
  const List& boxes;
  unsigned* near;

  /// Returns whether there are any.
  CUDAOPS_FORMULA bool find(const Rect& area) const {
    const auto thread = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
    // By a pointer to either, as each thread's read of an argument would take a turn of its own.
    const Box* all = generic_address(boxes.data());
    unsigned any = 0;
    for (int i = thread; i - thread % kWarp < boxes.count;
         i += static_cast<int>(blockDim.x * blockDim.y)) {
      const unsigned bits =
          __ballot_sync(kWholeWarp, i < boxes.count && all[i].rect().overlaps(area));
      if (thread % kWarp == 0) near[i / kWarp] = bits;
      any |= bits;
    }
    return __syncthreads_or(any != 0) != 0;
  }

  template <typename Visit>
  CUDAOPS_FORMULA void for_each_number(Visit visit) const {
#pragma unroll 1
    for (int first = 0; first < boxes.count; first += kWarp) {
#pragma unroll 1
      for (unsigned bits = near[first / kWarp]; bits != 0; bits &= bits - 1)
        visit(first + __ffs(static_cast<int>(bits)) - 1);
    }
  }

  template <typename Visit>
  CUDAOPS_FORMULA void for_each(Visit visit) const {
    for_each_number([&](int i) { visit(boxes[i]); });
  }
};

}  // namespace cudaops::cuda
