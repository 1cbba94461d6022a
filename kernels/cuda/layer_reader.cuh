// A tile of a layer: as it is stored, keyed, or scaled. All threads of a warp must read together.
#pragma once

#include "cuda/filter.cuh"

namespace cudaops::cuda {

/// Scaling filters the first kValues of each Pixel. One value is grey.
template <int kValues>
struct LayerReader {
  const Layer& layer;
  LayoutId layout;
  const Image& image = layer.image;
  const Scaling& scaling = layer.scaling;

  /// Decoded, and in Layer::mode_as_read(). Unless it `keeps_clear`, that is 1 - alpha.
  CUDAOPS_FORMULA TilePixels read(const GeneralTile& part, bool keeps_clear = false) const {
    TilePixels pixels;
    if (scaling.kind == Scaling::Kind::kPixels) {
      scale_pixels(Wanted::of(part, layer), keeps_clear, pixels);
    } else if (kValues > 1 && scaling.applies()) {
      scale_codes(Wanted::of(part, layer), pixels);
    } else {
      read_stored(part.seen_from(layer.x, layer.y), pixels);
    }
    return pixels;
  }

 private:
  static constexpr int kStaged = kValues * kStagedColumns;

  template <typename Source>
  CUDAOPS_FORMULA Pixel pixel_of(const Source& source, int row, int column) const {
    constexpr bool kIsAny = std::is_same_v<Source, AnyFormat<Source::kWidth, Source::kHeight>>;
    Reading reading = Source::reading(image);
    // One case serves codings with a matrix and without.
    reading.branchless = !reading.from_zero && reading.model != Model::kGrey;
    return read_pixel(image.coding, reading, kIsAny ? layer.alpha_mode : AlphaMode::kStraight,
                      source.codes(image, row, column));
  }

  CUDAOPS_FORMULA void read_stored(const GeneralTile& part, TilePixels& pixels) const {
    using enum LayoutId;
    const auto read_as = [&](auto id) {
      LayoutFor<id> source{};
      if (!part.empty()) source.load(image, part);
      pixels.fill([&](int row, int column) { return pixel_of(source, row, column); });
    };
    if constexpr (kValues == 1) {
      with_layout<kGrey, kFloats>(layout, read_as);
    } else {
      with_layout<kRgba, kNv12, kP010, kI420, kYuy2, kRgba64, kFloats>(layout, read_as);
      if (layer.is_keyed) pixels.apply([&](Pixel pixel) { return apply_key(layer.key, pixel); });
    }
  }

  CUDAOPS_FORMULA void scale_pixels(const Wanted& wanted, bool keeps_clear,
                                    TilePixels& pixels) const {
    using enum LayoutId;
    const RowTaps down(scaling.down, wanted);
    const ColumnTaps across(scaling.across, wanted);
    const int step = image.format.components[0].step;
    if (across.end - across.begin > 2 * kWarp)
      down.prefetch_rows(image.planes[image.format.components[0].plane], across.begin * step,
                         across.end * step);
    const auto fill = [&](int begin, int end) {
      const auto fill_as = [&](auto id) { filter_pixels_down<id, false>(down, begin, end); };
      if constexpr (kValues == 1) {
        with_layout<kGrey>(layout, fill_as);
      } else if (layout == kRgba && !layer.is_keyed) {
        filter_pixels_down<kRgba, true>(down, begin, end);
      } else if (layout == kRgba64 && !layer.is_keyed) {
        filter_pixels_down<kRgba64, true>(down, begin, end);
      } else {
        with_layout<kNv12, kI420>(layout, fill_as);
      }
    };
    float2 sums[kTileWidth][kValues] = {};
    across.filter<2>(sums, kStagedColumns, fill, [](int value, int column) {
      return (&staged<kStaged>(column))[value * kPitch];
    });
    pixels.fill([&](int row, int column) {
      const auto sum = [&](int v) { return of_row(sums[column][min(v, kValues - 1)], row); };
      const float alpha = kValues == 1 ? 1 : sum(kAlpha);
      return Pixel{{sum(0), sum(1), sum(2)},
                   alpha,
                   kValues == kPixelValues && keeps_clear ? sum(4) : 1 - alpha};
    });
    if (scaling.limits_alpha) pixels.apply([](Pixel pixel) { return limit_alpha(pixel); });
  }

  /// From one value's staged columns to the next's.
  static constexpr int kPitch = kStagedColumns + kStagedColumns / 16;

  /// A thread takes two columns at a time. kIsGraphics: there is no key, and nothing to clip.
  template <LayoutId kLayout, bool kIsGraphics>
  CUDAOPS_FORMULA void filter_pixels_down(const RowTaps& down, int begin, int end) const {
    using Source = LayoutFor<kLayout, 2, 1>;
    const bool is_straight = layer.alpha_mode == AlphaMode::kStraight;
#pragma unroll 1
    for (int first = begin; first < end; first += 2 * kWarp) {
      const int x = min(first + 2 * static_cast<int>(threadIdx.x), (end - 1) & -2);
      const unsigned valid = x + 1 < image.width ? 3 : 1;
      float2 sums[2 * kValues] = {};
      const auto load = [&](int y) {
        Source source;
        source.load(image, {x, {y}, {valid}});
        return source;
      };
      down.filter(sums, 1, load, [&](const Source& source, float(&values)[2 * kValues]) {
        CUDAOPS_UNROLL
        for (int i = 0; i < 2; ++i) {
          Pixel pixel = pixel_of(source, 0, i);
          pixel = kIsGraphics    ? scale_colour(pixel, is_straight ? pixel.alpha : 1)
                  : kValues == 1 ? clip_colour(pixel)
                                 : to_tap(layer, pixel);
          CUDAOPS_UNROLL
          for (int v = 0; v < kValues; ++v) values[i * kValues + v] = value_of(pixel, v);
        }
      });
      if (first + 2 * static_cast<int>(threadIdx.x) != x) continue;
      CUDAOPS_UNROLL
      for (int i = 0; i < 2 * kValues; ++i)
        (&staged<kStaged>(x - begin))[i % kValues * kPitch + i / kValues] = sums[i];
    }
  }

  CUDAOPS_FORMULA void scale_codes(const Wanted& wanted, TilePixels& pixels) const {
    float2 luma[kTileWidth][1] = {};
    float2 chroma[kTileWidth][2] = {};
    scale_components(wanted, scaling.across, scaling.down, luma);
    scale_components(wanted, scaling.chroma_across, scaling.chroma_down, chroma);
    pixels.fill([&](int row, int column) {
      const auto [u, v] = chroma[column];
      return decode(image.coding, {.model = Model::kYuv, .opaque = true, .branchless = true},
                    {{of_row(luma[column][0], row), of_row(u, row), of_row(v, row)}});
    });
  }

  /// Luma, or both components of chroma. A plane's samples are staged as they lie in its rows.
  template <int kCount>
  CUDAOPS_FORMULA void scale_components(const Wanted& wanted, const Taps& columns, const Taps& rows,
                                        float2 (&sums)[kTileWidth][kCount]) const {
    const Format& format = image.format;
    const Component* components = &format.components[kCount - 1];
    const int wide = format.sample.bytes - 1;
    const int step = components->step >> wide;
    const int planes = kCount == 2 && format.has_planar_chroma() ? 2 : 1;
    const int row_samples = (((image.width - 1) >> (kCount == 2 ? format.chroma.x : 0)) + 1) * step;
    const int offsets[2] = {components->offset >> wide,
                            planes == 2 ? kStaged / 2 : components[kCount - 1].offset >> wide};
    const RowTaps down(rows, wanted);
    const ColumnTaps across(columns, wanted);
    const auto fill = [&](int begin, int end) {
#pragma unroll 1
      for (int p = 0; p < planes; ++p) {
        const Plane& plane = image.planes[components[p].plane];
        const int last = min(end * step, row_samples);
        if (last - begin * step > 4 * kWarp)
          down.prefetch_rows(plane, begin * step << wide, last << wide);
        wide != 0
            ? filter_samples_down<2>(down, plane, begin * step, last, row_samples, p * kStaged / 2)
            : filter_samples_down<1>(down, plane, begin * step, last, row_samples, p * kStaged / 2);
      }
    };
    across.filter<4>(sums, kStaged >> (step * planes >> 1), fill, [&](int value, int column) {
      return staged<kStaged>(column * step + offsets[value]);
    });
  }

  /// A thread takes four samples at a time.
  template <int kBytes>
  CUDAOPS_FORMULA void filter_samples_down(const RowTaps& down, const Plane plane, int begin,
                                           int end, int row_samples, int place) const {
    using Piece = RowPiece<4, kBytes>;
    const Sample& sample = image.format.sample;
    const unsigned kept = (sample.max_code() << sample.shift) * 0x10001U;
#pragma unroll 1
    for (int first = begin; first < end; first += 4 * kWarp) {
      const int x = min(first + 4 * static_cast<int>(threadIdx.x), (end - 1) & -4);
      const unsigned valid = low_bits(min(row_samples - x, 4));
      float2 sums[4] = {};
      const auto load = [&](int y) {
        Piece piece;
        piece.load(address_in(plane, y, x * kBytes), valid);
        return piece;
      };
      down.filter(sums, kTinyCodeGain, load, [&](const Piece& piece, float(&values)[4]) {
        CUDAOPS_UNROLL
        for (int i = 0; i < 4; ++i) values[i] = tiny_code<kBytes>(piece.words, i, kept);
      });
      if (first + 4 * static_cast<int>(threadIdx.x) != x) continue;
      const float unit = tiny_code_unit(sample);
      CUDAOPS_UNROLL
      for (int i = 0; i < 4; ++i)
        (&staged<kStaged>(place + x - begin))[i] = {sums[i].x * unit, sums[i].y * unit};
    }
  }
};

}  // namespace cudaops::cuda
