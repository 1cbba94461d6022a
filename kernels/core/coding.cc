#include "core/coding.h"

namespace cudaops {
namespace {

constexpr bool opaque_is_exactly_one(float max_code) { return max_code * (1 / max_code) == 1; }
static_assert(opaque_is_exactly_one(255) && opaque_is_exactly_one(1023) &&
              opaque_is_exactly_one(4095) && opaque_is_exactly_one(65535));

constexpr float narrow(double value) { return static_cast<float>(value); }

constexpr decltype(Coding::to_rgb) diagonal(float value) {
  return {{{value, 0, 0}, {0, value, 0}, {0, 0, value}}};
}

}  // namespace

CodeRange code_range(const Format& format, bool full_range, int component) noexcept {
  const int max_code = format.sample.max_code();
  const int unit = 1 << (format.sample.depth - 8);
  if (component == kAlpha) return {0, max_code};
  if (format.model == Model::kYuv && component != 0) {
    return {128 * unit, full_range ? max_code : 224 * unit};
  }
  return full_range ? CodeRange{0, max_code} : CodeRange{16 * unit, 219 * unit};
}

Coding make_coding(const Format& format, const Colorimetry& colorimetry) noexcept {
  const bool yuv = format.model == Model::kYuv;
  const LumaWeights luma = yuv ? colorimetry.matrix : kBt709;
  const double max_code = format.sample.max_code();
  const auto range = [&](int c) { return code_range(format, colorimetry.full_range, c); };
  // B' - Y' and R' - Y' at a chroma value of 1.
  const std::array<double, 3> reach{1, yuv ? 2 * (1 - luma.blue) : 1, yuv ? 2 * (1 - luma.red) : 1};

  Coding coding{};
  coding.model = format.model;
  coding.is_yuv = yuv;
  coding.full_range = colorimetry.full_range;
  coding.max_code = narrow(max_code);
  coding.per_max_code = 1 / coding.max_code;
  coding.biased_white = kCodeBias + narrow(range(0).zero + range(0).span);
  for (int c = 0; c < 3; ++c) {
    coding.biased_zero[c] = format.sample.is_float() ? 0 : kCodeBias + narrow(range(c).zero);
    coding.gain[c] = narrow(range(c).span / max_code / reach[c]);
    coding.lift[c] = narrow(range(c).zero / max_code);
  }
  coding.gain[kAlpha] = 1;

  const double blue_per_u = reach[1] / range(1).span;
  const double red_per_v = reach[2] / range(2).span;
  const float per_span = format.sample.is_float() ? 1 : 1 / narrow(range(0).span);
  coding.to_rgb = diagonal(per_span);
  if (yuv) {
    coding.to_rgb = {{{per_span, 0, narrow(red_per_v)},
                      {per_span, narrow(-blue_per_u * luma.blue / luma.green()),
                       narrow(-red_per_v * luma.red / luma.green())},
                      {per_span, narrow(blue_per_u), 0}}};
  }
  coding.luma = {narrow(luma.red), narrow(luma.green()), narrow(luma.blue)};
  return coding;
}

Coding without_matrix(Coding coding) noexcept {
  if (coding.model != Model::kYuv) return coding;
  coding.model = Model::kRgb;
  const auto& weights = coding.to_rgb;
  coding.to_rgb = {{{weights[0][0], 0, 0}, {0, weights[2][1], 0}, {0, 0, weights[0][2]}}};
  return coding;
}

Coding without_bias(Coding coding) noexcept {
  for (float& zero : coding.biased_zero) zero -= kCodeBias;
  return coding;
}

Coding rounding_down(Coding coding) noexcept {
  // A whole result that float arithmetic leaves a hair short must not drop to the code below.
  const double allowance = coding.max_code > 1023 ? 1.0 / 64 : 1.0 / 512;
  for (float& lift : coding.lift) lift = narrow(lift - (0.5 - allowance) / coding.max_code);
  return coding;
}

}  // namespace cudaops
