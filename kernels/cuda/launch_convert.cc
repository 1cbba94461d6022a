#include "cuda/launch_tiles.h"

extern "C" const unsigned long long convert_fatbin[];

namespace cudaops::cuda {
namespace {

Module convert_module{convert_fatbin};
Kernel converted_rgba_on_p010{&convert_module, "converted_rgba_on_p010"};
Kernel adapt_exposure{&convert_module, "adapt_exposure"};

struct ConvertVariant : Variant {
  unsigned resident;
};

#define CONVERT_ROW(source, result, width, height, blocks) \
  {{{&convert_module, "convert_" #source "_to_" #result},  \
    LayoutId::result,                                      \
    LayoutId::source,                                      \
    {width, height}},                                      \
   blocks},
ConvertVariant convert_variants[] = {CUDAOPS_CONVERT_VARIANTS(CONVERT_ROW)};

}  // namespace

Status convert(const ConvertArgs& args, const Context& context) noexcept {
  int processors = 0;
  if (const Status status = count_processors(processors); !status.ok()) return status;
  // A tile's two rows are those that share the result's chroma.
  const Image& dst = args.target.src;
  const bool lines_up = args.src.format.chroma.y == 0 ||
                        args.src.interlaced == (dst.interlaced && dst.format.chroma.y != 0);
  auto& variant = *std::ranges::find_if(convert_variants, [&](const Variant& candidate) {
    return candidate.takes(layout_of(dst), lines_up ? layout_of(args.src) : LayoutId::kAny);
  });
  Grid blocks = blocks_for(args.window, variant.tile);
  const unsigned resident = std::max(processors * variant.resident / blocks.columns, 1U);
  blocks.rows = std::min(blocks.rows, resident);
  const auto look_at_first_tiles = [&](PrefetchPlan& ahead) {
    Rect first = args.window;
    first.bottom =
        std::min<int>(first.bottom, first.top + blocks.rows * kBlockRows * variant.tile.height);
    ahead.add(args.src, first);
    // A frame is enough to have driven these out of L2.
    ahead.add(args.conversion.curves, sizeof(ConversionCurves));
    if (args.conversion.step == nullptr) ahead.add(args.conversion.exposures, sizeof(Exposure));
  };
  return launch_ahead(variant.kernel, blocks, context, look_at_first_tiles, args,
                      has_aligned_rows(args.src.planes) && has_aligned_rows(args.target.dst));
}

bool converts_as_it_draws(const Target& target, const Image& layer) noexcept {
  return layout_of(target) == LayoutId::kP010 && layout_of(layer) == LayoutId::kRgba;
}

Status launch_converted(const CompositeFrame& frame, const Layer& layer,
                        const Conversion& conversion, const Context& context) noexcept {
  static const Coding deep = make_coding(*find_format("RGBA64_LE"), {});
  Layer converted = layer;
  converted.image.coding = deep;
  const auto look_at = [&](PrefetchPlan& ahead) { ahead.add(frame.target.src, frame.area); };
  return launch_ahead(converted_rgba_on_p010, blocks_for(frame.area, kFilterTile), context, look_at,
                      frame, converted, layer.image, conversion);
}

Status adapt(const AdaptArgs& args, const Context& context) noexcept {
  return launch(adapt_exposure, {1}, {1}, context, {args});
}

}  // namespace cudaops::cuda
