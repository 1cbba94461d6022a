// From masks, shapes and boxes to the coverage of what is to be hidden.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/coverage.cc"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

void mark_bands(const ThresholdArgs& args, int begin, int end) {
  CodeSpan codes;
  Span<float> samples;
  const int width = args.image.width;
  const Floats limit = Splat(args.above.single);
  for (int band = begin; band < end; ++band) {
    const Range rows = args.rows_under(band);
    for (int x = 0; x < width; x += kSpan) {
      const int count = std::min(kSpan, width - x);
      Span<std::uint32_t> mask_bits;
      for (int y = rows.begin; y < rows.end; ++y) {
        sample_span(args.image, args.sampler, x, y, count, codes, samples);
        const std::uint32_t bits = args.bits_over(y, band);
        const auto if_above = Splat(args.inverts ? 0 : bits);
        const auto if_not = Splat(args.inverts ? bits : 0);
        for (int i = 0; i < count; i += kLanes)
          store(load(mask_bits.at(i)) | Select(load(samples.at(i)) > limit, if_above, if_not),
                mask_bits.at(i));
      }
      std::copy_n(mask_bits.at(0), count, args.mask_bits + band * width + x);
    }
  }
}

}  // namespace

void run_threshold(const ThresholdArgs& args, const Context& context) {
  for_each_band(context, bands_in(args.height), pixels_in(args.image.bounds()) / 4,
                [&](int begin, int end) { mark_bands(args, begin, end); });
}

void run_make_coverage(const CoverageArgs& wanted, const Context& context) {
  // A copy, which the compiler knows that no store can change.
  const CoverageArgs args = wanted;
  const int bands = bands_in(args.height);
  for_each_band(context, bands, std::int64_t{bands} * args.width * 4, [&](int begin, int end) {
    for (int band = begin; band < end; ++band) {
      std::uint32_t* boxed = args.coverage + band * args.width;
      std::fill_n(boxed, args.width, 0);
      for (const Box& box : args.boxes) {
        const std::uint32_t rows =
            row_bits(box.top - band * kBandRows, box.bottom - band * kBandRows);
        if (rows == 0) continue;
        for (int x = box.left; x < box.right; ++x) boxed[x] |= rows;
      }
      for (int x = 0; x < args.width; ++x) args.write(x, band, boxed[x]);
    }
  });
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
