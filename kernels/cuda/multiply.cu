// Multiplying by a mask. The kernels differ in their loads, never in their results.
#include "cuda/layer_reader.cuh"

namespace cudaops::cuda {
namespace {

template <int kSampleBytes>
CUDAOPS_FORMULA void multiply_samples(const SampleProductArgs& args) {
  await_previous_kernel();
  constexpr int kSamples = kSampleRunBytes / kSampleBytes;
  constexpr int kBits = 8 * kSampleBytes;
  const int y = thread_row();
  const std::ptrdiff_t x = std::ptrdiff_t{thread_column()} * kSampleRunBytes;
  if (y >= args.rows || x >= args.row_bytes) return;
  const unsigned valid =
      low_bits(min(static_cast<int>(args.row_bytes - x), kSampleRunBytes) / kSampleBytes);

  RowPiece<kSamples, kSampleBytes> a;
  RowPiece<kSamples, kSampleBytes> b;
  RowPiece<kSamples, kSampleBytes> kept;
  a.load(args.a.row(y) + x, valid);
  b.load(args.b.row(y) + x, valid);
  if (args.kept.data != args.a.data) {
    kept.load(args.kept.row(y) + x, valid);
  } else {
    kept = a;
  }

  const unsigned bias = product_bias(kBits, args.truncate);
  RowPiece<kSamples, kSampleBytes> product = a;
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

/// mask_at(row, column) gives the mask's decoded pixels.
template <typename Frame, typename MaskAt>
CUDAOPS_FORMULA void paint_product(const MultiplyArgs& args, Frame& frame, Model mask_model,
                                   const typename Frame::Area& tile, MaskAt mask_at) {
  const Image& image = args.target.src;
  paint_tile<true>(frame, args.target, tile, [&](int row, int column) {
    const Pixel factors = factors_of(args, mask_model, mask_at(row, column));
    return Painted{multiplied_components(image.coding, Frame::reading(image),
                                         frame.codes(image, row, column), factors),
                   write_mask_of_mask(factors)};
  });
}

template <typename Frame, typename Mask, bool kMayBeExact>
CUDAOPS_FORMULA void multiply_tile(const MultiplyArgs& args, const typename Frame::Area& tile) {
  const Image& image = args.target.src;
  const Image& stored = args.mask.image;
  Frame frame;
  frame.load(image, tile);
  Mask mask;
  memset(&mask, 0xFF, sizeof mask);
  if (args.has_mask) mask.load(stored, tile);
  const Reading reading = Frame::reading(image);
  const Reading mask_reading = Mask::reading(stored);

  if (kMayBeExact && args.exact) {
    for_each_pixel<Frame>([&](int row, int column) {
      const Codes before = frame.codes(image, row, column);
      const Codes after = multiply_exactly(args, reading.model, mask_reading.model, before,
                                           mask.codes(stored, row, column));
      frame.set(image, row, column, after,
                reading.from_zero || is_touched(write_mask_of_change(before, after)));
    });
    frame.store(image, args.target.dst, tile);
  } else if constexpr (!std::is_same_v<Frame, AnyFormat<Frame::kWidth, Frame::kHeight>>) {
    paint_product(args, frame, mask_reading.model, tile, [&](int row, int column) {
      return decode(stored.coding, mask_reading, mask.codes(stored, row, column));
    });
  }
}

template <LayoutId kFrame, LayoutId kMask, int kWidth, int kHeight, Model kModel>
CUDAOPS_FORMULA void multiply(const MultiplyArgs& args, const PrefetchPlan& ahead) {
  using Frame = LayoutFor<kFrame, kWidth, kHeight, kModel>;
  using Mask = LayoutFor<kMask, kWidth, kHeight>;
  constexpr bool kMayBeExact = kFrame == LayoutId::kAny || kFrame == LayoutId::kRgba;
  const Rect area = args.target.src.bounds();
  const auto tile = thread_tile<Frame>(args.target.src, area);
  prefetch(ahead);
  await_previous_kernel();
  if (area.contains(tile.bounds())) return multiply_tile<Frame, Mask, kMayBeExact>(args, tile);
  if (area.overlaps(tile.bounds()))
    multiply_tile<Frame, Mask, kMayBeExact>(args, tile.within(area));
}

/// A grey mask has one value, and makes the frame's coding without_matrix().
template <int kValues, bool kTakesAny>
CUDAOPS_FORMULA void multiply_any(const MultiplyArgs& args, Layouts layouts,
                                  const PrefetchPlan& ahead) {
  const Image& image = args.target.src;
  const GeneralTile whole = general_tile(image, image.bounds());
  const GeneralTile tile = whole.within(image.bounds());
  prefetch(ahead);
  await_previous_kernel();
  if (tile.empty()) return;
  TilePixels<> mask;
  mask.fill([](int, int) { return Pixel{{1, 1, 1}, 1}; });
  if (kValues > 1 || args.has_mask)
    mask = LayerReader<kValues>{args.mask, layouts.source}.read(tile);
  with_frame_layout<kTakesAny>(layouts.target, [&](auto id) {
    // CUDA 12.0 crashes if the inner lambda takes `id` itself as a template argument.
    constexpr LayoutId kId = decltype(id)::value;
    const auto paint = [&](const GeneralTile& area) {
      LayoutFor<kId, kTileWidth, 2, kValues == 1 ? Model::kRgb : Model::kYuv> frame;
      frame.load(image, area);
      paint_product(args, frame, kValues == 1 ? Model::kGrey : Model::kRgb, area,
                    [&](int row, int column) {
                      const Pixel& pixel = mask.at(row, column);
                      const float grey = pixel.colour[0];
                      return kValues == 1 ? Pixel{{grey, grey, grey}} : pixel;
                    });
    };
    kId != LayoutId::kAny&& image.bounds().contains(whole.bounds()) ? paint(whole) : paint(tile);
  });
}

}  // namespace

extern "C" __global__ void __launch_bounds__(kBlockThreads)
    multiply_samples_8(const __grid_constant__ SampleProductArgs args) {
  multiply_samples<1>(args);
}

extern "C" __global__ void __launch_bounds__(kBlockThreads)
    multiply_samples_16(const __grid_constant__ SampleProductArgs args) {
  multiply_samples<2>(args);
}

#define MULTIPLY_KERNEL(frame, mask, width, height, model)                                \
  extern "C" __global__ void __launch_bounds__(kBlockThreads)                             \
      multiply_##frame##_by_##mask##_##model(const __grid_constant__ PrefetchPlan ahead,  \
                                             const __grid_constant__ MultiplyArgs args) { \
    multiply<LayoutId::frame, LayoutId::mask, width, height, Model::model>(args, ahead);  \
  }
CUDAOPS_PLAIN_MASK_VARIANTS(MULTIPLY_KERNEL)

#define ANY_MASK_KERNEL(name, values, takes_any, blocks)                                          \
  extern "C" __global__ void __launch_bounds__(kBlockThreads, blocks)                             \
      name(const __grid_constant__ PrefetchPlan ahead, const __grid_constant__ MultiplyArgs args, \
           const Layouts layouts) {                                                               \
    multiply_any<values, takes_any>(args, layouts, ahead);                                        \
  }
ANY_MASK_KERNEL(multiply_by_grey, 1, true, kMaskBlocksPerProcessor)
ANY_MASK_KERNEL(multiply_by_colour, kComponents, false, kOneLayerBlocksPerProcessor)
ANY_MASK_KERNEL(multiply_any_by_colour, kComponents, true, 4)

}  // namespace cudaops::cuda
