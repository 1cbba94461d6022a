// The kernels that work plane by plane, with no regard to colour.
#include "cuda/launches.h"

namespace cudaops::cuda {
namespace {

Kernel blit_planes{blit_fatbin, "blit_planes"};
Kernel deinterlace_planes{deinterlace_fatbin, "deinterlace_planes"};
Kernel rotate_planes{rotate_fatbin, "rotate_planes"};

int tile_columns(const Blit& blit) {
  if (blit.is_copy()) return kWarp * 16;
  const int columns = blit.window.outputs;
  // A few columns more would keep the warp for another round.
  return columns > kWarp && columns % kWarp < kWarp / 4 ? columns & -kWarp : columns;
}

}  // namespace

void blit(const BlitArgs& args, Queue& queue) {
  for (std::span<const Blit> rest = args.blits; !rest.empty();) {
    const int count = static_cast<int>(std::min<std::size_t>(rest.size(), BlitBatch::kCapacity));
    BlitBatch batch{args.sample};
    batch.first_blocks.fill(INT32_MAX);
    int blocks = 0;
    for (int i = 0; i < count; ++i) {
      const Blit& one = batch.blits[i] = rest[i];
      const int columns = tile_columns(one);
      batch.tilings[i] = {columns, divide_up(one.columns, columns)};
      batch.first_blocks[i] = blocks;
      blocks += batch.tilings[i].in_row * divide_up(one.rows, kBlockRows * kBlitRows);
    }
    queue.launch(blit_planes, {blocks}, kBlock, {batch});
    rest = rest.subspan(count);
  }
}

void rotate(const RotateArgs& args, Queue& queue) {
  const Rect& window = args.planes[0].window;
  const Grid blocks{divide_up(window.width(), kWarp), divide_up(window.height(), kWarp),
                    args.count};
  queue.launch(rotate_planes, blocks, kBlock, {args});
}

void deinterlace(const DeinterlaceArgs& args, Queue& queue) {
  Grid blocks{0, 0, 0};
  for (const DeinterlacePlane& plane : args.planes) {
    blocks.columns = std::max(blocks.columns, divide_up(plane.bytes, 4 * kBlockColumns));
    blocks.rows = std::max(blocks.rows, divide_up(plane.rows, 2 * kBlockRows));
    blocks.depth += plane.rows > 0 ? 1 : 0;
  }
  queue.launch(deinterlace_planes, blocks, kBlock, {args});
}

}  // namespace cudaops::cuda

cudaops::Status cudaops::load_cuda_kernels() noexcept {
  const Context context;
  cuda::Queue queue(context);
  queue.prepare(cuda::rotate_planes);
  return queue.status;
}
