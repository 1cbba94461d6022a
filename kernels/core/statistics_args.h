// What the kernel behind cudastats is given. It sums whole numbers alone, so that the order of the
// sums does not matter.
#pragma once

#include "core/meter_args.h"
#include "core/thumbnail.h"

namespace cudaops {

inline constexpr int kMaxBins = 1024;
inline constexpr int kLevels = 4;

/// Linear light of 1 is this many steps.
inline constexpr int kLightSteps = 1 << 24;

/// A frame's region, quantized, and addressed as the frame is. Runs of 16 pixels are aligned.
struct QuantizedFrame {
  Plane signals;
  Plane values;  ///< With StatisticsArgs::has_light.

  constexpr bool exists() const { return signals.stride != 0; }
};

/// Where each lies in StatisticsOutput::sums.
enum SumIndex : std::uint8_t {
  kSquaresLow,  ///< Of the values: low + high * 2^32.
  kSquaresHigh,
  kLaplacianLow,  ///< Likewise, of their Laplacian's squares.
  kLaplacianHigh,
  kLightSum,  ///< Of each pixel's greatest channel.
  kAtLeast,   ///< For each level, the signals that reach it.
  // These three are maxima.
  kMost = kAtLeast + kLevels,
  kLeast,  ///< Counted down from kLightSteps.
  kLightMost,
  kFirstZone,  ///< For each zone, the values and their differences from `previous`. Then the bins.
};

struct StatisticsOutput {
  Thumbnail::Cells* cells;
  std::uint64_t* sums;
  std::uint32_t* profiles;  ///< Of the signals.
};

/// Each pixel gets a *signal*, which thresholds and events go by, and a *value*, which is reported.
/// The value is the signal unless linear light is wanted. Both are from 0 to kLightSteps.
struct StatisticsArgs : SampledFrame {
  Thumbnail thumbnail;  ///< Of the region.
  int bins;
  float scale = 1;  ///< The signal is the sample times this, rounded, plus `bias`.
  int bias = 0;
  int bits = 8;  ///< The range of codes is 2^bits signals, from `bias` up.
  bool has_light = false;
  Sampler light;
  std::array<int, kLevels> levels;
  const float* light_table;  ///< For kLightSum and kLightMost, as for kMatrixTable; or null.
  bool takes_colours;
  QuantizedFrame previous;
  QuantizedFrame kept;     ///< Gets this frame. It is not `previous`.
  std::uint64_t* scratch;  ///< Zeros, and left so.
  StatisticsOutput output;

  constexpr unsigned bin(int signal) const {
    return static_cast<unsigned>(std::min(std::max(signal - bias, 0), (1 << bits) - 1)) * bins >>
           bits;
  }

  constexpr int first_bin() const { return kFirstZone + 2 * grid.count(); }
  constexpr int sum_count() const { return first_bin() + bins; }
  /// The cells' sums, the others, and a count of the blocks that are done.
  constexpr int scratch_count() const { return 2 * Thumbnail::kCells + sum_count() + 1; }

  /// Whether the signals are the codes of a plane that holds nothing else, and no more is wanted.
  constexpr bool reads_plane() const {
    return sampler.kind == Sampler::Kind::kCode && has_plain_plane() && bias == 0 && !has_light &&
           light_table == nullptr;
  }

  /// Of each signal or value that is kept.
  constexpr int kept_bytes() const { return reads_plane() ? image.format.sample.bytes : 4; }

  /// The pixels whose four neighbours are in the region.
  constexpr Rect inner() const {
    const Rect& region = grid.region;
    return {region.left + 1, region.top + 1, region.right - 1, region.bottom - 1};
  }
};

}  // namespace cudaops
