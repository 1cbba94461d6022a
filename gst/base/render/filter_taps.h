// The filters that scale, and the tables of weights that kernels read for them.
#pragma once

#include <vector>

#include "core/blit_args.h"

namespace cudaops {

/// An index into kScaleFilters, and a property's value.
enum class ScaleMethod { kNearest, kBilinear, kTriangle, kCatrom, kLanczos };

struct ScaleFilter {
  const char* name;
  const char* description;
  double (*weight)(double distance);  ///< In samples, from the output to the sample.
  double radius;
  bool widens;  ///< By the shrink, so that every sample counts.
  bool has_negative_lobes;
};

extern const std::span<const ScaleFilter> kScaleFilters;

inline const ScaleFilter& filter_of(ScaleMethod method) {
  return kScaleFilters[static_cast<std::size_t>(method)];
}

/// How one component is scaled in one direction. Pixel centres are aligned, and weights are
/// renormalised at the edges.
struct Axis {
  ScaleMethod method = ScaleMethod::kTriangle;
  int origin = 0;  ///< The first source pixel that counts.
  int from = 0;    ///< In pixels, as is `to`.
  int to = 0;
  int source_cell = 1;  ///< The pixels that one sample covers.
  int target_cell = 1;
  /// Where a sample lies in its cell, in half pixels. With 0 for both, a source's sample is
  /// repeated over its pixels, and a target's is the mean of its own.
  int source_site = 0;
  int target_site = 0;
  int first_pixel = 0;      ///< Of the first output.
  bool has_fields = false;  ///< Samples that are repeated alternate between two fields.
  /// For scaling each field apart: the parity of the rows that the first output takes; else -1.
  int field = -1;

  int outputs() const {
    // Enough for rows of chroma that alternate between two fields.
    if (target_site != 0 && target_cell == 2) return 2 * divide_up(to, 4);
    return divide_up(to - first_pixel, target_cell);
  }
  double shrink() const { return static_cast<double>(from) / to; }
  /// In source pixels: no tap is further from the edges of its output's cell.
  double radius() const;
  /// Whether each output is one sample as it is.
  bool is_identity() const;
  bool operator==(const Axis&) const = default;
};

/// One place in a row's groups of samples. Its output for group g is g * repeats + repeat.
struct TapLane {
  Axis axis;
  int offset = 0;  ///< Source sample n lies at n * step + offset.
  int step = 1;
  int repeats = 1;
  int repeat = 0;

  bool operator==(const TapLane&) const = default;
};

/// How a table is cut into TapRuns. Tiles begin at multiples of 4 pixels of the target.
struct TapTiles {
  int outputs = 0;          ///< Of a tile. With 0, the table is not cut.
  int samples = 1;          ///< Of a run.
  int offset = 0;           ///< Of the first output, from such a multiple.
  bool is_aligned = false;  ///< Runs must begin at multiples of their length.
  bool has_fields = false;  ///< A tile's rows are two apart.

  bool operator==(const TapTiles&) const = default;
};

/// The components that alternate in the outputs of one table.
struct TapLanes {
  std::array<TapLane, 4> lanes;
  int count = 1;
  TapTiles tiles;

  bool operator==(const TapLanes&) const = default;
};

struct TapTable {
  std::vector<std::int32_t> words;  ///< Laid out as Taps says, with the margins.
  int count = 0;
  int pitch = 0;
  BlitWindow window;
};

TapTable make_tap_table(const TapLanes& lanes);

}  // namespace cudaops
