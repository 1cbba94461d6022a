#include "cuda/launch_tiles.h"

extern "C" const unsigned long long multiply_fatbin[];

namespace cudaops::cuda {
namespace {

using enum LayoutId;

Module multiply_module{multiply_fatbin};

struct MultiplyVariant : Variant {
  Model model;
};

#define MULTIPLY_ROW(frame, mask, width, height, model)                                            \
  {{{&multiply_module, "multiply_" #frame "_by_" #mask "_" #model}, frame, mask, {width, height}}, \
   Model::model},
MultiplyVariant multiply_variants[] = {CUDAOPS_MULTIPLY_VARIANTS(MULTIPLY_ROW)};

struct ScaledMaskKernels {
  LayoutId frame;
  Kernel grey[2];  ///< The second of each enlarges.
  Kernel colour[2];
};

#define SCALED_MASK_PAIR(frame, mask)                             \
  {                                                               \
    {&multiply_module, "multiply_" #frame "_by_scaled_" #mask}, { \
      &multiply_module, "multiply_" #frame "_by_enlarged_" #mask  \
    }                                                             \
  }
#define SCALED_MASK_ROW(frame) \
  {frame, SCALED_MASK_PAIR(frame, grey), SCALED_MASK_PAIR(frame, colour)},
ScaledMaskKernels scaled_mask_kernels[] = {CUDAOPS_SCALING_FRAMES(SCALED_MASK_ROW)};

Kernel multiply_samples_8{&multiply_module, "multiply_samples_8"};
Kernel multiply_samples_16{&multiply_module, "multiply_samples_16"};

}  // namespace

Status multiply_samples(const SampleProductArgs& args, const Context& context) noexcept {
  return launch(args.sample_bytes == 1 ? multiply_samples_8 : multiply_samples_16,
                blocks_for(divide_up(args.row_bytes, kSampleRunBytes), args.rows), kBlock, context,
                {args});
}

Status multiply(const MultiplyArgs& args, const Context& context) noexcept {
  if (const auto samples = as_sample_product(args)) return multiply_samples(*samples, context);
  const LayoutId frame = layout_of(args.target);
  const LayoutId mask = layout_of(args.mask);
  const Rect area = args.target.src.bounds();
  const auto look_at = [&](PrefetchPlan& ahead) {
    ahead.add(args.target.src, area);
    if (args.has_mask) ahead.add(args.mask, args.scaling.applies() ? args.mask.bounds() : area);
  };
  if (args.scaling.applies()) {
    auto& kernels = *std::ranges::find(scaled_mask_kernels, frame, &ScaledMaskKernels::frame);
    Kernel* pair = args.mask.format.model == Model::kGrey ? kernels.grey : kernels.colour;
    return launch_ahead(
        pair[enlarges(args.scaling, args.target.src) ? 1 : 0], blocks_for(area, kFilterTile),
        context, look_at, args,
        ScaledMaskFacts{args.mask.interlaced ? kAny : mask, has_aligned_rows(args.target)});
  }
  Variant& variant = *std::ranges::find_if(multiply_variants, [&](const auto& candidate) {
    const bool any_model = candidate.frame == kAny || candidate.frame == kY41b;
    return candidate.takes(frame, mask) &&
           (any_model || candidate.model == args.target.src.coding.model);
  });
  return launch_ahead(variant.kernel, blocks_for(area, variant.tile), context, look_at, args);
}

}  // namespace cudaops::cuda
