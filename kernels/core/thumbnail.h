// The small summary of a frame that the events of cudastats go by.
#pragma once

#include "core/image.h"

namespace cudaops {

/// How a region is summed up: in a grid of cells, in the sums along its rows and columns (its
/// profiles), and in the colour at one point of each cell.
struct Thumbnail {
  static constexpr int kColumns = 32;
  static constexpr int kRows = 18;
  static constexpr int kCells = kColumns * kRows;
  /// Cells are made of the frame's squares of this size, so that none splits a word of bytes.
  static constexpr int kUnit = 4;
  /// A row's sum is over runs of this many pixels; a column's, over runs of kUnit.
  static constexpr int kRowRun = 16;

  /// From a coordinate to one of up to `cells` parts, with no division.
  struct Axis {
    int first_unit;
    int count;
    int scale;

    static constexpr Axis over(int begin, int end, int cells) {
      const int units = divide_up(end, kUnit) - begin / kUnit;
      const int count = std::min(units, cells);
      return {begin / kUnit, count, (count << 16) / units};
    }

    constexpr int cell(int position) const { return (position / kUnit - first_unit) * scale >> 16; }
    /// Before it is clipped to the region.
    constexpr int edge(int cell) const {
      return (first_unit + divide_up(cell << 16, scale)) * kUnit;
    }
  };

  /// Every 2^n-th run of a line: enough to tell a black bar, and few enough to add with atomics.
  template <int kRun, int kMostRuns>
  struct Runs {
    int first;
    int mask;

    static constexpr Runs over(int begin, int end) {
      int step = 1;
      while (step * kMostRuns < divide_up(end, kRun) - begin / kRun) step *= 2;
      return {begin / kRun, step - 1};
    }

    constexpr bool has(int position) const { return ((position / kRun - first) & mask) == 0; }
  };

  Rect region;
  Axis across;
  Axis down;
  Runs<kRowRun, 15> summed_columns;  ///< Fewer than 256 signals fit 32 bits.
  Runs<kUnit, 24> summed_rows;

  /// The region is not empty. One that is small has fewer cells, numbered as if it had all.
  static constexpr Thumbnail of(const Rect& region) {
    return {region, Axis::over(region.left, region.right, kColumns),
            Axis::over(region.top, region.bottom, kRows),
            decltype(summed_columns)::over(region.left, region.right),
            decltype(summed_rows)::over(region.top, region.bottom)};
  }

  constexpr Rect cell(int column, int row) const {
    return region.intersection(
        {across.edge(column), down.edge(row), across.edge(column + 1), down.edge(row + 1)});
  }

  /// The profiles lie in one array: the rows, then the columns.
  constexpr int row_line(int y) const { return y - region.top; }
  constexpr int column_line(int x) const { return region.height() + x - region.left; }
  constexpr int lines() const { return region.height() + region.width(); }

  /// Where colour `index` is taken. The points are staggered, so that no pattern hides between
  /// them.
  constexpr int point_x(int index) const {
    return region.left +
           (index % kColumns * 16 + index * 7 % 15) * region.width() / (kColumns * 16);
  }
  constexpr int point_y(int index) const {
    return region.top + (index / kColumns * 16 + index * 5 % 13) * region.height() / (kRows * 16);
  }

  /// The codes of the three colour components there, 16 bits each from the lowest up.
  constexpr std::uint64_t colour(const Image& image, int index) const {
    const Format& format = image.format;
    const int x = point_x(index);
    const int y = point_y(index);
    std::uint64_t codes = 0;
    for (int place = 0; place < 3; ++place) {
      const int c = format.has(place) ? place : 0;
      const Component& component = format.components[c];
      const std::uint8_t* at = image.planes[component.plane].row(image.sample_row(c, y)) +
                               (x >> format.subsampling(c).x) * component.step + component.offset;
      int word = at[0];
      if (format.sample.bytes == 2)
        word = format.sample.big_endian ? word << 8 | at[1] : at[1] << 8 | word;
      codes |= static_cast<std::uint64_t>(word >> format.sample.shift & format.sample.max_code())
               << 16 * place;
    }
    return codes;
  }
};

}  // namespace cudaops
