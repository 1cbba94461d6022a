#include "cuda/launches.h"

namespace cudaops::cuda {
namespace {

Kernel convert_any{convert_fatbin, "convert_any"};
Kernel convert_p010_to_nv12{convert_fatbin, "convert_p010_to_nv12"};
Kernel adapt_exposure{convert_fatbin, "adapt_exposure"};

}  // namespace

void convert(const ConvertArgs& args, Queue& queue) {
  // A tile's two rows are those that share the result's chroma.
  const Image& dst = args.target.src;
  const bool lines_up = args.src.format.chroma.y == 0 ||
                        args.src.interlaced == (dst.interlaced && dst.format.chroma.y != 0);
  const Layouts layouts{lines_up ? layout_of(args.src) : LayoutId::kAny, layout_of(dst)};
  Grid blocks = blocks_for(args.window, kGeneralTile);
  const int resident =
      std::max(queue.processors() * kConvertBlocksPerProcessor / blocks.columns, 1);
  blocks.rows = std::min(blocks.rows, resident);
  const auto look_at_first_tiles = [&](PrefetchPlan& ahead) {
    Rect first = args.window;
    first.bottom =
        std::min(first.bottom, first.top + blocks.rows * kBlockRows * kGeneralTile.height);
    ahead.add(args.src, first);
    // A frame is enough to have driven these out of L2.
    ahead.add(args.conversion.curves, sizeof(ConversionCurves));
    if (args.conversion.step == nullptr) ahead.add(args.conversion.exposures, sizeof(Exposure));
  };
  if (layouts.source == LayoutId::kP010 && layouts.target == LayoutId::kNv12 &&
      has_aligned_rows(args.src.planes) && has_aligned_rows(args.target.dst)) {
    return launch_ahead(convert_p010_to_nv12, blocks, queue, look_at_first_tiles, args);
  }
  launch_ahead(convert_any, blocks, queue, look_at_first_tiles, args, layouts);
}

void adapt(const AdaptArgs& args, Queue& queue) { queue.launch(adapt_exposure, {1}, {1}, {args}); }

}  // namespace cudaops::cuda
