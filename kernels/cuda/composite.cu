// Compositing layers that need no scaling: all in one pass.
#include "cuda/backdrop.cuh"

namespace cudaops::cuda {
namespace {

/// kMost is the dearest method that the kernel is built for; only kBlend takes mattes.
template <typename Frame, typename Source, Method kMost, bool kOneLayer>
struct Compositor {
  using Area = typename Frame::Area;

  /// With kWhole, a layer covers all of the tile or none of it.
  template <bool kWhole>
  struct LoadedLayer {
    bool present;
    Area part;
    Source source;

    CUDAOPS_FORMULA void load(const Layer& layer, const Area& tile) {
      present = (kWhole && kOneLayer) || layer.area.overlaps(tile.bounds());
      part = (kWhole ? tile : tile.within(layer.area)).seen_from(layer.x, layer.y);
      if (present) source.load(layer.image, part);
    }

    CUDAOPS_FORMULA void apply(const Layer& layer, Backdrop<Frame>& backdrop) const {
      if (!present) return;
      if (kMost == Method::kOver || layer.op.method == Method::kOver) {
        apply_with(Method::kOver, layer, backdrop);
      } else if (kMost == Method::kPorterDuff || layer.op.method == Method::kPorterDuff) {
        apply_with(Method::kPorterDuff, layer, backdrop);
      } else {
        apply_with(Method::kBlend, layer, backdrop);
      }
    }

    CUDAOPS_FORMULA void apply_with(Method method, const Layer& layer,
                                    Backdrop<Frame>& backdrop) const {
      const AlphaMode mode = layer.alpha_mode;
      backdrop.template lay<kWhole>(
          layer, method, kMost == Method::kBlend ? mode : without_matte(mode), source, part);
    }
  };

  template <bool kWhole>
  CUDAOPS_FORMULA static void paint(const CompositeFrame& args, const Layer* layers,
                                    const Area& tile) {
    const Image& image = args.target.src;
    // Loads are issued a layer ahead of the arithmetic. With no layer, the first is an empty one.
    Frame frame;
    frame.load(image, tile);
    LoadedLayer<kWhole> next;
    next.load(layers[0], tile);

    Backdrop<Frame> backdrop;
    backdrop.read(args, frame);
    if constexpr (kOneLayer) {
      next.apply(layers[0], backdrop);
    } else {
#pragma unroll 1
      for (int i = 0; i < args.layer_count; ++i) {
        const bool more = i + 1 < args.layer_count;
        if constexpr (sizeof(Source) > kMostBytesLoadedAhead) {
          next.apply(layers[i], backdrop);
          if (more) next.load(layers[i + 1], tile);
        } else {
          const LoadedLayer<kWhole> current = next;
          if (more) next.load(layers[i + 1], tile);
          current.apply(layers[i], backdrop);
        }
      }
    }
    backdrop.write(args, frame, tile);
  }

  CUDAOPS_FORMULA static void run(const CompositeFrame& args, const Layer* layers,
                                  const PrefetchPlan& ahead) {
    const Area tile = thread_tile<Frame>(args.target.src, args.area);
    const Rect bounds = tile.bounds();
    // The others are bound by their instructions, and would only pay for it.
    if constexpr (kOneLayer && !std::is_same_v<Frame, AnyFormat<Frame::kWidth, Frame::kHeight>>)
      prefetch(ahead);
    await_previous_kernel();
    if (kOneLayer && layers[0].area.contains(bounds)) return paint<true>(args, layers, tile);
    if (!args.area.overlaps(bounds)) return;

    bool whole = !kOneLayer && args.area.contains(bounds);
    bool changes = args.alpha.converts();
    for (int i = 0; i < (kOneLayer ? 1 : args.layer_count); ++i) {
      if (!layers[i].area.overlaps(bounds)) continue;
      changes = true;
      whole = whole && layers[i].area.contains(bounds);
    }
    if (changes && whole) return paint<true>(args, layers, tile);
    const Area part = tile.within(args.area);
    if (changes) return paint<false>(args, layers, part);
    if (args.target.in_place()) return;
    Frame frame;
    frame.load(args.target.src, part);
    frame.store(args.target.src, args.target.dst, part);
  }
};

/// The layers themselves, or where they lie in device memory.
template <int kCapacity>
using LayerList =
    std::conditional_t<kCapacity <= kInlineLayers, std::array<Layer, kCapacity>, const Layer*>;

}  // namespace

#define COMPOSITE_KERNEL(frame, source, width, height, most, capacity, blocks)                     \
  extern "C" __global__ void __launch_bounds__(kBlockThreads, blocks)                              \
      composite_##source##_on_##frame##_##most##_##capacity(                                       \
          const __grid_constant__ PrefetchPlan ahead, const __grid_constant__ CompositeFrame args, \
          const __grid_constant__ LayerList<capacity> layers) {                                    \
    Compositor<LayoutFor<LayoutId::frame, width, height>,                                          \
               LayoutFor<LayoutId::source, width, height>, Method::most,                           \
               (capacity) == 1>::run(args, &layers[0], ahead);                                     \
  }
CUDAOPS_COMPOSITE_VARIANTS(COMPOSITE_KERNEL)

}  // namespace cudaops::cuda
