// Tiles of a scaled image, made as they are needed. All threads of a warp must load together.
#pragma once

#include "cuda/filter.cuh"

namespace cudaops::cuda {

/// For Scaling::Kind::kPixels: the first kValues of each Tap. One value is grey.
template <int kValues>
struct ScaledPixels {
  static constexpr int kStageSize = PixelStage<kValues>::kSize;

  TileSums<kValues> sums;

  CUDAOPS_FORMULA static Reading reading(const Image&) {
    return scaled_reading(kValues == 1 ? Model::kGrey : Model::kRgb);
  }

  /// A `layout` other than kAny promises no matte.
  CUDAOPS_FORMULA void load(const Image& image, LayoutId layout, AlphaMode mode,
                            const Scaling& scaling, const Wanted& wanted, float2* memory) {
    const PixelStage<kValues> stage{memory};
    const RowTaps down(scaling.down, wanted);
    sums = filter_across<1>(scaling.across, wanted, stage, [&](int begin, int end) {
      if (layout == LayoutId::kScaled) {
        filter_down<FloatPlanes<Model::kRgb, 1, 1>>(image, AlphaMode::kPremultiplied, scaling.clips,
                                                    down, stage, begin, end);
      } else if (layout == LayoutId::kRgba64) {
        filter_down<Packed16<1, 1>>(image, without_matte(mode), false, down, stage, begin, end);
      } else if (layout != LayoutId::kRgba) {
        filter_down<AnyFormat<1, 1>>(image, mode, scaling.clips, down, stage, begin, end);
      } else if (mode == AlphaMode::kStraight) {
        filter_down<Packed8<1, 1>>(image, AlphaMode::kStraight, false, down, stage, begin, end);
      } else {
        filter_down<Packed8<1, 1>>(image, AlphaMode::kPremultiplied, false, down, stage, begin,
                                   end);
      }
    });
  }

  /// The same with far fewer instructions, where enlarges() holds. A Source has one column of three
  /// rows.
  template <typename Source>
  CUDAOPS_FORMULA void enlarge(const Image& image, AlphaMode mode, bool clips,
                               const Scaling& scaling, const Wanted& wanted, float2* memory) {
    const RowTaps down(scaling.down, wanted);
    const float upper[2] = {down.weight(0, 0), down.weight(0, 1)};
    const float lower[2] = {down.weight(1, 0), down.weight(1, 1)};
    const TwoTapsAcross across(scaling, wanted);
    const int lag = down.first[1] - down.first[0];
    const float2 weights[3] = {{upper[0], lag == 0 ? lower[0] : 0},
                               {upper[1], lag == 0 ? lower[1] : lower[0]},
                               {0, lag == 0 ? 0 : lower[1]}};
    const PixelStage<kValues> stage{memory};
#pragma unroll 1
    for (int x = across.begin + static_cast<int>(threadIdx.x); x < across.end; x += kWarp) {
      Source source;
      source.load(image, {x, {down.first[0], down.first[0] + 1, down.first[1] + 1}, {1, 1, 1}});
      float2 column[kValues] = {};
      CUDAOPS_UNROLL
      for (int row = 0; row < 3; ++row) {
        const Tap values = read_tap(image.coding, reading_of_taps<Source>(image), mode, clips,
                                    source.codes(image, row, 0));
        CUDAOPS_UNROLL
        for (int v = 0; v < kValues; ++v) {
          if (row < 2) column[v].x = MulAdd(values.of[v], weights[row].x, column[v].x);
          column[v].y = MulAdd(values.of[v], weights[row].y, column[v].y);
        }
      }
      CUDAOPS_UNROLL
      for (int v = 0; v < kValues; ++v) stage.at(v, x - across.begin) = column[v];
    }
    __syncwarp();
    sums = across.filter(stage);
  }

  CUDAOPS_FORMULA Tap tap(int row, int column) const {
    Tap sum{};
    CUDAOPS_UNROLL
    for (int v = 0; v < kValues; ++v) sum.of[v] = sums.at(v, row, column);
    return sum;
  }

  CUDAOPS_FORMULA Codes codes(const Image&, int row, int column) const {
    return scaled_codes(tap(row, column), false);
  }

 private:
  template <typename Source>
  CUDAOPS_FORMULA static Reading reading_of_taps(const Image& image) {
    return kValues == 1 ? Reading{Model::kGrey, image.format.sample.is_float(), true}
                        : Source::reading(image);
  }

  template <typename Source>
  CUDAOPS_FORMULA static void filter_down(const Image& image, AlphaMode mode, bool clips,
                                          const RowTaps& down, PixelStage<kValues> stage, int begin,
                                          int end) {
    // Taps go in pairs, as enlarging has them, so that four loads are in flight.
    constexpr int kTogether = std::is_same_v<Source, AnyFormat<1, 1>> ? 1 : 2;
    const Reading reading = reading_of_taps<Source>(image);
#pragma unroll 1
    for (int x = begin + static_cast<int>(threadIdx.x); x < end; x += kWarp) {
      float2 column[kValues] = {};
#pragma unroll 1
      for (int tap = 0; tap < down.count; tap += kTogether) {
        Source sources[kTogether][2];
        float weights[kTogether][2];
        CUDAOPS_UNROLL
        for (int i = 0; i < 2 * kTogether; ++i) {
          const int own = min(tap + i / 2, down.count - 1);
          sources[i / 2][i % 2].load(image, {x, {down.first[i % 2] + own}, {1}});
          weights[i / 2][i % 2] = own == tap + i / 2 ? down.weight(i % 2, own) : 0;
        }
        CUDAOPS_UNROLL
        for (int i = 0; i < 2 * kTogether; ++i) {
          const Tap values = read_tap(image.coding, reading, mode, clips,
                                      sources[i / 2][i % 2].codes(image, 0, 0));
          CUDAOPS_UNROLL
          for (int v = 0; v < kValues; ++v) {
            float& sum = of_row(column[v], i % 2);
            sum = MulAdd(values.of[v], weights[i / 2][i % 2], sum);
          }
        }
      }
      CUDAOPS_UNROLL
      for (int v = 0; v < kValues; ++v) stage.at(v, x - begin) = column[v];
    }
  }
};

/// For Scaling::Kind::kCodes.
struct ScaledCodes {
  static constexpr int kStageSize = CodeStage<1>::kSize;
  static_assert(CodeStage<2>::kSize <= kStageSize);

  TileSums<1> luma_sums;
  TileSums<2> chroma_sums;
  float unit;  ///< Makes codes of the sums.

  CUDAOPS_FORMULA static Reading reading(const Image&) { return scaled_reading(Model::kYuv); }

  CUDAOPS_FORMULA void load(const Image& image, const Scaling& scaling, const Wanted& wanted,
                            float2* memory) {
    const RowTaps luma_down(scaling.down, wanted);
    const RowTaps chroma_down(scaling.chroma_down, wanted);
    const bool wide = image.format.sample.bytes == 2;
    const CodeStage<1> luma{memory};
    luma_sums = filter_across<kLumaRun>(scaling.across, wanted, luma, [&](int begin, int end) {
      wide ? filter_down<2, 1>(image, luma_down, luma, begin, end)
           : filter_down<1, 1>(image, luma_down, luma, begin, end);
    });
    const CodeStage<2> chroma{memory};
    chroma_sums =
        filter_across<kLumaRun / 2>(scaling.chroma_across, wanted, chroma, [&](int begin, int end) {
          if (image.format.has_planar_chroma()) {
            wide ? filter_down<2, 2>(image, chroma_down, chroma, begin, end)
                 : filter_down<1, 2>(image, chroma_down, chroma, begin, end);
          } else {
            wide ? filter_down<2, 1>(image, chroma_down, chroma, begin, end)
                 : filter_down<1, 1>(image, chroma_down, chroma, begin, end);
          }
        });
    unit = tiny_code_unit(image.format.sample);
  }

  CUDAOPS_FORMULA Codes codes(const Image&, int row, int column) const {
    return {{luma_sums.at(0, row, column) * unit, chroma_sums.at(0, row, column) * unit,
             chroma_sums.at(1, row, column) * unit, 0}};
  }

 private:
  /// Columns that a thread filters down at once. Of chroma it takes half as many.
  static constexpr int kLumaRun = 8;

  /// For luma if kValues is 1, else for chroma from kPlanes planes.
  template <int kSampleBytes, int kPlanes, int kValues, int kColumns>
  CUDAOPS_FORMULA static void filter_down(const Image& image, const RowTaps& down,
                                          Stage<kValues, kColumns> stage, int begin, int end) {
    constexpr int kRun = kLumaRun / kValues;
    const Format& format = image.format;
    const int width =
        kValues == 1 ? image.width : (image.width + format.chroma.x) >> format.chroma.x;
    const bool swapped = kValues == 2 && format.components[1].offset != 0;
    Plane planes[kPlanes];
    unsigned misalignment = 0;
    CUDAOPS_UNROLL
    for (int p = 0; p < kPlanes; ++p) {
      planes[p] = image.planes[format.components[kValues - 1 + p].plane];
      misalignment |= reinterpret_cast<std::uintptr_t>(planes[p].data) | planes[p].stride;
    }
    const auto filter = [&](auto run, int x) {
      float2 columns[kValues][run] = {};
      add_taps<kSampleBytes>(planes, format.sample, down, x, columns);
      CUDAOPS_UNROLL
      for (int v = 0; v < kValues; ++v) {
        float2* const first = &stage.at(swapped ? 1 - v : v, x - begin);
        CUDAOPS_UNROLL
        for (int i = 0; i < run; ++i) first[i] = columns[v][i];
      }
    };

    // A shrink by a power of two leaves a few columns over, for which whole runs would be a waste.
    const auto lane = static_cast<int>(threadIdx.x);
    int done = begin;
    if (misalignment % (kLumaRun * kSampleBytes / kPlanes) == 0) {
      const int limit = min(end, width & -kRun);
#pragma unroll 1
      for (; limit - done > kWarp; done += kWarp * kRun) {
        if (done + lane * kRun < limit)
          filter(std::integral_constant<int, kRun>(), done + lane * kRun);
      }
      done = min(done, limit);
    }
#pragma unroll 1
    for (int x = done + lane; x < end; x += kWarp) filter(std::integral_constant<int, 1>(), x);
  }

  /// A run of several columns must be aligned to its size.
  template <int kSampleBytes, int kPlanes, int kValues, int kRun>
  CUDAOPS_FORMULA static void add_taps(const Plane (&planes)[kPlanes], const Sample& sample,
                                       const RowTaps& down, int x,
                                       float2 (&columns)[kValues][kRun]) {
    constexpr int kStep = kSampleBytes * kValues / kPlanes;
    using Piece = RowPiece<kRun * kValues / kPlanes, kSampleBytes>;
    const unsigned kept = (sample.max_code() << sample.shift) * 0x10001U;
    std::uint8_t* firsts[2][kPlanes];
    CUDAOPS_UNROLL
    for (int i = 0; i < 2 * kPlanes; ++i)
      firsts[i % 2][i / 2] = address_in(planes[i / 2], down.first[i % 2], x * kStep);
#pragma unroll 2
    for (int tap = 0; tap < down.count; ++tap) {
      Piece pieces[2][kPlanes];
      CUDAOPS_UNROLL
      for (int i = 0; i < 2 * kPlanes; ++i) {
        Piece& piece = pieces[i % 2][i / 2];
        const std::uint8_t* from =
            advance(firsts[i % 2][i / 2], tap, static_cast<int>(planes[i / 2].stride));
        kRun == 1 ? piece.gather(from, kSampleBytes, ~0U) : piece.load_whole(from);
      }
      CUDAOPS_UNROLL
      for (int row = 0; row < 2; ++row) {
        const float weight = down.weight(row, tap) * kTinyCodeGain;
        CUDAOPS_UNROLL
        for (int i = 0; i < kValues * kRun; ++i) {
          const float code =
              tiny_code<kSampleBytes>(pieces[row][i % kPlanes].words, i / kPlanes, kept);
          float& sum = of_row(columns[i % kValues][i / kValues], row);
          sum = MulAdd(code, weight, sum);
        }
      }
    }
  }
};

}  // namespace cudaops::cuda
