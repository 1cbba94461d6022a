// Where the pixels of cudastats come from. A source loads a run of kRun pixels of a row, of which
// those with their bit in `valid` exist, and quantizes each.
#pragma once

#include "cuda/any_format.cuh"

namespace cudaops::cuda {

struct Quantized {
  int signal = 0;
  int value = signal;
  int greatest_light = 0;
};

/// A plane of codes.
template <int kBytes, int kPixels = 16 / kBytes>
struct QuantizedPlane {
  static constexpr int kRun = kPixels;
  static constexpr bool kIsGeneral = false;
  using Single = QuantizedPlane<kBytes, 1>;

  RowPiece<kRun, kBytes> run;

  CUDAOPS_FORMULA void load(const StatisticsArgs& args, int x, int y, unsigned valid, bool whole) {
    run.load(address_in(args.plane(), y, x * kBytes), valid, whole);
  }

  CUDAOPS_FORMULA Quantized at(const StatisticsArgs& args, int i) const {
    if constexpr (kBytes == 1) return {run.template get<std::uint8_t>(i)};
    return {run.wide_code(i, args.image.format.sample)};
  }
};

/// A kWeighted sampler of four bytes of RGB.
template <int kPixels = 4>
struct QuantizedPacked {
  static constexpr int kRun = kPixels;
  static constexpr bool kIsGeneral = false;
  using Single = QuantizedPacked<1>;

  RowPiece<kRun, 4> run;

  CUDAOPS_FORMULA void load(const StatisticsArgs& args, int x, int y, unsigned valid, bool whole) {
    run.load(address_in(args.plane(), y, x * 4), valid, whole);
  }

  CUDAOPS_FORMULA Quantized at(const StatisticsArgs& args, int i) const {
    const Quantizer& quantizer = args.quantizer;
    std::uint64_t weights = 0;
    CUDAOPS_UNROLL
    for (int c = 0; c < 3; ++c) {
      weights |= static_cast<std::uint64_t>(quantizer.sampler.weights[c])
                 << 16 * args.image.format.components[c].offset;
    }
    const unsigned low = __dp2a_lo(static_cast<unsigned>(weights), run.words[i], 0U);
    const auto sum =
        static_cast<int>(__dp2a_hi(static_cast<unsigned>(weights >> 32), run.words[i], low));
    return {
        steps_of(Convert<float>(sum - quantizer.sampler.origin), quantizer.scale, quantizer.bias)};
  }
};

/// Any sampler of any format.
template <int kPixels = 4>
struct QuantizedPixels {
  static constexpr int kRun = kPixels;
  static constexpr bool kIsGeneral = true;
  using Single = QuantizedPixels<1>;

  AnyFormat<kRun, 1> pixels;

  CUDAOPS_FORMULA void load(const StatisticsArgs& args, int x, int y, unsigned valid, bool) {
    pixels.load(args.image, {x, {y}, {valid}});
  }

  CUDAOPS_FORMULA Quantized at(const StatisticsArgs& args, int i) const {
    const Quantizer& quantizer = args.quantizer;
    const Codes codes = pixels.codes(args.image, 0, i);
    Quantized pixel{
        steps_of(sample_pixel(quantizer.sampler, codes), quantizer.scale, quantizer.bias)};
    if (quantizer.has_light)
      pixel.value = steps_of(sample_pixel(quantizer.light, codes), kLightSteps, 0);
    if (args.light_table != nullptr)
      pixel.greatest_light = greatest_light(args.image.coding, args.light_table, codes);
    return pixel;
  }
};

}  // namespace cudaops::cuda
