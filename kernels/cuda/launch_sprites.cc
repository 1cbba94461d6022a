#include "cuda/launch_tiles.h"

extern "C" const unsigned long long sprites_fatbin[];

namespace cudaops::cuda {
namespace {

Module sprites_module{sprites_fatbin};

#define SPRITE_ROW(frame, width, height) \
  {{&sprites_module, "sprites_on_" #frame}, LayoutId::frame, LayoutId::kAny, {width, height}},
Variant sprite_variants[] = {CUDAOPS_SPRITE_VARIANTS(SPRITE_ROW)};

/// A row for each sprite, with a block for each cell that the largest can reach.
Grid blocks_by_sprites(std::span<const Box> areas, TileSize tile) {
  int width = 0;
  int height = 0;
  for (const Box& area : areas) {
    width = std::max(width, area.rect().width());
    height = std::max(height, area.rect().height());
  }
  const int cells = (divide_up(width - 1, kBlockColumns * tile.width) + 1) *
                    (divide_up(height - 1, kBlockRows * tile.height) + 1);
  return {static_cast<unsigned>(cells), static_cast<unsigned>(areas.size())};
}

std::size_t count_of(const Grid& blocks) { return std::size_t{blocks.columns} * blocks.rows; }

}  // namespace

Status draw_sprites(const SpriteArgs& args, const Context& context) noexcept {
  const CompositeFrame frame{args.target, args.target.src.snap(args.area), args.alpha};
  Variant& variant = *std::ranges::find_if(sprite_variants, [&](const Variant& candidate) {
    return candidate.takes(layout_of(args.target), LayoutId::kAny);
  });
  BoxList areas{};
  const Status sent = list_boxes(args.areas, args.scratch, context, areas);
  if (!sent.ok()) return sent;
  const Grid by_area = blocks_for(frame.area, variant.tile);
  const Grid by_sprites = blocks_by_sprites(args.areas, variant.tile);
  const bool goes_by_sprites = count_of(by_sprites) < count_of(by_area);
  return launch(
      variant.kernel, goes_by_sprites ? by_sprites : by_area, kBlock, context,
      {frame, sprite_shapes(), areas, static_cast<const void*>(args.sprites), goes_by_sprites});
}

}  // namespace cudaops::cuda
