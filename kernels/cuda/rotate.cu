// Rotating and flipping planes. A block makes a square, by way of shared memory, so that it both
// reads and writes along rows.
#include "core/orientation.h"
#include "cuda/prologue.cuh"
#include "cuda/tuning.h"

namespace cudaops::cuda {
namespace {

template <typename Word>
__device__ __forceinline__ void rotate_square(const RotatedPlane& plane,
                                              unsigned (*square)[kWarp + 1]) {
  const Rect& window = plane.window;
  const int left = window.left + static_cast<int>(blockIdx.x) * kWarp;
  const int top = window.top + static_cast<int>(blockIdx.y) * kWarp;
  if (left >= window.right || top >= window.bottom) return;
  const auto lane = static_cast<int>(threadIdx.x);
  for (int at = 0; at < plane.bytes; at += sizeof(Word)) {
#pragma unroll
    for (int i = 0; i < kWarp; i += kBlockRows) {
      const int line = i + static_cast<int>(threadIdx.y);
      const int x = plane.orientation.transposes ? line : lane;
      const int y = plane.orientation.transposes ? lane : line;
      square[y][x] = *reinterpret_cast<const Word*>(
          plane.source_of(min(left + x, window.right - 1), min(top + y, window.bottom - 1)) + at);
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kWarp; i += kBlockRows) {
      const int y = i + static_cast<int>(threadIdx.y);
      if (left + lane < window.right && top + y < window.bottom) {
        *reinterpret_cast<Word*>(plane.dst.row(top + y) + (left + lane) * plane.bytes + at) =
            static_cast<Word>(square[y][lane]);
      }
    }
    __syncthreads();
  }
}

}  // namespace

extern "C" __global__ void __launch_bounds__(kBlockThreads)
    rotate_planes(const __grid_constant__ RotateArgs args) {
  __shared__ unsigned square[kWarp][kWarp + 1];
  const RotatedPlane& plane = args.planes[blockIdx.z];
  const auto is_aligned_to = [&](int bytes) {
    return plane.src.is_aligned_to(bytes) && plane.dst.is_aligned_to(bytes) &&
           (plane.src_step | plane.bytes) % bytes == 0;
  };
  await_previous_kernel();
  if (is_aligned_to(4)) return rotate_square<std::uint32_t>(plane, square);
  is_aligned_to(2) ? rotate_square<std::uint16_t>(plane, square)
                   : rotate_square<std::uint8_t>(plane, square);
}

}  // namespace cudaops::cuda
