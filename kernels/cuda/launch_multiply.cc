#include "cuda/launches.h"

namespace cudaops::cuda {
namespace {

using enum LayoutId;

struct MultiplyVariant : Variant {
  Model model;
};

#define MULTIPLY_ROW(frame, mask, width, height, model)                                           \
  {{{multiply_fatbin, "multiply_" #frame "_by_" #mask "_" #model}, frame, mask, {width, height}}, \
   Model::model},
MultiplyVariant multiply_variants[] = {CUDAOPS_PLAIN_MASK_VARIANTS(MULTIPLY_ROW)};

Kernel multiply_by_grey{multiply_fatbin, "multiply_by_grey"};
Kernel multiply_by_colour{multiply_fatbin, "multiply_by_colour"};
Kernel multiply_any_by_colour{multiply_fatbin, "multiply_any_by_colour"};
Kernel multiply_samples_8{multiply_fatbin, "multiply_samples_8"};
Kernel multiply_samples_16{multiply_fatbin, "multiply_samples_16"};

}  // namespace

void multiply_samples(const SampleProductArgs& args, Queue& queue) {
  queue.launch(args.sample_bytes == 1 ? multiply_samples_8 : multiply_samples_16,
               blocks_for(divide_up(args.row_bytes, kSampleRunBytes), args.rows), kBlock, {args});
}

void multiply(const MultiplyArgs& args, Queue& queue) {
  const Image& mask = args.mask.image;
  const bool is_scaled = args.mask.scaling.applies();
  const Layouts layouts{layout_on(args.mask, args.target.src), layout_of(args.target)};
  const Rect area = args.target.src.bounds();
  const auto look_at = [&](PrefetchPlan& ahead) {
    ahead.add(args.target.src, area);
    if (args.has_mask) ahead.add(mask, is_scaled ? mask.bounds() : area);
  };
  // Subsampled chroma puts a mask of odd size at an offset when it is flipped.
  const bool lines_up = !is_scaled && args.mask.x == 0 && args.mask.y == 0;
  for (MultiplyVariant& variant : multiply_variants) {
    const bool fits =
        variant.frame == kAny ? args.exact : variant.model == args.target.src.coding.model;
    if (lines_up && fits && variant.takes(layouts.target, layouts.source))
      return launch_ahead(variant.kernel, blocks_for(area, variant.tile), queue, look_at, args);
  }
  Kernel& by_colour =
      has_frame_layout(layouts.target) ? multiply_by_colour : multiply_any_by_colour;
  launch_ahead(mask.format.model == Model::kGrey ? multiply_by_grey : by_colour,
               blocks_for(area, kGeneralTile), queue, look_at, args, layouts);
}

}  // namespace cudaops::cuda
