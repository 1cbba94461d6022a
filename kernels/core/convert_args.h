// What the kernels that convert colour are given. core/colour.h makes the parts.
#pragma once

#include "core/composite_args.h"
#include "core/curve.h"
#include "core/meter_args.h"

namespace cudaops {

enum CurveId : std::uint8_t {
  kDecode,  ///< From a signal to the square root of its light, which bends less. HLG's is the
            ///< scene's.
  kEncode,  ///< From light to an HDR signal.
  kTone,    ///< See Exposure.
  kCurves,
};

enum PowerId : std::uint8_t {
  kToDisplay,  ///< HLG: from the scene's luminance, what turns its light into the display's.
  kToScene,    ///< The way back.
  kToSdr,      ///< From light to an SDR signal.
  kPowers,
};

using ConversionCurves = std::array<Curve, kTone>;

/// What depends on the exposure. Light is in units of the target's peak.
struct Exposure {
  float gain;
  /// A greatest channel m becomes min(m, tone((m - knee) * per_range)).
  float knee;
  float per_range;  ///< 0 if there is only the knee; only tone mapping then reads `tone`.
  Curve tone;
};

inline constexpr int kStepsPerStop = 64;

struct Conversion {
  bool from_hlg;
  bool to_hlg;
  bool to_sdr;
  bool maps_tones;  ///< From HDR to SDR.
  bool may_leave_gamut;
  std::array<std::array<float, 3>, 3> matrix;  ///< From the source's primaries and units.
  std::array<float, 3> source_luminance;
  std::array<float, 3> target_luminance;
  std::array<Power, kPowers> powers;
  const ConversionCurves* curves = nullptr;
  const Exposure* exposures = nullptr;
  const int* step = nullptr;  ///< Which of those; the first if null.

  constexpr const Exposure& exposure() const { return exposures[step != nullptr ? *step : 0]; }
  constexpr const Curve& curve(int id) const {
    return id == kTone ? exposure().tone : (*curves)[id];
  }
};

/// Writes the part `window` of a picture of the same size as `src`.
struct ConvertArgs {
  Image src;
  Target target;  ///< In place, and not read. Its format has no padding.
  Rect window;    ///< Snapped.
  Conversion conversion;
  bool is_premultiplied = false;  ///< The source; the result is straight.
  bool flattens = false;          ///< On black.
  bool dithers = false;
};

/// Where automatic exposure has got to.
struct Adaptation {
  double stops;
  int step;
  bool has_aimed;  ///< A frame that is not black has been seen.
};

/// Moves an Adaptation towards the aim for one frame.
struct AdaptArgs {
  const Tally* light;  ///< The sum of logarithms of the frame's. Black pixels are floored.
  Adaptation* state;
  double pixels;
  double ln_wanted;
  double most_stops;
  double share;         ///< Of the way.
  double step_at_zero;  ///< For no stops added.
  bool restarts;        ///< The state need not have been set.

  constexpr void run() const {
    constexpr double kPerLn2 = 1.4426950408889634;
    // A caption or a logo on black says nothing of the scene.
    constexpr double kLeastLitShare = 0.05;
    Adaptation now = restarts ? Adaptation{} : *state;
    const double lit = pixels - static_cast<double>(light->floored);
    if (lit >= kLeastLitShare * pixels) {
      const double aim =
          std::max(-most_stops, std::min((ln_wanted - light->value / lit) * kPerLn2, most_stops));
      now.stops = now.has_aimed ? now.stops + share * (aim - now.stops) : aim;
      now.has_aimed = true;
    }
    const double half_up = step_at_zero + now.stops * kStepsPerStop + 0.5;
    now.step = static_cast<int>(half_up);
    *state = now;
  }
};

}  // namespace cudaops
