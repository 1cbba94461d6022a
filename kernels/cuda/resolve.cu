// From a layer, keyed or scaled, to planes of floats.
#include "cuda/layer_reader.cuh"

namespace cudaops::cuda {

extern "C" __global__ void __launch_bounds__(kBlockThreads, kStackBlocksPerProcessor)
    resolve_layer(const __grid_constant__ ResolveArgs args, const LayoutId layout) {
  const Layer& layer = args.layer;
  const Image& dst = args.dst;
  const GeneralTile part = general_tile(dst, layer.area).within(layer.area);
  await_previous_kernel();
  if (part.y[0] >= layer.area.bottom) return;
  TilePixels pixels = LayerReader<kComponents>{layer, layout}.read(part);
  if (layer.to_yuv) pixels.apply([&](Pixel pixel) { return to_yuv(dst.coding, pixel); });
  CUDAOPS_UNROLL
  for (int i = 0; i < 2 * kComponents; ++i) {
    const int row = i % 2;
    const int c = i / 2;
    if (!dst.format.has(c)) break;
    RowPiece<kTileWidth, 4> piece;
    CUDAOPS_UNROLL
    for (int x = 0; x < kTileWidth; ++x)
      piece.words[x] = As<unsigned>(value_of(pixels.at(row, x), c));
    piece.store(address_in(dst.planes[c], part.y[row], part.x * 4), part.columns[row]);
  }
}

}  // namespace cudaops::cuda
