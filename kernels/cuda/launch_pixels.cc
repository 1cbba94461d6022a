#include <algorithm>

#include "cuda/driver.h"
#include "cuda/launches.h"
#include "cuda/layout_of.h"
#include "cuda/params.h"
#include "cuda/prefetch_plan.h"
#include "cuda/tuning.h"

extern "C" const unsigned long long composite_fatbin[], multiply_fatbin[], scale_fatbin[];

namespace cudaops::cuda {
namespace {

using enum LayoutId;

Module composite_module{composite_fatbin};
Module multiply_module{multiply_fatbin};
Module scale_module{scale_fatbin};

/// A kernel, and what it was built for.
struct Variant {
  Kernel kernel;
  LayoutId frame;
  LayoutId source;
  int tile_width;
  int tile_height;

  bool takes(LayoutId frame_layout, LayoutId source_layout) const {
    return (frame == kAny || frame == frame_layout) && (source == kAny || source == source_layout);
  }
};

struct CompositeVariant : Variant {
  Method most;
  std::size_t capacity;
};

struct MultiplyVariant : Variant {
  Model model;
};

#define COMPOSITE_ROW(frame, source, width, height, most, capacity, blocks)          \
  {{{&composite_module, "composite_" #source "_on_" #frame "_" #most "_" #capacity}, \
    frame,                                                                           \
    source,                                                                          \
    width,                                                                           \
    height},                                                                         \
   Method::most,                                                                     \
   capacity},
CompositeVariant composite_variants[] = {CUDAOPS_COMPOSITE_VARIANTS(COMPOSITE_ROW)};

#define MULTIPLY_ROW(frame, mask, width, height, model)                                          \
  {{{&multiply_module, "multiply_" #frame "_by_" #mask "_" #model}, frame, mask, width, height}, \
   Model::model},
MultiplyVariant multiply_variants[] = {CUDAOPS_MULTIPLY_VARIANTS(MULTIPLY_ROW)};

Kernel multiply_samples_8{&multiply_module, "multiply_samples_8"};
Kernel multiply_samples_16{&multiply_module, "multiply_samples_16"};
Kernel scale_rgba{&scale_module, "scale_rgba"};
Kernel scale_any{&scale_module, "scale_any"};

constexpr Grid kBlock{kBlockColumns, kBlockRows};

Grid blocks_for(int columns, int rows) {
  return {static_cast<unsigned>(divide_up(columns, kBlockColumns)),
          static_cast<unsigned>(divide_up(rows, kBlockRows))};
}

/// Runs a kernel over `area`. look_at(ahead) adds what it reads.
template <typename LookAt, typename... Parameters>
Status launch_over(Variant& variant, const Rect& area, const Context& context, LookAt look_at,
                   const Parameters&... parameters) {
  // Tiles two rows high come in pairs, as interlaced chroma does.
  const int rows = variant.tile_height == 1 ? area.height() : 2 * divide_up(area.height(), 4);
  const Grid blocks = blocks_for(divide_up(area.width(), variant.tile_width), rows);
  int processors = 0;
  if (const Status status = count_processors(processors); !status.ok()) return status;
  PrefetchPlan ahead{.blocks = blocks.columns * blocks.rows,
                     .distance = static_cast<unsigned>(processors * kBlocksAheadPerProcessor)};
  look_at(ahead);
  return launch(variant.kernel, blocks, kBlock, context, {ahead, parameters...});
}

/// A layer's 4:2:0 chroma can be read by the tile only where it lines up with the frame's.
LayoutId layout_on(const Layer& layer, const Image& frame) {
  const bool lines_up =
      layer.x % 2 == 0 && layer.y % 2 == 0 && !layer.image.interlaced && !frame.interlaced;
  return layer.image.format.chroma.y == 0 || lines_up ? layout_of(layer.image) : kAny;
}

bool fits(const CompositeVariant& variant, const CompositeArgs& args, LayoutId frame) {
  const auto takes_layer = [&](const Layer& layer) {
    const Method method = layer.alpha_mode == AlphaMode::kMatte ? Method::kBlend : layer.op.method;
    return method <= variant.most && variant.takes(frame, layout_on(layer, args.canvas.src));
  };
  const std::size_t count = args.layers.size();
  return (variant.capacity == 1 ? count == 1 : count <= variant.capacity) &&
         variant.takes(frame, variant.source) &&
         std::all_of(args.layers.begin(), args.layers.end(), takes_layer);
}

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
  Variant& variant = *std::ranges::find_if(multiply_variants, [&](const auto& candidate) {
    const bool any_model = candidate.frame == kAny || candidate.frame == kY41b;
    return candidate.takes(frame, mask) &&
           (any_model || candidate.model == args.canvas.src.coding.model);
  });
  const Rect area = args.canvas.src.bounds();
  const auto look_at = [&](PrefetchPlan& ahead) {
    ahead.add(args.canvas.src, area);
    if (args.has_mask) ahead.add(args.mask, area);
  };
  return launch_over(variant, area, context, look_at, args);
}

Status composite(const CompositeArgs& args, const Context& context) noexcept {
  const Image& image = args.canvas.src;
  const Rect area = args.canvas.in_place() ? args.changed_area() : image.bounds();
  if (area.empty()) return {};
  const CompositeFrame frame{args.canvas, image.snap(area), args.alpha,
                             static_cast<int>(args.layers.size())};
  const LayoutId layout = layout_of(args.canvas);
  CompositeVariant& variant = *std::ranges::find_if(
      composite_variants, [&](const auto& candidate) { return fits(candidate, args, layout); });

  const auto look_at = [&](PrefetchPlan& ahead) {
    ahead.add(image, area);
    for (const Layer& layer : args.layers) {
      if (layer.area != area) continue;
      ahead.add(layer.image, {area.left - layer.x, area.top - layer.y, area.right - layer.x,
                              area.bottom - layer.y});
    }
  };
  if (variant.capacity > kInlineLayers) {
    const Status status =
        upload(args.scratch, args.layers.data(), args.layers.size_bytes(), context);
    return status.ok() ? launch_over(variant, frame.area, context, look_at, frame, args.scratch)
                       : status;
  }
  std::array<Layer, kInlineLayers> layers{};
  std::ranges::copy(args.layers, layers.begin());
  return launch_over(variant, frame.area, context, look_at, frame,
                     Argument(layers.data(), variant.capacity));
}

Status scale(const ScaleArgs& args, const Context& context) noexcept {
  const bool plain = layout_of(args.src) == kRgba && args.alpha_mode != AlphaMode::kMatte;
  return launch(plain ? scale_rgba : scale_any,
                {static_cast<unsigned>(divide_up(args.window.width(), kScaleThreads)),
                 static_cast<unsigned>(divide_up(args.window.height(), kScaleRows))},
                {kScaleThreads}, context, {args});
}

}  // namespace cudaops::cuda

cudaops::Status cudaops::load_cuda_kernels() noexcept { return prepare(cuda::scale_any); }
