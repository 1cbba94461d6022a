// Smooth functions of 0..1 as tables that are small enough to stay in a CPU's registers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace cudaops {

/// x is looked up as the float x * scale + 1, whose leading bits number its piece. So pieces grow
/// with x, as the curves of light want.
struct Spacing {
  float scale;
  int shift;  ///< The bits below those.
};

/// Eight pieces an octave, for signals. HLG's knee, at 1/2, falls between two.
inline constexpr Spacing kSignalSpacing{14, 20};
/// One an octave, for light. The knee is at 1/12.
inline constexpr Spacing kLightSpacing{12 * 0x1p28F, 23};
/// Two an octave.
inline constexpr Spacing kToneSpacing{0xFFFF - 1, 22};

/// The polynomial, from its constant up, that meets a function at both ends of a stretch and at
/// Chebyshev's points between them.
template <int kTerms, typename Function>
std::array<float, kTerms> fit_polynomial(double left, double width, Function function) {
  std::array<double, kTerms> places;
  std::array<double, kTerms> terms;
  for (int i = 0; i < kTerms; ++i) {
    places[i] = left + width * (1 - std::cos(std::numbers::pi * i / (kTerms - 1))) / 2;
    terms[i] = function(places[i]);
  }
  // Newton's form, which is then multiplied out.
  for (int gap = 1; gap < kTerms; ++gap) {
    for (int i = kTerms - 1; i >= gap; --i)
      terms[i] = (terms[i] - terms[i - 1]) / (places[i] - places[i - gap]);
  }
  for (int first = kTerms - 2; first >= 0; --first) {
    for (int i = first; i < kTerms - 1; ++i) terms[i] -= places[first] * terms[i + 1];
  }
  std::array<float, kTerms> rounded;
  std::ranges::copy(terms, rounded.begin());
  return rounded;
}

/// Any function, as cubics.
struct Curve {
  static constexpr int kPieces = 32;

  /// In x, from the constant up.
  struct alignas(16) Cubic {
    std::array<float, 4> of;
  };

  /// Each is at its number modulo kPieces.
  std::array<Cubic, kPieces> pieces;

  /// Each cubic meets the function at both of its ends, so the curve has no steps.
  template <typename Function>
  static Curve fit(Spacing spacing, Function function) {
    Curve curve{};
    const std::int32_t first = std::bit_cast<std::int32_t>(1.0F) >> spacing.shift;
    for (std::int32_t number = first; number < first + kPieces; ++number) {
      const double start = std::bit_cast<float>(number << spacing.shift);
      const double next = std::bit_cast<float>((number + 1) << spacing.shift);
      const double end = spacing.scale + 1.0;
      const double left = (start - 1) / spacing.scale;
      const double width = ((start < end && end < next ? end : next) - start) / spacing.scale;
      curve.pieces[number % kPieces].of =
          fit_polynomial<4>(left, width, [&](double x) { return function(std::min(x, 1.0)); });
    }
    return curve;
  }
};

/// x to a power, as a quartic in x's mantissa times a factor for its exponent. That is more exact
/// than a Curve, and reads a quarter as much.
struct Power {
  /// An octave's number is the exponent's bits.
  static constexpr unsigned kOctaves = 128;

  std::array<float, 5> of_mantissa;
  /// By the upper four and the lower three bits of that. Below 2^-63, the first no longer changes.
  std::array<float, 16> coarse;
  std::array<float, 8> fine;

  constexpr float of_octave(unsigned octave) const { return coarse[octave / 8] * fine[octave % 8]; }

  static Power fit(double exponent) {
    const auto at = [&](double x) { return std::pow(x, exponent); };
    Power power{fit_polynomial<5>(1, 1, at)};
    for (int i = 0; i < 8; ++i) {
      power.coarse[8 + i] = static_cast<float>(at(std::exp2(8 * (i - 7))));
      power.coarse[i] = power.coarse[8];
      power.fine[i] = static_cast<float>(at(std::exp2(i - 7)));
    }
    return power;
  }
};

}  // namespace cudaops
