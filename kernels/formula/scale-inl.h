// What a scaling filters, and what becomes of its results.

/// A Pixel's colour, alpha and clear. A job filters as many of them as it needs, from the first.
inline constexpr int kPixelValues = 5;

CUDAOPS_FORMULA Floats value_of(const Pixel& pixel, int index) {
  return index < 3 ? pixel.colour[index % 3] : index == kAlpha ? pixel.alpha : pixel.clear;
}

/// One of a layer's decoded pixels, as Scaling::Kind::kPixels filters it.
CUDAOPS_FORMULA Pixel to_tap(const Layer& layer, const Pixel& pixel) {
  if (layer.is_keyed) return apply_key(layer.key, pixel);
  if (layer.clips) return clip_colour(pixel);
  return layer.alpha_mode == AlphaMode::kStraight ? scale_colour(pixel, pixel.alpha) : pixel;
}

/// Brings alpha back into 0..1, and keeps the straight colour.
CUDAOPS_FORMULA Pixel limit_alpha(Pixel pixel) {
  const Floats per_excess = Reciprocal(Max(pixel.alpha, Splat(1.0F)));
  pixel = scale_colour(pixel, Select(pixel.alpha < Splat(0.0F), Splat(0.0F), per_excess));
  pixel.alpha = Saturate(pixel.alpha);
  pixel.clear = Splat(1.0F) - pixel.alpha;
  return pixel;
}
