// Converting colour, and the automatic exposure that may come before it.
#include "cuda/backdrop.cuh"

namespace cudaops::cuda {
namespace {

/// The eight threads whose loads of 16 bytes are served together each have a copy of every piece,
/// in banks of their own. So noise takes no longer than a flat picture.
class SharedCurves {
 public:
  CUDAOPS_FORMULA SharedCurves(const Conversion& conversion, const Curve& tone) {
    const unsigned thread = threadIdx.y * kBlockColumns + threadIdx.x;
    CUDAOPS_UNROLL
    for (int id = 0; id < kCurves; ++id) {
      if (id == kEncode && conversion.to_sdr) continue;
      const Curve& curve = id == kTone ? tone : (*conversion.curves)[id];
      CUDAOPS_UNROLL
      for (unsigned first = 0; first < Curve::kPieces * kCopies; first += kBlockThreads)
        copies()[id][first + thread] = curve.pieces[(first + thread) / kCopies];
    }
    static_assert(kBlockThreads == Power::kOctaves);
    const bool is_used[kPowers] = {conversion.from_hlg, conversion.to_hlg, conversion.to_sdr};
    CUDAOPS_UNROLL
    for (int id = 0; id < kPowers; ++id) {
      if (is_used[id]) octaves()[id][thread] = conversion.powers[id].of_octave(thread);
    }
    __syncthreads();
  }

  template <CurveId kId, int kShift>
  CUDAOPS_FORMULA Cubic piece(int bits) const {
    constexpr int kPieceBits = 7;
    static_assert(kCopies * sizeof(Curve::Cubic) == 1 << kPieceBits);
    const unsigned byte =
        (bits >> (kShift - kPieceBits) & (Curve::kPieces - 1) << kPieceBits) | own_;
    const float4 found =
        *reinterpret_cast<const float4*>(reinterpret_cast<const char*>(copies()[kId]) + byte);
    return {{found.x, found.y, found.z, found.w}};
  }

  template <PowerId kId>
  CUDAOPS_FORMULA float octave(int bits) const {
    return octaves()[kId][(bits >> 23) & (Power::kOctaves - 1)];
  }

 private:
  static constexpr int kCopies = 8;
  using Copies = Curve::Cubic[Curve::kPieces * kCopies];

  CUDAOPS_FORMULA static Copies* copies() {
    __shared__ Copies all[kCurves];
    return all;
  }

  using Octaves = float[Power::kOctaves];

  CUDAOPS_FORMULA static Octaves* octaves() {
    __shared__ Octaves all[kPowers];
    return all;
  }

  const unsigned own_ = threadIdx.x % kCopies * sizeof(Curve::Cubic);
};

/// A tile of the layout Source, converted. Its colour is straight.
template <typename Source>
struct Converted {
  Pixel pixels[Source::kHeight * Source::kWidth];

  CUDAOPS_FORMULA Converted(const Image& image, const Source& source, bool is_premultiplied,
                            const Converting& converting, const SharedCurves& curves) {
    each([&](Pixel& pixel, int row, int column) {
      pixel = decode(image.coding, Source::reading(image), source.codes(image, row, column));
    });
    if (!Source::reading(image).opaque && is_premultiplied)
      each([](Pixel& pixel, int, int) { pixel = straighten(pixel); });
    converting.convert(curves, pixels);
  }

  template <typename Step>
  CUDAOPS_FORMULA void each(Step step) {
    for_each_pixel<Source>(
        [&](int row, int column) { step(pixels[row * Source::kWidth + column], row, column); });
  }

  /// As a layer, it is what would be read back from RGBA64_LE, whose coding the image must have.
  CUDAOPS_FORMULA static Reading reading(const Image& image) {
    return Packed16<1, 1>::reading(image);
  }

  CUDAOPS_FORMULA Codes codes(const Image& image, int row, int column) const {
    Codes codes = to_components(image.coding, Model::kRgb, pixels[row * Source::kWidth + column]);
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c) codes.of[c] = quantize(image.coding, c, codes.of[c]);
    return codes;
  }
};

template <typename Source, typename Frame>
CUDAOPS_FORMULA void convert_tile(const ConvertArgs& args, const Converting& converting,
                                  const SharedCurves& curves, const Source& source,
                                  const typename Frame::Area& tile) {
  const Image& dst = args.target.src;
  Converted<Source> converted(args.src, source, args.is_premultiplied, converting, curves);
  if (!Source::reading(args.src).opaque && args.flattens)
    converted.each([](Pixel& pixel, int, int) { pixel = flatten(pixel); });

  Codes components[Frame::kHeight][Frame::kWidth];
  converted.each([&](Pixel& pixel, int row, int column) {
    components[row][column] = to_components(dst.coding, Frame::reading(dst).model, pixel);
  });
  if (args.dithers)
    converted.each([&](Pixel&, int row, int column) {
      dither(dst, tile.x + column, tile.y[row], components[row][column]);
    });
  Frame frame{};
  paint_tile(frame, args.target, tile, [&](int row, int column) {
    return Painted{components[row][column], 1};
  });
}

template <typename Source, typename Frame>
CUDAOPS_FORMULA void convert(const ConvertArgs& args, bool has_aligned_rows,
                             const PrefetchPlan& ahead) {
  constexpr bool kIsGeneral = std::is_base_of_v<AnyFormat<Frame::kWidth, Frame::kHeight>, Frame>;
  const int stride = static_cast<int>(gridDim.y) * kBlockRows * Frame::kHeight;
  auto tile = thread_tile<Frame>(args.target.src, args.window);
  bool is_whole = !kIsGeneral && has_aligned_rows && args.window.contains(tile.bounds());
  prefetch(ahead);
  await_previous_kernel();
  // Each whole tile is loaded while the one before is converted.
  Source next;
  if (is_whole) next.load(args.src, tile.aligned());
  const Conversion& conversion = args.conversion;
  const Exposure& exposure =
      conversion.exposures[conversion.step != nullptr ? *conversion.step : 0];
  const Converting converting = Converting::of(conversion, exposure);
  const SharedCurves curves(conversion, exposure.tone);
#pragma unroll 1
  while (is_whole) {
    const Source source = next;
    const auto own = tile.aligned();
    tile = tile.seen_from(0, -stride);
    is_whole = tile.bounds().bottom <= args.window.bottom;
    if (is_whole) next.load(args.src, tile.aligned());
    convert_tile<Source, Frame>(args, converting, curves, source, own);
  }
#pragma unroll 1
  for (; args.window.overlaps(tile.bounds()); tile = tile.seen_from(0, -stride)) {
    const auto part = tile.within(args.window);
    next.load(args.src, part);
    convert_tile<Source, Frame>(args, converting, curves, next, part);
  }
}

}  // namespace

#define CONVERT_KERNEL(source, result, width, height, blocks)                           \
  extern "C" __global__ void __launch_bounds__(kBlockThreads, blocks)                   \
      convert_##source##_to_##result(const __grid_constant__ PrefetchPlan ahead,        \
                                     const __grid_constant__ ConvertArgs args,          \
                                     const bool has_aligned_rows) {                     \
    convert<LayoutFor<LayoutId::source, width, height>,                                 \
            LayoutFor<LayoutId::result, width, height>>(args, has_aligned_rows, ahead); \
  }
CUDAOPS_CONVERT_VARIANTS(CONVERT_KERNEL)

/// Moving graphics on HDR video. `layer` has the coding of the result, and `graphics` its own.
extern "C" __global__ void __launch_bounds__(kBlockThreads, kConvertedBlocksPerProcessor)
    converted_rgba_on_p010(const __grid_constant__ PrefetchPlan ahead,
                           const __grid_constant__ CompositeFrame args,
                           const __grid_constant__ Layer layer,
                           const __grid_constant__ Image graphics,
                           const __grid_constant__ Conversion conversion) {
  using Frame = LayoutFor<LayoutId::kP010, kFilterTileWidth, 2>;
  using Source = Packed8<kFilterTileWidth, 2>;
  const Image& image = args.target.src;
  const auto whole = thread_tile<Frame>(image, args.area);
  const auto tile = whole.within(args.area);
  const auto part = whole.within(layer.area);
  const bool is_touched = __syncthreads_or(!part.empty()) != 0;
  prefetch(ahead);
  await_previous_kernel();
  Frame frame;
  frame.load(image, tile);
  if (!is_touched) return frame.store(image, args.target.dst, tile);
  Source source;
  source.load(graphics, part.seen_from(layer.x, layer.y));
  const SharedCurves curves(conversion, conversion.exposures->tone);
  const Converted<Source> converted(graphics, source, layer.alpha_mode == AlphaMode::kPremultiplied,
                                    Converting::of(conversion, *conversion.exposures), curves);
  const auto paint = [&](auto covered, const Frame::Area& area) {
    Backdrop<Frame> backdrop;
    backdrop.read(args, frame);
    backdrop.lay<covered>(layer, Method::kOver, AlphaMode::kStraight, converted, part);
    backdrop.write(args, frame, area);
  };
  layer.area.contains(whole.bounds()) ? paint(std::true_type(), whole)
                                      : paint(std::false_type(), tile);
}

extern "C" __global__ void adapt_exposure(const __grid_constant__ AdaptArgs args) {
  await_previous_kernel();
  args.run();
}

}  // namespace cudaops::cuda
