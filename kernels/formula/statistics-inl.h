// From a sampler's samples to the whole numbers that cudastats sums.

/// To the nearest, halves up, within 0 to kLightSteps.
CUDAOPS_FORMULA Ints steps_of(Floats sample, float scale, int bias) {
  const Floats scaled = sample * Splat(scale);
  const Floats below = Floor(scaled);
  const Ints nearest = Convert<std::int32_t>(below) +
                       Select(scaled - below < Splat(0.5F), Splat(bias), Splat(bias + 1));
  return Min(Max(nearest, Splat(0)), Splat(kLightSteps));
}

/// CTA-861.3's light of a pixel: that of its greatest channel.
CUDAOPS_FORMULA Ints greatest_light(const Coding& coding, const float* table, const Codes& codes) {
  Floats most = Splat(0.0F);
  CUDAOPS_UNROLL
  for (int channel = 0; channel < 3; ++channel) {
    Floats sum = Splat(0.0F);
    CUDAOPS_UNROLL
    for (int c = 0; c < 3; ++c)
      sum =
          MulAdd(codes.of[c] - Splat(coding.biased_zero[c]), Splat(coding.to_rgb[channel][c]), sum);
    most = Max(most, sum);
  }
  return steps_of(interpolate(table, Saturate(most)), kLightSteps, 0);
}
