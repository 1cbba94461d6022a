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
  Kernel grey;
  Kernel colour;
};

#define SCALED_MASK_ROW(frame)                               \
  {frame,                                                    \
   {&multiply_module, "multiply_" #frame "_by_scaled_grey"}, \
   {&multiply_module, "multiply_" #frame "_by_scaled_colour"}},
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
  const LayoutId frame = layout_of(args.canvas);
  const LayoutId mask = layout_of(args.mask);
  const Rect area = args.canvas.src.bounds();
  const auto look_at = [&](PrefetchPlan& ahead) {
    ahead.add(args.canvas.src, area);
    if (args.has_mask) ahead.add(args.mask, args.scaling.applies() ? args.mask.bounds() : area);
  };
  if (args.scaling.applies()) {
    auto& kernels = *std::ranges::find(scaled_mask_kernels, frame, &ScaledMaskKernels::frame);
    return launch_ahead(args.mask.format.model == Model::kGrey ? kernels.grey : kernels.colour,
                        blocks_for(area, kFilterTile), context, look_at, args, mask == kRgba);
  }
  Variant& variant = *std::ranges::find_if(multiply_variants, [&](const auto& candidate) {
    const bool any_model = candidate.frame == kAny || candidate.frame == kY41b;
    return candidate.takes(frame, mask) &&
           (any_model || candidate.model == args.canvas.src.coding.model);
  });
  return launch_ahead(variant.kernel, blocks_for(area, variant.tile), context, look_at, args);
}

}  // namespace cudaops::cuda
