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

/// The R'G'B' of one point in each cell.
struct PointColours {
  const std::uint64_t* codes = nullptr;
  Coding coding{};

  PointColour operator[](int cell) const;
};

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
  PointColours colours;
};

/// Turns the sums of a thumbnail into means. Its results last until the next call.
class MetricsReader {
 public:
  /// `black` and `span` are in signals. The result points into `output`.
  FrameMetrics& read(const StatisticsArgs& args, const StatisticsOutput& output, double black,
                     double span);
  FrameMetrics& read_nothing() { return metrics_ = {}; }

 private:
  void lay_out(const Thumbnail& thumbnail);

  FrameMetrics metrics_;
  /// A small region has fewer cells, and each then stands for several.
  std::array<int, Thumbnail::kCells> sources_{};
  CellFigures per_pixel_{};
  Rect region_;
};

}  // namespace cudaops
