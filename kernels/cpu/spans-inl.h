// Any format, to and from planes of codes: a span of one row at a time, small enough for L1.
#if defined(CUDAOPS_CPU_SPANS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_SPANS_INL_H_
#undef CUDAOPS_CPU_SPANS_INL_H_
#else
#define CUDAOPS_CPU_SPANS_INL_H_
#endif

#include "cpu/bytes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

inline constexpr int kSpan = 256;

/// kSpan values, with room on both sides for whole vectors to spill into.
template <typename T>
class Span {
 public:
  T* at(int x) { return values_ + kMargin + x; }
  const T* at(int x) const { return values_ + kMargin + x; }

 private:
  static constexpr int kMargin = 16;
  // Cleared, so that lanes past the end hold no NaN or denormal, nor a wild table index.
  alignas(64) T values_[kMargin + kSpan + 4 * kMargin] = {};
};

struct CodeSpan {
  Span<float> of[kComponents];

  HWY_INLINE Codes get(int x) const {
    return {{load(of[0].at(x)), load(of[1].at(x)), load(of[2].at(x)), load(of[kAlpha].at(x))}};
  }

  HWY_INLINE void set(int x, const Codes& codes) {
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c) store(codes.of[c], of[c].at(x));
  }
};

struct PixelSpan {
  Span<float> colour[3];
  Span<float> alpha;
  Span<float> clear;

  template <typename Fetch>
  HWY_INLINE Pixel fetch(Fetch from) const {
    return {{from(colour[0]), from(colour[1]), from(colour[2])}, from(alpha), from(clear)};
  }

  HWY_INLINE Pixel get(int x) const {
    return fetch([x](const Span<float>& span) CUDAOPS_LAMBDA { return load(span.at(x)); });
  }

  HWY_INLINE void set(int x, const Pixel& pixel) {
    CUDAOPS_UNROLL
    for (int c = 0; c < 3; ++c) store(pixel.colour[c], colour[c].at(x));
    store(pixel.alpha, alpha.at(x));
    store(pixel.clear, clear.at(x));
  }
};

/// Calls body with the step as a type, so that its loop is compiled for each.
template <typename Body>
HWY_INLINE void with_step(int step, Body body) {
  switch (step) {
    case 1:
      return body(std::integral_constant<int, 1>());
    case 2:
      return body(std::integral_constant<int, 2>());
    case 3:
      return body(std::integral_constant<int, 3>());
    case 4:
      return body(std::integral_constant<int, 4>());
    default:
      return body(std::integral_constant<int, 8>());
  }
}

/// Reads a component of `count` pixels from (x, y), as biased codes, one for each pixel.
/// May write out[-1], and two vectors past the end.
static HWY_NOINLINE HWY_MAYBE_UNUSED void unpack_component(const Image& image, int c, int x, int y,
                                                           int count, float* out) {
  const Component component = image.format.components[c];
  const Sample sample = image.format.sample;
  const int shift = image.format.subsampling(c).x;
  const int first = x >> shift;
  const std::ptrdiff_t bytes = (((x + count - 1) >> shift) + 1 - first) * component.step;
  const std::uint8_t* row =
      image.planes[component.plane].row(image.sample_row(c, y)) + first * component.step;
  if (sample.is_float()) {
    std::memcpy(out, row, bytes);
    return;
  }

  out -= x & shift;
  with_step(component.step, [&](auto step) HWY_ATTR {
    using Row = Groups<step>;
    const auto unpack = [=](std::size_t offset, std::uint8_t*,
                            const std::uint8_t* from) CUDAOPS_LAMBDA {
      const Floats code = Row::load(from).code(component.offset, sample);
      if (shift == 0) {
        store(code, out + offset / step);
      } else {
        hn::StoreInterleaved2(code, code, Tag<float>(), out + 2 * (offset / step));
      }
    };
    for_each_piece<Row::kBytes>(bytes, unpack, nullptr, row);
  });
}

/// Reads `count` pixels from (x, y) into the start of `out`.
static HWY_MAYBE_UNUSED void unpack(const Image& image, int x, int y, int count, CodeSpan& out) {
  const Format& format = image.format;
  for (int c = 0; c < kComponents; ++c) {
    if (c == kAlpha && !format.has_alpha) {
      const Floats opaque = bias_code(Splat(format.sample.max_code()));
      for (int i = 0; i < count; i += kLanes) store(opaque, out.of[c].at(i));
    } else if (format.has(c)) {
      unpack_component(image, c, x, y, count, out.of[c].at(0));
    } else {
      for (int i = 0; i < count; i += kLanes) store(load(out.of[0].at(i)), out.of[c].at(i));
    }
  }
}

/// Writes `count` samples of a component from sample x of its plane's row, where they have ink.
static HWY_NOINLINE HWY_MAYBE_UNUSED void pack_component(const Image& image, int c, int x, int y,
                                                         int count, const float* codes,
                                                         const std::int32_t* ink) {
  const Component component = image.format.components[c];
  const Sample sample = image.format.sample;
  std::uint8_t* row = image.planes[component.plane].row(y) + x * component.step;
  with_step(component.step, [&](auto step) HWY_ATTR {
    using Row = Groups<step>;
    const auto pack = [=](std::size_t offset, std::uint8_t* to, const std::uint8_t* from)
                          CUDAOPS_LAMBDA {
                            Row groups = Row::load(from);
                            groups.set_code(component.offset, sample, load(codes + offset / step),
                                            is_touched(load(ink + offset / step)));
                            groups.store(to);
                          };
    for_each_piece<Row::kBytes>(count * component.step, pack, row, row);
  });
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
