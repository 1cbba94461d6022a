// Any format, to and from planes of codes: a span of one row at a time, small enough for L1.

inline constexpr int kSpan = 256;

inline constexpr Reading kOpaqueRgb{.model = Model::kRgb, .opaque = true};
inline constexpr Reading kOpaqueYuv{.model = Model::kYuv, .opaque = true};
/// Unpacked, every format has alpha, and any model is a matrix.
inline constexpr Reading kAnyModel{.model = Model::kYuv, .branchless = true};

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

struct PixelSpan : CodeSpan {
  Span<float> clear;

  HWY_INLINE Pixel pixel(int x) const {
    const Codes values = get(x);
    return {{values.of[0], values.of[1], values.of[2]}, values.of[kAlpha], load(clear.at(x))};
  }

  HWY_INLINE void set_pixel(int x, const Pixel& pixel) {
    set(x, as_components(pixel));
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

/// For each component that is wanted, where its codes lie; null for the others.
template <typename Float>
using ComponentRows = std::array<Float*, kComponents>;

/// Calls body(c, rows) for each set of wanted components that share a plane and a step, so that one
/// access serves them all. `c` is the first of them.
template <typename Float, typename Body>
HWY_INLINE void for_each_set(const Format& format, ComponentRows<Float> wanted, Body body) {
  for (int c = 0; c < kComponents; ++c) {
    if (wanted[c] == nullptr) continue;
    ComponentRows<Float> set{};
    CUDAOPS_UNROLL
    for (int other = 0; other < kComponents; ++other) {
      if (format.components[other].plane == format.components[c].plane &&
          format.components[other].step == format.components[c].step) {
        std::swap(set[other], wanted[other]);
      }
    }
    body(c, set);
  }
}

/// Reads components of `count` pixels from (x, y), as biased codes, one for each pixel.
/// May write from element -3 of a row, to four vectors past its end.
static HWY_NOINLINE HWY_MAYBE_UNUSED void unpack_components(const Image& image, int x, int y,
                                                            int count,
                                                            const ComponentRows<float>& wanted) {
  const Format format = image.format;
  for_each_set(format, wanted, [&](int lead, const ComponentRows<float> out) CUDAOPS_LAMBDA {
    const Component component = format.components[lead];
    const int shift = format.subsampling(lead).x;
    const int first = x >> shift;
    const std::ptrdiff_t bytes = (((x + count - 1) >> shift) + 1 - first) * component.step;
    const std::uint8_t* row =
        image.planes[component.plane].row(image.sample_row(lead, y)) + first * component.step;
    // The next span: the processor's own prefetching stops while this one is worked on.
    prefetch(row, bytes, bytes);
    if (format.sample.is_float()) {
      std::memcpy(out[lead], row, bytes);
      return;
    }

    with_step(component.step, [&](auto step) CUDAOPS_LAMBDA {
      using Row = Groups<step>;
      const auto unpack = [&](std::size_t offset, std::uint8_t*,
                              const std::uint8_t* from) CUDAOPS_LAMBDA {
        const Row groups = Row::load(from);
        CUDAOPS_UNROLL
        for (int c = 0; c < kComponents; ++c) {
          if (out[c] == nullptr) continue;
          const Floats code = groups.code(format.components[c].offset, format.sample);
          if (shift == 0) {
            store(code, out[c] + offset / step);
          } else if (step == 1 && shift == 2) {
            hn::StoreInterleaved4(code, code, code, code, Tag<float>(),
                                  out[c] + 4 * offset - (x & 3));
          } else {
            hn::StoreInterleaved2(code, code, Tag<float>(), out[c] + 2 * (offset / step) - (x & 1));
          }
        }
      };
      for_each_piece<Row::kBytes>(bytes, unpack, nullptr, row);
    });
  });
}

/// Reads `count` pixels from (x, y) into the start of `out`.
static HWY_MAYBE_UNUSED void unpack(const Image& image, int x, int y, int count, CodeSpan& out) {
  const Format& format = image.format;
  ComponentRows<float> wanted{};
  for (int c = 0; c < kComponents; ++c) wanted[c] = format.stores(c) ? out.of[c].at(0) : nullptr;
  unpack_components(image, x, y, count, wanted);
  if (format.has_alpha) return;

  const bool grey = format.model == Model::kGrey;
  const Floats opaque = bias_code(Splat(format.sample.max_code()));
  for (int i = 0; i < count; i += kLanes) {
    store(opaque, out.of[kAlpha].at(i));
    for (int c = 1; grey && c <= 2; ++c) store(load(out.of[0].at(i)), out.of[c].at(i));
  }
}

/// Writes `count` samples of components from sample x of row y of their planes, where they have
/// write_mask.
static HWY_NOINLINE HWY_MAYBE_UNUSED void pack_components(const Image& image, int x, int y,
                                                          int count,
                                                          const ComponentRows<const float>& wanted,
                                                          const std::int32_t* write_mask) {
  const Format format = image.format;
  for_each_set(
      format, wanted, [&](int lead, const ComponentRows<const float> codes) CUDAOPS_LAMBDA {
        const Component component = format.components[lead];
        std::uint8_t* row = image.planes[component.plane].row(y) + x * component.step;
        with_step(component.step, [&](auto step) CUDAOPS_LAMBDA {
          using Row = Groups<step>;
          const auto pack = [&](std::size_t offset, std::uint8_t* to, const std::uint8_t* from)
                                CUDAOPS_LAMBDA {
                                  Row groups = Row::load(from);
                                  const auto touched = is_touched(load(write_mask + offset / step));
                                  CUDAOPS_UNROLL
                                  for (int c = 0; c < kComponents; ++c) {
                                    if (codes[c] == nullptr) continue;
                                    groups.set_code(format.components[c].offset, format.sample,
                                                    load(codes[c] + offset / step), touched);
                                  }
                                  groups.store(to);
                                };
          for_each_piece<Row::kBytes>(count * component.step, pack, row, row);
        });
      });
}
