// Compositing: all layers in one pass. The kernels differ in their loads, never in their results.
#include "cuda/any_format.cuh"

namespace cudaops::cuda {
namespace {

template <typename Frame>
struct Backdrop {
  Pixel pixels[Frame::kHeight][Frame::kWidth];
  Ink ink[Frame::kHeight][Frame::kWidth];
};

template <typename Source>
struct LoadedLayer {
  typename Source::Area part;
  Source source;

  CUDAOPS_FORMULA void load(const Layer& layer, const typename Source::Area& tile) {
    part = tile.within(layer.area, layer.x, layer.y);
    source.load(layer.image, part);
  }

  /// kMost is the dearest method that the kernel is built for; only kBlend takes mattes.
  template <Method kMost, typename Frame>
  CUDAOPS_FORMULA void apply(const Layer& layer, Backdrop<Frame>& backdrop) const {
    if (part.empty()) return;
    AlphaMode mode = layer.alpha_mode;
    if (kMost != Method::kBlend && mode != AlphaMode::kStraight) mode = AlphaMode::kPremultiplied;
    const auto apply_with = [&](Method method) {
      for_each_pixel<Frame>([&](int row, int column) {
        const Pixel src = read_layer(layer.image.coding, Source::reading(layer.image), mode,
                                     layer.opacity, source.codes(layer.image, row, column));
        if (!part.has(row, column)) return;
        Pixel& dst = backdrop.pixels[row][column];
        dst = composite(method, layer.op, src, dst);
        backdrop.ink[row][column] |= ink_of(method, src);
      });
    };
    if (kMost == Method::kOver || layer.op.method == Method::kOver) {
      apply_with(Method::kOver);
    } else {
      apply_with(kMost == Method::kBlend ? layer.op.method : Method::kPorterDuff);
    }
  }
};

template <typename Frame, typename Source, Method kMost, bool kOneLayer>
CUDAOPS_FORMULA void composite_tile(const CompositeFrame& args, const Layer* layers) {
  const Image& image = args.canvas.src;
  const auto tile = thread_tile<Frame>(image, args.area);
  if (tile.empty()) return;
  if (!kOneLayer && args.layer_count > 1 && args.canvas.in_place() && !args.alpha.converts()) {
    bool covered = false;
    for (int i = 0; i < args.layer_count; ++i) covered |= !tile.within(layers[i].area).empty();
    if (!covered) return;
  }

  // Loads are issued a layer ahead of the arithmetic. With no layer, the first is an empty one.
  Frame frame;
  frame.load(image, tile);
  LoadedLayer<Source> next;
  next.load(layers[0], tile);

  const Reading reading = Frame::reading(image);
  Backdrop<Frame> backdrop;
  for_each_pixel<Frame>([&](int row, int column) {
    backdrop.pixels[row][column] =
        read_backdrop(image.coding, reading, args.alpha, frame.codes(image, row, column));
    backdrop.ink[row][column] = args.alpha.converts() ? 1 : 0;
  });

  if constexpr (kOneLayer) {
    next.template apply<kMost>(layers[0], backdrop);
  } else {
#pragma unroll 1
    for (int i = 0; i < args.layer_count; ++i) {
      const bool more = i + 1 < args.layer_count;
      if constexpr (kMost == Method::kBlend) {
        // These layouts take too many registers to hold two layers.
        next.template apply<kMost>(layers[i], backdrop);
        if (more) next.load(layers[i + 1], tile);
      } else {
        const LoadedLayer<Source> current = next;
        if (more) next.load(layers[i + 1], tile);
        current.template apply<kMost>(layers[i], backdrop);
      }
    }
  }

  paint_tile(frame, args.canvas, tile, [&](int row, int column) {
    const Ink ink = backdrop.ink[row][column];
    return Painted{
        composited_components(image.coding, reading, args.alpha, Frame::chroma(image).x != 0,
                              backdrop.pixels[row][column], ink, frame.codes(image, row, column)),
        ink};
  });
}

template <template <int, int> typename Family, TileSize kTile>
using Tiled = Family<kTile.width, kTile.height>;

template <int kSampleBytes, bool kPlanar, TileSize kTile = kYuvTile>
using Yuv = Yuv420<kSampleBytes, kPlanar, Model::kYuv, kTile.width>;

using Rgba = Tiled<Packed8, kPacked8Tile>;
using Rgba64 = Tiled<Packed16, kPacked16Tile>;
using Any = Tiled<AnyFormat, kAnyTile>;
using Nv12 = Yuv<1, false>;
using WideNv12 = Yuv<1, false, kWideYuvTile>;
using P010 = Yuv<2, false>;
using I420 = Yuv<1, true>;
using RgbaOnYuv = Tiled<Packed8, kYuvTile>;
using AnyOnRgba = Tiled<AnyFormat, kPacked8Tile>;

}  // namespace

#define COMPOSITE_KERNEL(name, Frame, Source, most, capacity)                          \
  extern "C" __global__ void __launch_bounds__(kBlockThreads)                          \
      name(const __grid_constant__ CompositeFrame args,                                \
           const __grid_constant__ std::array<Layer, capacity> layers) {               \
    composite_tile<Frame, Source, Method::most, (capacity) == 1>(args, layers.data()); \
  }

COMPOSITE_KERNEL(composite_rgba_on_rgba, Rgba, Rgba, kPorterDuff, 1)
COMPOSITE_KERNEL(composite_rgbas_on_rgba, Rgba, Rgba, kPorterDuff, kInlineLayers)
COMPOSITE_KERNEL(composite_rgba64_on_rgba64, Rgba64, Rgba64, kPorterDuff, 1)
COMPOSITE_KERNEL(composite_rgba_on_nv12, Nv12, RgbaOnYuv, kOver, 1)
COMPOSITE_KERNEL(composite_rgbas_on_nv12, Nv12, RgbaOnYuv, kOver, kInlineLayers)
COMPOSITE_KERNEL(composite_rgba_on_p010, P010, RgbaOnYuv, kOver, 1)
COMPOSITE_KERNEL(composite_rgba_on_i420, I420, RgbaOnYuv, kOver, 1)
COMPOSITE_KERNEL(composite_nv12_on_nv12, WideNv12, WideNv12, kOver, 1)
COMPOSITE_KERNEL(composite_any_on_rgba, Rgba, AnyOnRgba, kBlend, kInlineLayers)
COMPOSITE_KERNEL(composite_any_on_any, Any, Any, kBlend, kInlineLayers)

extern "C" __global__ void __launch_bounds__(kBlockThreads)
    composite_table_on_any(const __grid_constant__ CompositeFrame args,
                           const Layer* __restrict__ layers) {
  composite_tile<Any, Any, Method::kBlend, false>(args, layers);
}

}  // namespace cudaops::cuda
