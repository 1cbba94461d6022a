// Multiplying by a mask. The kernels differ in their loads, never in their results.
#include "cuda/any_format.cuh"

namespace cudaops::cuda {
namespace {

template <int kSampleBytes>
CUDAOPS_FORMULA void multiply_samples(const SampleProductArgs& args) {
  constexpr int kSamples = kSampleRunBytes / kSampleBytes;
  constexpr int kBits = 8 * kSampleBytes;
  const int y = thread_row();
  const std::ptrdiff_t x = std::ptrdiff_t{thread_column()} * kSampleRunBytes;
  if (y >= args.rows || x >= args.row_bytes) return;
  const unsigned valid =
      low_bits(min(static_cast<int>(args.row_bytes - x), kSampleRunBytes) / kSampleBytes);

  Run<kSamples, kSampleBytes> a;
  Run<kSamples, kSampleBytes> b;
  Run<kSamples, kSampleBytes> kept;
  a.load(args.a.row(y) + x, valid);
  b.load(args.b.row(y) + x, valid);
  if (args.kept.data != args.a.data) {
    kept.load(args.kept.row(y) + x, valid);
  } else {
    kept = a;
  }

  const unsigned bias = product_bias(kBits, args.truncate);
  Run<kSamples, kSampleBytes> product = a;
  CUDAOPS_UNROLL
  for (int i = 0; i < kSamples; ++i) {
    using Stored = Access<kSampleBytes>;
    product.template set<kSampleBytes>(
        i, multiply_codes<kBits, unsigned>(a.template get<Stored>(i * kSampleBytes),
                                           b.template get<Stored>(i * kSampleBytes), bias));
  }
  CUDAOPS_UNROLL
  for (int i = 0; i < product.kWords; ++i) {
    const auto keep = static_cast<std::uint32_t>(args.keep_mask >> (i % 2 * 32));
    product.words[i] = (product.words[i] & ~keep) | (kept.words[i] & keep);
  }
  product.store(args.dst.row(y) + x, valid);
}

template <typename Frame, typename Mask, bool kMayBeExact>
CUDAOPS_FORMULA void multiply_tile(const MultiplyArgs& args) {
  const Image& image = args.canvas.src;
  const auto tile = thread_tile<Frame>(image, image.bounds());
  if (tile.empty()) return;
  Frame frame;
  frame.load(image, tile);
  Mask mask{};
  if (args.has_mask) mask.load(args.mask, tile);
  const Reading reading = Frame::reading(image);
  const Reading mask_reading = Mask::reading(args.mask);

  if (kMayBeExact && args.exact) {
    for_each_pixel<Frame>([&](int row, int column) {
      const Codes codes =
          multiply_exactly(args, reading.model, mask_reading.model, frame.codes(image, row, column),
                           mask.codes(args.mask, row, column));
      CUDAOPS_UNROLL
      for (int c = 0; c < kComponents; ++c) frame.set(image, c, row, column, codes.of[c]);
    });
    frame.store(image, args.canvas.dst, tile);
    return;
  }
  paint_tile(frame, args.canvas, tile, [&](int row, int column) {
    const Pixel factors = read_mask(args, mask_reading, mask.codes(args.mask, row, column));
    return Painted{
        multiplied_components(image.coding, reading, frame.codes(image, row, column), factors),
        ink_of_mask(factors)};
  });
}

using Rgba = Packed8<kPacked8Tile.width, kPacked8Tile.height>;
using Any = AnyFormat<kAnyTile.width, kAnyTile.height>;
using AnyOnRgba = AnyFormat<kPacked8Tile.width, kPacked8Tile.height>;
using AnyOnYuv = AnyFormat<kYuvTile.width, kYuvTile.height>;
using GreyOnRgba = Grey<1, kPacked8Tile.width, kPacked8Tile.height>;
using GreyOnYuv = Grey<1, kWideYuvTile.width, kWideYuvTile.height>;
using ScaledGreyOnYuv = Grey<4, kWideYuvTile.width, kWideYuvTile.height>;
using Nv12 = Yuv420<1, false, Model::kYuv, kYuvTile.width>;
using Nv12Channels = Yuv420<1, false, Model::kRgb, kWideYuvTile.width>;
using I420Channels = Yuv420<1, true, Model::kRgb, kWideYuvTile.width>;
using P010Channels = Yuv420<2, false, Model::kRgb, kWideYuvTile.width>;

}  // namespace

#define KERNEL(name, Args, ...)                               \
  extern "C" __global__ void __launch_bounds__(kBlockThreads) \
      name(const __grid_constant__ Args args) {               \
    __VA_ARGS__(args);                                        \
  }

KERNEL(multiply_samples_8, SampleProductArgs, multiply_samples<1>)
KERNEL(multiply_samples_16, SampleProductArgs, multiply_samples<2>)
KERNEL(multiply_rgba_by_grey, MultiplyArgs, multiply_tile<Rgba, GreyOnRgba, true>)
KERNEL(multiply_rgba_by_any, MultiplyArgs, multiply_tile<Rgba, AnyOnRgba, true>)
KERNEL(multiply_nv12_by_grey, MultiplyArgs, multiply_tile<Nv12Channels, GreyOnYuv, false>)
KERNEL(multiply_nv12_by_scaled_grey, MultiplyArgs,
       multiply_tile<Nv12Channels, ScaledGreyOnYuv, false>)
KERNEL(multiply_i420_by_grey, MultiplyArgs, multiply_tile<I420Channels, GreyOnYuv, false>)
KERNEL(multiply_p010_by_grey, MultiplyArgs, multiply_tile<P010Channels, GreyOnYuv, false>)
KERNEL(multiply_nv12_by_colour, MultiplyArgs, multiply_tile<Nv12, AnyOnYuv, false>)
KERNEL(multiply_any_by_any, MultiplyArgs, multiply_tile<Any, Any, true>)

}  // namespace cudaops::cuda
