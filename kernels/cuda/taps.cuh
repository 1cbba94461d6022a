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

/// The entry of another tap for the same output as `first`.
CUDAOPS_FORMULA const float* weight_at(const float* first, int tap, int pitch) {
  auto* const bytes = reinterpret_cast<std::uint8_t*>(const_cast<float*>(first));
  return reinterpret_cast<const float*>(advance(bytes, tap, pitch * int{sizeof(float)}));
}

/// The `kept` bits of a sample, taken as a float: their value times 2^-149. With weights raised to
/// suit, that spares the conversion, and as all factors are powers of two the sums round as they
/// would with it.
template <int kSampleBytes>
CUDAOPS_FORMULA float tiny_code(const std::uint32_t* words, int index, unsigned kept) {
  const int byte = index * kSampleBytes;
  return As<float>(kSampleBytes == 1
                       ? __byte_perm(words[byte / 4], 0, 0x4440 + byte % 4)
                       : __byte_perm(words[byte / 4] & kept, 0, 0x4410 + 0x11 * (byte % 4)));
}

inline constexpr float kTinyCodeGain = 0x1p125F;

/// Makes codes of such sums.
CUDAOPS_FORMULA float tiny_code_unit(const Sample& sample) {
  return static_cast<float>((1 << 24) >> sample.shift);
}

}  // namespace cudaops::cuda
