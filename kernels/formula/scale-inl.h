// The triangle filter: down each column first, then along the row.

/// Zero at and beyond the filter's radius.
CUDAOPS_FORMULA Floats filter_weight(const TriangleFilter& filter, Ints output, Ints source) {
  const Ints one = Splat(1);
  const Ints distance = Abs((source + source + one) * Splat(filter.to) -
                            (output + output + one) * Splat(filter.from));
  return Convert<float>(Max(Splat(filter.radius()) - distance, Splat(0)));
}

CUDAOPS_FORMULA Pixel read_tap(const Coding& coding, Reading reading, AlphaMode mode, bool clips,
                               const Codes& codes) {
  const Pixel pixel = read_layer(coding, reading, mode, {}, codes);
  return clips ? clip_colour(pixel) : pixel;
}

/// Taps must be added in rising order, so that both back ends round alike.
struct WeightedMean {
  Pixel sum;
  Floats weight;

  CUDAOPS_FORMULA static WeightedMean empty() {
    const Floats zero = Splat(0.0F);
    return {{{zero, zero, zero}, zero, zero}, zero};
  }

  CUDAOPS_FORMULA void add(const Pixel& tap, Floats tap_weight) {
    CUDAOPS_UNROLL
    for (int c = 0; c < 3; ++c) sum.colour[c] = MulAdd(tap.colour[c], tap_weight, sum.colour[c]);
    sum.alpha = MulAdd(tap.alpha, tap_weight, sum.alpha);
    sum.clear = MulAdd(tap.clear, tap_weight, sum.clear);
    weight = weight + tap_weight;
  }

  CUDAOPS_FORMULA Pixel mean() const {
    const Floats per_weight = Reciprocal(weight);
    // A flat 1 must stay exactly 1, which the rounded reciprocal does not promise.
    const auto share = [&](Floats total) CUDAOPS_LAMBDA {
      return Select(total == weight, Splat(1.0F), total * per_weight);
    };
    return {{share(sum.colour[0]), share(sum.colour[1]), share(sum.colour[2])},
            sum.alpha * per_weight,
            sum.clear * per_weight};
  }
};
