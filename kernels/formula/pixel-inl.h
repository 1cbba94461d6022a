// Between a pixel's codes and its real colour.

/// Four components, as biased codes (see kCodeBias) or as real values on their way to being codes.
/// Loads repeat grey three times, and give the largest code where the format has no alpha. What
/// scaling makes has no bias.
struct Codes {
  Floats of[kComponents];
};

struct Pixel {
  Floats colour[3];
  Floats alpha;
  /// 1 - alpha. It is carried along because near opaque, the subtraction would keep few digits.
  Floats clear;
};

/// A Pixel's colour and alpha as real components, and back.
CUDAOPS_FORMULA Codes as_components(const Pixel& pixel) {
  return {{pixel.colour[0], pixel.colour[1], pixel.colour[2], pixel.alpha}};
}
CUDAOPS_FORMULA Pixel as_pixel(const Codes& values) {
  return {{values.of[0], values.of[1], values.of[2]},
          values.of[kAlpha],
          Splat(1.0F) - values.of[kAlpha]};
}

/// What a load has fetched. Kernels for one layout pass constants, and the other branches vanish.
struct Reading {
  Model model;
  bool is_float = false;
  bool opaque = false;
  bool from_zero = false;   ///< Known to be full-range RGB, which spares a subtraction.
  bool branchless = false;  ///< The model is not a constant, and a branch costs more than a matrix.
};

CUDAOPS_FORMULA Reading reading_of(const Image& image) {
  return {image.coding.model, image.format.sample.is_float(), !image.format.has_alpha};
}

/// Says, by any bit but the sign, that the work has touched a pixel. Others keep their bytes.
using WriteMask = Ints;

struct Painted {
  Codes components;  ///< Real values.
  WriteMask write_mask;
};

CUDAOPS_FORMULA auto is_touched(WriteMask write_mask) {
  return (write_mask & Splat(INT32_MAX)) != Splat(0);
}

CUDAOPS_FORMULA Floats bias_code(Ints code) { return As<float>(code | Splat(kCodeBiasBits)); }
CUDAOPS_FORMULA Ints unbias_code(Floats code) { return As<std::int32_t>(code) & Splat(0xFFFF); }

/// code * factor, rounded once: the bias is a power of two, so its product is exact.
CUDAOPS_FORMULA Floats code_times(Floats code, float factor) {
  if constexpr (!kFusesMulAdd) return (code - Splat(kCodeBias)) * Splat(factor);
  return MulAdd(code, Splat(factor), Splat(-kCodeBias * factor));
}

CUDAOPS_FORMULA Floats dot(const std::array<float, 3>& weights, const Floats (&rgb)[3]) {
  return MulAdd(rgb[1], Splat(weights[1]),
                MulAdd(rgb[0], Splat(weights[0]), rgb[2] * Splat(weights[2])));
}

/// Row c of the matrix. The terms that a model's own case leaves out are zeros, so all cases agree.
CUDAOPS_FORMULA Floats decode_colour(const Coding& coding, Reading reading, const Codes& codes,
                                     int c) {
  if (reading.is_float) return codes.of[reading.model == Model::kGrey ? 0 : c];
  const auto centred = [&](int i)
                           CUDAOPS_LAMBDA { return codes.of[i] - Splat(coding.biased_zero[i]); };
  const auto weight = [&](int i) CUDAOPS_LAMBDA { return Splat(coding.to_rgb[c][i]); };
  if (reading.branchless || (reading.model == Model::kYuv && c == 1)) {
    return MulAdd(centred(0), weight(0), MulAdd(centred(1), weight(1), centred(2) * weight(2)));
  }
  if (reading.model == Model::kYuv) {
    const int chroma = c == 0 ? 2 : 1;
    return MulAdd(centred(0), Splat(coding.to_rgb[0][0]), centred(chroma) * weight(chroma));
  }
  if (reading.model == Model::kGrey) return centred(0) * Splat(coding.to_rgb[0][0]);
  return reading.from_zero ? code_times(codes.of[c], coding.per_max_code) : centred(c) * weight(c);
}

/// Real R'G'B' and alpha as they are stored: not clipped, and not multiplied by anything.
CUDAOPS_FORMULA Pixel decode(const Coding& coding, Reading reading, const Codes& codes) {
  Pixel pixel{{}, Splat(1.0F), Splat(0.0F)};
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c) pixel.colour[c] = decode_colour(coding, reading, codes, c);
  if (reading.opaque) return pixel;

  const Floats alpha = codes.of[kAlpha];
  if (reading.is_float) {
    pixel.alpha = alpha;
    pixel.clear = Splat(1.0F) - alpha;
  } else {
    pixel.alpha = code_times(alpha, coding.per_max_code);
    pixel.clear = (Splat(kCodeBias + coding.max_code) - alpha) * Splat(coding.per_max_code);
  }
  return pixel;
}

CUDAOPS_FORMULA Pixel clip_colour(Pixel pixel) {
  CUDAOPS_UNROLL
  for (Floats& channel : pixel.colour) channel = Saturate(channel);
  return pixel;
}

/// Black, with the pixel's luma (clipped to 0..1) as its alpha.
CUDAOPS_FORMULA Pixel decode_matte(const Coding& coding, Reading reading, const Codes& codes) {
  const Floats black = Splat(coding.biased_zero[0]);
  const Floats white = Splat(coding.biased_white);
  Floats above = codes.of[0] - black;
  Floats below = white - codes.of[0];
  if (reading.model == Model::kRgb) {
    above = dot(coding.luma, {above, codes.of[1] - black, codes.of[2] - black});
    below = dot(coding.luma, {below, white - codes.of[1], white - codes.of[2]});
  }
  const Floats zero = Splat(0.0F);
  const Floats per_span = Splat(coding.to_rgb[0][0]);
  return {{zero, zero, zero}, Saturate(above * per_span), Saturate(below * per_span)};
}

/// The real values that the format stores for a colour. Chroma may be averaged before quantize().
CUDAOPS_FORMULA Codes to_components(const Coding& coding, Model model, const Pixel& pixel) {
  const Floats* rgb = pixel.colour;
  if (model == Model::kRgb) return as_components(pixel);
  const Floats luma = dot(coding.luma, pixel.colour);
  return {{luma, rgb[2] - luma, rgb[0] - luma, pixel.alpha}};
}

/// From R'G'B' to Y', B' - Y' and R' - Y'.
CUDAOPS_FORMULA Pixel to_yuv(const Coding& coding, Pixel pixel) {
  const Codes values = to_components(coding, Model::kYuv, pixel);
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c) pixel.colour[c] = values.of[c];
  return pixel;
}

CUDAOPS_FORMULA Pixel from_yuv(const Coding& coding, const Pixel& pixel) {
  const Floats* yuv = pixel.colour;
  const Floats green = MulAdd(yuv[1], Splat(-coding.luma[2] / coding.luma[1]),
                              MulAdd(yuv[2], Splat(-coding.luma[0] / coding.luma[1]), yuv[0]));
  return {{yuv[0] + yuv[2], green, yuv[0] + yuv[1]}, pixel.alpha, pixel.clear};
}

/// The mean of 2x2 pixels. Where there are fewer, the caller repeats those that there are.
CUDAOPS_FORMULA Floats chroma_mean(Floats upper_left, Floats upper_right, Floats lower_left,
                                   Floats lower_right) {
  return ((upper_left + lower_left) + (upper_right + lower_right)) * Splat(0.25F);
}

/// The same for `count` pixels, as at the end of a row of 4:1:1. The caller gives 0 for the others.
CUDAOPS_FORMULA Floats mean_of_four(const Floats (&pixels)[4], Floats count) {
  return ((pixels[0] + pixels[1]) + (pixels[2] + pixels[3])) * Reciprocal(count);
}

/// Of a value that is in codes already.
CUDAOPS_FORMULA Ints nearest_code(Floats value, const Sample& sample) {
  const Floats max_code = Splat(static_cast<float>(sample.max_code()));
  return unbias_code(Min(Max(value, Splat(0.0F)), max_code) + Splat(kCodeBias));
}

/// Clips to the code range and rounds to nearest: at the bias, a float's last place is one code.
CUDAOPS_FORMULA Floats quantize(const Coding& coding, int component, Floats value) {
  const Floats fraction =
      Saturate(MulAdd(value, Splat(coding.gain[component]), Splat(coding.lift[component])));
  return MulAdd(fraction, Splat(coding.max_code), Splat(kCodeBias));
}
