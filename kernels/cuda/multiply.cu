// Multiplying by a mask. The kernels differ in their loads, never in their results.
#include "cuda/layout_for.cuh"
#include "cuda/scaled_tiles.cuh"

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

template <typename Frame, typename Mask>
CUDAOPS_FORMULA void paint_product(const MultiplyArgs& args, Frame& frame, const Mask& mask,
                                   const typename Frame::Area& tile) {
  const Image& image = args.target.src;
  paint_tile(frame, args.target, tile, [&](int row, int column) {
    const Pixel factors =
        read_mask(args, Mask::reading(args.mask), mask.codes(args.mask, row, column));
    return Painted{multiplied_components(image.coding, Frame::reading(image),
                                         frame.codes(image, row, column), factors),
                   write_mask_of_mask(factors)};
  });
}

template <typename Frame, typename Mask, bool kMayBeExact>
CUDAOPS_FORMULA void multiply_tile(const MultiplyArgs& args, const typename Frame::Area& tile) {
  const Image& image = args.target.src;
  Frame frame;
  frame.load(image, tile);
  Mask mask;
  memset(&mask, 0xFF, sizeof mask);
  if (args.has_mask) mask.load(args.mask, tile);
  const Reading reading = Frame::reading(image);
  const Reading mask_reading = Mask::reading(args.mask);

  if (kMayBeExact && args.exact) {
    for_each_pixel<Frame>([&](int row, int column) {
      const Codes before = frame.codes(image, row, column);
      const Codes after = multiply_exactly(args, reading.model, mask_reading.model, before,
                                           mask.codes(args.mask, row, column));
      frame.set(image, row, column, after,
                reading.from_zero || is_touched(write_mask_of_change(before, after)));
    });
    frame.store(image, args.target.dst, tile);
    return;
  }
  paint_product(args, frame, mask, tile);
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
template <LayoutId kFrame, int kValues, bool kEnlarges>
CUDAOPS_FORMULA void multiply_scaled(const MultiplyArgs& args, ScaledMaskFacts facts,
                                     const PrefetchPlan& ahead) {
  using Frame = LayoutFor<kFrame, kFilterTileWidth, 2, kValues == 1 ? Model::kRgb : Model::kYuv>;
  constexpr AlphaMode kAsItIs = AlphaMode::kPremultiplied;
  const Rect area = args.target.src.bounds();
  const FilterTile whole = thread_tile<Frame>(args.target.src, area);
  const FilterTile tile = whole.within(area);
  const bool is_whole = facts.has_aligned_rows && area.contains(whole.bounds());
  prefetch(ahead);
  await_previous_kernel();
  if (whole.y[0] >= area.bottom) return;
  Frame frame;
  is_whole ? frame.load(args.target.src, whole.aligned()) : frame.load(args.target.src, tile);
  ScaledPixels<kValues> mask;
  const Scaling& scaling = args.scaling;
  const Wanted wanted = Wanted::of(tile, area, 0, 0);
  float2* const memory = stage_memory<mask.kStageSize>();
  const bool is_rgba = kValues > 1 && facts.mask == LayoutId::kRgba;
  if constexpr (!kEnlarges) {
    mask.load(args.mask, is_rgba ? LayoutId::kRgba : LayoutId::kAny, kAsItIs, scaling, wanted,
              memory);
  } else if (is_rgba) {
    mask.template enlarge<Packed8<1, 3>>(args.mask, kAsItIs, false, scaling, wanted, memory);
  } else if (kValues > 1 && (facts.mask == LayoutId::kNv12 || facts.mask == LayoutId::kI420)) {
    mask.template enlarge<Yuv420Column<3>>(args.mask, kAsItIs, scaling.clips, scaling, wanted,
                                           memory);
  } else {
    mask.template enlarge<AnyFormat<1, 3>>(args.mask, kAsItIs, scaling.clips, scaling, wanted,
                                           memory);
  }
  is_whole ? paint_product(args, frame, mask, whole.aligned())
           : paint_product(args, frame, mask, tile);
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
CUDAOPS_MULTIPLY_VARIANTS(MULTIPLY_KERNEL)

#define SCALED_MASK_KERNEL(frame, mask, values, enlarges)                                    \
  extern "C" __global__ void __launch_bounds__(kBlockThreads, kScaledMaskBlocksPerProcessor) \
      multiply_##frame##_by_##mask(const __grid_constant__ PrefetchPlan ahead,               \
                                   const __grid_constant__ MultiplyArgs args,                \
                                   const ScaledMaskFacts facts) {                            \
    multiply_scaled<LayoutId::frame, values, enlarges>(args, facts, ahead);                  \
  }
// Only RGB frames have an alpha to multiply.
#define SCALED_MASK_KERNELS(frame)                                                            \
  SCALED_MASK_KERNEL(frame, scaled_grey, 1, false)                                            \
  SCALED_MASK_KERNEL(frame, enlarged_grey, 1, true)                                           \
  SCALED_MASK_KERNEL(frame, scaled_colour, LayoutId::frame == LayoutId::kRgba ? 4 : 3, false) \
  SCALED_MASK_KERNEL(frame, enlarged_colour, LayoutId::frame == LayoutId::kRgba ? 4 : 3, true)
CUDAOPS_SCALING_FRAMES(SCALED_MASK_KERNELS)

}  // namespace cudaops::cuda
