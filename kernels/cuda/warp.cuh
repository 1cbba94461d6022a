// Joining the values of a warp's threads, in a fixed order.
#pragma once

#include "cuda/lanes.cuh"
#include "cuda/tuning.h"

namespace cudaops::cuda {

template <typename T, typename Combine>
CUDAOPS_FORMULA T across_warp(T value, Combine combine) {
  CUDAOPS_UNROLL
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(kWholeWarp, value, distance));
  }
  return value;
}

template <typename T>
CUDAOPS_FORMULA T warp_sum(T value) {
  return across_warp(value, [](T a, T b) { return a + b; });
}

}  // namespace cudaops::cuda
