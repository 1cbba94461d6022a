// Converting colour, from any format to any other.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/convert.cc"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

/// Gathers would take most of the time, so the wide targets do without them.
class CurveReader {
 public:
  explicit CurveReader(const Conversion& conversion) : powers_(conversion.powers) {
    for (int id = 0; id < kCurves; ++id) {
      const Curve& curve = conversion.curve(id);
      for (int i = 0; i < 4 * Curve::kPieces; ++i)
        table_[id][kByPower ? i % 4 * Curve::kPieces + i / 4 : i] = curve.pieces[i / 4].of[i % 4];
    }
  }

  template <CurveId kId, int kShift>
  HWY_INLINE Cubic piece(Ints bits) const {
    const float* table = table_[kId];
    Cubic cubic;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    CUDAOPS_UNROLL
    for (int i = 0; i < 4; ++i, table += Curve::kPieces) {
      cubic[i].raw = _mm512_permutex2var_ps(load(table).raw, ShiftRight<kShift>(bits).raw,
                                            load(table + kLanes).raw);
    }
#elif HWY_TARGET == HWY_AVX2
    alignas(32) std::uint32_t starts[kLanes];
    store(As<std::uint32_t>(ShiftRight<kShift - 2>(bits) & Splat(4 * Curve::kPieces - 4)), starts);
    // Read back from memory, which is quicker than taking the vector apart.
    asm("" : "+m"(starts));
    const hn::Half<Tag<float> > half;
    Floats rows[4];
    CUDAOPS_UNROLL
    for (int i = 0; i < 4; ++i) {
      rows[i] = hn::Combine(Tag<float>(), hn::Load(half, table + starts[i + 4]),
                            hn::Load(half, table + starts[i]));
    }
    const auto interleave = [](auto a, auto b) CUDAOPS_LAMBDA {
      const hn::DFromV<decltype(a)> tag;
      return std::array{hn::InterleaveLower(tag, a, b), hn::InterleaveUpper(tag, a, b)};
    };
    const auto first = interleave(rows[0], rows[1]);
    const auto second = interleave(rows[2], rows[3]);
    CUDAOPS_UNROLL
    for (int i = 0; i < 4; ++i)
      cubic[i] = As<float>(interleave(As<double>(first[i / 2]), As<double>(second[i / 2]))[i % 2]);
#else
    const Ints number = ShiftRight<kShift>(bits) & Splat(Curve::kPieces - 1);
    CUDAOPS_UNROLL
    for (int i = 0; i < 4; ++i) cubic[i] = Gather(table + i * Curve::kPieces, number);
#endif
    return cubic;
  }

  template <PowerId kId>
  HWY_INLINE Floats octave(Ints bits) const {
    const Power& power = powers_[kId];
    const Ints upper = ShiftRight<26>(bits);
    const Ints lower = ShiftRight<23>(bits);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    const __m512 fine = _mm512_broadcast_f32x8(_mm256_loadu_ps(power.fine.data()));
    return Floats{_mm512_permutexvar_ps(upper.raw, load(power.coarse.data()).raw)} *
           Floats{_mm512_permutexvar_ps(lower.raw, fine)};
#elif HWY_TARGET == HWY_AVX2
    return Floats{_mm256_permutevar8x32_ps(load(&power.coarse[8]).raw, Max(upper, Splat(8)).raw)} *
           Floats{_mm256_permutevar8x32_ps(load(power.fine.data()).raw, lower.raw)};
#else
    return Gather(power.coarse.data(), upper & Splat(15)) *
           Gather(power.fine.data(), lower & Splat(7));
#endif
  }

 private:
  static constexpr bool kByPower = HWY_TARGET != HWY_AVX2;

  alignas(64) float table_[kCurves][4 * Curve::kPieces];
  std::array<Power, kPowers> powers_;
};

class ConvertProgram {
 public:
  ConvertProgram(const ConvertArgs& args, const Context& /*context*/)
      : curves_(args.conversion), args_(args), converting_(Converting::of(args.conversion)) {}

  bool paint_pairs(const Rect& span, const PairedRows& rows) {
    const auto as_it_is = [](const Codes&, const Codes& own) CUDAOPS_LAMBDA {
      return Painted{own, Splat(1)};
    };
    if (!args_.dithers && has_whole_pairs(span) && has_planar_pairs(args_.src.format, 2)) {
      rows.prefetch_destination();
      convert_pairs(span);
      const auto converted = [&](int row, int x) CUDAOPS_LAMBDA {
        return CodePair{components_[row].get(x), components_[row].get(x + kLanes)};
      };
      rows.paint(converted, as_it_is);
    } else {
      convert_span(span.left, span.top, span.width(), components_[0]);
      convert_span(span.left, span.bottom - 1, span.width(), components_[1]);
      rows.paint(unpacked_pairs(components_), as_it_is);
    }
    return true;
  }

  void paint(int x, int y, int count, PaintedRow& row) {
    convert_span(x, y, count, components_[0]);
    const Image dst = args_.target.src;
    for (int i = 0; i < count; i += kLanes) {
      row.set_components(dst.coding, dst.format.chroma.x != 0, i, components_[0].get(i));
      store(Splat(1), row.write_mask.at(i));
    }
  }

 private:
  /// Vectors in flight, which hide the length of each one's chain of arithmetic.
  static constexpr int kTogether = 4;

  /// HDR video is never put in the order of its columns, which would take shuffles both ways. Its
  /// spans hold a vector of even columns, then one of odd columns, and so on.
  void convert_pairs(const Rect& area) {
    const auto source = planar_pairs<2>(args_.src, area);
    const Coding from = args_.src.coding;
    const int count = area.width();
    for (int row = 0; row < 2; ++row) {
      CodeSpan& span = components_[row];
      for (int x = 0; x < count; x += 2 * kLanes) {
        const CodePair pair = source(row, x);
        CUDAOPS_UNROLL
        for (int i = 0; i < 6; ++i) {
          store(decode_colour(from, kOpaqueYuv, pair[i / 3], i % 3),
                span.of[i % 3].at(x + i / 3 * kLanes));
        }
      }
      convert_colours(count, span);
    }
  }

  HWY_NOINLINE void convert_span(int x, int y, int count, CodeSpan& span) {
    const ConvertArgs& args = args_;
    const Coding from = args.src.coding;
    const bool is_float = args.src.format.sample.is_float();
    unpack(args.src, x, y, count, span);
    for (int i = 0; i < count; i += kLanes) {
      Pixel pixel = is_float ? decode(from, {Model::kRgb, true}, span.get(i))
                             : decode(from, kAnyModel, span.get(i));
      if (args.is_premultiplied) pixel = straighten(pixel);
      span.set(i, as_components(pixel));
    }
    convert_colours(count, span);
    for (int i = 0; args.dithers && i < count; i += kLanes) {
      Codes components = span.get(i);
      dither(args.target.src, hn::Iota(Tag<std::int32_t>(), x + i), y, components);
      span.set(i, components);
    }
  }

  /// From straight R'G'B' to the real values that the result's format stores.
  HWY_NOINLINE void convert_colours(int count, CodeSpan& span) {
    const Converting converting = converting_;
    const Coding to = args_.target.src.coding;
    const bool flattens = args_.flattens;
    for (int first = 0; first < count; first += kTogether * kLanes) {
      Pixel pixels[kTogether]{};
      CUDAOPS_UNROLL
      for (int i = 0; i < 3 * kTogether; ++i)
        pixels[i / 3].colour[i % 3] = load(span.of[i % 3].at(first + i / 3 * kLanes));
      converting.convert(curves_, pixels);
      CUDAOPS_UNROLL
      for (int i = 0; i < kTogether; ++i) {
        const int x = first + i * kLanes;
        pixels[i].alpha = load(span.of[kAlpha].at(x));
        if (flattens) {
          pixels[i] = flatten(pixels[i]);
          store(pixels[i].alpha, span.of[kAlpha].at(x));
        }
        const Codes components = to_components(to, to.model, pixels[i]);
        CUDAOPS_UNROLL
        for (int c = 0; c < 3; ++c) store(components.of[c], span.of[c].at(x));
      }
    }
  }

  PixelSpan components_[2];
  const CurveReader curves_;
  const ConvertArgs& args_;
  const Converting converting_;
};

}  // namespace

void run_convert(const ConvertArgs& args, const Context& context) {
  paint<ConvertProgram>(args, args.window, pixels_in(args.window), context);
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
