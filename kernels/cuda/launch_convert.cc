#include "cuda/launch_tiles.h"

extern "C" const unsigned long long convert_fatbin[];

namespace cudaops::cuda {
namespace {

Module convert_module{convert_fatbin};
Kernel adapt_exposure{&convert_module, "adapt_exposure"};

#define CONVERT_ROW(source, result, width, height)       \
  {{&convert_module, "convert_" #source "_to_" #result}, \
   LayoutId::result,                                     \
   LayoutId::source,                                     \
   {width, height}},
Variant convert_variants[] = {CUDAOPS_CONVERT_VARIANTS(CONVERT_ROW)};

}  // namespace

Status convert(const ConvertArgs& args, const Context& context) noexcept {
  int processors = 0;
  if (const Status status = count_processors(processors); !status.ok()) return status;
  // A tile's two rows are those that share the result's chroma.
  const Image& dst = args.canvas.src;
  const bool lines_up = args.src.format.chroma.y == 0 ||
                        args.src.interlaced == (dst.interlaced && dst.format.chroma.y != 0);
  Variant& variant = *std::ranges::find_if(convert_variants, [&](const Variant& candidate) {
    return candidate.takes(layout_of(dst), lines_up ? layout_of(args.src) : LayoutId::kAny);
  });
  Grid blocks = blocks_for(args.window, variant.tile);
  const unsigned resident = std::max(processors * kConvertBlocksPerProcessor / blocks.columns, 1U);
  blocks.rows = divide_up(blocks.rows, divide_up(blocks.rows, resident));
  return launch(variant.kernel, blocks, kBlock, context, {args});
}

Status adapt(const AdaptArgs& args, const Context& context) noexcept {
  return launch(adapt_exposure, {1}, {1}, context, {args});
}

}  // namespace cudaops::cuda
