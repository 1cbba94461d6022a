// Reading the weights and codes of a filter's taps.
#pragma once

#include "cuda/row_piece.cuh"

namespace cudaops::cuda {

/// Calls body(size) for batches of up to kMost that add up to `count`, with the size as a type. In
/// a loop that is merely unrolled, the test after each tap makes the next one's loads wait.
template <int kMost, typename Body>
CUDAOPS_FORMULA void in_batches(int count, Body body) {
#pragma unroll 1
  for (; count >= kMost; count -= kMost) body(std::integral_constant<int, kMost>());
  if constexpr (kMost > 1) in_batches<kMost / 2>(count, body);
}

/// The sample at a byte of a word, taken as a float: its value times 2^-149. With weights raised to
/// suit, that spares the conversion, and as all factors are powers of two the sums round as they
/// would with it.
template <int kSampleBytes>
CUDAOPS_FORMULA float tiny_code(std::uint32_t word, int byte) {
  return As<float>(permute(word, 0, kSampleBytes == 1 ? 0x4440 + byte : 0x4410 + 0x11 * byte));
}

inline constexpr float kTinyCodeGain = 0x1p125F;

/// Makes codes of such sums.
CUDAOPS_FORMULA float tiny_code_unit(const Sample& sample) {
  return static_cast<float>((1 << 24) >> sample.shift);
}

}  // namespace cudaops::cuda
