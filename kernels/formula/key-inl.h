// The chroma key.

/// Premultiplied floats, to be read as scaled_reading(Model::kRgb) says.
CUDAOPS_FORMULA Codes keyed_codes(const Coding& coding, Reading reading, const ChromaKey& key,
                                  const Codes& codes) {
  constexpr auto kRed = static_cast<float>(kBt709.red);
  constexpr auto kBlue = static_cast<float>(kBt709.blue);
  constexpr auto kPerCb = static_cast<float>(1 / kBt709.cb_span());
  constexpr auto kPerCr = static_cast<float>(1 / kBt709.cr_span());
  const Pixel pixel = decode(coding, reading, codes);
  // Green is taken from all three, which changes no chroma.
  const Floats red = pixel.colour[0] - pixel.colour[1];
  const Floats blue = pixel.colour[2] - pixel.colour[1];
  const Floats cb = MulAdd(blue, Splat((1 - kBlue) * kPerCb), red * Splat(-kRed * kPerCb));
  const Floats cr = MulAdd(red, Splat((1 - kRed) * kPerCr), blue * Splat(-kBlue * kPerCr));

  const Floats off_cb = cb - Splat(key.cb);
  const Floats off_cr = cr - Splat(key.cr);
  const Floats distance = Sqrt(MulAdd(off_cb, off_cb, off_cr * off_cr));
  const Floats alpha = pixel.alpha * Saturate((distance - Splat(key.radius)) * Splat(key.per_edge));
  const Floats spilt = Max(MulAdd(cb, Splat(key.cb), cr * Splat(key.cr)), Splat(0.0F));
  Codes keyed;
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c)
    keyed.of[c] = MulAdd(spilt, Splat(key.despill[c]), pixel.colour[c]) * alpha;
  keyed.of[kAlpha] = alpha;
  return keyed;
}
