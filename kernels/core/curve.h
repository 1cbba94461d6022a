// A smooth function of 0..1 as 32 cubics: few enough to stay in a CPU's registers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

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

struct Curve {
  static constexpr int kPieces = 32;

  /// In x, from the constant up.
  struct alignas(16) Cubic {
    float of[4];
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
      const auto at = [&](double share) { return function(std::min(left + share * width, 1.0)); };
      curve.pieces[number % kPieces] = through({at(0), at(0.25), at(0.75), at(1)}, left, width);
    }
    return curve;
  }

 private:
  /// The values are at 0, 1/4, 3/4 and 1 of the width.
  static Cubic through(const std::array<double, 4>& y, double left, double width) {
    const double square = (32 * y[0] - 56 * y[1] + 40 * y[2] - 16 * y[3]) / 3;
    const double cube = (-16 * y[0] + 32 * y[1] - 32 * y[2] + 16 * y[3]) / 3;
    // In the distance from `left`, which is then multiplied out.
    const double a = (y[3] - y[0] - square - cube) / width;
    const double b = square / width / width;
    const double c = cube / width / width / width;
    return {{static_cast<float>(y[0] - left * (a - left * (b - left * c))),
             static_cast<float>(a - left * (2 * b - 3 * left * c)),
             static_cast<float>(b - 3 * left * c), static_cast<float>(c)}};
  }
};

}  // namespace cudaops
