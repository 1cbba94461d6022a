#include <bit>

#include "cuda/launches.h"

namespace cudaops::cuda {
namespace {

using enum LayoutId;

Kernel composite_graphics{composite_fatbin, "composite_graphics"};
Kernel composite_one_layer{composite_fatbin, "composite_one_layer"};
Kernel composite_over{composite_fatbin, "composite_over"};
Kernel composite_any{composite_fatbin, "composite_any"};
Kernel resolve_layers{resolve_fatbin, "resolve_layers"};

struct PlainLayerVariant : Variant {
  Method most;
};

#define PLAIN_LAYER_ROW(frame, source, width, height, most, blocks)     \
  {{{plain_layer_fatbin, "composite_" #source "_on_" #frame "_" #most}, \
    frame,                                                              \
    source,                                                             \
    {width, height}},                                                   \
   Method::most},
PlainLayerVariant plain_layer_variants[] = {CUDAOPS_PLAIN_LAYER_VARIANTS(PLAIN_LAYER_ROW)};

/// Null if none is built for this lone layer.
Variant* variant_for(const Layer& layer, const CompositeParams& params) {
  if (!layer.is_plain() || !layer.blitted.empty() || !params.alpha.reads_frame()) return nullptr;
  auto* const found = std::ranges::find_if(plain_layer_variants, [&](const auto& variant) {
    return variant.takes(params.layout, params.layouts[0]) && layer.op.method <= variant.most &&
           layer.to_yuv == (variant.frame != variant.source);
  });
  return found != std::end(plain_layer_variants) ? found : nullptr;
}

/// The most rows of whole blocks that lie between layers, as between a logo and a lower third.
void find_gap(std::span<const Layer> layers, CompositeParams& params) {
  constexpr int kRows = 2 * kBlockRows;
  for (const Layer& above : layers) {
    int next = INT32_MAX;
    for (const Layer& layer : layers) {
      if (layer.area.bottom > above.area.bottom) next = std::min(next, layer.area.top);
    }
    const int block = divide_up(above.area.bottom - params.area.top, kRows);
    const int rows = ((next - params.area.top) / kRows - block) * kRows;
    if (next != INT32_MAX && rows > params.gap_rows) {
      params.gap_block = block;
      params.gap_rows = rows;
    }
  }
}

}  // namespace

void composite(const CompositeArgs& args, Queue& queue) {
  const Image& image = args.target.src;
  const Rect area = args.target.in_place() ? args.changed_area() : image.bounds();
  if (area.empty()) return;
  CompositeParams params{{args.target, image.snap(area), args.alpha},
                         layout_of(args.target),
                         args.keeps_clear(),
                         static_cast<int>(args.layers.size()),
                         static_cast<int>(args.overlay_areas.size()),
                         0,
                         0,
                         args.overlays};
  if (args.target.in_place() && !args.alpha.converts() && args.overlay_areas.empty())
    find_gap(args.layers, params);
  Rect launched = params.area;
  launched.bottom -= params.gap_rows;
  bool needs_any = !has_frame_layout(params.layout);
  for (int i = 0; i < params.layer_count; ++i) {
    const Layer& layer = args.layers[i];
    const LayoutId layout = params.layouts[i] = layout_on(layer, image);
    const bool is_over = layer.op.method == Method::kOver;
    const bool is_graphics = is_over && layer.is_plain() && (layout == kRgba || layout == kRgba64);
    params.hiding |= std::uint64_t{layer.hides()} << i;
    params.graphics |= std::uint64_t{is_graphics} << i;
    params.blitted |= std::uint64_t{!layer.blitted.empty()} << i;
    needs_any = needs_any || !is_over;
  }
  const auto run = [&](Kernel& kernel, TileSize tile, const auto&... parameters) {
    // What the kernel reads from top to bottom as it goes over the area.
    const auto look = [&](PrefetchPlan& ahead) {
      if (args.alpha.reads_frame() && args.overlay_areas.empty() && params.hiding == 0 &&
          params.gap_rows == 0)
        ahead.add(image, area);
      for (const Layer& layer : args.layers) {
        if (layer.area != area || !layer.blitted.empty()) continue;
        ahead.add(layer.image, layer.scaling.applies() ? layer.scaling.source_area
                                                       : area.moved(-layer.x, -layer.y));
      }
    };
    launch_ahead(kernel, blocks_for(launched, tile), queue, look, parameters...);
  };

  const bool is_all_graphics = std::popcount(params.graphics) == params.layer_count;
  if (params.layer_count == 1 && params.overlay_count == 0) {
    const Layer& layer = args.layers[0];
    if (Variant* variant = variant_for(layer, params))
      return run(variant->kernel, variant->tile, static_cast<const CompositeFrame&>(params), layer);
    if (!needs_any && !is_all_graphics)
      return run(composite_one_layer, kGeneralTile, params, layer);
  }

  InlineTables tables;
  const std::span layers = std::as_bytes(args.layers);
  const std::span areas = std::as_bytes(args.overlay_areas);
  if (args.scratch_bytes() == 0) {
    auto* const bytes = reinterpret_cast<std::byte*>(tables.bytes.data());
    std::ranges::copy(areas, std::ranges::copy(layers, bytes).out);
  } else {
    auto* const scratch = static_cast<std::uint8_t*>(args.scratch);
    params.uploaded = scratch;
    queue.upload(scratch, layers);
    queue.upload(scratch + layers.size(), areas);
  }
  run(needs_any         ? composite_any
      : is_all_graphics ? composite_graphics
                        : composite_over,
      kGeneralTile, params, tables);
}

void resolve(const ResolveArgs& args, Queue& queue) {
  for (ResolveArgs rest = args; !rest.empty();) {
    const int count = std::min(static_cast<int>(rest.size()), ResolveBatch::kCapacity);
    ResolveBatch batch;
    Grid blocks{0, 0, count};
    for (int i = 0; i < count; ++i) {
      const auto& [layer, dst] = batch.resolves[i] = rest[i];
      batch.layouts[i] = layout_on(layer, dst);
      const Grid own = blocks_for(dst.snap(layer.area), {1, 2});
      blocks.columns = std::max(blocks.columns, own.columns);
      blocks.rows = std::max(blocks.rows, own.rows);
    }
    queue.launch(resolve_layers, blocks, kBlock, {batch});
    rest = rest.subspan(count);
  }
}

}  // namespace cudaops::cuda
