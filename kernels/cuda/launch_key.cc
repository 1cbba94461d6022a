#include "cuda/launch_tiles.h"

extern "C" const unsigned long long key_fatbin[];

namespace cudaops::cuda {
namespace {

Module key_module{key_fatbin};
Kernel key_nv12{&key_module, "key_nv12"};
Kernel key_any{&key_module, "key_any"};

#define KEYED_ROW(frame, source, width) \
  {{&key_module, "keyed_" #source "_on_" #frame}, LayoutId::frame, LayoutId::source, {width, 2}},
Variant keyed_variants[] = {CUDAOPS_KEYED_VARIANTS(KEYED_ROW)};

}  // namespace

Status launch_keyed(const CompositeFrame& frame, const Layer& layer, const ChromaKey& key,
                    const Context& context) noexcept {
  Variant& variant = *std::ranges::find_if(keyed_variants, [&](const Variant& candidate) {
    return candidate.takes(layout_of(frame.target), layout_on(layer, frame.target.src));
  });
  return launch(variant.kernel, blocks_for(frame.area, variant.tile), kBlock, context,
                {frame, layer, key});
}

Status key(const KeyArgs& args, const Context& context) noexcept {
  return launch(layout_of(args.src) == LayoutId::kNv12 ? key_nv12 : key_any,
                blocks_for(args.window, kFilterTile), kBlock, context, {args});
}

}  // namespace cudaops::cuda
