// The formulas' vocabulary in Highway vectors, then the formulas, then the ways to read and write
// rows. Compiled once for each target. The other -inl.h files are included within its namespace.
#if defined(CUDAOPS_CPU_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_LANES_INL_H_
#undef CUDAOPS_CPU_LANES_INL_H_
#else
#define CUDAOPS_CPU_LANES_INL_H_
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <cstring>
#include <limits>
#include <type_traits>

#include "core/bands.h"

#ifdef __SANITIZE_ADDRESS__
// With every copy instrumented, the kernels would take twice as long to compile.
#define CUDAOPS_FORMULA inline
#define CUDAOPS_LAMBDA HWY_ATTR
#else
#define CUDAOPS_FORMULA HWY_INLINE
#define CUDAOPS_LAMBDA HWY_ATTR __attribute__((always_inline))
#endif
#define CUDAOPS_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Tag = hn::ScalableTag<T>;
template <typename T>
using Lanes = hn::Vec<Tag<T>>;

/// Vectors have a fixed size: the build turns off the targets where they do not (SVE, RVV).
template <typename T>
inline constexpr int kLanesOf = static_cast<int>(hn::MaxLanes(Tag<T>()));
inline constexpr int kLanes = kLanesOf<float>;

template <typename T>
HWY_INLINE Lanes<T> Splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <typename T, typename V>
HWY_INLINE Lanes<T> As(V lanes) {
  return hn::BitCast(Tag<T>(), lanes);
}

template <typename T, typename V>
HWY_INLINE Lanes<T> Convert(V lanes) {
  return hn::ConvertTo(Tag<T>(), lanes);
}

template <typename Mask, typename V>
HWY_INLINE V Select(Mask mask, V yes, V no) {
  return hn::IfThenElse(hn::RebindMask(hn::DFromV<V>(), mask), yes, no);
}

using hn::ShiftRight;

inline constexpr bool kFusesMulAdd = HWY_NATIVE_FMA != 0;

HWY_INLINE Lanes<float> Mantissa(Lanes<float> x) {
  return hn::OrAnd(Splat(1.0F), x, As<float>(Splat(0x7FFFFF)));
}

HWY_INLINE Lanes<float> Reciprocal(Lanes<float> x) { return Splat(1.0F) / x; }

HWY_INLINE Lanes<float> AtMostOne(Lanes<float> x) { return hn::Min(x, Splat(1.0F)); }

HWY_INLINE Lanes<float> Saturate(Lanes<float> x) {
  return hn::Min(hn::Max(x, Splat(0.0F)), Splat(1.0F));
}

HWY_INLINE Lanes<float> Gather(const float* table, Lanes<std::int32_t> index) {
  return hn::GatherIndex(Tag<float>(), table, index);
}

template <typename T>
HWY_INLINE Lanes<T> load(const T* from) {
  return hn::LoadU(Tag<T>(), from);
}

template <typename T>
HWY_INLINE void store(Lanes<T> lanes, T* to) {
  hn::StoreU(lanes, Tag<T>(), to);
}

// clang-format off
#include "formula/all-inl.h"
#include "cpu/bytes-inl.h"
#include "cpu/spans-inl.h"
#include "cpu/sampling-inl.h"
#include "cpu/pairs-inl.h"
#include "cpu/paint-inl.h"
#include "cpu/layer_reader-inl.h"
// clang-format on

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
