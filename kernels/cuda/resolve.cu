// From a layer, keyed or scaled, to planes of floats. A thread has one column of a tile, so that a
// steep shrink has threads enough, and neighbours read neighbouring samples.
#include "cuda/layer_reader.cuh"

namespace cudaops::cuda {

extern "C" __global__ void __launch_bounds__(kBlockThreads, kResolveBlocksPerProcessor)
    resolve_layer(const __grid_constant__ ResolveArgs args, const LayoutId layout) {
  const Layer& layer = args.layer;
  const Image& dst = args.dst;
  const Rect& area = layer.area;
  const auto tile = thread_tile<AnyFormat<1, 2>>(dst, dst.snap(area));
  // Threads beside the area help their neighbours.
  const auto part =
      tile.seen_from(tile.x - min(max(tile.x, area.left), area.right - 1), 0).within(area);
  await_previous_kernel();
  if (part.empty()) return;
  TilePixels<1> pixels = LayerReader<kComponents, 1>{layer, layout}.read(part);
  if (part.x != tile.x) return;
  if (layer.to_yuv) pixels.apply([&](Pixel pixel) { return to_yuv(dst.coding, pixel); });
  CUDAOPS_UNROLL
  for (int i = 0; i < 2 * kComponents; ++i) {
    const int row = i % 2;
    const int c = i / 2;
    if (!dst.format.has(c) || !part.has(row, 0)) continue;
    *reinterpret_cast<float*>(address_in(dst.planes[c], part.y[row], part.x * 4)) =
        value_of(pixels.at(row, 0), c);
  }
}

}  // namespace cudaops::cuda
