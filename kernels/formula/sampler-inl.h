// The number that a meter takes from a pixel. Sampler::Kind describes each case.

CUDAOPS_FORMULA Floats sample_code(const Sampler& sampler, Floats code) {
  return code - Splat(kCodeBias + static_cast<float>(sampler.origin));
}

CUDAOPS_FORMULA Floats sample_weighted(const Sampler& sampler, const Codes& codes) {
  Ints sum = Splat(-sampler.origin);
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c) sum = sum + unbias_code(codes.of[c]) * Splat(sampler.weights[c]);
  return Convert<float>(sum);
}

CUDAOPS_FORMULA Floats sample_weighted_table(const Sampler& sampler, const float* table,
                                             const Codes& codes) {
  // Counted from green, so that a grey pixel gives the table's own value.
  const Floats green = Gather(table, unbias_code(codes.of[1]));
  const Floats red = Gather(table, unbias_code(codes.of[0])) - green;
  const Floats blue = Gather(table, unbias_code(codes.of[2])) - green;
  return MulAdd(red, Splat(sampler.factors[0]), MulAdd(blue, Splat(sampler.factors[2]), green));
}

CUDAOPS_FORMULA Floats sample_matrix(const Sampler& sampler, const Codes& codes) {
  Floats sum = Splat(0.0F);
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c) {
    sum = MulAdd(codes.of[c] - Splat(kCodeBias + sampler.zeros[c]), Splat(sampler.factors[c]), sum);
  }
  return sum;
}

CUDAOPS_FORMULA Floats interpolate(const float* table, Floats fraction) {
  const Floats position = fraction * Splat(static_cast<float>(Sampler::kCurveSteps));
  const Floats step = Floor(position);
  const Floats below = Gather(table, Convert<std::int32_t>(step));
  const Floats above = Gather(table + 1, Convert<std::int32_t>(step));
  return MulAdd(position - step, above - below, below);
}

CUDAOPS_FORMULA Floats sample_pixel(const Sampler& sampler, const Codes& codes) {
  Floats code = codes.of[0];
  CUDAOPS_UNROLL
  for (int c = 1; c < kComponents; ++c) {
    if (sampler.component == c) code = codes.of[c];
  }
  switch (sampler.kind) {
    case Sampler::Kind::kCode:
      return sample_code(sampler, code);
    case Sampler::Kind::kCodeTable:
      return Gather(sampler.table, unbias_code(code));
    case Sampler::Kind::kWeighted:
      return sample_weighted(sampler, codes);
    case Sampler::Kind::kWeightedTable:
      return sample_weighted_table(sampler, sampler.table, codes);
    case Sampler::Kind::kMatrix:
      return sample_matrix(sampler, codes);
    case Sampler::Kind::kMatrixTable:
      break;
  }
  return interpolate(sampler.table, Saturate(sample_matrix(sampler, codes)));
}
