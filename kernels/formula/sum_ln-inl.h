// A sum of logarithms, kept as a product (see Partial). Each lane may take 2^20 samples.

template <typename Real>
struct LogSum {
  using Int = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
  using Reals = Lanes<Real>;

  static constexpr int kGroup = 4;
  static constexpr int kFractionBits = std::numeric_limits<Real>::digits - 1;
  static constexpr Int kExponentBias = std::numeric_limits<Real>::max_exponent - 1;
  static constexpr Int kOneBits = kExponentBias << kFractionBits;
  static constexpr Int kInfinityBits = (2 * kExponentBias + 1) << kFractionBits;

  Reals mantissa;
  Lanes<Int> exponent;
  Lanes<Int> floored;
  /// The extremes of the samples' bits show every zero, negative, infinity and NaN.
  Lanes<Int> lowest;
  Lanes<Int> highest;

  CUDAOPS_FORMULA static LogSum empty() {
    return {Splat(Real{1}), Splat(Int{0}), Splat(Int{0}), Splat(kOneBits), Splat(kOneBits)};
  }

  /// Applies `absolute` and the floor. A floored sample becomes 1, which adds nothing.
  template <int kCount>
  CUDAOPS_FORMULA void admit(const Measure& measure, Reals (&samples)[kCount]) {
    if (measure.absolute) {
      CUDAOPS_UNROLL
      for (Reals& sample : samples) sample = Abs(sample);
    }
    if (measure.has_floor) {
      CUDAOPS_UNROLL
      for (Reals& sample : samples) {
        const auto passes = sample >= Splat(measure.floor.as<Real>());
        floored = Select(passes, floored, floored + Splat(Int{1}));
        sample = Select(passes, sample, Splat(Real{1}));
      }
    }
  }

  /// kModerate promises +0, or sizes from 2^-30 to 2^24, as codes have. kGroup of those stay in
  /// range.
  template <bool kModerate, int kCount>
  CUDAOPS_FORMULA void add(const Measure& measure, Reals (&samples)[kCount]) {
    constexpr int kTogether = kCount < kGroup ? kCount : kGroup;
    admit(measure, samples);
    CUDAOPS_UNROLL
    for (int first = 0; first < kCount; first += kTogether) {
      Reals product = kModerate ? take_moderate(samples[first]) : take_real(samples[first]);
      CUDAOPS_UNROLL
      for (int i = 1; i < kTogether; ++i) {
        product = product *
                  (kModerate ? take_moderate(samples[first + i]) : take_real(samples[first + i]));
      }
      mantissa = take_exponent(mantissa * product);
    }
  }

  CUDAOPS_FORMULA static std::uint32_t specials(Int lowest_bits, Int highest_bits) {
    if (lowest_bits < 0 || highest_bits > kInfinityBits) return Partial::kUndefined;
    return (lowest_bits == 0 ? Partial::kZero : 0U) |
           (highest_bits == kInfinityBits ? Partial::kInfinite : 0U);
  }

  /// Runs of samples are filled up with 1s; this says how many of those the floor has counted.
  CUDAOPS_FORMULA static int floored_padding(const Measure& measure, int padding) {
    return measure.has_floor && measure.floor.as<Real>() > 1 ? padding : 0;
  }

 private:
  /// Moves x's exponent into the sum, and returns its mantissa, in [1, 2).
  CUDAOPS_FORMULA Reals take_exponent(Reals x) {
    const Lanes<Int> bits = As<Int>(x);
    exponent = exponent + ShiftRight<kFractionBits>(bits) - Splat(kExponentBias);
    return As<Real>((bits & Splat((Int{1} << kFractionBits) - 1)) | Splat(kOneBits));
  }

  CUDAOPS_FORMULA Reals take_moderate(Reals x) {
    lowest = Min(lowest, As<Int>(x));
    return x;
  }

  CUDAOPS_FORMULA Reals take_real(Reals x) {
    // Lifts denormals into the normal range. Adding 0 turns -0 into the zero that it is.
    const auto tiny = x < Splat(std::numeric_limits<Real>::min());
    x = MulAdd(x, Select(tiny, Splat(Real{0x1p60}), Splat(Real{1})), Splat(Real{0}));
    exponent = Select(tiny, exponent - Splat(Int{60}), exponent);
    highest = Max(highest, As<Int>(x));
    return take_exponent(take_moderate(x));
  }
};
