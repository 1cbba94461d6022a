// Between a pixel's codes and its real colour.

/// Four components, as biased codes (see kCodeBias) or as real values on their way to being codes.
/// Loads repeat grey three times, and give the largest code where the format has no alpha.
struct Codes {
  Floats of[kComponents];
};

struct Pixel {
  Floats colour[3];
  Floats alpha;
  /// 1 - alpha. It is carried along because near opaque, the subtraction would keep few digits.
  Floats clear;
};

/// What a load has fetched. Kernels for one layout pass constants, and the other branches vanish.
struct Reading {
  Model model;
  bool is_float = false;
  bool opaque = false;
};

CUDAOPS_FORMULA Reading reading_of(const Image& image) {
  return {image.coding.model, image.format.sample.is_float(), !image.format.has_alpha};
}

/// Says, by any bit but the sign, that the work has touched a pixel. Others keep their bytes.
using Ink = Ints;

CUDAOPS_FORMULA auto is_touched(Ink ink) { return (ink & Splat(INT32_MAX)) != Splat(0); }

CUDAOPS_FORMULA Floats bias_code(Ints code) { return As<float>(code | Splat(kCodeBiasBits)); }
CUDAOPS_FORMULA Ints unbias_code(Floats code) { return As<std::int32_t>(code) & Splat(0xFFFF); }

CUDAOPS_FORMULA Floats luma_of(const Coding& coding, Floats red, Floats green, Floats blue) {
  return MulAdd(green, Splat(coding.luma[1]),
                MulAdd(red, Splat(coding.luma[0]), blue * Splat(coding.luma[2])));
}

/// One float holds alpha and its complement at full precision: the smaller, negated if the latter.
CUDAOPS_FORMULA Floats pack_alpha(const Pixel& pixel) {
  const Floats negated = As<float>(As<std::int32_t>(pixel.clear) | Splat(INT32_MIN));
  return Select(pixel.alpha <= pixel.clear, Abs(pixel.alpha), negated);
}

CUDAOPS_FORMULA Pixel decode_floats(Reading reading, const Codes& values) {
  const auto holds_clear = As<std::int32_t>(values.of[kAlpha]) < Splat(0);
  const Floats smaller = Abs(values.of[kAlpha]);
  const Floats larger = Splat(1.0F) - smaller;
  return {{values.of[0], values.of[1], values.of[2]},
          reading.opaque ? Splat(1.0F) : Select(holds_clear, larger, smaller),
          reading.opaque ? Splat(0.0F) : Select(holds_clear, smaller, larger)};
}

/// Real R'G'B' and alpha as they are stored: not clipped, and not multiplied by anything.
CUDAOPS_FORMULA Pixel decode(const Coding& coding, Reading reading, const Codes& codes) {
  if (reading.is_float) return decode_floats(reading, codes);

  Pixel pixel{{}, Splat(1.0F), Splat(0.0F)};
  Floats centred[3];
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c) centred[c] = codes.of[c] - Splat(coding.biased_zero[c]);

  if (reading.model == Model::kYuv) {
    const Floats per_span = Splat(coding.per_span[0]);
    const Floats u = centred[1];
    const Floats v = centred[2];
    const Floats green = MulAdd(u, Splat(coding.green_per_u), v * Splat(coding.green_per_v));
    pixel.colour[0] = MulAdd(centred[0], per_span, v * Splat(coding.red_per_v));
    pixel.colour[1] = MulAdd(centred[0], per_span, green);
    pixel.colour[2] = MulAdd(centred[0], per_span, u * Splat(coding.blue_per_u));
  } else if (reading.model == Model::kGrey) {
    pixel.colour[0] = pixel.colour[1] = pixel.colour[2] = centred[0] * Splat(coding.per_span[0]);
  } else {
    CUDAOPS_UNROLL
    for (int c = 0; c < 3; ++c) pixel.colour[c] = centred[c] * Splat(coding.per_span[c]);
  }

  if (!reading.opaque) {
    const Floats alpha = codes.of[kAlpha] - Splat(kCodeBias);
    pixel.alpha = alpha * Splat(coding.per_max_code);
    pixel.clear = (Splat(coding.max_code) - alpha) * Splat(coding.per_max_code);
  }
  return pixel;
}

/// Black, with the pixel's luma (clipped to 0..1) as its alpha.
CUDAOPS_FORMULA Pixel decode_matte(const Coding& coding, Reading reading, const Codes& codes) {
  const Floats black = Splat(coding.biased_zero[0]);
  const Floats white = Splat(coding.biased_white);
  Floats above = codes.of[0] - black;
  Floats below = white - codes.of[0];
  if (reading.model == Model::kRgb) {
    above = luma_of(coding, above, codes.of[1] - black, codes.of[2] - black);
    below = luma_of(coding, below, white - codes.of[1], white - codes.of[2]);
  }
  const Floats zero = Splat(0.0F);
  const Floats per_span = Splat(coding.per_span[0]);
  return {{zero, zero, zero}, Saturate(above * per_span), Saturate(below * per_span)};
}

/// The real values that the format stores for a colour. Chroma may be averaged before quantize().
CUDAOPS_FORMULA Codes to_components(const Coding& coding, Model model, const Pixel& pixel) {
  const Floats* rgb = pixel.colour;
  if (model == Model::kRgb) return {{rgb[0], rgb[1], rgb[2], pixel.alpha}};
  const Floats luma = luma_of(coding, rgb[0], rgb[1], rgb[2]);
  return {{luma, rgb[2] - luma, rgb[0] - luma, pixel.alpha}};
}

/// The mean of 2x2 pixels. Where there are fewer, the caller repeats those that there are.
CUDAOPS_FORMULA Floats chroma_mean(Floats upper_left, Floats upper_right, Floats lower_left,
                                   Floats lower_right) {
  return ((upper_left + lower_left) + (upper_right + lower_right)) * Splat(0.25F);
}

/// Clips to the code range and rounds to nearest: at the bias, a float's last place is one code.
CUDAOPS_FORMULA Floats quantize(const Coding& coding, int component, Floats value) {
  const Floats fraction =
      Saturate(MulAdd(value, Splat(coding.gain[component]), Splat(coding.lift[component])));
  return MulAdd(fraction, Splat(coding.max_code), Splat(kCodeBias));
}
