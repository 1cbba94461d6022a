// The chroma key. ChromaKey gives the terms.

/// From straight colour to premultiplied.
CUDAOPS_FORMULA Pixel apply_key(const ChromaKey& key, const Pixel& pixel) {
  const Floats* rgb = pixel.colour;
  // Green is taken from all three, which changes no hue, and leaves a grey no excess at all.
  const Floats red = rgb[0] - rgb[1];
  const Floats blue = rgb[2] - rgb[1];
  const Floats across = MulAdd(red, Splat(key.across[0]), blue * Splat(key.across[1]));
  const Floats excess = MulAdd(red, Splat(key.along[0]),
                               MulAdd(blue, Splat(key.along[1]), Splat(0.0F) - Abs(across)));

  Floats past_clear = Splat(-key.clear_at);
  if (key.is_neutral) {
    const auto off = [&](int c)
                         CUDAOPS_LAMBDA { return Abs(Saturate(rgb[c]) - Splat(key.colour[c])); };
    past_clear = past_clear + Max(Max(off(0), off(1)), off(2));
  } else {
    const Floats brightness = Max(Max(rgb[0], rgb[1]), Max(rgb[2], Splat(key.darkest)));
    past_clear = MulAdd(excess, Reciprocal(brightness), past_clear);
  }
  const Floats alpha = pixel.alpha * Saturate(past_clear * Splat(key.slope));
  const Floats spilt = Max(excess, Splat(0.0F));
  Pixel keyed{{}, alpha, Splat(1.0F) - alpha};
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c)
    keyed.colour[c] = MulAdd(spilt, Splat(key.despill[c]), rgb[c]) * alpha;
  return keyed;
}
