#include "reference/colour.h"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

using Triple = std::array<double, 3>;
using Columns = std::array<Triple, 3>;

bool is_pq(const Picture& picture) {
  return picture.info().colorimetry.transfer == GST_VIDEO_TRANSFER_SMPTE2084;
}
bool is_hlg(const Picture& picture) {
  return picture.info().colorimetry.transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

const GstVideoColorPrimariesInfo& primaries_of(const Picture& picture) {
  GstVideoColorPrimaries primaries = picture.info().colorimetry.primaries;
  if (primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN ||
      picture.caps().find("colorimetry") == std::string::npos)
    primaries = is_pq(picture) || is_hlg(picture) ? GST_VIDEO_COLOR_PRIMARIES_BT2020
                                                  : GST_VIDEO_COLOR_PRIMARIES_BT709;
  return *gst_video_color_primaries_get_info(primaries);
}

double volume(const Triple& a, const Triple& b, const Triple& c) {
  return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
         a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/// How much of each column adds up to `sum`, by Cramer's rule.
Triple amounts(const Columns& columns, const Triple& sum) {
  const auto& [a, b, c] = columns;
  const double whole = volume(a, b, c);
  return {volume(sum, b, c) / whole, volume(a, sum, c) / whole, volume(a, b, sum) / whole};
}

/// The XYZ of red, green and blue at full strength. Only for primaries whose white is D65.
Columns lamps_of(const Picture& picture) {
  const GstVideoColorPrimariesInfo& p = primaries_of(picture);
  const auto xyz = [](double x, double y) { return Triple{x / y, 1, (1 - x - y) / y}; };
  Columns lamps{xyz(p.Rx, p.Ry), xyz(p.Gx, p.Gy), xyz(p.Bx, p.By)};
  const Triple strengths = amounts(lamps, xyz(0.3127, 0.329));
  for (int i = 0; i < 9; ++i) lamps[i / 3][i % 3] *= strengths[i / 3];
  return lamps;
}

Triple xyz_of(const Triple& light, const Columns& lamps) {
  Triple xyz{};
  for (int i = 0; i < 9; ++i) xyz[i % 3] += light[i / 3] * lamps[i / 3][i % 3];
  return xyz;
}

double pq_eotf(double signal) {
  const double p = std::pow(signal, 1 / 78.84375);
  return 10000 *
         std::pow(std::max(p - 0.8359375, 0.0) / (18.8515625 - 18.6875 * p), 1 / 0.1593017578125);
}

constexpr double kHlgA = 0.17883277;
constexpr double kHlgB = 1 - 4 * kHlgA;
double hlg_c() { return 0.5 - kHlgA * std::log(4 * kHlgA); }

Triple to_light(Triple signal, const Picture& picture, double white) {
  for (double& e : signal) {
    e = std::clamp(e, 0.0, 1.0);
    if (is_hlg(picture)) {
      e = e <= 0.5 ? e * e / 3 : (std::exp((e - hlg_c()) / kHlgA) + kHlgB) / 12;
    } else {
      e = is_pq(picture) ? pq_eotf(e) : white * std::pow(e, 2.4);
    }
  }
  const double ootf =
      is_hlg(picture) ? 1000 * std::pow(xyz_of(signal, lamps_of(picture))[1], 0.2) : 1;
  for (double& e : signal) e *= ootf;
  return signal;
}

Triple to_signal(Triple light, const Picture& picture, double white) {
  const double luminance = xyz_of(light, lamps_of(picture))[1];
  for (double& e : light) {
    if (is_hlg(picture)) {
      e = luminance > 0 ? e / 1000 * std::pow(luminance / 1000, -0.2 / 1.2) : 0;
      e = e <= 1.0 / 12 ? std::sqrt(3 * e) : kHlgA * std::log(12 * e - kHlgB) + hlg_c();
    } else {
      e = is_pq(picture) ? pq_inverse_eotf(e) : std::pow(e / white, 1 / 2.4);
    }
    e = std::clamp(e, 0.0, 1.0);
  }
  return light;
}

double eetf(double light, double source_peak, double target_peak) {
  const double top = pq_inverse_eotf(source_peak);
  const double e1 = pq_inverse_eotf(std::min(light, source_peak)) / top;
  const double max_lum = pq_inverse_eotf(target_peak) / top;
  const double ks = 1.5 * max_lum - 0.5;
  if (e1 < ks) return light;
  const double t = (e1 - ks) / (1 - ks);
  return pq_eotf(top *
                 ((2 * t * t * t - 3 * t * t + 1) * ks + (t * t * t - 2 * t * t + t) * (1 - ks) +
                  (-2 * t * t * t + 3 * t * t) * max_lum));
}

/// In units of SDR's white.
double tone_curve(double light, double peak, double knee) {
  if (peak <= 1 || light >= peak) return std::min(light, 1.0);
  if (light <= knee) return light;
  const double u = (light - knee) / (1 - knee);
  const double top = (peak - knee) / (1 - knee);
  const double p = (top - 1) / (top + 1);
  return knee + (1 - knee) * std::pow(std::pow(u, -p) + 1 - std::pow(top, -p), -1 / p);
}

/// From HDR's light, exposed and in the target's primaries, to SDR's signal.
Triple tone_mapped(Triple light, const Picture& from, const Grading& grading) {
  double peak = is_pq(from) ? std::max(grading.pq_peak, 1000.0) : 1000;
  double knee = is_pq(from) ? std::min((peak / grading.pq_peak - 1) / 8, 0.5) : 0;
  if (grading.is_peak_set) {
    peak = is_pq(from) ? grading.pq_peak : std::min(grading.pq_peak, 1000.0);
    knee = 0;
  }
  peak = std::min(peak * std::exp2(grading.stops), 10000.0) / grading.white;

  for (double& channel : light) channel = std::max(channel, 0.0) / grading.white;
  const double most = std::ranges::max(light);
  if (most == 0) return {};
  const double mapped = tone_curve(most, peak, knee);
  const double pull = std::min((most - mapped) / 16, 0.3);
  for (double& channel : light) {
    const double e = std::pow(channel * mapped / most, 1 / 2.4);
    channel = e + pull * (1 + e) * (std::pow(mapped, 1 / 2.4) - e);
  }
  return light;
}

}  // namespace

double pq_inverse_eotf(double light) {
  const double y = std::pow(light / 10000, 0.1593017578125);
  return std::pow((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y), 78.84375);
}

bool differs_in_transfer(const Picture& a, const Picture& b) {
  return is_pq(a) != is_pq(b) || is_hlg(a) != is_hlg(b);
}
bool differs_in_primaries(const Picture& a, const Picture& b) { return lamps_of(a) != lamps_of(b); }

Colour convert(const Colour& colour, const Picture& from, const Picture& to,
               const Grading& grading) {
  const double gain = std::exp2(grading.stops);
  const auto peak_of = [&](const Picture& picture, double if_pq) {
    return is_pq(picture) ? if_pq : is_hlg(picture) ? 1000 : grading.white;
  };
  const double source_peak = std::min(peak_of(from, grading.pq_peak) * gain, 10000.0);
  const double target_peak = peak_of(to, 10000);
  Triple light = to_light({colour[0], colour[1], colour[2]}, from, grading.white);
  for (double& channel : light) channel *= gain;

  const Triple xyz = xyz_of(light, lamps_of(from));
  if (differs_in_primaries(from, to)) light = amounts(lamps_of(to), xyz);
  if (differs_in_transfer(from, to) && !is_pq(to) && !is_hlg(to)) {
    const Triple signal = tone_mapped(light, from, grading);
    return {signal[0], signal[1], signal[2], colour[3]};
  }

  const double least = std::ranges::min(light);
  for (double& channel : light)
    channel = least < 0 ? (channel - least) * xyz[1] / (xyz[1] - least) : channel;
  const double most = std::ranges::max(light);
  const double mapped = source_peak > target_peak ? eetf(most, source_peak, target_peak)
                                                  : std::min(most, target_peak);
  for (double& channel : light) channel *= most > 0 ? mapped / most : 0;
  const Triple signal = to_signal(light, to, grading.white);
  return {signal[0], signal[1], signal[2], colour[3]};
}

double mean_ln_light(const Picture& picture, double white) {
  double sum = 0;
  int lit = 0;
  for (int i = 0; i < picture.width() * picture.height(); ++i) {
    const int x = i % picture.width();
    const int y = i / picture.width();
    const Colour colour = read(picture, x, y);
    const double luma = picture.is_yuv()
                            ? normalized(picture, 0, x, y)
                            : xyz_of({colour[0], colour[1], colour[2]}, lamps_of(picture))[1];
    if (luma < 0.02) continue;
    ++lit;
    sum += std::log(std::max(to_light({luma, luma, luma}, picture, white)[1], 0.05));
  }
  return sum / lit;
}

}  // namespace reference
