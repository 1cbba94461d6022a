#include "cuda/launch_tiles.h"

extern "C" const unsigned long long sprites_fatbin[];

namespace cudaops::cuda {
namespace {

Module sprites_module{sprites_fatbin};

#define SPRITE_ROW(frame, width, height) \
  {{&sprites_module, "sprites_on_" #frame}, LayoutId::frame, LayoutId::kAny, {width, height}},
Variant sprite_variants[] = {CUDAOPS_SPRITE_VARIANTS(SPRITE_ROW)};

}  // namespace

Status draw_sprites(const SpriteArgs& args, const Context& context) noexcept {
  const CompositeFrame frame{args.canvas, args.canvas.src.snap(args.area), args.alpha,
                             static_cast<int>(args.sprites.size())};
  Variant& variant = *std::ranges::find_if(sprite_variants, [&](const Variant& candidate) {
    return candidate.takes(layout_of(args.canvas), LayoutId::kAny);
  });
  const Status sent = upload(args.scratch, args.sprites.data(), args.sprites.size_bytes(), context);
  if (!sent.ok()) return sent;
  return launch(variant.kernel, blocks_for(frame.area, variant.tile), kBlock, context,
                {frame, sprite_shapes(), args.scratch});
}

}  // namespace cudaops::cuda
