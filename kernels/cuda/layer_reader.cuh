// A tile of a layer: as it is stored, keyed, or scaled.
#pragma once

#include "cuda/filter.cuh"

namespace cudaops::cuda {

/// Scaling filters the first kValues of each Pixel. One value is grey. TileFilter explains kWidth.
template <int kValues, int kWidth = kTileWidth>
struct LayerReader {
  using Part = Tile<kWidth, 2>;
  using Pixels = TilePixels<kWidth>;

  const Layer& layer;
  LayoutId layout;
  const Image& image = layer.image;
  const Scaling& scaling = layer.scaling;

  /// Decoded, and in Layer::mode_as_read(). Unless it `keeps_clear`, that is 1 - alpha. The part is
  /// not empty.
  CUDAOPS_FORMULA Pixels read(const Part& part, bool keeps_clear = false) const {
    Pixels pixels;
    if (scaling.kind == Scaling::Kind::kPixels) {
      scale_pixels(part, keeps_clear, pixels);
    } else if (kValues > 1 && scaling.applies()) {
      scale_codes(part, pixels);
    } else {
      read_stored(part.seen_from(layer.x, layer.y), pixels);
    }
    return pixels;
  }

 private:
  template <typename Source>
  CUDAOPS_FORMULA Pixel pixel_of(const Source& source, int row, int column) const {
    constexpr bool kIsAny = std::is_same_v<Source, AnyFormat<Source::kWidth, Source::kHeight>>;
    Reading reading = Source::reading(image);
    // One case serves codings with a matrix and without.
    reading.branchless = !reading.from_zero && reading.model != Model::kGrey;
    return read_pixel(image.coding, reading, kIsAny ? layer.alpha_mode : AlphaMode::kStraight,
                      source.codes(image, row, column));
  }

  CUDAOPS_FORMULA void read_stored(const Part& part, Pixels& pixels) const {
    using enum LayoutId;
    const auto read_as = [&](auto id) {
      LayoutFor<id, kWidth> source;
      source.load(image, part);
      pixels.fill([&](int row, int column) { return pixel_of(source, row, column); });
    };
    if constexpr (kValues == 1) {
      with_layout<kGrey, kFloats>(layout, read_as);
    } else if constexpr (kWidth == 1) {
      with_layout<kRgba>(layout, read_as);
    } else {
      with_layout<kRgba, kNv12, kP010, kI420, kYuy2, kRgba64, kFloats>(layout, read_as);
    }
    if (kValues > 1 && layer.is_keyed)
      pixels.apply([&](Pixel pixel) { return apply_key(layer.key, pixel); });
  }

  CUDAOPS_FORMULA void scale_pixels(const Part& part, bool keeps_clear, Pixels& pixels) const {
    using enum LayoutId;
    const TileFilter<kWidth> filter(scaling.across, scaling.down, layer, part);
    float2 sums[kWidth][kValues] = {};
    const auto filter_as = [&](auto id) { filter_pixels<id, false>(filter, sums); };
    if constexpr (kValues == 1) {
      with_layout<kGrey>(layout, filter_as);
    } else if (layout == kRgba && !layer.is_keyed) {
      filter_pixels<kRgba, true>(filter, sums);
    } else if (layout == kRgba64 && !layer.is_keyed) {
      filter_pixels<kRgba64, true>(filter, sums);
    } else {
      with_layout<kNv12, kI420, kP010, kYuy2, kRgba>(layout, filter_as);
    }
    pixels.fill([&](int row, int column) {
      const auto sum = [&](int v) { return of_row(sums[column][min(v, kValues - 1)], row); };
      const float alpha = kValues == 1 ? 1 : sum(kAlpha);
      return Pixel{{sum(0), sum(1), sum(2)},
                   alpha,
                   kValues == kPixelValues && keeps_clear ? sum(4) : 1 - alpha};
    });
    if (scaling.limits_alpha) pixels.apply([](Pixel pixel) { return limit_alpha(pixel); });
  }

  /// kIsGraphics: there is no key, and nothing to clip.
  template <LayoutId kLayout, bool kIsGraphics>
  CUDAOPS_FORMULA void filter_pixels(const TileFilter<kWidth>& filter,
                                     float2 (&sums)[kWidth][kValues]) const {
    constexpr int kRun = Scaling::kOtherRun;
    constexpr bool kIsPacked =
        kIsGraphics || kLayout == LayoutId::kRgba || kLayout == LayoutId::kGrey;
    constexpr int kTogether = kLayout == LayoutId::kAny    ? 1
                              : kWidth == 1 && kIsGraphics ? 2 * kRowsInFlight
                                                           : kRowsInFlight;
    using Source = LayoutFor<kLayout, kRun, 1>;
    const Plane plane = image.planes[0];
    const int width = image.width;
    const bool is_straight = layer.alpha_mode == AlphaMode::kStraight;
    filter.template across<kRun>(sums, [&](int x, float2(&columns)[kRun * kValues]) {
      const unsigned valid = x + 1 < width ? 3 : 1;
      const auto load = [&](int y) {
        Source source;
        if constexpr (kIsPacked) {
          // Without shared chroma, a run begins at any pixel.
          constexpr int kBytes = Source::kBytesOfPixel;
          source.rows[0].gather(address_in(plane, y, x * kBytes), kBytes, valid);
        } else if constexpr (kLayout == LayoutId::kAny) {
          source.load(image, {x, {y}, {valid}});
        } else {
          source.load(image, Tile<kRun, 1>{x, {y}, {3}}.aligned());
        }
        return source;
      };
      filter.template down<kTogether>(columns, 1, load, [&](const Source& source, float* values) {
        CUDAOPS_UNROLL
        for (int i = 0; i < kRun; ++i) {
          Pixel pixel = pixel_of(source, 0, i);
          pixel = kIsGraphics    ? scale_colour(pixel, is_straight ? pixel.alpha : 1)
                  : kValues == 1 ? clip_colour(pixel)
                                 : to_tap(layer, pixel);
          CUDAOPS_UNROLL
          for (int v = 0; v < kValues; ++v) values[i * kValues + v] = value_of(pixel, v);
        }
      });
    });
  }

  CUDAOPS_FORMULA void scale_codes(const Part& part, Pixels& pixels) const {
    float2 luma[kWidth][1] = {};
    float2 chroma[kWidth][2] = {};
    filter_codes({scaling.across, scaling.down, layer, part}, luma);
    filter_codes({scaling.chroma_across, scaling.chroma_down, layer, part}, chroma);
    const float unit = tiny_code_unit(image.format.sample);
    pixels.fill([&](int row, int column) {
      const auto code = [&](float2 sum) { return of_row(sum, row) * unit; };
      return decode(image.coding, {.model = Model::kYuv, .opaque = true, .branchless = true},
                    {{code(luma[column][0]), code(chroma[column][0]), code(chroma[column][1])}});
    });
  }

  /// Luma, or both components of chroma. In every format, a run's four codes lie in two aligned
  /// words: one that holds the first, and one that holds the last.
  template <int kCount>
  CUDAOPS_FORMULA void filter_codes(const TileFilter<kWidth>& filter,
                                    float2 (&sums)[kWidth][kCount]) const {
    constexpr int kRun = kCount == 1 ? Scaling::kLumaRun : Scaling::kOtherRun;
    const Format& format = image.format;
    const Component first = format.components[kCount - 1];
    const Component last = format.components[2 * kCount - 2];
    const Plane planes[2] = {image.planes[first.plane], image.planes[last.plane]};
    const bool is_planar = first.plane != last.plane;
    const int step = first.step;
    const int row_bytes = (((image.width - 1) >> (kCount == 2 ? format.chroma.x : 0)) + 1) * step;
    const bool is_aligned = planes[0].is_aligned_to(4) && planes[1].is_aligned_to(4);
    const unsigned kept = format.sample.max_code() << format.sample.shift;
    const auto byte_of = [&](int x, int i) {
      return (x + i / kCount) * step + (i % kCount == 0 ? first : last).offset;
    };
    // As most video has them.
    const bool is_one_word = format.sample.bytes == 1 && !is_planar && step == kCount;

    filter.template across<kRun>(sums, [&](int x, float2(&columns)[4]) {
      const int starts[2] = {byte_of(x, 0) & -4, byte_of(x, 3) & -4};
      const auto word = [&](int w, int y) {
        return *reinterpret_cast<const std::uint32_t*>(address_in(planes[w], y, starts[w]));
      };
      const auto of_two_words = [&](uint2 words, float* values) {
        CUDAOPS_UNROLL
        for (int i = 0; i < 4; ++i) {
          const bool is_in_second = is_planar ? i % 2 != 0 : i >= 2;
          const unsigned selector = (byte_of(x, i) & 3) * 0x11 + (is_in_second ? 0x54 : 0x10);
          values[i] = As<float>(permute(words.x, words.y, selector) & kept);
        }
      };
      if (!is_aligned || starts[1] + 4 > row_bytes) {
        const auto gathered = [&](int w, int y) {
          RowPiece<4, 1> piece;
          piece.gather(address_in(planes[w], y, starts[w]), 1,
                       bits_between(0, row_bytes - starts[w], 4));
          return piece.words[0];
        };
        filter.template down<1>(
            columns, kTinyCodeGain,
            [&](int y) {
              return uint2{gathered(0, y), gathered(1, y)};
            },
            of_two_words);
      } else if (is_one_word) {
        filter.template down<2 * kRowsInFlight>(
            columns, kTinyCodeGain, [&](int y) { return word(0, y); },
            [&](std::uint32_t codes, float* values) {
              CUDAOPS_UNROLL
              for (int i = 0; i < 4; ++i) values[i] = tiny_code<1>(codes, i ^ first.offset);
            });
      } else {
        filter.template down<2 * kRowsInFlight>(
            columns, kTinyCodeGain,
            [&](int y) {
              return uint2{word(0, y), word(1, y)};
            },
            of_two_words);
      }
    });
  }
};

}  // namespace cudaops::cuda
