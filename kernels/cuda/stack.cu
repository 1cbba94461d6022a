// A stack of layers under `over`, of any formats and sizes, in one pass. Each warp sees only the
// layers that show in its strip of the frame, and scales them as it goes.
#include "cuda/backdrop.cuh"
#include "cuda/block_copy.cuh"
#include "cuda/scaled_tiles.cuh"

namespace cudaops::cuda {
namespace {

constexpr int kStripWidth = kWarp * kFilterTileWidth;
constexpr int kCopyRows = kBlocksInCopy * kBlockRows * 2;

template <LayoutId kFrame, Contents kContents>
struct Stack {
  using Frame = LayoutFor<kFrame, kFilterTileWidth, 2>;
  using Scaled = ScaledPixels<kComponents>;
  static_assert(ScaledCodes::kStageSize <= Scaled::kStageSize);

  struct Pixels {
    Pixel at[2][kFilterTileWidth];
  };

  /// What `over` needs of a backdrop.
  struct alignas(16) Parked {
    float4 pixels[2][kFilterTileWidth];
    WriteMask write_mask[2][kFilterTileWidth];

    CUDAOPS_FORMULA void put(const Backdrop<Frame>& backdrop) {
      for_each_pixel<Frame>([&](int row, int column) {
        const Pixel& pixel = backdrop.pixels[row][column];
        pixels[row][column] = {pixel.colour[0], pixel.colour[1], pixel.colour[2],
                               kFrame == LayoutId::kRgba ? pixel.alpha : 1};
        if (!Frame::kRoundTrips) write_mask[row][column] = backdrop.write_mask[row][column];
      });
    }

    CUDAOPS_FORMULA void get(Backdrop<Frame>& backdrop) const {
      for_each_pixel<Frame>([&](int row, int column) {
        const auto [red, green, blue, alpha] = pixels[row][column];
        backdrop.pixels[row][column] = Pixel{{red, green, blue}, alpha, 0};
        backdrop.write_mask[row][column] = write_mask[row][column];
      });
    }
  };

  const StackFrame& args;
  const Image& image = args.target.src;
  const FilterTile whole = thread_tile<Frame>(image, args.area);
  const FilterTile tile = whole.within(args.area);
  const int left = args.area.left + static_cast<int>(blockIdx.x) * kStripWidth;
  const Rect strip = args.area.intersection({left, tile.y[0], left + kStripWidth, tile.y[1] + 1});

  /// Awaits its turn, unless no layer is near: then it does what there is to do, and says so.
  CUDAOPS_FORMULA bool passes_through() const {
    const int top = args.area.top + static_cast<int>(blockIdx.y / kBlocksInCopy) * kCopyRows;
    const Rect group{left, top, left + kStripWidth, top + kCopyRows};
    bool touched = false;
#pragma unroll 1
    for (int i = 0; i < args.touched_count; ++i) touched |= args.touched[i].overlaps(group);
    if (!touched && args.target.in_place()) return true;
    const bool copies = !touched && args.has_aligned_rows && args.area.contains(group);
    if (copies && blockIdx.y % kBlocksInCopy != 0) return true;
    await_previous_kernel();
    if (copies) copy_block<kFrame, kStripWidth, kCopyRows>(args.target, left, top);
    return copies || strip.empty();
  }

  CUDAOPS_FORMULA void copy(const Frame& frame) const {
    if (!args.target.in_place()) frame.store(image, args.target.dst, tile);
  }

  CUDAOPS_FORMULA void write(Backdrop<Frame>& backdrop, Frame& frame) const {
    if (args.area.contains(whole.bounds())) return backdrop.write(args, frame, whole);
    backdrop.write(args, frame, tile);
  }

  CUDAOPS_FORMULA static Wanted wanted_of(const Layer& layer, const FilterTile& part) {
    return Wanted::of(part, layer.area, layer.x, layer.y);
  }

  template <typename Source>
  CUDAOPS_FORMULA static Pixels pixels_of(const Layer& layer, AlphaMode mode,
                                          const Source& source) {
    const Opacity opacity = kContents == Contents::kOpaqueCodes ? Opacity{} : layer.opacity;
    Pixels pixels;
    for_each_pixel<Frame>([&](int row, int column) {
      pixels.at[row][column] = read_layer(layer.image.coding, Source::reading(layer.image), mode,
                                          opacity, source.codes(layer.image, row, column));
    });
    return pixels;
  }

  template <typename Source>
  CUDAOPS_FORMULA static Pixels read_plain(const Layer& layer, AlphaMode mode,
                                           const FilterTile& part) {
    Source source;
    source.load(layer.image, part.seen_from(layer.x, layer.y));
    return pixels_of(layer, mode, source);
  }

  CUDAOPS_FORMULA static Pixels read(const Layer& layer, LayoutId layout, const FilterTile& part) {
    constexpr AlphaMode kAsItIs = AlphaMode::kPremultiplied;
    float2* const memory = stage_memory<Scaled::kStageSize>();
    if (kContents == Contents::kOpaqueCodes || layer.scaling.kind == Scaling::Kind::kCodes) {
      ScaledCodes source;
      source.load(layer.image, layer.scaling, wanted_of(layer, part), memory);
      return pixels_of(layer, kAsItIs, source);
    }
    if (layer.scaling.kind == Scaling::Kind::kPixels) {
      Scaled source;
      source.load(layer.image, layout, layer.alpha_mode, layer.scaling, wanted_of(layer, part),
                  memory);
      return pixels_of(layer, kAsItIs, source);
    }
    if (layout == LayoutId::kRgba)
      return read_plain<Packed8<kFilterTileWidth, 2>>(layer, without_matte(layer.alpha_mode), part);
    if (layout == LayoutId::kRgba64)
      return read_plain<Packed16<kFilterTileWidth, 2>>(layer, without_matte(layer.alpha_mode),
                                                       part);
    if (layout == kFrame) return read_plain<Frame>(layer, kAsItIs, part);
    if (layout == LayoutId::kScaled)
      return read_plain<FloatPlanes<Model::kRgb, kFilterTileWidth, 2>>(layer, kAsItIs, part);
    if (layout == LayoutId::kScaledYuv)
      return read_plain<FloatPlanes<Model::kYuv, kFilterTileWidth, 2>>(layer, kAsItIs, part);
    return read_plain<AnyFormat<kFilterTileWidth, 2>>(layer, layer.alpha_mode, part);
  }

  CUDAOPS_FORMULA static void replace(Backdrop<Frame>& backdrop, const Pixels& pixels) {
    for_each_pixel<Frame>([&](int row, int column) {
      backdrop.pixels[row][column] = pixels.at[row][column];
      backdrop.write_mask[row][column] = 1;
    });
  }

  CUDAOPS_FORMULA void run(const Layer* layers) const {
    if (passes_through()) return;
    // Each thread tries one layer of each half.
    std::uint64_t shown = 0;
    std::uint64_t hiding = 0;
#pragma unroll 1
    for (int first = 0; first < args.layer_count; first += kWarp) {
      const int index = first + static_cast<int>(threadIdx.x);
      const Rect area = index < args.layer_count ? layers[index].area : Rect{};
      shown |= std::uint64_t{__ballot_sync(kWholeWarp, area.overlaps(strip))} << first;
      hiding |= std::uint64_t{__ballot_sync(kWholeWarp, area.contains(strip))} << first;
    }
    hiding &= args.hiding;
    if (hiding != 0) shown &= ~0ULL << (63 - __clzll(hiding));
    // To convert the frame's alpha, any layer will do: none of its pixels are laid.
    if (shown == 0 && args.alpha.converts()) shown = 1;
    if (shown == 0 && args.target.in_place()) return;

    Frame frame{};
    Backdrop<Frame> backdrop;
    // Outside the loop over layers, this needs no spilling.
    if (kContents == Contents::kOpaqueCodes && hiding != 0 && (shown & (shown - 1)) == 0) {
      replace(backdrop, read(layers[__ffsll(shown) - 1], LayoutId::kAny, tile));
      return write(backdrop, frame);
    }
    // RGB may have a padding byte to keep.
    if (hiding == 0 || kFrame == LayoutId::kRgba) frame.load(image, tile);
    if (shown == 0) return copy(frame);
    if constexpr (kContents == Contents::kPlainRgba) {
      lay_plain_rgba(layers, shown, frame, backdrop);
    } else {
      lay(layers, shown, hiding != 0, frame, backdrop);
    }
    write(backdrop, frame);
  }

  CUDAOPS_FORMULA void lay_plain_rgba(const Layer* layers, std::uint64_t shown, const Frame& frame,
                                      Backdrop<Frame>& backdrop) const {
    backdrop.read(args, frame);
#pragma unroll 1
    for (; shown != 0; shown &= shown - 1) {
      const Layer& layer = layers[__ffsll(shown) - 1];
      const FilterTile part = tile.within(layer.area);
      Packed8<kFilterTileWidth, 2> source;
      source.load(layer.image, part.seen_from(layer.x, layer.y));
      backdrop.template lay<false>(layer, Method::kOver, without_matte(layer.alpha_mode), source,
                                   part);
    }
  }

  /// The backdrop is decoded after the first layer is read, and parked as in filter_across() while
  /// later ones are.
  CUDAOPS_FORMULA void lay(const Layer* layers, std::uint64_t shown, bool first_hides,
                           const Frame& frame, Backdrop<Frame>& backdrop) const {
    Parked parked[2];
#pragma unroll 1
    for (int turn = 0;; ++turn) {
      const int index = __ffsll(shown) - 1;
      const FilterTile part = tile.within(layers[index].area);
      const Pixels pixels = read(layers[index], args.layouts[index], part);
      if (turn == 0 && first_hides) {
        replace(backdrop, pixels);
      } else {
        turn == 0 ? backdrop.read(args, frame) : parked[turn & 1].get(backdrop);
        for_each_pixel<Frame>([&](int row, int column) {
          if (!part.has(row, column)) return;
          const Pixel& src = pixels.at[row][column];
          backdrop.pixels[row][column] = over(src, backdrop.pixels[row][column]);
          backdrop.write_mask[row][column] |= write_mask_of(Method::kOver, src);
        });
      }
      shown &= shown - 1;
      if (shown == 0) return;
      parked[~turn & 1].put(backdrop);
    }
  }

  /// For one scaled layer of packed RGBA, as graphics are. It needs far fewer registers.
  template <LayoutId kLayout, bool kEnlarges>
  CUDAOPS_FORMULA void run_scaled_rgba(const Layer& layer) const {
    if (passes_through()) return;
    const bool changes = layer.area.overlaps(strip) || args.alpha.converts();
    if (!changes && args.target.in_place()) return;
    Frame frame;
    frame.load(image, tile);
    if (!changes) return copy(frame);
    const FilterTile part = tile.within(layer.area);
    Scaled source;
    const Wanted wanted = wanted_of(layer, part);
    float2* const memory = stage_memory<Scaled::kStageSize>();
    if constexpr (kEnlarges) {
      source.enlarge<LayoutFor<kLayout, 1, 3>>(layer.image, without_matte(layer.alpha_mode), false,
                                               layer.scaling, wanted, memory);
    } else {
      source.load(layer.image, kLayout, layer.alpha_mode, layer.scaling, wanted, memory);
    }
    const auto paint = [&](auto covered, const FilterTile& area) {
      Backdrop<Frame> backdrop;
      backdrop.read(args, frame);
      backdrop.template lay<covered>(layer, Method::kOver, AlphaMode::kPremultiplied, source, part);
      backdrop.write(args, frame, area);
    };
    layer.area.contains(whole.bounds()) ? paint(std::true_type(), whole)
                                        : paint(std::false_type(), tile);
  }
};

}  // namespace

#define STACK_KERNEL(frame, contents, blocks)                                                 \
  extern "C" __global__ void __launch_bounds__(kBlockThreads, blocks)                         \
      stack_##contents##_on_##frame(                                                          \
          const __grid_constant__ StackFrame args, const Layer* in_scratch,                   \
          const __grid_constant__ std::array<Layer, kInlineLayers> layers) {                  \
    Stack<LayoutId::frame, Contents::contents>{args}.run(in_scratch != nullptr ? in_scratch   \
                                                                               : &layers[0]); \
  }
CUDAOPS_STACK_VARIANTS(STACK_KERNEL)

#define SCALED_RGBA_KERNEL(how, frame, source, enlarges)                                      \
  extern "C" __global__ void __launch_bounds__(kBlockThreads, kScaledRgbaBlocksPerProcessor)  \
      how##_##source##_on_##frame(const __grid_constant__ PrefetchPlan ahead,                 \
                                  const __grid_constant__ StackFrame args,                    \
                                  const __grid_constant__ Layer layer) {                      \
    prefetch(ahead);                                                                          \
    Stack<LayoutId::frame, Contents::kAny>{args}.run_scaled_rgba<LayoutId::source, enlarges>( \
        layer);                                                                               \
  }
#define SCALED_RGBA_KERNELS(frame, source)         \
  SCALED_RGBA_KERNEL(scaled, frame, source, false) \
  SCALED_RGBA_KERNEL(enlarged, frame, source, true)
CUDAOPS_SCALED_LAYER_VARIANTS(SCALED_RGBA_KERNELS)

}  // namespace cudaops::cuda
