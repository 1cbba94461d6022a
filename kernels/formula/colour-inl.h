// Colour between SDR and HDR. Each back end has its own way to the tables:
// `curves.piece<id, shift>(bits)` for a Curve, and `curves.octave<id>(bits)` for a Power.

/// From the constant up.
using Cubic = std::array<Floats, 4>;

template <CurveId kId, typename Curves>
CUDAOPS_FORMULA Floats follow_curve(const Curves& curves, Floats x) {
  constexpr Spacing kSpacing = kId == kDecode ? kSignalSpacing
                               : kId == kTone ? kToneSpacing
                                              : kLightSpacing;
  const Floats place = MulAdd(x, Splat(kSpacing.scale), Splat(1.0F));
  const Cubic cubic = curves.template piece<kId, kSpacing.shift>(As<std::int32_t>(place));
  return MulAdd(MulAdd(MulAdd(cubic[3], x, cubic[2]), x, cubic[1]), x, cubic[0]);
}

/// Each step takes all the pixels, so that a branch serves several. A gain is only kept from step
/// to step.
template <int kCount>
struct TileColours {
  Pixel (&pixels)[kCount];
  Floats gains[kCount];

  template <typename Step>
  CUDAOPS_FORMULA void each(Step step) {
    CUDAOPS_UNROLL
    for (int i = 0; i < kCount; ++i) step(pixels[i].colour, gains[i]);
  }

  template <typename Step>
  CUDAOPS_FORMULA void each_channel(Step step) {
    CUDAOPS_UNROLL
    for (int i = 0; i < 3 * kCount; ++i)
      pixels[i / 3].colour[i % 3] = step(pixels[i / 3].colour[i % 3]);
  }
};

/// A Conversion with its Exposure, less the curves.
struct Converting {
  Conversion conversion;
  float knee;
  float per_range;

  CUDAOPS_FORMULA static Converting of(Conversion conversion) {
    const Exposure& exposure = conversion.exposure();
    CUDAOPS_UNROLL
    for (int i = 0; i < 9; ++i) conversion.matrix[i / 3][i % 3] *= exposure.gain;
    return {conversion, exposure.knee, exposure.per_range};
  }

  /// Straight R'G'B' in and out.
  template <typename Curves, int kCount>
  CUDAOPS_FORMULA void convert(const Curves& curves, Pixel (&tile)[kCount]) const {
    TileColours<kCount> pixels{tile};
    pixels.each_channel([&](Floats signal) CUDAOPS_LAMBDA {
      const Floats root = follow_curve<kDecode>(curves, Saturate(signal));
      return root * root;
    });
    // HLG's gamma scales all channels alike, so it can wait for the scaling by the tone curve.
    if (conversion.from_hlg) {
      pixels.each([&](Rgb& rgb, Floats& gain) CUDAOPS_LAMBDA {
        gain = raise<kToDisplay>(curves, Saturate(dot(conversion.source_luminance, rgb)));
      });
    } else {
      pixels.each([&](Rgb&, Floats& gain) CUDAOPS_LAMBDA { gain = Splat(1.0F); });
    }
    pixels.each([&](Rgb& rgb, Floats&) CUDAOPS_LAMBDA {
      const Rgb source = {rgb[0], rgb[1], rgb[2]};
      CUDAOPS_UNROLL
      for (int c = 0; c < 3; ++c) rgb[c] = dot(conversion.matrix[c], source);
    });
    if (conversion.maps_tones) return map_tones(curves, pixels);
    // One case for each pair, so that its scalings are made as one.
    if (per_range != 0) {
      conversion.may_leave_gamut ? fit_in_target<true, true>(curves, pixels)
                                 : fit_in_target<false, true>(curves, pixels);
    } else {
      conversion.may_leave_gamut ? fit_in_target<true, false>(curves, pixels)
                                 : fit_in_target<false, false>(curves, pixels);
    }
    if (conversion.to_sdr) {
      pixels.each_channel([&](Floats light)
                              CUDAOPS_LAMBDA { return raise<kToSdr>(curves, light); });
      return;
    }
    if (conversion.to_hlg) {
      pixels.each([&](Rgb& rgb, Floats&) CUDAOPS_LAMBDA {
        scale(rgb, raise<kToScene>(curves, Saturate(dot(conversion.target_luminance, rgb))));
      });
    }
    pixels.each_channel([&](Floats light)
                            CUDAOPS_LAMBDA { return follow_curve<kEncode>(curves, light); });
  }

 private:
  using Rgb = Floats[3];

  static constexpr float kLeastLight = 0x1p-60F;

  /// x is within 0..1.
  template <PowerId kId, typename Curves>
  CUDAOPS_FORMULA Floats raise(const Curves& curves, Floats x) const {
    const Floats mantissa = Mantissa(x);
    const auto& terms = conversion.powers[kId].of_mantissa;
    Floats sum = Splat(terms[4]);
    CUDAOPS_UNROLL
    for (int i = 3; i >= 0; --i) sum = MulAdd(sum, mantissa, Splat(terms[i]));
    return curves.template octave<kId>(As<std::int32_t>(x)) * sum;
  }

  /// Nothing is negative, so light is then within 0..1.
  CUDAOPS_FORMULA static void scale(Rgb& rgb, Floats factor) {
    CUDAOPS_UNROLL
    for (Floats& channel : rgb) channel = AtMostOne(channel * factor);
  }

  /// The bits of floats of one sign are in the order of their sizes, and a GPU compares three whole
  /// numbers at once.
  CUDAOPS_FORMULA static Lanes<std::uint32_t> most_bits(const Rgb& rgb) {
    return Max(Max(As<std::uint32_t>(rgb[0]), As<std::uint32_t>(rgb[1])),
               As<std::uint32_t>(rgb[2]));
  }

  template <typename Curves>
  CUDAOPS_FORMULA Floats tone_of(const Curves& curves, Floats light) const {
    const Floats above = MulAdd(light, Splat(per_range), Splat(-knee * per_range));
    return Min(light, follow_curve<kTone>(curves, Saturate(above)));
  }

  /// By whole numbers too. If all are negative, it is any of them.
  CUDAOPS_FORMULA static Floats greatest_of(const Rgb& rgb) {
    return As<float>(
        Max(Max(As<std::int32_t>(rgb[0]), As<std::int32_t>(rgb[1])), As<std::int32_t>(rgb[2])));
  }

  /// From HDR's light, times `gain`, to SDR's signal. The greatest channel goes through the curve.
  /// The light that it loses there draws the others towards it, so that a lamp or a flame still
  /// grows brighter. The higher of them is drawn more, or orange would turn pink.
  template <typename Curves, typename Pixels>
  CUDAOPS_FORMULA void map_tones(const Curves& curves, Pixels& pixels) const {
    constexpr float kPullOfLostLight = 1.0F / 16;
    constexpr float kMostPull = 0.3F;
    // The gain becomes the pull.
    pixels.each([&](Rgb& rgb, Floats& gain) CUDAOPS_LAMBDA {
      const Floats most = Max(greatest_of(rgb), Splat(kLeastLight));
      const Floats light = most * gain;
      const Floats mapped = tone_of(curves, light);
      const Floats factor = mapped * Reciprocal(most);
      CUDAOPS_UNROLL
      for (Floats& channel : rgb) channel = Saturate(channel * factor);
      gain = Min((light - mapped) * Splat(kPullOfLostLight), Splat(kMostPull));
    });
    pixels.each([&](Rgb& rgb, Floats& pull) CUDAOPS_LAMBDA {
      CUDAOPS_UNROLL
      for (Floats& channel : rgb) channel = raise<kToSdr>(curves, channel);
      const Floats most = greatest_of(rgb);
      CUDAOPS_UNROLL
      for (Floats& channel : rgb)
        channel = MulAdd(MulAdd(channel, pull, pull), most - channel, channel);
    });
  }

  /// Pales a colour until it is within the gamut, and then brings it, times `gain`, under the peak.
  template <bool kPales, bool kRollsOff, typename Curves, typename Pixels>
  CUDAOPS_FORMULA void fit_in_target(const Curves& curves, Pixels& pixels) const {
    const auto greatest = [](const Rgb& rgb) CUDAOPS_LAMBDA {
      return kPales ? As<float>(most_bits(rgb))
                    : Max(Max(rgb[0], rgb[1]), Max(rgb[2], Splat(kLeastLight)));
    };
    // The gain becomes the light of the greatest channel, and then the light that is wanted of it.
    // In one pass, a CPU would overlap fewer pixels' work, and take 5% longer.
    pixels.each([&](Rgb& rgb, Floats& gain) CUDAOPS_LAMBDA {
      if constexpr (kPales) {
        const Floats least = As<float>(Max(most_bits(rgb), As<std::uint32_t>(Splat(-kLeastLight))));
        const Floats luminance = Abs(dot(conversion.target_luminance, rgb));
        gain = gain * luminance * Reciprocal(luminance - least);
        CUDAOPS_UNROLL
        for (Floats& channel : rgb) channel = channel - least;
      }
      gain = greatest(rgb) * gain;
    });
    pixels.each([&](Rgb&, Floats& light) CUDAOPS_LAMBDA {
      light = kRollsOff ? tone_of(curves, light) : Min(light, Splat(knee));
    });
    pixels.each([&](Rgb& rgb, Floats& wanted)
                    CUDAOPS_LAMBDA { scale(rgb, wanted * Reciprocal(greatest(rgb))); });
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
