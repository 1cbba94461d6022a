// The number that a meter takes from a pixel. Probe::Kind describes each case.

CUDAOPS_FORMULA Floats probe_code(const Probe& probe, Floats code) {
  return code - Splat(kCodeBias + static_cast<float>(probe.origin));
}

CUDAOPS_FORMULA Floats probe_weighted(const Probe& probe, const Codes& codes) {
  Ints sum = Splat(-probe.origin);
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c) sum = sum + unbias_code(codes.of[c]) * Splat(probe.weights[c]);
  return Convert<float>(sum);
}

CUDAOPS_FORMULA Floats probe_weighted_table(const Probe& probe, const float* table,
                                            const Codes& codes) {
  // Counted from green, so that a grey pixel gives the table's own value.
  const Floats green = Gather(table, unbias_code(codes.of[1]));
  const Floats red = Gather(table, unbias_code(codes.of[0])) - green;
  const Floats blue = Gather(table, unbias_code(codes.of[2])) - green;
  return MulAdd(red, Splat(probe.factors[0]), MulAdd(blue, Splat(probe.factors[2]), green));
}

CUDAOPS_FORMULA Floats probe_matrix(const Probe& probe, const Codes& codes) {
  Floats sum = Splat(0.0F);
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c) {
    sum = MulAdd(codes.of[c] - Splat(kCodeBias + probe.zeros[c]), Splat(probe.factors[c]), sum);
  }
  return sum;
}

CUDAOPS_FORMULA Floats interpolate(const float* table, Floats fraction) {
  const Floats position = fraction * Splat(static_cast<float>(Probe::kCurveSteps));
  const Floats step = Floor(position);
  const Floats below = Gather(table, Convert<std::int32_t>(step));
  const Floats above = Gather(table + 1, Convert<std::int32_t>(step));
  return MulAdd(position - step, above - below, below);
}

/// A probe that reads one component finds it in codes.of[0].
CUDAOPS_FORMULA Floats probe_pixel(const Probe& probe, const Codes& codes) {
  switch (probe.kind) {
    case Probe::Kind::kCode:
      return probe_code(probe, codes.of[0]);
    case Probe::Kind::kCodeTable:
      return Gather(probe.table, unbias_code(codes.of[0]));
    case Probe::Kind::kWeighted:
      return probe_weighted(probe, codes);
    case Probe::Kind::kWeightedTable:
      return probe_weighted_table(probe, probe.table, codes);
    case Probe::Kind::kMatrix:
      return probe_matrix(probe, codes);
    case Probe::Kind::kMatrixTable:
      break;
  }
  return interpolate(probe.table, Saturate(probe_matrix(probe, codes)));
}
