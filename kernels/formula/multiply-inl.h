// Multiplying by a mask.

/// a * b / (2^kBits - 1) for a and b of kBits bits, exactly, in lanes of twice as many.
/// `bias` comes from product_bias().
template <int kBits, typename V>
CUDAOPS_FORMULA V multiply_codes(V a, V b, V bias) {
  const V biased = a * b + bias;
  return ShiftRight<kBits>(biased + ShiftRight<kBits>(biased));
}

CUDAOPS_FORMULA int product_bias(int bits, bool truncate) { return truncate ? 1 : 1 << (bits - 1); }

/// code * numerator / denominator, exactly rounded, for a ratio of at most 1 and a denominator
/// below 2^29. Floats come within one of it, and the remainder, right even though its terms wrap
/// round, says which way.
CUDAOPS_FORMULA Floats scale_code(Floats biased_code, Ints numerator, int denominator,
                                  bool truncate) {
  using Unsigned = std::uint32_t;
  const Floats ratio = Convert<float>(numerator) * Splat(1 / static_cast<float>(denominator));
  const Floats guess = MulAdd(biased_code - Splat(kCodeBias), ratio, Splat(kCodeBias));
  const Ints remainder = As<std::int32_t>(
      As<Unsigned>(unbias_code(biased_code)) * As<Unsigned>(numerator) -
      As<Unsigned>(unbias_code(guess)) * Splat(static_cast<Unsigned>(denominator)) +
      Splat(static_cast<Unsigned>(truncate ? 0 : denominator / 2)));
  const Floats one = Splat(1.0F);
  return Select(remainder < Splat(0), guess - one,
                Select(remainder < Splat(denominator), guess, guess + one));
}

/// The exact product's codes, for full-range RGB or grey on both sides.
CUDAOPS_FORMULA Codes multiply_exactly(const MultiplyArgs& args, Model model, Model mask_model,
                                       Codes codes, const Codes& mask) {
  const int max_code = args.mask.image.format.sample.max_code();
  if (model == Model::kGrey) {
    // BT.709's weights are whole numbers of five-thousandths.
    const Ints luma = unbias_code(mask.of[0]) * Splat(1063) +
                      unbias_code(mask.of[1]) * Splat(3576) + unbias_code(mask.of[2]) * Splat(361);
    codes.of[0] = scale_code(codes.of[0], luma, 5000 * max_code, args.truncate);
    return codes;
  }
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c) {
    codes.of[c] = scale_code(codes.of[c], unbias_code(mask.of[c]), max_code, args.truncate);
  }
  if (args.multiply_alpha) {
    const Floats alpha = mask_model == Model::kGrey ? mask.of[0] : mask.of[kAlpha];
    codes.of[kAlpha] = scale_code(codes.of[kAlpha], unbias_code(alpha), max_code, args.truncate);
  }
  return codes;
}

/// A pixel that the exact product leaves as it was keeps the spare bits of its samples.
CUDAOPS_FORMULA WriteMask write_mask_of_change(const Codes& before, const Codes& after) {
  WriteMask write_mask = Splat(0);
  CUDAOPS_UNROLL
  for (int c = 0; c < kComponents; ++c)
    write_mask = write_mask | (As<std::int32_t>(before.of[c]) ^ As<std::int32_t>(after.of[c]));
  return write_mask;
}

/// What each channel of the frame is multiplied by.
CUDAOPS_FORMULA Pixel factors_of(const MultiplyArgs& args, Model model, const Pixel& decoded) {
  Pixel mask = clip_colour(decoded);
  if (model == Model::kGrey) mask.alpha = mask.colour[0];
  if (!args.multiply_alpha) mask.alpha = Splat(1.0F);
  return scale_colour(mask, Splat(args.gain));
}

/// Times 1 leaves no write_mask. Limited-range white decodes to 1 only within a rounding or two.
CUDAOPS_FORMULA WriteMask write_mask_of_mask(const Pixel& mask) {
  const Floats rounding = Splat(0x1p-22F);
  Floats distance = Max(Abs(mask.alpha - Splat(1.0F)), rounding);
  CUDAOPS_UNROLL
  for (const Floats& factor : mask.colour) distance = Max(distance, Abs(factor - Splat(1.0F)));
  return As<std::int32_t>(distance - rounding);
}

CUDAOPS_FORMULA Codes multiplied_components(const Coding& coding, Reading reading,
                                            const Codes& codes, const Pixel& mask) {
  Pixel pixel = decode(coding, reading, codes);
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c) pixel.colour[c] = pixel.colour[c] * mask.colour[c];
  pixel.alpha = pixel.alpha * mask.alpha;
  return to_components(coding, reading.model, pixel);
}
