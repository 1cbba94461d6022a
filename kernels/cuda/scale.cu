// Scaling. A block makes part of kScaleRows output rows. Each warp filters a batch of source
// columns down to its row, in shared memory; then each thread filters across them, for every row.
#include "cuda/any_format.cuh"

namespace cudaops::cuda {
namespace {

constexpr int kColumnsOfThread = kScaleThreads / kWarp;

/// A Pixel's five values lie apart, so that neither stage meets bank conflicts.
struct StagedRow {
  alignas(16) float values[5][kScaleThreads];

  CUDAOPS_FORMULA Pixel get(int x) const {
    return {{values[0][x], values[1][x], values[2][x]}, values[3][x], values[4][x]};
  }

  CUDAOPS_FORMULA void set(int x, const Pixel& pixel) {
    CUDAOPS_UNROLL
    for (int c = 0; c < 3; ++c) values[c][x] = pixel.colour[c];
    values[3][x] = pixel.alpha;
    values[4][x] = pixel.clear;
  }
};

/// Filters `columns`, a bit for each from x, down to output row y.
template <typename Source>
CUDAOPS_FORMULA void filter_down(const ScaleArgs& args, AlphaMode mode, int x, unsigned columns,
                                 int y, WeightedMean (&means)[kColumnsOfThread]) {
  const TriangleFilter down = vertical_filter(args);
  const int end = down.end(y);
#pragma unroll 2
  for (int row = down.begin(y); row < end; ++row) {
    Source source;
    source.load(args.src, {x, {row}, {columns}});
    const float weight = filter_weight(down, y, row);
    CUDAOPS_UNROLL
    for (int i = 0; i < kColumnsOfThread; ++i) {
      const Reading reading = Source::reading(args.src);
      means[i].add(read_tap(args.src.coding, reading, mode, args.clips && !reading.from_zero,
                            source.codes(args.src, 0, i)),
                   weight);
    }
  }
}

template <typename Source>
CUDAOPS_FORMULA void scale(const ScaleArgs& args, AlphaMode mode) {
  __shared__ StagedRow staged[kScaleRows];
  const TriangleFilter across = horizontal_filter(args);
  const int thread = static_cast<int>(threadIdx.x);
  const int first = args.window.left + static_cast<int>(blockIdx.x) * kScaleThreads;
  const int last = min(first + kScaleThreads, args.window.right) - 1;
  const int x = min(first + thread, last);
  const int top = static_cast<int>(blockIdx.y) * kScaleRows;
  const int warp_y = min(args.window.top + top + thread / kWarp, args.window.bottom - 1);
  const int staged_x = thread % kWarp * kColumnsOfThread;
  const int begin = across.begin(x);
  const int end = across.end(x);
  const int block_begin = across.begin(first);
  const int block_end = across.end(last);
  await_turn();

  WeightedMean outputs[kScaleRows];
  CUDAOPS_UNROLL
  for (WeightedMean& output : outputs) output = WeightedMean::empty();
  for (int batch = block_begin & -kColumnsOfThread; batch < block_end; batch += kScaleThreads) {
    const int source_x = batch + staged_x;
    if (source_x < block_end) {
      WeightedMean means[kColumnsOfThread];
      CUDAOPS_UNROLL
      for (WeightedMean& mean : means) mean = WeightedMean::empty();
      filter_down<Source>(
          args, mode, source_x,
          bits_between(block_begin - source_x, block_end - source_x, kColumnsOfThread), warp_y,
          means);
      CUDAOPS_UNROLL
      for (int i = 0; i < kColumnsOfThread; ++i)
        staged[thread / kWarp].set(staged_x + i, means[i].mean());
    }
    __syncthreads();
#pragma unroll 1
    for (int source = max(begin, batch); source < min(end, batch + kScaleThreads); ++source) {
      const float weight = filter_weight(across, x, source);
      CUDAOPS_UNROLL
      for (int r = 0; r < kScaleRows; ++r) outputs[r].add(staged[r].get(source - batch), weight);
    }
    __syncthreads();
  }
  if (first + thread > last) return;

  CUDAOPS_UNROLL
  for (int r = 0; r < kScaleRows; ++r) {
    if (top + r >= args.window.height()) break;
    const Pixel pixel = outputs[r].mean();
    const float values[] = {pixel.colour[0], pixel.colour[1], pixel.colour[2], pack_alpha(pixel)};
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c) {
      if (c > 0 && args.grey) break;
      *reinterpret_cast<float*>(address_in(
          args.dst[c], top + r, (x - args.window.left) * static_cast<int>(sizeof(float)))) =
          values[c];
    }
  }
}

}  // namespace

/// Takes no matte.
extern "C" __global__ void __launch_bounds__(kScaleThreads)
    scale_rgba(const __grid_constant__ ScaleArgs args) {
  const bool straight = args.alpha_mode == AlphaMode::kStraight;
  scale<Packed8<kColumnsOfThread, 1>>(args,
                                      straight ? AlphaMode::kStraight : AlphaMode::kPremultiplied);
}

extern "C" __global__ void __launch_bounds__(kScaleThreads)
    scale_any(const __grid_constant__ ScaleArgs args) {
  scale<AnyFormat<kColumnsOfThread, 1>>(args, args.alpha_mode);
}

}  // namespace cudaops::cuda
