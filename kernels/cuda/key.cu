// The chroma key: as a lone layer is drawn, or else into planes of floats.
#include "cuda/backdrop.cuh"

namespace cudaops::cuda {
namespace {

/// A tile of the layout Source, keyed.
template <typename Source>
struct Keyed {
  Codes keyed[2][Source::kWidth];

  CUDAOPS_FORMULA static Reading reading(const Image&) { return scaled_reading(Model::kRgb); }

  CUDAOPS_FORMULA Keyed(const Image& image, const ChromaKey& key,
                        const typename Source::Area& tile) {
    Source source;
    source.load(image, tile);
    for_each_pixel<Source>([&](int row, int column) {
      keyed[row][column] =
          keyed_codes(image.coding, Source::reading(image), key, source.codes(image, row, column));
    });
  }

  CUDAOPS_FORMULA Codes codes(const Image&, int row, int column) const {
    return keyed[row][column];
  }
};

template <typename Frame, typename Source>
CUDAOPS_FORMULA void draw_keyed(const CompositeFrame& args, const Layer& layer,
                                const ChromaKey& key) {
  const Image& image = args.target.src;
  const auto paint = [&](auto covered, const auto& area, const auto& part) {
    Frame frame;
    frame.load(image, area);
    if (!covered && part.empty() && !args.alpha.converts())
      return frame.store(image, args.target.dst, area);
    const Keyed<Source> source(layer.image, key, part.seen_from(layer.x, layer.y));
    Backdrop<Frame> backdrop;
    backdrop.read(args, frame);
    backdrop.template lay<covered>(layer, Method::kOver, AlphaMode::kPremultiplied, source, part);
    backdrop.write(args, frame, area);
  };
  const auto tile = thread_tile<Frame>(image, args.area);
  await_previous_kernel();
  if (layer.area.contains(tile.bounds())) return paint(std::true_type(), tile, tile);
  if (!args.area.overlaps(tile.bounds())) return;
  paint(std::false_type(), tile.within(args.area), tile.within(layer.area));
}

template <LayoutId kSource>
CUDAOPS_FORMULA void key_into_floats(const KeyArgs& args) {
  using Source = LayoutFor<kSource, kFilterTileWidth, 2>;
  const auto part = thread_tile<Source>(args.src, args.window).within(args.window);
  await_previous_kernel();
  if (part.empty()) return;
  const Keyed<Source> source(args.src, args.key, part);
  store_floats(args.dst, kComponents, part,
               [&](int row, int column) { return source.keyed[row][column]; });
}

}  // namespace

#define KEYED_KERNEL(frame, source, width)                                                   \
  extern "C" __global__ void __launch_bounds__(kBlockThreads) keyed_##source##_on_##frame(   \
      const __grid_constant__ CompositeFrame args, const __grid_constant__ Layer layer,      \
      const __grid_constant__ ChromaKey key) {                                               \
    draw_keyed<LayoutFor<LayoutId::frame, width, 2>, LayoutFor<LayoutId::source, width, 2>>( \
        args, layer, key);                                                                   \
  }
CUDAOPS_KEYED_VARIANTS(KEYED_KERNEL)

extern "C" __global__ void __launch_bounds__(kBlockThreads)
    key_nv12(const __grid_constant__ KeyArgs args) {
  key_into_floats<LayoutId::kNv12>(args);
}

extern "C" __global__ void __launch_bounds__(kBlockThreads)
    key_any(const __grid_constant__ KeyArgs args) {
  key_into_floats<LayoutId::kAny>(args);
}

}  // namespace cudaops::cuda
