#include "cuda/launch_tiles.h"

extern "C" const unsigned long long patches_fatbin[];

namespace cudaops::cuda {
namespace {

Module patches_module{patches_fatbin};
Kernel fill_patches_8{&patches_module, "fill_patches_8"};
Kernel fill_patches_16{&patches_module, "fill_patches_16"};

/// The most columns whose taps a warp can stage at once.
int tile_columns(const Patch& patch, const Sample& sample) {
  if (patch.is_copy()) return kWarp * 16 / sample.bytes;
  constexpr int kStaged = kWarp * kPatchRun;
  // The first run begins at a multiple of its length.
  const int room = ((kStaged - kPatchRun) >> patch.group_shift) - patch.across.count - 2;
  const float groups = std::min(1 + static_cast<float>(room) / patch.shrink, float{kStaged});
  const int columns = static_cast<int>(groups) << patch.group_shift;
  // A few columns more would keep the warp for another round.
  return columns > kWarp && columns % kWarp < kWarp / 4 ? columns & -kWarp : columns;
}

}  // namespace

Status fill_patches(const PatchArgs& args, const Context& context) noexcept {
  for (std::span<const Patch> rest = args.patches; !rest.empty();) {
    const int count = static_cast<int>(std::min<std::size_t>(rest.size(), PatchBatch::kCapacity));
    PatchBatch batch{args.sample};
    batch.first_blocks.fill(INT32_MAX);
    int blocks = 0;
    for (int i = 0; i < count; ++i) {
      const Patch& patch = batch.patches[i] = rest[i];
      const int columns = tile_columns(patch, args.sample);
      batch.tilings[i] = {columns, divide_up(patch.columns, columns)};
      batch.first_blocks[i] = blocks;
      blocks += batch.tilings[i].in_row * divide_up(patch.rows, kBlockRows * kPatchRows);
    }
    const Status status = launch(args.sample.bytes == 1 ? fill_patches_8 : fill_patches_16,
                                 {static_cast<unsigned>(blocks)}, kBlock, context, {batch});
    if (!status.ok()) return status;
    rest = rest.subspan(count);
  }
  return {};
}

}  // namespace cudaops::cuda
