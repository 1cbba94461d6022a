// Converting colour, and the automatic exposure that may come before it.
#include "cuda/layout_for.cuh"

namespace cudaops::cuda {
namespace {

constexpr int kCopies = 8;
__shared__ Curve::Cubic copies[kCurves][Curve::kPieces * kCopies];
__shared__ float octaves[kPowers][Power::kOctaves];

/// The eight threads whose loads of 16 bytes are served together each have a copy of every piece,
/// in banks of their own. So noise takes no longer than a flat picture.
class SharedCurves {
 public:
  CUDAOPS_FORMULA explicit SharedCurves(const Conversion& conversion) {
    const unsigned thread = threadIdx.y * kBlockColumns + threadIdx.x;
    CUDAOPS_UNROLL
    for (int id = 0; id < kCurves; ++id) {
      if (id == kEncode && conversion.to_sdr) continue;
      const Curve& curve = conversion.curve(id);
      CUDAOPS_UNROLL
      for (unsigned first = 0; first < Curve::kPieces * kCopies; first += kBlockThreads)
        copies[id][first + thread] = curve.pieces[(first + thread) / kCopies];
    }
    static_assert(kBlockThreads == Power::kOctaves);
    const bool is_used[kPowers] = {conversion.from_hlg, conversion.to_hlg, conversion.to_sdr};
    CUDAOPS_UNROLL
    for (int id = 0; id < kPowers; ++id) {
      if (is_used[id]) octaves[id][thread] = conversion.powers[id].of_octave(thread);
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
        *reinterpret_cast<const float4*>(reinterpret_cast<const char*>(copies[kId]) + byte);
    return {found.x, found.y, found.z, found.w};
  }

  template <PowerId kId>
  CUDAOPS_FORMULA float octave(int bits) const {
    return octaves[kId][(bits >> 23) & (Power::kOctaves - 1)];
  }

 private:
  const unsigned own_ = threadIdx.x % kCopies * sizeof(Curve::Cubic);
};

/// Converts tiles. Blocks stay, and go down the frame, as each begins by copying the curves.
class TileConverter {
 public:
  CUDAOPS_FORMULA explicit TileConverter(const ConvertArgs& args)
      : args_(args), converting_(Converting::of(args.conversion)), curves_(args.conversion) {}

  CUDAOPS_FORMULA static GeneralTile after(const GeneralTile& tile) {
    return tile.seen_from(0, -static_cast<int>(gridDim.y) * kBlockRows * 2);
  }

  template <typename Source>
  CUDAOPS_FORMULA void read(const Source& source) {
    const Image& image = args_.src;
    pixels_.fill([&](int row, int column) {
      return decode(image.coding, Source::reading(image), source.codes(image, row, column));
    });
  }

  CUDAOPS_FORMULA void convert(bool is_opaque) {
    if (!is_opaque && args_.is_premultiplied)
      pixels_.apply([](Pixel pixel) { return straighten(pixel); });
    converting_.convert(curves_, pixels_.of);
    if (!is_opaque && args_.flattens) pixels_.apply([](Pixel pixel) { return flatten(pixel); });
  }

  template <typename Frame>
  CUDAOPS_FORMULA void write(const GeneralTile& tile) {
    const Image& dst = args_.target.src;
    Codes components[2][kTileWidth];
    for_each_pixel<Frame>([&](int row, int column) {
      components[row][column] =
          to_components(dst.coding, Frame::reading(dst).model, pixels_.at(row, column));
    });
    if (args_.dithers) {
      for_each_pixel<Frame>([&](int row, int column) {
        dither(dst, tile.x + column, tile.y[row], components[row][column]);
      });
    }
    Frame frame{};
    paint_tile<true>(frame, args_.target, tile, [&](int row, int column) {
      return Painted{components[row][column], 1};
    });
  }

 private:
  const ConvertArgs& args_;
  const Converting converting_;
  const SharedCurves curves_;
  TilePixels<> pixels_;
};

}  // namespace

extern "C" __global__ void __launch_bounds__(kBlockThreads, kConvertBlocksPerProcessor)
    convert_any(const __grid_constant__ PrefetchPlan ahead,
                const __grid_constant__ ConvertArgs args, const Layouts layouts) {
  using enum LayoutId;
  prefetch(ahead);
  await_previous_kernel();
  TileConverter converter(args);
#pragma unroll 1
  for (GeneralTile tile = general_tile(args.target.src, args.window);
       args.window.overlaps(tile.bounds()); tile = converter.after(tile)) {
    const GeneralTile part = tile.within(args.window);
    with_layout<kP010, kNv12, kRgba>(layouts.source, [&](auto id) {
      LayoutFor<id> source;
      source.load(args.src, part);
      converter.read(source);
    });
    converter.convert(false);
    with_layout<kP010, kNv12, kRgba, kRgba64>(
        layouts.target, [&](auto id) { converter.write<LayoutFor<id>>(part); });
  }
}

/// Tone mapping, for rows that are aligned to 16 bytes. Each tile is loaded while the one before is
/// converted.
extern "C" __global__ void __launch_bounds__(kBlockThreads, kConvertBlocksPerProcessor)
    convert_p010_to_nv12(const __grid_constant__ PrefetchPlan ahead,
                         const __grid_constant__ ConvertArgs args) {
  using Frame = LayoutFor<LayoutId::kNv12>;
  GeneralTile tile = thread_tile<Frame>(args.target.src, args.window);
  bool is_whole = args.window.contains(tile.bounds());
  prefetch(ahead);
  await_previous_kernel();
  LayoutFor<LayoutId::kP010> next;
  if (is_whole) next.load(args.src, tile.aligned());
  TileConverter converter(args);
#pragma unroll 1
  while (is_whole) {
    const auto source = next;
    const GeneralTile own = tile.aligned();
    tile = converter.after(tile);
    is_whole = tile.bounds().bottom <= args.window.bottom;
    if (is_whole) next.load(args.src, tile.aligned());
    converter.read(source);
    converter.convert(true);
    converter.write<Frame>(own);
  }
#pragma unroll 1
  for (; args.window.overlaps(tile.bounds()); tile = converter.after(tile)) {
    next.load(args.src, tile.within(args.window));
    converter.read(next);
    converter.convert(true);
    converter.write<Frame>(tile.within(args.window));
  }
}

extern "C" __global__ void adapt_exposure(const __grid_constant__ AdaptArgs args) {
  await_previous_kernel();
  args.run();
}

}  // namespace cudaops::cuda
