#include "core/colour.h"

#include <cmath>
#include <tuple>

namespace cudaops {
namespace {

using Vector = std::array<double, 3>;
using Matrix = std::array<Vector, 3>;

constexpr double kSdrGamma = 2.4;
constexpr double kHlgGamma = 1.2;
/// What most PQ is mastered for.
constexpr double kUsualPeak = 1000;

namespace pq {
constexpr double kM1 = 2610.0 / 16384;
constexpr double kM2 = 2523.0 / 32;
constexpr double kC1 = 3424.0 / 4096;
constexpr double kC2 = 2413.0 / 128;
constexpr double kC3 = 2392.0 / 128;

/// Light is from 0 to 1.
double light(double signal) {
  const double root = std::pow(signal, 1 / kM2);
  return std::pow(std::max(root - kC1, 0.0) / (kC2 - kC3 * root), 1 / kM1);
}

double signal(double light) {
  const double power = std::pow(light, kM1);
  return std::pow((kC1 + kC2 * power) / (1 + kC3 * power), kM2);
}
}  // namespace pq

namespace hlg {
constexpr double kA = 0.17883277;
constexpr double kB = 0.28466892;
constexpr double kC = 0.55991073;

double scene(double signal) {
  return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - kC) / kA) + kB) / 12;
}

double signal(double scene) {
  return scene <= 1.0 / 12 ? std::sqrt(3 * scene) : kA * std::log(12 * scene - kB) + kC;
}
}  // namespace hlg

double decoded(Transfer transfer, double signal) {
  if (transfer == Transfer::kSdr) return std::pow(signal, kSdrGamma);
  return transfer == Transfer::kPq ? pq::light(signal) : hlg::scene(signal);
}

double encoded(Transfer transfer, double light) {
  if (transfer == Transfer::kSdr) return std::pow(light, 1 / kSdrGamma);
  return transfer == Transfer::kPq ? pq::signal(light) : hlg::signal(light);
}

/// The light of a signal of 1.
double top_of(Transfer transfer, double white) {
  if (transfer == Transfer::kSdr) return white;
  return transfer == Transfer::kPq ? kPqPeak : kHlgPeak;
}

Vector operator*(const Matrix& matrix, const Vector& vector) {
  Vector product{};
  for (int i = 0; i < 9; ++i) product[i / 3] += matrix[i / 3][i % 3] * vector[i % 3];
  return product;
}

Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product{};
  for (int i = 0; i < 27; ++i) product[i / 9][i / 3 % 3] += a[i / 9][i % 3] * b[i % 3][i / 3 % 3];
  return product;
}

Matrix inverse(const Matrix& m) {
  const auto cofactor = [&](int row, int column) {
    return m[(row + 1) % 3][(column + 1) % 3] * m[(row + 2) % 3][(column + 2) % 3] -
           m[(row + 1) % 3][(column + 2) % 3] * m[(row + 2) % 3][(column + 1) % 3];
  };
  const double determinant =
      m[0][0] * cofactor(0, 0) + m[0][1] * cofactor(0, 1) + m[0][2] * cofactor(0, 2);
  Matrix result{};
  for (int i = 0; i < 9; ++i) result[i / 3][i % 3] = cofactor(i % 3, i / 3) / determinant;
  return result;
}

Matrix diagonal(const Vector& v) { return {{{v[0], 0, 0}, {0, v[1], 0}, {0, 0, v[2]}}}; }

Matrix to_xyz(const Primaries& primaries) {
  Matrix chromaticities{};
  for (int c = 0; c < 3; ++c) {
    const auto [x, y] = primaries[c];
    chromaticities[0][c] = x;
    chromaticities[1][c] = y;
    chromaticities[2][c] = 1 - x - y;
  }
  const auto [x, y] = primaries[3];
  return chromaticities * diagonal(inverse(chromaticities) * Vector{x / y, 1, (1 - x - y) / y});
}

/// To Bradford's cone responses, with white at 1: so white stays white where the two differ.
Matrix to_cones(const Primaries& primaries) {
  constexpr Matrix kBradford{
      {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
  const Matrix cones = kBradford * to_xyz(primaries);
  return inverse(diagonal(cones * Vector{1, 1, 1})) * cones;
}

std::array<float, 3> in_floats(const Vector& vector, double factor = 1) {
  return {static_cast<float>(vector[0] * factor), static_cast<float>(vector[1] * factor),
          static_cast<float>(vector[2] * factor)};
}

/// From HDR to SDR, in units of SDR's white. Light stays as it is up to `knee`. From there
/// Reinhard's curve takes `peak` to 1. It is applied to a power of the light, which is so chosen
/// that white's place hardly depends on the peak.
Exposure tone_curve(double peak, double knee) {
  if (peak <= 1 + 1e-6)
    return {.knee = 1, .tone = Curve::fit(kToneSpacing, [](double) { return 1.0; })};
  const double range = (peak - knee) / (1 - knee);
  const double power = (range - 1) / (range + 1);
  const double strength = 1 - std::pow(range, -power);
  const auto above_knee = [&](double share) {
    const double light = share * range;
    return knee + (1 - knee) * light * std::pow(1 + strength * std::pow(light, power), -1 / power);
  };
  return {0, static_cast<float>(knee), static_cast<float>(1 / (peak - knee)),
          Curve::fit(kToneSpacing, above_knee)};
}

/// The light that is to reach the top of the target, before any exposure.
double peak_of_source(const ColourChange& change) {
  const double top = top_of(change.from.transfer, change.white);
  if (change.maps_tones() && change.is_peak_certain) return std::min(change.pq_peak, top);
  if (change.from.transfer != Transfer::kPq) return top;
  return change.maps_tones() ? std::max(change.pq_peak, kUsualPeak) : change.pq_peak;
}

/// Caps that state a low peak raise the knee: the picture is brighter, yet not cut off if they err.
double knee_of(const ColourChange& change) {
  if (change.from.transfer != Transfer::kPq || change.is_peak_certain) return 0;
  return std::clamp((kUsualPeak / change.pq_peak - 1) / 8, 0.0, 0.5);
}

/// BT.2390's EETF, with black at 0.
Exposure roll_off(double source_peak, double target_peak) {
  if (source_peak <= target_peak * (1 + 1e-6)) return {.knee = 1};
  const double top = pq::signal(source_peak / kPqPeak);
  const double most = pq::signal(target_peak / kPqPeak) / top;
  const double start = 1.5 * most - 0.5;
  const double knee = kPqPeak * pq::light(start * top);
  const auto above_knee = [&](double share) {
    const double light = knee + share * (source_peak - knee);
    const double t = (pq::signal(light / kPqPeak) / top - start) / (1 - start);
    const double rolled =
        start + (1 - start) * t * (1 - t) * (1 - t) + (most - start) * t * t * (3 - 2 * t);
    return kPqPeak * pq::light(rolled * top) / target_peak;
  };
  return {0, static_cast<float>(knee / target_peak),
          static_cast<float>(target_peak / (source_peak - knee)),
          Curve::fit(kToneSpacing, above_knee)};
}

}  // namespace

double light_of_grey(Transfer transfer, double signal, double white) noexcept {
  const double light = decoded(transfer, std::clamp(signal, 0.0, 1.0));
  return top_of(transfer, white) *
         (transfer == Transfer::kHlg ? std::pow(light, kHlgGamma) : light);
}

std::array<double, 3> signal_of_sdr(unsigned colour, const ColourChange& change) noexcept {
  const auto& [from, to, white] = std::tie(change.from, change.to, change.white);
  Vector light{(colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0, (colour & 255) / 255.0};
  if (to.transfer == Transfer::kSdr) return light;
  for (double& channel : light)
    channel = decoded(Transfer::kSdr, channel) * white / top_of(to.transfer, white);
  light = inverse(to_cones(to.primaries)) * to_cones(from.primaries) * light;
  const double luminance = (to_xyz(to.primaries) * light)[1];
  if (luminance <= 0) return {};
  const double least = std::min(std::ranges::min(light), 0.0);
  const double to_scene =
      to.transfer == Transfer::kHlg ? std::pow(luminance, 1 / kHlgGamma - 1) : 1;
  for (double& channel : light)
    channel = encoded(to.transfer, (channel - least) * luminance / (luminance - least) * to_scene);
  return light;
}

Conversion make_conversion(const ColourChange& change) noexcept {
  const auto& [from, to, white] = std::tie(change.from, change.to, change.white);
  const Matrix matrix = from.primaries == to.primaries
                            ? diagonal({1, 1, 1})
                            : inverse(to_cones(to.primaries)) * to_cones(from.primaries);
  Conversion conversion{.from_hlg = from.transfer == Transfer::kHlg,
                        .to_hlg = to.transfer == Transfer::kHlg,
                        .to_sdr = to.transfer == Transfer::kSdr,
                        .maps_tones = change.maps_tones(),
                        .source_luminance = in_floats(to_xyz(from.primaries)[1]),
                        .target_luminance = in_floats(to_xyz(to.primaries)[1])};
  conversion.powers[kToDisplay] = Power::fit(kHlgGamma - 1);
  conversion.powers[kToScene] = Power::fit(1 / kHlgGamma - 1);
  conversion.powers[kToSdr] = Power::fit(1 / kSdrGamma);
  for (int row = 0; row < 3; ++row) {
    conversion.matrix[row] =
        in_floats(matrix[row], top_of(from.transfer, white) / top_of(to.transfer, white));
    conversion.may_leave_gamut = conversion.may_leave_gamut || std::ranges::min(matrix[row]) < 0;
  }
  return conversion;
}

ConversionCurves make_curves(const ColourChange& change) noexcept {
  ConversionCurves curves{};
  curves[kDecode] = Curve::fit(kSignalSpacing, [&](double signal) {
    return std::sqrt(decoded(change.from.transfer, signal));
  });
  if (change.to.transfer == Transfer::kSdr) return curves;
  curves[kEncode] =
      Curve::fit(kLightSpacing, [&](double light) { return encoded(change.to.transfer, light); });
  return curves;
}

void make_exposures(const ColourChange& change, double first_stops,
                    std::span<Exposure> exposures) noexcept {
  const double own_peak = peak_of_source(change);
  const double top = top_of(change.to.transfer, change.white);
  const auto curve_for = [&](double peak) {
    return change.maps_tones() ? tone_curve(peak / top, knee_of(change)) : roll_off(peak, top);
  };
  double last_peak = 0;
  for (std::size_t i = 0; i < exposures.size(); ++i) {
    const double gain = std::exp2(first_stops + static_cast<double>(i) / kStepsPerStop);
    const double peak = std::min(own_peak * gain, kPqPeak);
    exposures[i] = peak == last_peak ? exposures[i - 1] : curve_for(peak);
    exposures[i].gain = static_cast<float>(gain);
    last_peak = peak;
  }
}

}  // namespace cudaops
