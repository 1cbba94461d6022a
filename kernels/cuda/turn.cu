// Turning and mirroring a plane. A block makes a square, so that L1 serves the columns of its
// source.
#include "core/orientation.h"
#include "cuda/prologue.cuh"
#include "cuda/tuning.h"

namespace cudaops::cuda {
namespace {

template <typename Word>
__device__ __forceinline__ void turn_square(const TurnArgs& args) {
  const int x = args.window.left + static_cast<int>(blockIdx.x * kBlockColumns + threadIdx.x);
  const int top = args.window.top + static_cast<int>(blockIdx.y * kTurnRows + threadIdx.y);
  await_previous_kernel();
  if (x >= args.window.right) return;
  for (int at = 0; at < args.bytes; at += sizeof(Word)) {
    Word words[kTurnRows / kBlockRows];
#pragma unroll
    for (int i = 0; i < kTurnRows / kBlockRows; ++i) {
      const int y = min(top + i * kBlockRows, args.window.bottom - 1);
      words[i] = *reinterpret_cast<const Word*>(args.source_of(x, y) + at);
    }
#pragma unroll
    for (int i = 0; i < kTurnRows / kBlockRows; ++i) {
      const int y = top + i * kBlockRows;
      if (y < args.window.bottom)
        *reinterpret_cast<Word*>(args.dst.row(y) + x * args.bytes + at) = words[i];
    }
  }
}

}  // namespace

/// Every cell is aligned to `word_bytes`.
extern "C" __global__ void __launch_bounds__(kBlockThreads)
    turn_plane(const __grid_constant__ TurnArgs args, const int word_bytes) {
  if (word_bytes == 4) return turn_square<std::uint32_t>(args);
  word_bytes == 2 ? turn_square<std::uint16_t>(args) : turn_square<std::uint8_t>(args);
}

}  // namespace cudaops::cuda
