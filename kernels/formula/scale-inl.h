// What a scaling of pixels filters, and how its results are read.

/// Colour, alpha and clear. A job filters as many of them as it needs, from the first.
inline constexpr int kTapValues = 5;

struct Tap {
  Floats of[kTapValues];

  CUDAOPS_FORMULA static Tap zero() {
    const Floats none = Splat(0.0F);
    return {{none, none, none, none, none}};
  }
};

CUDAOPS_FORMULA Tap read_tap(const Coding& coding, Reading reading, AlphaMode mode, bool clips,
                             const Codes& codes) {
  Pixel pixel = mode == AlphaMode::kMatte ? decode_matte(coding, reading, codes)
                                          : decode(coding, reading, codes);
  if (mode == AlphaMode::kStraight) pixel = scale_colour(pixel, pixel.alpha);
  if (clips) pixel = clip_colour(pixel);
  return {{pixel.colour[0], pixel.colour[1], pixel.colour[2], pixel.alpha, pixel.clear}};
}

/// What scaled_format() holds for a filtered pixel.
CUDAOPS_FORMULA Codes scaled_codes(const Tap& sum, bool keeps_clear) {
  const Floats alpha = keeps_clear ? pack_alpha({{}, sum.of[3], sum.of[4]}) : sum.of[3];
  return {{sum.of[0], sum.of[1], sum.of[2], alpha}};
}

/// For results that come straight from the filter, without `keeps_clear`.
CUDAOPS_FORMULA Reading scaled_reading(Model model) {
  return {.model = model, .is_float = true, .opaque = model != Model::kRgb, .plain_alpha = true};
}

/// The nearest code. Roundings over many taps may have taken it past the top.
CUDAOPS_FORMULA Ints round_filtered(Floats code, const Sample& sample) {
  const Floats max_code = Splat(static_cast<float>(sample.max_code()));
  return unbias_code(Min(code, max_code) + Splat(kCodeBias));
}
