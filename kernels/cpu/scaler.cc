// The filter: down the source columns that a span needs, then across them.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/scaler.cc"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

/// A Pixel's values, less alpha and clear.
constexpr int kColours = 3;
constexpr int kColumns = Scaler::kColumns;
constexpr int kPitch = Scaler::kPitch;

/// Filters columns [begin, end) of component c's plane, in groups of kStep bytes, down to the first
/// row of `down`. values_of(groups) gives a Pixel for each.
template <int kStep, int kValues, typename ValuesOf>
HWY_INLINE void filter_groups_down(const Image& image, int c, const Taps down, int begin, int end,
                                   float* stage, ValuesOf values_of) {
  using Row = Groups<kStep>;
  const Plane plane = image.planes[image.format.components[c].plane];
  const std::uint8_t* const first = plane.row(down.firsts[0]);
  const int groups = ((image.width - 1) >> image.format.subsampling(c).x) + 1;
  const auto filter = [&](auto vectors, int x, auto load_row) CUDAOPS_LAMBDA {
    constexpr int kVectors = decltype(vectors)::value;
    Floats sums[kVectors][kValues];
    CUDAOPS_UNROLL
    for (int i = 0; i < kVectors * kValues; ++i) sums[i / kValues][i % kValues] = Splat(0.0F);
    const std::uint8_t* from = first + x * kStep;
    const float* weights = down.weights_of(0);
    for (int tap = 0; tap < down.count; ++tap, from += plane.stride, weights += down.pitch) {
      // For later output rows: these are too many for the processor's own prefetching.
      prefetch_for_later(from, down.count * plane.stride);
      const Floats weight = Splat(*weights);
      CUDAOPS_UNROLL
      for (int i = 0; i < kVectors; ++i) {
        const auto values = values_of(load_row(from + i * Row::kBytes));
        CUDAOPS_UNROLL
        for (int v = 0; v < kValues; ++v)
          sums[i][v] = MulAdd(value_of(values, v), weight, sums[i][v]);
      }
    }
    CUDAOPS_UNROLL
    for (int i = 0; i < kVectors * kValues; ++i) {
      store(sums[i / kValues][i % kValues],
            stage + i % kValues * kPitch + x - begin + i / kValues * kLanes);
    }
  };

  const auto load_whole = [](const std::uint8_t* from) CUDAOPS_LAMBDA { return Row::load(from); };
  constexpr std::integral_constant<int, divide_up(4, kStep)> kSeveral;
  constexpr std::integral_constant<int, 1> kOne;
  int x = begin;
  for (; x + kSeveral * kLanes <= end; x += kSeveral * kLanes) filter(kSeveral, x, load_whole);
  for (; x < end && x + kLanes <= groups; x += kLanes) filter(kOne, x, load_whole);
  const auto load_rest = [&](const std::uint8_t* from)
                             CUDAOPS_LAMBDA { return Row::load_part(from, (groups - x) * kStep); };
  if (x < end) filter(kOne, x, load_rest);
}

/// For kValues components from c, which share groups of kStep bytes.
template <int kStep, int kValues>
HWY_NOINLINE void filter_codes_down(const Image& image, int c, const Taps down, int begin, int end,
                                    float* stage) {
  const Format format = image.format;
  const auto codes_of = [&](const Groups<kStep>& groups) CUDAOPS_LAMBDA {
    Pixel codes{};
    CUDAOPS_UNROLL
    for (int v = 0; v < kValues; ++v) {
      const auto shift = 8U * format.components[c + v].offset + format.sample.shift;
      const auto bits = hn::Shr(groups.words[0], Splat(shift));
      codes.colour[v] =
          Convert<float>(kStep == 1 ? As<std::int32_t>(groups.words[0])
                                    : As<std::int32_t>(bits) & Splat(format.sample.max_code()));
    }
    return codes;
  };
  filter_groups_down<kStep, kValues>(image, c, down, begin, end, stage, codes_of);
}

template <int kBytes, bool kStraight, int kValues>
HWY_NOINLINE void filter_rgba_down(const Image& image, const Taps down, int begin, int end,
                                   float* stage) {
  const Coding coding = image.coding;
  const Format format = image.format;
  const auto decoded = [&](const Groups<4 * kBytes>& groups) CUDAOPS_LAMBDA {
    const Pixel pixel =
        decode(coding, {.model = Model::kRgb, .from_zero = true}, groups.rgba(format));
    return kStraight ? scale_colour(pixel, pixel.alpha) : pixel;
  };
  filter_groups_down<4 * kBytes, kValues>(image, 0, down, begin, end, stage, decoded);
}

/// Null if the layer has no filter of its own, and must be unpacked.
decltype(&filter_rgba_down<1, false, kColours>) own_filter_down(const Layer& layer, int values) {
  const Format& format = layer.image.format;
  if (!layer.image.coding.full_range || layer.alpha_mode == AlphaMode::kMatte || layer.is_keyed)
    return nullptr;
  if (values == kColours && format.is_packed_rgb(1)) return filter_rgba_down<1, false, kColours>;
  if (values != kComponents) return nullptr;
  const bool is_straight = layer.alpha_mode == AlphaMode::kStraight;
  if (is_straight && format.is_packed_rgb(2)) return filter_rgba_down<2, true, kComponents>;
  if (!format.is_packed_rgb(1)) return nullptr;
  return is_straight ? filter_rgba_down<1, true, kComponents>
                     : filter_rgba_down<1, false, kComponents>;
}

#if HWY_TARGET == HWY_AVX2
/// Enlarging by 1.5 or more: each four outputs have all their taps among four columns. With eight
/// lanes, that spares shuffles between halves of a vector, which take some processors four times as
/// long. Returns the outputs made, up to the first vector that is not so.
template <int kValues>
HWY_INLINE int enlarge_across(const Taps taps, int count, const float* stage, int begin,
                              float* const* out, int offset) {
  int i = 0;
  const hn::Half<Tag<float>> half;
  std::array<float*, kValues> rows;
  std::copy_n(out, kValues, rows.begin());
  for (; taps.count == 2 && i + kLanes <= count; i += kLanes) {
    const Ints firsts = load(taps.firsts + i);
    const Ints index = firsts - hn::Broadcast<0>(firsts);
    if (!hn::AllTrue(Tag<std::int32_t>(), index < Splat(3))) break;
    const Ints left = index * Splat(0x04040404) + Splat(0x03020100);
    const Ints right = left + Splat(0x04040404);
    const float* lower = stage + (taps.firsts[i] - begin);
    const float* upper = stage + (taps.firsts[i + 4] - begin);
    const Floats weights[2] = {load(taps.weights_of(0) + i), load(taps.weights_of(1) + i)};
    CUDAOPS_UNROLL
    for (int v = 0; v < kValues; ++v) {
      const Ints columns = As<std::int32_t>(hn::Combine(
          Tag<float>(), hn::LoadU(half, upper + v * kPitch), hn::LoadU(half, lower + v * kPitch)));
      const Floats sum =
          MulAdd(As<float>(hn::TableLookupBytes(columns, left)), weights[0], Splat(0.0F));
      store(MulAdd(As<float>(hn::TableLookupBytes(columns, right)), weights[1], sum),
            rows[v] + offset + i);
    }
  }
  return i;
}
#endif

/// Makes outputs from x, out of columns staged from `begin`, and writes them at `offset`.
template <int kValues>
HWY_NOINLINE void filter_across(const Taps taps, int x, int count, const float* stage, int begin,
                                float* const* out, int offset) {
  int i = 0;
#if HWY_TARGET == HWY_AVX2
  i = enlarge_across<kValues>(taps.from(x), count, stage, begin, out, offset);
#endif
  for (; i < count; i += kLanes) {
    // A lane's taps are neighbours, so one shuffle of whole vectors finds them all, one by one.
    const int lowest = taps.firsts[x + i];
    const int reach = taps.firsts[x + std::min(i + kLanes, count) - 1] - lowest;
    const Ints index = load(taps.firsts + x + i) - Splat(lowest);
    const auto lanes = hn::IndicesFromVec(Tag<float>(), index & Splat(kLanes - 1));
    Floats sums[kValues];
    CUDAOPS_UNROLL
    for (Floats& sum : sums) sum = Splat(0.0F);
    const auto add_taps = [&](int most) CUDAOPS_LAMBDA {
      const float* columns = stage + (lowest - begin);
      const float* weights = taps.weights_of(0) + x + i;
      for (int tap = 0; tap < taps.count; ++tap, ++columns, weights += taps.pitch) {
        Floats picked[kValues];
        CUDAOPS_UNROLL
        for (int v = 0; v < kValues; ++v)
          picked[v] = hn::TableLookupLanes(load(columns + v * kPitch), lanes);
        for (int piece = kLanes; piece <= most; piece += kLanes) {
          const auto is_here = index > Splat(piece - 1);
          CUDAOPS_UNROLL
          for (int v = 0; v < kValues; ++v) {
            picked[v] =
                Select(is_here, hn::TableLookupLanes(load(columns + v * kPitch + piece), lanes),
                       picked[v]);
          }
        }
        CUDAOPS_UNROLL
        for (int v = 0; v < kValues; ++v) sums[v] = MulAdd(picked[v], load(weights), sums[v]);
      }
    };
    // The usual cases, as constants, need no inner loop.
    reach < kLanes ? add_taps(0) : reach < 2 * kLanes ? add_taps(kLanes) : add_taps(reach);
    CUDAOPS_UNROLL
    for (int v = 0; v < kValues; ++v) store(sums[v], out[v] + offset + i);
  }
}

/// For a shrink at which a vector of outputs has more taps than can be staged.
template <typename Fill>
void filter_one(Scaler& scaler, const Taps& taps, int x, std::span<float* const> out, int offset,
                Fill fill) {
  scaler.context.trace("scale/steep");
  for (float* row : out) row[offset] = 0;
  for (int done = 0; done < taps.count; done += kColumns) {
    const int run = std::min(kColumns, taps.count - done);
    fill(taps.firsts[x] + done, taps.firsts[x] + done + run);
    for (std::size_t v = 0; v < out.size(); ++v) {
      Floats sum = Splat(out[v][offset]);
      for (int tap = 0; tap < run; ++tap)
        sum = MulAdd(Splat(scaler.stage[v * kPitch + tap]), Splat(taps.weights_of(done + tap)[x]),
                     sum);
      out[v][offset] = hn::GetLane(sum);
    }
  }
}

/// fill(begin, end) stages source columns. There is a row of `out` for each value.
template <typename Fill>
void filter(Scaler& scaler, const Taps& taps, int x, int count, std::span<float* const> out,
            Fill fill) {
  for (int done = 0, outputs = 0; done < count; done += outputs) {
    const int begin = taps.firsts[x + done];
    const auto end = [&] { return taps.firsts[x + done + outputs - 1] + taps.count; };
    outputs = count - done;
    while (end() - begin > kColumns && outputs > kLanes)
      outputs = divide_up(outputs / 2, kLanes) * kLanes;
    if (end() - begin > kColumns) {
      outputs = 1;
      filter_one(scaler, taps, x + done, out, done, fill);
      continue;
    }
    fill(begin, end());
    for (std::size_t v = 0, together = 0; v < out.size(); v += together) {
      static constexpr std::array kAcross{filter_across<1>, filter_across<2>, filter_across<3>,
                                          filter_across<4>};
      together = std::min(out.size() - v, kAcross.size());
      kAcross[together - 1](taps, x + done, outputs, scaler.stage + v * kPitch, begin, &out[v],
                            done);
    }
  }
}

void filter_pixels_down(Scaler& scaler, const Layer& source, int values, int y, int begin,
                        int end) {
  const Taps& down = source.scaling.down;
  if (const auto filter = own_filter_down(source, values)) {
    scaler.context.trace("scale/rgba");
    return filter(source.image, down.from(y), begin, end, scaler.stage);
  }

  scaler.context.trace("scale/any");
  // A copy, which the compiler knows that no store can change.
  const Layer layer = source;
  const Reading reading = reading_of(layer.image);
  for (int x = begin; x < end; x += kSpan) {
    const int count = std::min(kSpan, end - x);
    for (int tap = 0; tap < down.count; ++tap) {
      const float weight = down.weights_of(tap)[y];
      if (weight == 0 && tap > 0) continue;
      unpack(source.image, x, down.firsts[y] + tap, count, scaler.taps);
      for (int i = 0; i < count; i += kLanes) {
        const Pixel pixel = to_tap(
            layer, read_pixel(layer.image.coding, reading, layer.alpha_mode, scaler.taps.get(i)));
        CUDAOPS_UNROLL
        for (int v = 0; v < kPixelValues; ++v) {
          float* sum = scaler.stage + v * kPitch + x - begin + i;
          if (v < values)
            store(MulAdd(value_of(pixel, v), Splat(weight), tap == 0 ? Splat(0.0F) : load(sum)),
                  sum);
        }
      }
    }
  }
}

void read_pixels(Scaler& scaler, const Layer& layer, int values, int x, int y, int count,
                 PixelSpan& out) {
  // An alpha of 1 would come out of the filter as exactly 1.
  if (values > kColours && layer.is_opaque()) {
    values = kColours;
    for (int i = 0; i < count; i += kLanes) {
      store(Splat(1.0F), out.of[kAlpha].at(i));
      store(Splat(0.0F), out.clear.at(i));
    }
  }
  const std::array<float*, kPixelValues> all{out.of[0].at(0), out.of[1].at(0), out.of[2].at(0),
                                             out.of[3].at(0), out.clear.at(0)};
  filter(scaler, layer.scaling.across, x, count, std::span<float* const>(all).first(values),
         [&](int begin, int end)
             HWY_ATTR { filter_pixels_down(scaler, layer, values, y, begin, end); });
  for (int i = 0; layer.scaling.limits_alpha && i < count; i += kLanes)
    out.set_pixel(i, limit_alpha(out.pixel(i)));
}

/// Two rows are filtered across together, which halves the reading of weights.
void read_codes(Scaler& scaler, const Layer& layer, int x, std::span<const int> ys, int count,
                PixelSpan* out) {
  scaler.context.trace("scale/codes");
  const Image& image = layer.image;
  const Scaling& scaling = layer.scaling;
  const Format& format = image.format;
  const bool planar = format.has_planar_chroma();
  const auto filter_plane = [&](int c, int begin, int end) HWY_ATTR {
    const int step = format.components[c].step;
    const auto filter_down = c != 0 && !planar
                                 ? (step == 4 ? filter_codes_down<4, 2> : filter_codes_down<2, 2>)
                                 : (step == 2 ? filter_codes_down<2, 1> : filter_codes_down<1, 1>);
    for (std::size_t row = 0; row < ys.size(); ++row) {
      filter_down(image, c, (c == 0 ? scaling.down : scaling.chroma_down).from(ys[row]), begin, end,
                  scaler.stage + (c == 0 ? row : 2 * row + c - 1) * kPitch);
    }
  };

  CodeSpan& last = out[ys.size() - 1];
  const std::array luma{out->of[0].at(0), last.of[0].at(0)};
  filter(scaler, scaling.across, x, count, std::span(luma).first(ys.size()),
         [&](int begin, int end) HWY_ATTR { filter_plane(0, begin, end); });
  const std::array chroma{out->of[1].at(0), out->of[2].at(0), last.of[1].at(0), last.of[2].at(0)};
  filter(scaler, scaling.chroma_across, x, count, std::span(chroma).first(2 * ys.size()),
         [&](int begin, int end) HWY_ATTR {
           filter_plane(1, begin, end);
           if (planar) filter_plane(2, begin, end);
         });
}

}  // namespace

void scale_span(Scaler& scaler, const Layer& layer, int values, int x, std::span<const int> ys,
                int count, PixelSpan* out) {
  if (layer.scaling.kind == Scaling::Kind::kCodes)
    return read_codes(scaler, layer, x, ys, count, out);
  for (const int y : ys) read_pixels(scaler, layer, values, x, y, count, *out++);
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
