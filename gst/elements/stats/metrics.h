// What events go by: a few figures of a frame, with black at 0 and white at 1.
#pragma once

#include <numeric>

#include "core/statistics_args.h"

namespace cudaops {

/// A figure for each cell of the thumbnail, row by row.
using CellFigures = std::array<float, Thumbnail::kCells>;

/// The mean of term(cell). It has a sum for each column, so that it is vectorised in a fixed order.
template <typename Term>
float mean_of_cells(Term term) {
  std::array<float, Thumbnail::kColumns> sums{};
  for (int i = 0; i < Thumbnail::kCells; i += Thumbnail::kColumns) {
    for (int k = 0; k < Thumbnail::kColumns; ++k) sums[k] += term(i + k);
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0F) / Thumbnail::kCells;
}

/// The columns and rows of all those cells.
inline constexpr Rect kAllCells{0, 0, Thumbnail::kColumns, Thumbnail::kRows};

/// A line or a cell whose mean is at most this may be part of a black bar. In limited range it is
/// code 24, as in FFmpeg's cropdetect.
inline constexpr float kBarLevel = 8.01F / 219;

/// The mean of each row, or of each column.
struct Profile {
  const std::uint32_t* sums = nullptr;
  int size = 0;
  double gain = 0;
  double offset = 0;

  float operator[](int line) const { return static_cast<float>(sums[line] * gain + offset); }
};

using PointColour = std::array<float, 3>;

struct FrameMetrics {
  Rect region;  ///< From the corner of the cropped picture. If it is empty, nothing else is set.
  bool is_luma = true;
  double dark = 0;          ///< The share of pixels.
  bool has_motion = false;  ///< The frame before was measured, and in the same way.
  float motion = 0;
  CellFigures means{};
  CellFigures motions{};
  Profile rows;
  Profile columns;
  const std::uint64_t* codes = nullptr;  ///< Of Thumbnail::colour(), for each cell.
  Coding coding{};

  /// The R'G'B' of one point in a cell.
  PointColour colour(int cell) const {
    PointColour rgb{};
    for (int c = 0; c < 3; ++c) {
      const auto code = static_cast<float>(static_cast<std::uint16_t>(codes[cell] >> 16 * c));
      for (int channel = 0; channel < 3; ++channel)
        rgb[channel] += (code - (coding.biased_zero[c] - kCodeBias)) * coding.to_rgb[channel][c];
    }
    return rgb;
  }
};

}  // namespace cudaops
