// What events go by: a few figures of a frame, with black at 0 and white at 1.
#pragma once

#include <cstring>

#include "core/survey_args.h"

namespace cudaops {

/// A figure for each cell of the thumbnail, row by row.
using CellFigures = std::array<float, Thumbnail::kCells>;

/// The columns and rows of all those cells.
inline constexpr Rect kAllCells{0, 0, Thumbnail::kColumns, Thumbnail::kRows};

/// A line or a cell whose mean is at most this may be part of a black bar. In limited range it is
/// code 24, as in FFmpeg's cropdetect.
inline constexpr float kBarLevel = 8.01F / 219;

/// The mean of each row, or of each column.
struct Profile {
  const std::uint8_t* sums = nullptr;  ///< Of 32 bits each.
  int size = 0;
  double gain = 0;
  double offset = 0;

  float operator[](int line) const {
    std::uint32_t sum = 0;
    std::memcpy(&sum, sums + line * sizeof sum, sizeof sum);
    return static_cast<float>(sum * gain + offset);
  }
};

using PointColour = std::array<float, 3>;

/// The R'G'B' of one point in each cell.
struct PointColours {
  const std::uint64_t* codes = nullptr;
  Coding coding{};

  PointColour operator[](int cell) const;
};

struct FrameMetrics {
  Rect region;  ///< If it is empty, nothing else is set.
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
  /// `black` and `span` are in signals. The result points into `figures`.
  FrameMetrics& read(const SurveyArgs& args, const std::uint64_t* figures, double black,
                     double span);
  FrameMetrics& read_nothing() { return metrics_ = {}; }

 private:
  void lay_out(const Thumbnail& thumbnail);

  FrameMetrics metrics_;
  /// A small region has fewer cells, and each then stands for several.
  std::array<int, Thumbnail::kCells> sources_{};
  CellFigures per_pixel_{};
  int samples_in_row_ = 0;
  int samples_in_column_ = 0;
};

}  // namespace cudaops
