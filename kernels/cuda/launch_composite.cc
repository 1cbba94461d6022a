#include "core/bands.h"
#include "cuda/launch_tiles.h"

extern "C" const unsigned long long composite_fatbin[], stack_fatbin[];

namespace cudaops::cuda {
namespace {

using enum LayoutId;

Module composite_module{composite_fatbin};
Module stack_module{stack_fatbin};

struct CompositeVariant : Variant {
  Method most;
  std::size_t capacity;
};

#define COMPOSITE_ROW(frame, source, width, height, most, capacity, blocks)          \
  {{{&composite_module, "composite_" #source "_on_" #frame "_" #most "_" #capacity}, \
    frame,                                                                           \
    source,                                                                          \
    {width, height}},                                                                \
   Method::most,                                                                     \
   capacity},
CompositeVariant composite_variants[] = {CUDAOPS_COMPOSITE_VARIANTS(COMPOSITE_ROW)};

struct StackVariant {
  Kernel kernel;
  LayoutId frame;
  Contents contents;
};

#define STACK_ROW(frame, contents, blocks) \
  {{&stack_module, "stack_" #contents "_on_" #frame}, frame, Contents::contents},
StackVariant stack_variants[] = {CUDAOPS_STACK_VARIANTS(STACK_ROW)};

struct ScaledRgbaVariant : Variant {
  Kernel enlarging;
};

#define SCALED_RGBA_ROW(frame, source)                                             \
  {{{&stack_module, "scaled_" #source "_on_" #frame}, frame, source, kFilterTile}, \
   {&stack_module, "enlarged_" #source "_on_" #frame}},
ScaledRgbaVariant scaled_rgba_variants[] = {CUDAOPS_SCALED_LAYER_VARIANTS(SCALED_RGBA_ROW)};

bool fits(const CompositeVariant& variant, const CompositeArgs& args, LayoutId frame) {
  const auto takes_layer = [&](const Layer& layer) {
    const Method method = layer.alpha_mode == AlphaMode::kMatte ? Method::kBlend : layer.op.method;
    return method <= variant.most && !layer.scaling.applies() &&
           variant.takes(frame, layout_on(layer, args.target.src));
  };
  const std::size_t count = args.layers.size();
  return (variant.capacity == 1 ? count == 1 : count <= variant.capacity) &&
         variant.takes(frame, variant.source) && std::ranges::all_of(args.layers, takes_layer);
}

/// Adds what a kernel reads from top to bottom as it goes over `area`.
void look_at(const CompositeArgs& args, const Rect& area, PrefetchPlan& ahead) {
  ahead.add(args.target.src, area);
  for (const Layer& layer : args.layers) {
    if (layer.area != area) continue;
    const Rect window = area.moved(-layer.x, -layer.y);
    ahead.add(layer.image, layer.scaling.applies() ? layer.scaling.source_area : window);
  }
}

std::array<Layer, kInlineLayers> inline_layers(const CompositeArgs& args) {
  std::array<Layer, kInlineLayers> layers{};
  if (args.layers.size() <= layers.size()) std::ranges::copy(args.layers, layers.begin());
  return layers;
}

Status upload_layers(const CompositeArgs& args, const Context& context) {
  return upload(args.scratch, args.layers.data(), args.layers.size_bytes(), context);
}

StackFrame stack_frame(const CompositeArgs& args, const CompositeFrame& common) {
  StackFrame frame{common};
  frame.has_aligned_rows = has_aligned_rows(args.target);
  // Where little is left between the layers, trying each would cost more than it spares.
  std::int64_t covered = 0;
  for (const Layer& layer : args.layers) covered += pixels_in(layer.area);
  const bool is_dense = 4 * covered >= 3 * pixels_in(args.changed_area());
  frame.touched_count = is_dense ? 1 : std::min(frame.layer_count, kInlineLayers);
  for (int i = 0; i < frame.layer_count; ++i) {
    const Layer& layer = args.layers[i];
    frame.hiding |= std::uint64_t{layer.hides()} << i;
    frame.layouts[i] =
        layer.alpha_mode == AlphaMode::kMatte ? kAny : layout_on(layer, args.target.src);
    Rect& touched = frame.touched[std::min(i, frame.touched_count - 1)];
    touched = touched.hull(layer.area);
  }
  if (args.alpha.converts()) frame.touched[0] = frame.area;
  return frame;
}

Contents contents_of(const Layer& layer, LayoutId layout) {
  if (layer.scaling.kind == Scaling::Kind::kCodes && layer.hides()) return Contents::kOpaqueCodes;
  return layout == kRgba && !layer.scaling.applies() ? Contents::kPlainRgba : Contents::kAny;
}

Kernel& stack_kernel(const CompositeArgs& args, LayoutId layout, const StackFrame& frame) {
  Contents contents = contents_of(args.layers[0], frame.layouts[0]);
  for (int i = 1; i < frame.layer_count; ++i) {
    if (contents_of(args.layers[i], frame.layouts[i]) != contents) contents = Contents::kAny;
  }
  return std::ranges::find_if(
             stack_variants,
             [&](const StackVariant& variant) {
               return variant.frame == layout &&
                      (variant.contents == contents || variant.contents == Contents::kAny);
             })
      ->kernel;
}

Status launch_stack(const CompositeArgs& args, LayoutId layout, const StackFrame& frame,
                    const Rect& area, const Context& context) {
  const Grid blocks = blocks_for(frame.area, kFilterTile);
  auto* const lone = std::ranges::find_if(scaled_rgba_variants, [&](const Variant& variant) {
    return variant.takes(layout, frame.layouts[0]);
  });
  if (args.layers.size() == 1 && args.layers[0].scaling.applies() &&
      lone != std::end(scaled_rgba_variants)) {
    const auto look = [&](PrefetchPlan& ahead) {
      if (args.layers[0].area == area) look_at(args, area, ahead);
    };
    const bool is_enlarged = enlarges(args.layers[0].scaling, args.target.src);
    return launch_ahead(is_enlarged ? lone->enlarging : lone->kernel, blocks, context, look, frame,
                        args.layers[0]);
  }
  const void* in_scratch = args.layers.size() > kInlineLayers ? args.scratch : nullptr;
  if (in_scratch != nullptr) {
    if (const Status status = upload_layers(args, context); !status.ok()) return status;
  }
  return launch(stack_kernel(args, layout, frame), blocks, kBlock, context,
                {frame, in_scratch, inline_layers(args)});
}

}  // namespace

Status composite(const CompositeArgs& args, const Context& context) noexcept {
  const Image& image = args.target.src;
  const Rect area = args.target.in_place() ? args.changed_area() : image.bounds();
  if (area.empty()) return {};
  const CompositeFrame frame{args.target, image.snap(area), args.alpha,
                             static_cast<int>(args.layers.size())};
  const auto [key, conversion] = args.late;
  if (key != nullptr) return launch_keyed(frame, args.layers[0], *key, context);
  if (conversion != nullptr) return launch_converted(frame, args.layers[0], *conversion, context);
  const LayoutId layout = layout_of(args.target);
  CompositeVariant* const variant = std::ranges::find_if(
      composite_variants, [&](const auto& candidate) { return fits(candidate, args, layout); });
  if ((variant == std::end(composite_variants) || variant->source == kAny) &&
      scales_as_it_draws(args.target) && !args.layers.empty() && args.is_all_over()) {
    return launch_stack(args, layout, stack_frame(args, frame), area, context);
  }

  const Grid blocks = blocks_for(frame.area, variant->tile);
  const auto look = [&](PrefetchPlan& ahead) { look_at(args, area, ahead); };
  if (variant->capacity == 1)
    return launch_ahead(variant->kernel, blocks, context, look, frame, args.layers[0]);
  if (variant->capacity == kInlineLayers)
    return launch_ahead(variant->kernel, blocks, context, look, frame, inline_layers(args));
  if (const Status status = upload_layers(args, context); !status.ok()) return status;
  return launch_ahead(variant->kernel, blocks, context, look, frame, args.scratch);
}

}  // namespace cudaops::cuda
