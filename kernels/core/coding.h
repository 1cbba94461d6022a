// The constants that turn a format's codes into real R'G'B' and back.
#pragma once

#include <array>

#include "core/format.h"

namespace cudaops {

struct LumaWeights {
  double red;
  double blue;

  constexpr double green() const { return 1 - red - blue; }
  /// B' - Y' and R' - Y' over these are Cb and Cr, from -0.5 to 0.5.
  constexpr double cb_span() const { return 2 * (1 - blue); }
  constexpr double cr_span() const { return 2 * (1 - red); }
};

inline constexpr LumaWeights kBt709{0.2126, 0.0722};
inline constexpr LumaWeights kBt2020{0.2627, 0.0593};

struct Colorimetry {
  bool full_range = true;
  LumaWeights matrix = kBt709;  ///< Read for YUV only.
};

/// A component's real value is (code - zero) / span.
struct CodeRange {
  int zero;
  int span;
};

CodeRange code_range(const Format& format, bool full_range, int component) noexcept;

/// Codes travel as the float 2^23 + code, whose low mantissa bits are the code itself. That
/// spares both conversions, which a GPU does at an eighth of its arithmetic rate.
inline constexpr float kCodeBias = 8388608.0F;
inline constexpr int kCodeBiasBits = 0x4B000000;

struct Coding {
  Model model;  ///< What the arithmetic takes the components for.
  bool is_yuv;  ///< What they are.
  bool full_range;
  float max_code;
  float per_max_code;
  float biased_white;
  std::array<float, 3> biased_zero;
  std::array<std::array<float, 3>, 3> to_rgb;  ///< From codes less their zeros.
  std::array<float, 3> luma;                   ///< Weights of red, green and blue.
  /// code / max_code = value * gain + lift, where chroma's value is B' - Y' or R' - Y'.
  std::array<float, kComponents> gain;
  std::array<float, kComponents> lift;

  constexpr bool operator==(const Coding&) const = default;
};

Coding make_coding(const Format& format, const Colorimetry& colorimetry) noexcept;

/// Reads and writes Y', B' - Y' and R' - Y' as three channels. Right for work that is linear.
Coding without_matrix(Coding coding) noexcept;

/// For codes that have been filtered, and so are plain floats.
Coding without_bias(Coding coding) noexcept;

/// Makes stores round down instead of to nearest.
Coding rounding_down(Coding coding) noexcept;

}  // namespace cudaops
