// The small summary of a frame that the events of cudastats go by.
#pragma once

#include "core/image.h"

namespace cudaops {

/// How a region is summed up: in a grid of cells, in the colour at one point of each cell, and in
/// the sums of a few samples along each row and column (its profiles).
struct Thumbnail {
  static constexpr int kColumns = 32;
  static constexpr int kRows = 18;
  static constexpr int kCells = kColumns * kRows;
  /// Cells are made of the frame's squares of this size, so that none splits a word of bytes.
  static constexpr int kUnit = 4;
  static constexpr int kLineSamples = 32;

  struct Cells {
    /// Of each cell's signals, then of their absolute differences from the frame before.
    std::array<float, 2 * std::size_t{kCells}> sums;
    std::array<std::uint64_t, kCells> colours;
  };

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

  Rect region;
  Axis across;
  Axis down;

  /// The region is not empty. One that is small has fewer cells, numbered as if it had all.
  static constexpr Thumbnail of(const Rect& region) {
    return {region, Axis::over(region.left, region.right, kColumns),
            Axis::over(region.top, region.bottom, kRows)};
  }

  constexpr Rect cell(int column, int row) const {
    return region.intersection(
        {across.edge(column), down.edge(row), across.edge(column + 1), down.edge(row + 1)});
  }

  /// The profiles lie in one array: the rows, then the columns.
  constexpr int lines() const { return region.height() + region.width(); }
  /// Where sample `k` of each row lies, and of each column.
  constexpr int sample_x(int k) const {
    return region.left + (2 * k + 1) * region.width() / (2 * kLineSamples);
  }
  constexpr int sample_y(int k) const {
    return region.top + (2 * k + 1) * region.height() / (2 * kLineSamples);
  }

  /// The codes of the three colour components at a point of a cell, 16 bits each from the lowest
  /// up. The points are staggered, so that no pattern hides between them.
  constexpr std::uint64_t colour(const Image& image, int index) const {
    const Format& format = image.format;
    const int x =
        region.left + (index % kColumns * 16 + index * 7 % 15) * region.width() / (kColumns * 16);
    const int y =
        region.top + (index / kColumns * 16 + index * 5 % 13) * region.height() / (kRows * 16);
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
