// Scaling an image into planes of floats, to be kept or to be drawn by a kernel that cannot scale.
#include "cuda/scaled_tiles.cuh"

namespace cudaops::cuda {
namespace {

CUDAOPS_FORMULA FilterTile tile_in(const ScaleArgs& args) {
  return thread_tile<Layout<kFilterTileWidth, 2>>(args.src, args.window).within(args.window);
}

}  // namespace

extern "C" __global__ void __launch_bounds__(kBlockThreads)
    scale_pixels(const __grid_constant__ ScaleArgs args, const LayoutId layout) {
  const FilterTile part = tile_in(args);
  await_previous_kernel();
  ScaledPixels<kTapValues> scaled;
  scaled.load(args.src, layout, args.alpha_mode, args.scaling, Wanted::of(part, args.window, 0, 0),
              stage_memory<scaled.kStageSize>());
  store_floats(args.dst, args.planes, part, [&](int row, int column) {
    return scaled_codes(scaled.tap(row, column), args.keeps_clear);
  });
}

extern "C" __global__ void __launch_bounds__(kBlockThreads)
    scale_codes(const __grid_constant__ ScaleArgs args) {
  const FilterTile part = tile_in(args);
  await_previous_kernel();
  ScaledCodes scaled;
  scaled.load(args.src, args.scaling, Wanted::of(part, args.window, 0, 0),
              stage_memory<scaled.kStageSize>());
  store_floats(args.dst, args.planes, part,
               [&](int row, int column) { return scaled.codes(args.src, row, column); });
}

/// A thread makes one pixel.
extern "C" __global__ void __launch_bounds__(kBlockThreads)
    scale_steeply(const __grid_constant__ ScaleArgs args) {
  const int x = args.window.left + thread_column();
  const int y = args.window.top + thread_row();
  await_previous_kernel();
  if (x >= args.window.right || y >= args.window.bottom) return;
  const Taps& taps = args.scaling.across;
  const int first = taps.firsts[x];
  const int row = args.scaling.down.firsts[y];
  Tap sum{};
#pragma unroll 2
  for (int tap = 0; tap < taps.count; ++tap) {
    AnyFormat<1, 1> source;
    source.load(args.src, {first + tap, {row}, {1}});
    const Tap values = read_tap(args.src.coding, source.reading(args.src), args.alpha_mode,
                                args.scaling.clips, source.codes(args.src, 0, 0));
    CUDAOPS_UNROLL
    for (int v = 0; v < kTapValues; ++v)
      sum.of[v] = MulAdd(values.of[v], taps.weights_of(tap)[x], sum.of[v]);
  }
  const Codes codes = scaled_codes(sum, args.keeps_clear);
  CUDAOPS_UNROLL
  for (int c = 0; c < kComponents; ++c) {
    if (c < args.planes) *reinterpret_cast<float*>(address_in(args.dst[c], y, x * 4)) = codes.of[c];
  }
}

}  // namespace cudaops::cuda
