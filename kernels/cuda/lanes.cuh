// The formulas' vocabulary for one GPU thread, then the formulas.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/convert_args.h"
#include "core/deinterlace_args.h"
#include "core/multiply_args.h"
#include "core/statistics_args.h"

#define CUDAOPS_FORMULA __device__ __forceinline__
#define CUDAOPS_LAMBDA
#define CUDAOPS_UNROLL _Pragma("unroll")

namespace cudaops::cuda {

template <typename T>
using Lanes = T;

template <typename T>
CUDAOPS_FORMULA T Splat(T value) {
  return value;
}

template <typename T, typename V>
CUDAOPS_FORMULA T As(V value) {
  static_assert(sizeof(T) == sizeof(V));
  T result;
  memcpy(&result, &value, sizeof result);
  return result;
}

template <typename T, typename V>
CUDAOPS_FORMULA T Convert(V value) {
  return static_cast<T>(value);
}

template <typename T>
CUDAOPS_FORMULA T Select(bool condition, T yes, T no) {
  return condition ? yes : no;
}

template <int kBits, typename T>
CUDAOPS_FORMULA T ShiftRight(T value) {
  return value >> kBits;
}

inline constexpr bool kFusesMulAdd = true;

CUDAOPS_FORMULA auto MulAdd(auto a, auto b, auto c) { return fma(a, b, c); }
CUDAOPS_FORMULA auto Min(auto a, auto b) { return min(a, b); }
CUDAOPS_FORMULA auto Max(auto a, auto b) { return max(a, b); }
CUDAOPS_FORMULA auto Abs(auto value) { return abs(value); }
CUDAOPS_FORMULA float Sqrt(float x) { return __fsqrt_rn(x); }
CUDAOPS_FORMULA float Saturate(float x) { return __saturatef(x); }
CUDAOPS_FORMULA float AtMostOne(float x) { return __saturatef(x); }
CUDAOPS_FORMULA float Floor(float x) { return floorf(x); }
CUDAOPS_FORMULA float Gather(const float* table, int index) { return table[index]; }
CUDAOPS_FORMULA unsigned And(unsigned a, unsigned b) { return a & b; }
CUDAOPS_FORMULA unsigned Xor(unsigned a, unsigned b) { return a ^ b; }

/// Written out, as the compiler spends an instruction on each constant.
CUDAOPS_FORMULA float Mantissa(float x) {
  std::uint32_t bits;
  asm("lop3.b32 %0, %1, 0x7FFFFF, 0x3F800000, 0xEA;" : "=r"(bits) : "r"(As<std::uint32_t>(x)));
  return As<float>(bits);
}

/// One Newton step makes the estimate correctly rounded. This is __frcp_rn without its branch for
/// the ends of the range.
CUDAOPS_FORMULA float Reciprocal(float x) {
  float estimate;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  return fma(estimate, fma(-x, estimate, 1.0F), estimate);
}

#include "formula/all-inl.h"

}  // namespace cudaops::cuda
