// Converting colour, and the automatic exposure that may come before it.
#include "cuda/layout_for.cuh"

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
      if ((id == kToDisplay && !conversion.from_hlg) || (id == kToScene && !conversion.to_hlg))
        continue;
      const Curve& curve = id == kTone ? tone : (*conversion.curves)[id];
      CUDAOPS_UNROLL
      for (unsigned first = 0; first < Curve::kPieces * kCopies; first += kBlockThreads)
        copies()[id][first + thread] = curve.pieces[(first + thread) / kCopies];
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

 private:
  static constexpr int kCopies = 8;
  using Copies = Curve::Cubic[Curve::kPieces * kCopies];

  CUDAOPS_FORMULA static Copies* copies() {
    __shared__ Copies all[kCurves];
    return all;
  }

  const unsigned own_ = threadIdx.x % kCopies * sizeof(Curve::Cubic);
};

template <typename Source, typename Frame>
CUDAOPS_FORMULA void convert_tile(const ConvertArgs& args, const Converting& converting,
                                  const SharedCurves& curves, const typename Frame::Area& tile) {
  const Image& dst = args.canvas.src;
  Source source;
  source.load(args.src, tile);
  Pixel pixels[Frame::kHeight * Frame::kWidth];
  const auto each = [&](auto step) {
    for_each_pixel<Frame>(
        [&](int row, int column) { step(pixels[row * Frame::kWidth + column], row, column); });
  };
  each([&](Pixel& pixel, int row, int column) {
    pixel = decode(args.src.coding, Source::reading(args.src), source.codes(args.src, row, column));
  });
  const bool has_alpha = !Source::reading(args.src).opaque;
  if (has_alpha && args.is_premultiplied)
    each([](Pixel& pixel, int, int) { pixel = straighten(pixel); });
  converting.convert(curves, pixels);
  if (has_alpha && args.flattens) each([](Pixel& pixel, int, int) { pixel = flatten(pixel); });

  Codes components[Frame::kHeight][Frame::kWidth];
  each([&](Pixel& pixel, int row, int column) {
    components[row][column] = to_components(dst.coding, Frame::reading(dst).model, pixel);
  });
  if (args.dithers)
    each([&](Pixel&, int row, int column) {
      dither(dst, tile.x + column, tile.y[row], components[row][column]);
    });
  Frame frame{};
  paint_tile(frame, args.canvas, tile, [&](int row, int column) {
    return Painted{components[row][column], 1};
  });
}

template <typename Source, typename Frame>
CUDAOPS_FORMULA void convert(const ConvertArgs& args) {
  await_turn();
  const Conversion& conversion = args.conversion;
  const Exposure& exposure =
      conversion.exposures[conversion.step != nullptr ? *conversion.step : 0];
  const SharedCurves curves(conversion, exposure.tone);
  const Converting converting = Converting::of(conversion, exposure);
  const int stride = static_cast<int>(gridDim.y) * kBlockRows * Frame::kHeight;
  auto tile = thread_tile<Frame>(args.canvas.src, args.window);
#pragma unroll 1
  for (; args.window.overlaps(tile.bounds()); tile = tile.seen_from(0, -stride)) {
    constexpr bool kIsGeneral = std::is_base_of_v<AnyFormat<Frame::kWidth, Frame::kHeight>, Frame>;
    if (!kIsGeneral && args.window.contains(tile.bounds())) {
      convert_tile<Source, Frame>(args, converting, curves, tile);
    } else {
      convert_tile<Source, Frame>(args, converting, curves, tile.within(args.window));
    }
  }
}

}  // namespace

#define CONVERT_KERNEL(source, result, width, height)                                     \
  extern "C" __global__ void __launch_bounds__(kBlockThreads, kConvertBlocksPerProcessor) \
      convert_##source##_to_##result(const __grid_constant__ ConvertArgs args) {          \
    convert<LayoutFor<LayoutId::source, width, height>,                                   \
            LayoutFor<LayoutId::result, width, height>>(args);                            \
  }
CUDAOPS_CONVERT_VARIANTS(CONVERT_KERNEL)

extern "C" __global__ void adapt_exposure(const __grid_constant__ AdaptArgs args) {
  await_turn();
  args.run();
}

}  // namespace cudaops::cuda
