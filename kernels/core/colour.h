// Colour between SDR and HDR, by ITU-R BT.2100, BT.2408 and BT.2390: what the host works out in
// doubles, so that the kernels need only tables.
#pragma once

#include "core/convert_args.h"

namespace cudaops {

enum class Transfer : std::uint8_t { kSdr, kPq, kHlg };

/// CIE 1931 x and y of red, green, blue and white.
using Primaries = std::array<std::array<double, 2>, 4>;

inline constexpr double kPqPeak = 10000;
inline constexpr double kHlgPeak = 1000;
/// The light of SDR's white on HDR video, by BT.2408.
inline constexpr double kGraphicsWhite = 203;

/// What R'G'B' stands for. Light is in cd/m2.
struct ColourSpace {
  Transfer transfer = Transfer::kSdr;
  Primaries primaries{};

  bool operator==(const ColourSpace&) const = default;
};

struct ColourChange {
  ColourSpace from;
  ColourSpace to;
  double white;    ///< The light of SDR's.
  double pq_peak;  ///< The most that a PQ source is said to hold.
  /// The user has said so, and not the caps, which often say too little. On the way to SDR it then
  /// holds for HLG too.
  bool is_peak_certain = false;

  bool maps_tones() const {
    return from.transfer != Transfer::kSdr && to.transfer == Transfer::kSdr;
  }

  bool operator==(const ColourChange&) const = default;
};

/// The display light of a grey.
double light_of_grey(Transfer transfer, double signal, double white) noexcept;

/// An SDR colour 0xRRGGBB, as a signal of another space. SDR's needs no change.
std::array<double, 3> signal_of_sdr(unsigned colour, const ColourChange& change) noexcept;

/// All but its pointers.
Conversion make_conversion(const ColourChange& change) noexcept;
ConversionCurves make_curves(const ColourChange& change) noexcept;

/// Fills `exposures` for stops that rise from `first_stops` by 1 / kStepsPerStop.
void make_exposures(const ColourChange& change, double first_stops,
                    std::span<Exposure> exposures) noexcept;

}  // namespace cudaops
