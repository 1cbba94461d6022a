// Compositing any overlays and layers on any frame, in one pass. Each warp sees only those that
// show in its strip of the frame.
#include "cuda/backdrop.cuh"
#include "cuda/layer_reader.cuh"
#include "cuda/near_boxes.cuh"

namespace cudaops::cuda {
namespace {

/// What a kernel is built for. The less that is, the fewer registers it needs.
enum class Features {
  kGraphics,  ///< Overlays, and the layers of CompositeParams::graphics.
  kOneLayer,  ///< Under `over`.
  kOver,
  kAny,  ///< Any operator, and frames of LayoutId::kAny.
};

struct OverlayAreas {
  const Box* boxes;
  int count;

  CUDAOPS_FORMULA const Box* data() const { return boxes; }
};

template <Features kFeatures>
class Compositor {
 public:
  CUDAOPS_FORMULA Compositor(const CompositeParams& args, const Layer* layers)
      : args_(args), layers_(layers) {}

  CUDAOPS_FORMULA void run() {
    await_previous_kernel();
    const bool is_wanted = find_work();
    if (!is_wanted) wanted_.columns[0] = wanted_.columns[1] = 0;
    if (__any_sync(kWholeWarp, is_wanted)) {
      draw_all();
    } else {
      if (args_.target.in_place()) return;
      backdrop_.touched = 0;
      backdrop_.fill([](int, int) { return Pixel{}; });
    }
    write();
  }

 private:
  static constexpr bool kIsStack = kFeatures != Features::kOneLayer;
  static constexpr int kValues = kFeatures == Features::kAny ? kPixelValues : kComponents;
  using Pixels = Backdrop<kTileWidth, 2>;

  CUDAOPS_FORMULA NearBoxes<OverlayAreas> near() const {
    __shared__ unsigned bits[kMaxOverlays / kWarp];
    return {areas_, bits};
  }

  /// Finds what shows in the strip, and whether any of it may change this thread's tile.
  CUDAOPS_FORMULA bool find_work() {
    constexpr int kStripWidth = kWarp * kTileWidth;
    const int left = args_.area.left + static_cast<int>(blockIdx.x) * kStripWidth;
    const Rect strip =
        args_.area.intersection({left, whole_.y[0], left + kStripWidth, whole_.y[1] + 1});
    if (kIsStack && areas_.count != 0) {
      const int top = args_.area.top + 2 * (thread_row() - static_cast<int>(threadIdx.y));
      has_overlays_ = near().find({left, top, left + kStripWidth, top + 2 * kBlockRows});
    }
    if (strip.empty()) return false;

    std::uint64_t covering = 0;
    if constexpr (kIsStack) {
#pragma unroll 1
      for (int first = 0; first < args_.layer_count; first += kWarp) {
        const int index = first + static_cast<int>(threadIdx.x);
        const Rect area = index < args_.layer_count ? layers_[index].area : Rect{};
        shown_ |= std::uint64_t{__ballot_sync(kWholeWarp, area.overlaps(strip))} << first;
        covering |= std::uint64_t{__ballot_sync(kWholeWarp, area.contains(strip))} << first;
      }
    } else {
      shown_ = layers_->area.overlaps(strip) ? 1 : 0;
      covering = layers_->area.contains(strip) ? 1 : 0;
    }
    is_hidden_ = (covering & args_.hiding) != 0;
    if (kIsStack && is_hidden_) shown_ &= ~0ULL << (63 - __clzll(covering & args_.hiding));
    has_overlays_ = has_overlays_ && !is_hidden_;

    const Rect own = whole_.bounds().intersection(args_.area);
    bool is_wanted = args_.alpha.converts();
    if (has_overlays_)
      near().for_each_number([&](int i) { is_wanted |= areas_.boxes[i].rect().overlaps(own); });
    if ((shown_ & args_.blitted) == 0) return is_wanted || shown_ != 0;
#pragma unroll 1
    for (std::uint64_t rest = shown_; rest != 0; rest &= rest - 1) {
      const Layer& layer = layers_[lowest(rest)];
      const Rect part = Rect(layer.area).intersection(own);
      if (!part.empty())
        is_wanted = Rect(layer.blitted).contains(part) ? is_wanted && part != own : true;
    }
    return is_wanted;
  }

  CUDAOPS_FORMULA static int lowest(std::uint64_t bits) { return kIsStack ? __ffsll(bits) - 1 : 0; }

  CUDAOPS_FORMULA void draw_all() {
    if constexpr (!kIsStack) {
      const GeneralTile part = wanted_.within(layers_->area);
      if (part.empty()) return read_frame([](int, int) {});
      return draw_layer(0, part, [&](auto then) { read_frame(then); });
    }
    read_frame([](int, int) {});
    if (has_overlays_) draw_overlays();
    save_backdrop();
#pragma unroll 1
    for (; shown_ != 0; shown_ &= shown_ - 1) {
      const int index = lowest(shown_);
      const Layer& layer = layers_[index];
      const GeneralTile part = wanted_.within(layer.area);
      if (part.empty()) continue;
      if (kFeatures == Features::kGraphics || (args_.graphics >> index & 1) != 0) {
        restore_backdrop([](int, int) {});
        draw_graphics(layer.image.planes[0], layer.image.format.swizzle,
                      args_.layouts[index] == LayoutId::kRgba64, layer.alpha_mode, layer.opacity,
                      part, layer.x, layer.y);
      } else {
        draw_layer(index, part, [&](auto then) { restore_backdrop(then); });
      }
      save_backdrop();
    }
    restore_backdrop([](int, int) {});
  }

  /// Scaling needs most of the registers, so the backdrop waits in shared memory between layers.
  CUDAOPS_FORMULA void save_backdrop() {
    if (kFeatures == Features::kGraphics) return;
    Pixels::each([&](int row, int column) {
      const Pixel& pixel = backdrop_.at(row, column);
      saved<float4>(row, column) = {pixel.colour[0], pixel.colour[1], pixel.colour[2], pixel.alpha};
      if (kFeatures == Features::kAny) saved<float>(row, column) = pixel.clear;
    });
    asm volatile("" ::: "memory");
  }

  template <typename Then>
  CUDAOPS_FORMULA void restore_backdrop(Then then) {
    if (kFeatures == Features::kGraphics) return;
    Pixels::each([&](int row, int column) {
      const float4 pixel = saved<float4>(row, column);
      backdrop_.at(row, column) = {{pixel.x, pixel.y, pixel.z},
                                   pixel.w,
                                   kFeatures == Features::kAny ? saved<float>(row, column) : 0};
      then(row, column);
    });
  }

  template <typename T>
  CUDAOPS_FORMULA static T& saved(int row, int column) {
    __shared__ T values[2][kTileWidth][kBlockRows][kBlockColumns];
    return values[row][column][threadIdx.y][threadIdx.x];
  }

  /// Calls then(row, column) as each pixel is read, so that a layer's need not be held beside all
  /// of the backdrop's.
  template <typename Then>
  CUDAOPS_FORMULA void read_frame(Then then) {
    if (is_hidden_ || !args_.alpha.reads_frame() || wanted_.empty()) {
      return Pixels::each([&](int row, int column) {
        backdrop_.at(row, column) = blank_backdrop(args_.alpha);
        then(row, column);
      });
    }
    with_frame_layout<kFeatures == Features::kAny>(args_.layout, [&](auto id) {
      LayoutFor<id, kTileWidth, 2, Model::kRgb> frame;
      frame.load(image_, wanted_);
      Pixels::each([&](int row, int column) {
        backdrop_.read(args_, row, column, frame);
        then(row, column);
      });
    });
  }

  /// Where the frame is not read, even a clear pixel is written.
  CUDAOPS_FORMULA void note_drawn(const GeneralTile& part) {
    if (!args_.alpha.reads_frame()) backdrop_.touched |= bits_of(part);
  }

  CUDAOPS_FORMULA static unsigned bits_of(const GeneralTile& part) {
    return part.columns[0] | part.columns[1] << kTileWidth;
  }

  template <typename FetchBackdrop>
  CUDAOPS_FORMULA void draw_layer(int index, const GeneralTile& part,
                                  FetchBackdrop fetch_backdrop) {
    const Layer& layer = layers_[index];
    TilePixels<> pixels =
        LayerReader<kValues>{layer, args_.layouts[index]}.read(part, args_.keeps_clear);
    if (layer.to_yuv) pixels.apply([&](Pixel pixel) { return to_yuv(image_.coding, pixel); });
    if (layer.mode_as_read() == AlphaMode::kStraight || layer.opacity.complement != 0)
      pixels.apply([&](Pixel pixel) { return fade(pixel, layer.mode_as_read(), layer.opacity); });
    const auto draw_with = [&](Method method) {
      return [&, method](int row, int column) {
        if (part.has(row, column))
          backdrop_.draw(args_, row, column, method, layer.op, pixels.at(row, column));
      };
    };
    if constexpr (kFeatures == Features::kAny) {
      fetch_backdrop([](int, int) {});
      if (layer.op.method == Method::kOver) Pixels::each(draw_with(Method::kOver));
      if (layer.op.method == Method::kPorterDuff) Pixels::each(draw_with(Method::kPorterDuff));
      if (layer.op.method == Method::kBlend) Pixels::each(draw_with(Method::kBlend));
    } else {
      fetch_backdrop(draw_with(Method::kOver));
    }
    note_drawn(part);
    if ((args_.blitted >> index & 1) != 0)
      backdrop_.touched &= ~bits_of(wanted_.within(layer.blitted));
  }

  /// pixel_at(row, column) gives R'G'B'. Outside the part it is drawn clear, which spares a branch.
  template <typename PixelAt>
  CUDAOPS_FORMULA void draw_over(const GeneralTile& part, AlphaMode mode, Opacity opacity,
                                 PixelAt pixel_at) {
    const auto draw = [&](auto is_yuv) {
      Pixels::each([&](int row, int column) {
        const Pixel pixel = pixel_at(row, column);
        backdrop_.draw(args_, row, column, Method::kOver, {},
                       fade(is_yuv ? to_yuv(image_.coding, pixel) : pixel, without_matte(mode),
                            part.has(row, column) ? opacity : Opacity{0, 1}));
      });
    };
    note_drawn(part);
    image_.coding.is_yuv ? draw(std::true_type()) : draw(std::false_type());
  }

  /// Full-range RGBA, whose corner is at (x, y).
  CUDAOPS_FORMULA void draw_graphics(const Plane& plane, Swizzle swizzle, bool is_deep,
                                     AlphaMode mode, Opacity opacity, const GeneralTile& part,
                                     int x, int y) {
    const auto draw_as = [&](auto source, float max_code) {
      const Image image{.planes = {plane},
                        .format = {.swizzle = swizzle},
                        .coding = {.max_code = max_code, .per_max_code = 1 / max_code}};
      source.load(image, part.seen_from(x, y));
      draw_over(part, mode, opacity, [&](int row, int column) {
        return decode(image.coding, source.reading(image), source.codes(image, row, column));
      });
    };
    is_deep ? draw_as(Packed16<kTileWidth, 2>(), 65535) : draw_as(Packed8<kTileWidth, 2>(), 255);
  }

  CUDAOPS_FORMULA void draw_overlays() {
    near().for_each_number([&](int i) {
      const Rect area = areas_.boxes[i].rect();
      if (!area.overlaps(whole_.bounds())) return;
      const Overlay& overlay = args_.overlays[i];
      const GeneralTile part = wanted_.within(area);
      if (part.empty()) return;
      if (overlay.kind == Overlay::Kind::kSolid) {
        const Pixel pixel = solid_pixel(overlay);
        draw_over(part, overlay.alpha_mode, overlay.opacity, [&](int, int) { return pixel; });
      } else {
        draw_graphics(overlay.pixels, {.to_rgba = 0x3012}, overlay.kind == Overlay::Kind::kRgba64,
                      overlay.alpha_mode, overlay.opacity, part, area.left, area.top);
      }
    });
  }

  /// The frame is loaded again only for the samples that stay as they are.
  CUDAOPS_FORMULA void write() {
    const GeneralTile tile = whole_.within(args_.area);
    const unsigned touched = backdrop_.touched;
    const bool changes = touched != 0;
    if (tile.empty() || (!changes && args_.target.in_place())) return;
    const bool keeps_some =
        (bits_of(tile) & ~touched) != 0 || (image_.format.has(kAlpha) && !image_.format.has_alpha);
    // A new frame holds nothing yet where it is drawn, which is in whole chroma samples.
    const unsigned unwritten = args_.alpha.reads_frame() ? 0 : touched;
    GeneralTile loaded = tile;
    loaded.columns[0] &= ~unwritten;
    loaded.columns[1] &= ~(unwritten >> kTileWidth);
    with_frame_layout<kFeatures == Features::kAny>(args_.layout, [&](auto id) {
      LayoutFor<id, kTileWidth, 2, Model::kRgb> frame{};
      if (keeps_some) frame.load(image_, loaded);
      if (!changes) return frame.store(image_, args_.target.dst, tile);
      if (id != LayoutId::kAny && args_.area.contains(whole_.bounds()))
        return backdrop_.template write<false>(args_, frame, whole_);
      backdrop_.template write<false>(args_, frame, tile);
    });
  }

  const CompositeParams& args_;
  const Layer* layers_;
  const Image& image_ = args_.target.src;
  const OverlayAreas areas_{reinterpret_cast<const Box*>(layers_ + args_.layer_count),
                            args_.overlay_count};
  const GeneralTile whole_ = general_tile(
      image_,
      args_.area.moved(
          0, kIsStack&& static_cast<int>(blockIdx.y) >= args_.gap_block ? args_.gap_rows : 0));
  GeneralTile wanted_ = whole_.within(args_.area);  ///< Empty if nothing can change it.
  std::uint64_t shown_ = 0;                         ///< A bit for each layer yet to be drawn.
  bool is_hidden_ = false;
  bool has_overlays_ = false;
  Pixels backdrop_{args_.alpha};
};

CUDAOPS_FORMULA const Layer* layers_of(const CompositeParams& args, const InlineTables& tables) {
  return reinterpret_cast<const Layer*>(
      generic_address(args.uploaded != nullptr ? args.uploaded : &tables.bytes[0]));
}

}  // namespace

#define STACK_KERNEL(name, features, blocks)                                                    \
  extern "C" __global__ void __launch_bounds__(kBlockThreads, blocks) name(                     \
      const __grid_constant__ PrefetchPlan ahead, const __grid_constant__ CompositeParams args, \
      const __grid_constant__ InlineTables tables) {                                            \
    prefetch(ahead);                                                                            \
    Compositor<Features::features>(args, layers_of(args, tables)).run();                        \
  }
STACK_KERNEL(composite_graphics, kGraphics, kGraphicsBlocksPerProcessor)
STACK_KERNEL(composite_over, kOver, kStackBlocksPerProcessor)
STACK_KERNEL(composite_any, kAny, 4)

extern "C" __global__ void __launch_bounds__(kBlockThreads, kOneLayerBlocksPerProcessor)
    composite_one_layer(const __grid_constant__ PrefetchPlan ahead,
                        const __grid_constant__ CompositeParams args,
                        const __grid_constant__ Layer layer) {
  prefetch(ahead);
  Compositor<Features::kOneLayer>(args, &layer).run();
}

}  // namespace cudaops::cuda
