// The blur of cudaredact: block means through a cubic B-spline, along the row and then down.

CUDAOPS_FORMULA Floats spline(const Floats (&weights)[4], const Floats (&means)[4]) {
  Floats sum = weights[0] * means[0];
  CUDAOPS_UNROLL
  for (int i = 1; i < 4; ++i) sum = MulAdd(weights[i], means[i], sum);
  return sum;
}

/// The weights add up to 1 within 2^-21, so the result needs no clipping.
CUDAOPS_FORMULA Floats nearest_biased_code(Floats value) { return value + Splat(kCodeBias); }
