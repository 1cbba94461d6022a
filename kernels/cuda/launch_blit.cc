// The kernels that move planes as they are, or filter them.
#include "cuda/launch_tiles.h"

extern "C" const unsigned long long blit_fatbin[], rotate_fatbin[];

namespace cudaops::cuda {
namespace {

Module blit_module{blit_fatbin};
Module rotate_module{rotate_fatbin};
Kernel blit_planes{&blit_module, "blit_planes"};
Kernel rotate_planes{&rotate_module, "rotate_planes"};

int tile_columns(const Blit& blit) {
  if (blit.is_copy()) return kWarp * 16;
  const int columns = blit.window.outputs;
  // A few columns more would keep the warp for another round.
  return columns > kWarp && columns % kWarp < kWarp / 4 ? columns & -kWarp : columns;
}

}  // namespace

Status blit(const BlitArgs& args, const Context& context) noexcept {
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
    const Status status =
        launch(blit_planes, {static_cast<unsigned>(blocks)}, kBlock, context, {batch});
    if (!status.ok()) return status;
    rest = rest.subspan(count);
  }
  return {};
}

Status rotate(const RotateArgs& args, const Context& context) noexcept {
  const Rect& window = args.planes[0].window;
  const Grid blocks{static_cast<unsigned>(divide_up(window.width(), kWarp)),
                    static_cast<unsigned>(divide_up(window.height(), kWarp)),
                    static_cast<unsigned>(args.count)};
  return launch(rotate_planes, blocks, kBlock, context, {args});
}

}  // namespace cudaops::cuda

cudaops::Status cudaops::load_cuda_kernels() noexcept { return prepare(cuda::rotate_planes); }
