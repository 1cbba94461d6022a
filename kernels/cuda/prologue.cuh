// How a kernel begins. Before compute capability 9.0, await_previous_kernel() and a PrefetchPlan do
// nothing.
#pragma once

#include "cuda/prefetch_plan.h"

namespace cudaops::cuda {

/// Every kernel calls this before it touches device memory. It lets the stream's next kernel be set
/// up while this one runs, and waits for the last one's results (see launch()).
__device__ __forceinline__ void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;\n griddepcontrol.wait;" ::: "memory");
#endif
}

/// For a pointer to either a kernel's argument or device memory. CUDA 12.0 follows one back to the
/// argument, and then fails to compile it, or silently reads the argument in both cases.
template <typename T>
__device__ __forceinline__ const T* generic_address(const T* either) {
  asm("" : "+l"(either));
  return either;
}

/// This need not await its turn: L2 sees whatever the last kernel still writes.
__device__ __forceinline__ void prefetch([[maybe_unused]] const PrefetchPlan& ahead) {
#if __CUDA_ARCH__ >= 900
  const auto prefetch_shares = [&](unsigned block) {
#pragma unroll 1
    for (unsigned i = 0; i < ahead.count; ++i) {
      const Sweep& sweep = ahead.sweeps[i];
      const unsigned offset = block * sweep.share;
      if (offset >= sweep.bytes) continue;
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(sweep.begin + offset),
                   "r"(min(sweep.share, sweep.bytes - offset)));
    }
  };
  if ((threadIdx.x | threadIdx.y) == 0) {
    const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
    if (block < ahead.distance) prefetch_shares(block);
    if (block + ahead.distance < ahead.blocks) prefetch_shares(block + ahead.distance);
  }
#endif
}

/// One line, on any GPU.
__device__ __forceinline__ void prefetch(const std::uint8_t* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

}  // namespace cudaops::cuda
