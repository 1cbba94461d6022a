// From a layer, keyed or scaled, to planes of floats. A thread has one column of a tile, so that a
// steep shrink has threads enough, and neighbours read neighbouring samples.
#include "cuda/layer_reader.cuh"

namespace cudaops::cuda {

extern "C" __global__ void __launch_bounds__(kBlockThreads, kResolveBlocksPerProcessor)
    resolve_layers(const __grid_constant__ ResolveBatch batch) {
  const Layer& layer = batch.resolves[blockIdx.z].layer;
  const Image& dst = batch.resolves[blockIdx.z].dst;
  const Rect area = layer.area;
  const Rect snapped = dst.snap(area);
  const int x = snapped.left + thread_column();
  const int y = snapped.top + 2 * static_cast<int>(blockIdx.y * kBlockRows + threadIdx.y);
  // Threads beside the area help their neighbours.
  const auto part =
      Tile<1, 2>{min(max(x, area.left), area.right - 1), {y, y + 1}, {1, 1}}.within(area);
  await_previous_kernel();
  if (part.empty() || x - static_cast<int>(threadIdx.x) >= area.right) return;
  TilePixels<1> pixels = LayerReader<kComponents, 1>{layer, batch.layouts[blockIdx.z]}.read(part);
  if (part.x != x) return;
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
