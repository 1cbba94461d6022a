// What the kernel behind cudastats is given. It sums whole numbers alone, so that the order of the
// sums does not matter.
#pragma once

#include "core/meter_args.h"
#include "core/thumbnail.h"

namespace cudaops {

inline constexpr int kMaxBins = 1024;

/// Linear light of 1 is this many steps.
inline constexpr int kLightSteps = 1 << 24;

/// A pixel has a *signal*, which thresholds and events go by, and a *value*, which is reported. The
/// value is the signal unless linear light is wanted. Both are from 0 to kLightSteps.
struct Signals {
  Probe probe;
  float scale = 1;  ///< The signal is the probe's sample times this, rounded, plus `bias`.
  int bias = 0;
  int bits = 8;  ///< The range of codes is 2^bits signals, from `bias` up.
  bool has_light = false;
  Probe light;

  constexpr unsigned bin(int signal, int bins) const {
    return static_cast<unsigned>(std::min(std::max(signal - bias, 0), (1 << bits) - 1)) * bins >>
           bits;
  }
};

/// A copy of a frame's region, addressed as the frame is. Runs of 16 pixels are aligned.
struct Kept {
  Plane signals;
  Plane values;  ///< With Signals::has_light.

  constexpr bool exists() const { return signals.stride != 0; }
};

inline constexpr int kLevels = 4;

/// Where each result lies among the figures.
enum Figure : std::uint8_t {
  kSquaresLow,  ///< Of the values: low + high * 2^32.
  kSquaresHigh,
  kLaplacianLow,  ///< Likewise, of their Laplacian's squares.
  kLaplacianHigh,
  kLightSum,    ///< Of each pixel's greatest channel.
  kBlocksDone,  ///< For a GPU's own use.
  kAtLeast,     ///< For each level, the signals that reach it.
  // These are maxima.
  kMost = kAtLeast + kLevels,
  kLeast,  ///< Counted down from kLightSteps.
  kLightMost,
  kFirstZone,  ///< For each zone, the values and their differences from `previous`.
};

struct SurveyArgs {
  Image image;
  ZoneGrid grid;        ///< Its region is not empty.
  Thumbnail thumbnail;  ///< Of that region.
  Signals signals;
  std::array<int, kLevels> levels;
  int bins;
  const float* light_table;  ///< For kLightSum and kLightMost, as Probe's kMatrixTable; or null.
  Kept previous;
  Kept kept;               ///< Gets this frame. It is not `previous`.
  std::uint64_t* scratch;  ///< As many as the figures. Zeros, and left so.
  std::uint64_t* figures;  ///< Aligned to 16 bytes, as the scratch is.
  std::uint64_t* colours;  ///< Gets the thumbnail's, unless it is null.

  constexpr int first_bin() const { return kFirstZone + 2 * grid.count(); }
  /// For each cell of the thumbnail, the signals and their differences from `previous`.
  constexpr int first_cell() const { return first_bin() + bins; }
  /// The thumbnail's profiles of the signals, in 32 bits each.
  constexpr int first_line() const { return first_cell() + 2 * Thumbnail::kCells; }
  /// Even.
  constexpr int figure_count() const {
    return (first_line() + divide_up(thumbnail.lines(), 2) + 1) & ~1;
  }

  /// Whether the signals are the codes of a plane that holds nothing else, and no more is wanted.
  constexpr bool reads_plane() const {
    const Format& format = image.format;
    return signals.probe.kind == Probe::Kind::kCode && signals.bias == 0 && !signals.has_light &&
           light_table == nullptr && !format.sample.big_endian &&
           format.components[signals.probe.component].step == format.sample.bytes;
  }

  constexpr const Plane& plane() const {
    return image.planes[image.format.components[signals.probe.component].plane];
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
