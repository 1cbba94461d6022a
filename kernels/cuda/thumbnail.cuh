// How the statistics kernels quantize a pixel, and their part for the thumbnail.
#pragma once

#include "cuda/meter_sources.cuh"
#include "cuda/warp.cuh"

namespace cudaops::cuda {

struct Quantized {
  int signal = 0;
  int value = signal;
  int greatest_light = 0;
};

/// Only such a source gives light.
template <typename Source>
constexpr bool kIsGeneral = std::is_same_v<Source, PixelSource<Source::kRun>>;

template <typename Source>
CUDAOPS_FORMULA Quantized quantize(const StatisticsArgs& args, const Source& source, int i) {
  if constexpr (kIsGeneral<Source>) {
    const Codes codes = source.pixels.codes(args.image, 0, i);
    Quantized pixel{steps_of(sample_pixel(args.sampler, codes), args.scale, args.bias)};
    if (args.has_light) pixel.value = steps_of(sample_pixel(args.light, codes), kLightSteps, 0);
    if (args.light_table != nullptr)
      pixel.greatest_light = greatest_light(args.image.coding, args.light_table, codes);
    return pixel;
  } else if constexpr (requires { source.code(args, i); }) {
    return {source.code(args, i)};
  } else {
    return {steps_of(source.sample(args, i), args.scale, args.bias)};
  }
}

/// One block's share of the cells' sums, in shared memory, where only atomics of 32 bits are quick.
struct BlockCells {
  unsigned low[2 * Thumbnail::kCells];
  unsigned high[2 * Thumbnail::kCells];

  /// sums[0] has the signals of a row of units from (x, y), and sums[1] their motion. Units outside
  /// the region hold zeros.
  template <int kUnits>
  CUDAOPS_FORMULA void add(const Thumbnail& thumbnail, int x, int y,
                           const unsigned (&sums)[2][kUnits]) {
    const auto column = [&](int unit) {
      return thumbnail.across.cell(x + unit * Thumbnail::kUnit);
    };
    CUDAOPS_UNROLL
    for (int k = 0; k < 2; ++k) {
      const int row = k * Thumbnail::kCells + thumbnail.down.cell(y) * Thumbnail::kColumns;
      unsigned sum = 0;
      CUDAOPS_UNROLL
      for (int u = 0; u < kUnits; ++u) {
        sum += sums[k][u];
        if (sum == 0 || (u + 1 < kUnits && column(u + 1) == column(u))) continue;
        if (atomicAdd(low + row + column(u), sum) + sum < sum) atomicAdd(high + row + column(u), 1);
        sum = 0;
      }
    }
  }
};

/// The profiles and the colours. They are few samples, so each is finished by one warp and goes
/// straight to the host, while the sums are still being made.
template <typename Source>
CUDAOPS_FORMULA void sample_thumbnail(const StatisticsArgs& args) {
  constexpr int kThreadsOfLine = 4;
  constexpr int kSamples = Thumbnail::kLineSamples / kThreadsOfLine;
  const Thumbnail& thumbnail = args.thumbnail;
  const Rect& region = thumbnail.region;
  const int line_items = divide_up(thumbnail.lines() * kThreadsOfLine, kWarp) * kWarp;
  const int items = line_items + (args.takes_colours ? Thumbnail::kCells : 0);
  const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
  for (auto i = static_cast<int>(block * kStatisticsThreads + threadIdx.x); i < items;
       i += gridDim.x * gridDim.y * kStatisticsThreads) {
    if (i >= line_items) {
      args.output.cells->colours[i - line_items] = thumbnail.colour(args.image, i - line_items);
      continue;
    }
    const int line = min(i / kThreadsOfLine, thumbnail.lines() - 1);
    const bool is_row = line < region.height();
    unsigned sum = 0;
#pragma unroll(kIsGeneral <Source> ? 1 : kSamples)
    for (int j = 0; j < kSamples; ++j) {
      const int k = j * kThreadsOfLine + i % kThreadsOfLine;
      typename Source::Single pixel;
      pixel.load(args, is_row ? thumbnail.sample_x(k) : region.left + line - region.height(),
                 is_row ? region.top + line : thumbnail.sample_y(k), 1, true);
      sum += quantize(args, pixel, 0).signal;
    }
    CUDAOPS_UNROLL
    for (int lanes = 1; lanes < kThreadsOfLine; lanes *= 2)
      sum += __shfl_xor_sync(kWholeWarp, sum, lanes);
    if (i == line * kThreadsOfLine) args.output.profiles[line] = sum;
  }
}

}  // namespace cudaops::cuda
