// Colour between SDR and HDR. `curves.piece<id, shift>(bits)` is each back end's way to a Curve.

struct Cubic {
  Floats of[4];
};

template <CurveId kId, typename Curves>
CUDAOPS_FORMULA Floats follow_curve(const Curves& curves, Floats x) {
  constexpr Spacing kSpacing = kId == kDecode ? kSignalSpacing
                               : kId == kTone ? kToneSpacing
                                              : kLightSpacing;
  const Floats place = MulAdd(x, Splat(kSpacing.scale), Splat(1.0F));
  const Cubic cubic = curves.template piece<kId, kSpacing.shift>(As<std::int32_t>(place));
  return MulAdd(MulAdd(MulAdd(cubic.of[3], x, cubic.of[2]), x, cubic.of[1]), x, cubic.of[0]);
}

CUDAOPS_FORMULA Floats dot(const std::array<float, 3>& weights, const Floats (&rgb)[3]) {
  return MulAdd(rgb[1], Splat(weights[1]),
                MulAdd(rgb[0], Splat(weights[0]), rgb[2] * Splat(weights[2])));
}

/// A Conversion with its Exposure, less the curves.
struct Converting {
  Conversion conversion;
  float knee;
  float per_range;

  CUDAOPS_FORMULA static Converting of(Conversion conversion, const Exposure& exposure) {
    CUDAOPS_UNROLL
    for (int i = 0; i < 9; ++i) conversion.matrix[i / 3][i % 3] *= exposure.gain;
    return {conversion, exposure.knee, exposure.per_range};
  }

  /// Straight R'G'B' in and out. Each step takes all the pixels, so that a branch serves several.
  template <typename Curves, int kCount>
  CUDAOPS_FORMULA void convert(const Curves& curves, Pixel (&pixels)[kCount]) const {
    const auto each = [&](auto step) CUDAOPS_LAMBDA {
      CUDAOPS_UNROLL
      for (Pixel& pixel : pixels) step(pixel.colour);
    };
    const auto each_channel = [&](auto step) CUDAOPS_LAMBDA {
      CUDAOPS_UNROLL
      for (int i = 0; i < 3 * kCount; ++i)
        pixels[i / 3].colour[i % 3] = step(pixels[i / 3].colour[i % 3]);
    };
    using Rgb = Floats[3];
    each_channel([&](Floats signal) CUDAOPS_LAMBDA {
      const Floats root = follow_curve<kDecode>(curves, Saturate(signal));
      return root * root;
    });
    // HLG's gamma scales all channels alike, so it can wait for the scaling in fit_in_target().
    Floats gains[kCount];
    CUDAOPS_UNROLL
    for (Floats& gain : gains) gain = Splat(1.0F);
    if (conversion.from_hlg) {
      CUDAOPS_UNROLL
      for (int i = 0; i < kCount; ++i) {
        gains[i] =
            follow_curve<kToDisplay>(curves, dot(conversion.source_luminance, pixels[i].colour));
      }
    }
    each([&](Rgb& rgb) CUDAOPS_LAMBDA {
      const Rgb source = {rgb[0], rgb[1], rgb[2]};
      CUDAOPS_UNROLL
      for (int c = 0; c < 3; ++c) rgb[c] = dot(conversion.matrix[c], source);
    });
    // One case for each pair, so that its scalings are made as one.
    const auto fit = [&](auto pales, auto rolls_off) CUDAOPS_LAMBDA {
      CUDAOPS_UNROLL
      for (int i = 0; i < kCount; ++i) {
        fit_in_target<decltype(pales)::value, decltype(rolls_off)::value>(curves, gains[i],
                                                                          pixels[i].colour);
      }
    };
    constexpr std::true_type kYes;
    constexpr std::false_type kNo;
    if (per_range != 0) {
      conversion.may_leave_gamut ? fit(kYes, kYes) : fit(kNo, kYes);
    } else {
      conversion.may_leave_gamut ? fit(kYes, kNo) : fit(kNo, kNo);
    }
    if (conversion.to_hlg) {
      each([&](Rgb& rgb) CUDAOPS_LAMBDA {
        scale(rgb, follow_curve<kToScene>(curves, dot(conversion.target_luminance, rgb)));
      });
    }
    each_channel([&](Floats light) CUDAOPS_LAMBDA { return follow_curve<kEncode>(curves, light); });
  }

 private:
  static constexpr float kLeastLight = 0x1p-60F;

  /// Light is then within 0..1.
  CUDAOPS_FORMULA static void scale(Floats (&rgb)[3], Floats factor) {
    CUDAOPS_UNROLL
    for (Floats& channel : rgb) channel = Saturate(channel * factor);
  }

  /// Pales a colour until it is within the gamut, and then brings it, times `gain`, under the peak.
  template <bool kPales, bool kRollsOff, typename Curves>
  CUDAOPS_FORMULA void fit_in_target(const Curves& curves, Floats gain, Floats (&rgb)[3]) const {
    Floats greatest;
    if constexpr (kPales) {
      // The bits of floats of one sign are in the order of their sizes, and a GPU compares three
      // whole numbers at once.
      const auto bits = [&](int c) CUDAOPS_LAMBDA { return As<std::uint32_t>(rgb[c]); };
      const Floats least = As<float>(
          Max(Max(Max(bits(0), bits(1)), bits(2)), As<std::uint32_t>(Splat(-kLeastLight))));
      const Floats luminance = Abs(dot(conversion.target_luminance, rgb));
      gain = gain * luminance * Reciprocal(luminance - least);
      CUDAOPS_UNROLL
      for (Floats& channel : rgb) channel = channel - least;
      greatest = As<float>(Max(Max(bits(0), bits(1)), bits(2)));
    } else {
      greatest = Max(Max(rgb[0], rgb[1]), Max(rgb[2], Splat(kLeastLight)));
    }
    const Floats light = greatest * gain;
    Floats wanted = Min(light, Splat(knee));
    if constexpr (kRollsOff) {
      wanted =
          wanted + follow_curve<kTone>(
                       curves, Saturate(MulAdd(light, Splat(per_range), Splat(-knee * per_range))));
    }
    scale(rgb, wanted * Reciprocal(greatest));
  }
};

/// From -1/2 to 1/2 of a code: Bayer's pattern of 8x8.
CUDAOPS_FORMULA Floats dither_at(Ints x, Ints y) {
  Ints rank = Splat(0);
  CUDAOPS_UNROLL
  for (int bit = 0; bit < 3; ++bit) {
    rank = rank * Splat(4) + ((x ^ y) & Splat(1)) * Splat(2) + (y & Splat(1));
    x = ShiftRight<1>(x);
    y = ShiftRight<1>(y);
  }
  return MulAdd(Convert<float>(rank), Splat(1.0F / 64), Splat(-63.0F / 128));
}

/// The pixels that share a chroma sample get the same pattern for it.
CUDAOPS_FORMULA void dither(const Image& image, Ints x, int y, Codes& components) {
  const Coding& coding = image.coding;
  const int shift = image.format.chroma.x;
  const Floats own = dither_at(x, Splat(y));
  const Floats shared = dither_at(shift == 0   ? x
                                  : shift == 1 ? ShiftRight<1>(x)
                                               : ShiftRight<2>(x),
                                  Splat(image.sample_row(1, y)));
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c) {
    components.of[c] =
        MulAdd(c == 0 ? own : shared, Reciprocal(Splat(coding.max_code * coding.gain[c])),
               components.of[c]);
  }
}

CUDAOPS_FORMULA Pixel flatten(const Pixel& straight) {
  Pixel pixel = scale_colour(straight, straight.alpha);
  pixel.alpha = Splat(1.0F);
  return pixel;
}
