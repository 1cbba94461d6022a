#include <algorithm>

#include "cuda/driver.h"
#include "cuda/launches.h"
#include "cuda/layout_of.h"
#include "cuda/params.h"
#include "cuda/tuning.h"

extern "C" const unsigned long long composite_fatbin[], multiply_fatbin[], scale_fatbin[];

namespace cudaops::cuda {
namespace {

using enum LayoutId;

Module composite_module{composite_fatbin};
Module multiply_module{multiply_fatbin};
Module scale_module{scale_fatbin};

/// A kernel, and the layouts that it was built for. kAny takes every image.
struct Variant {
  LayoutId frame;
  LayoutId source;
  TileSize tile;
  Kernel kernel;

  bool takes(LayoutId frame_layout, LayoutId source_layout) const {
    return (frame == kAny || frame == frame_layout) && (source == kAny || source == source_layout);
  }
};

struct CompositeVariant : Variant {
  Method most;
  std::size_t capacity;
};

// In each table the first variant that fits is used, and the last fits everything.

CompositeVariant composite_variants[] = {
    {{kRgba, kRgba, kPacked8Tile, {&composite_module, "composite_rgba_on_rgba"}},
     Method::kPorterDuff,
     1},
    {{kRgba, kRgba, kPacked8Tile, {&composite_module, "composite_rgbas_on_rgba"}},
     Method::kPorterDuff,
     kInlineLayers},
    {{kRgba64, kRgba64, kPacked16Tile, {&composite_module, "composite_rgba64_on_rgba64"}},
     Method::kPorterDuff,
     1},
    {{kNv12, kRgba, kYuvTile, {&composite_module, "composite_rgba_on_nv12"}}, Method::kOver, 1},
    {{kNv12, kRgba, kYuvTile, {&composite_module, "composite_rgbas_on_nv12"}},
     Method::kOver,
     kInlineLayers},
    {{kP010, kRgba, kYuvTile, {&composite_module, "composite_rgba_on_p010"}}, Method::kOver, 1},
    {{kI420, kRgba, kYuvTile, {&composite_module, "composite_rgba_on_i420"}}, Method::kOver, 1},
    {{kNv12, kNv12, kWideYuvTile, {&composite_module, "composite_nv12_on_nv12"}}, Method::kOver, 1},
    {{kRgba, kAny, kPacked8Tile, {&composite_module, "composite_any_on_rgba"}},
     Method::kBlend,
     kInlineLayers},
    {{kAny, kAny, kAnyTile, {&composite_module, "composite_any_on_any"}},
     Method::kBlend,
     kInlineLayers},
    {{kAny, kAny, kAnyTile, {&composite_module, "composite_table_on_any"}},
     Method::kBlend,
     kMaxLayers},
};

Variant multiply_variants[] = {
    {kRgba, kGrey, kPacked8Tile, {&multiply_module, "multiply_rgba_by_grey"}},
    {kRgba, kAny, kPacked8Tile, {&multiply_module, "multiply_rgba_by_any"}},
    {kNv12, kGrey, kWideYuvTile, {&multiply_module, "multiply_nv12_by_grey"}},
    {kNv12, kScaledGrey, kWideYuvTile, {&multiply_module, "multiply_nv12_by_scaled_grey"}},
    {kI420, kGrey, kWideYuvTile, {&multiply_module, "multiply_i420_by_grey"}},
    {kP010, kGrey, kWideYuvTile, {&multiply_module, "multiply_p010_by_grey"}},
    {kAny, kAny, kAnyTile, {&multiply_module, "multiply_any_by_any"}},
};

/// Takes the matrix for granted, so it cannot stand in the table before a grey mask's fallback.
Variant multiply_nv12_by_colour{
    kNv12, kAny, kYuvTile, {&multiply_module, "multiply_nv12_by_colour"}};

Kernel multiply_samples_8{&multiply_module, "multiply_samples_8"};
Kernel multiply_samples_16{&multiply_module, "multiply_samples_16"};
Kernel scale_kernel{&scale_module, "scale"};

Status launch_tiles(Kernel& kernel, int columns, int rows, const Context& context,
                    std::initializer_list<const void*> parameters) {
  return launch(kernel,
                {static_cast<unsigned>(divide_up(columns, kBlockColumns)),
                 static_cast<unsigned>(divide_up(rows, kBlockRows))},
                {kBlockColumns, kBlockRows}, context, parameters);
}

Status launch_over(Variant& variant, const Rect& area, const Context& context,
                   std::initializer_list<const void*> parameters) {
  // Tiles two rows high come in pairs, as interlaced chroma does.
  const int rows = variant.tile.height == 1 ? area.height() : 2 * divide_up(area.height(), 4);
  return launch_tiles(variant.kernel, divide_up(area.width(), variant.tile.width), rows, context,
                      parameters);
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
  return args.layers.size() <= variant.capacity && variant.takes(frame, variant.source) &&
         std::all_of(args.layers.begin(), args.layers.end(), takes_layer);
}

}  // namespace

Status multiply_samples(const SampleProductArgs& args, const Context& context) noexcept {
  return launch_tiles(args.sample_bytes == 1 ? multiply_samples_8 : multiply_samples_16,
                      divide_up(args.row_bytes, kSampleRunBytes), args.rows, context, {&args});
}

Status multiply(const MultiplyArgs& args, const Context& context) noexcept {
  if (const auto samples = as_sample_product(args)) return multiply_samples(*samples, context);
  const LayoutId frame = layout_of(args.canvas);
  const LayoutId mask = args.has_mask ? layout_of(args.mask) : kGrey;
  Variant& variant = frame == kNv12 && args.canvas.src.coding.model == Model::kYuv
                         ? multiply_nv12_by_colour
                         : *std::ranges::find_if(multiply_variants, [&](const Variant& candidate) {
                             return candidate.takes(frame, mask);
                           });
  return launch_over(variant, args.canvas.src.bounds(), context, {&args});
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

  if (variant.capacity > kInlineLayers) {
    const Status status =
        upload(args.scratch, args.layers.data(), args.layers.size_bytes(), context);
    return status.ok() ? launch_over(variant, frame.area, context, {&frame, &args.scratch})
                       : status;
  }
  std::array<Layer, kInlineLayers> layers{};
  std::ranges::copy(args.layers, layers.begin());
  return launch_over(variant, frame.area, context, {&frame, &layers});
}

Status scale(const ScaleArgs& args, const Context& context) noexcept {
  return launch(scale_kernel,
                {static_cast<unsigned>(divide_up(args.window.width(), kScaleThreads)),
                 static_cast<unsigned>(args.window.height())},
                {kScaleThreads}, context, {&args});
}

}  // namespace cudaops::cuda

cudaops::Status cudaops::load_cuda_kernels() noexcept { return prepare(cuda::scale_kernel); }
