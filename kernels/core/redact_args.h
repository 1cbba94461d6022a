// What the kernels that hide parts of a frame are given. All their geometry is in whole numbers.
#pragma once

#include <span>

#include "core/box.h"
#include "core/composite_args.h"
#include "core/meter_args.h"

namespace cudaops {

/// A coverage has a bit a pixel. Word `band * width + x` holds column x of a band, top row lowest.
inline constexpr int kBandRows = 32;

constexpr int bands_in(int rows) { return divide_up(rows, kBandRows); }

/// The bits of rows [top, bottom), counted from a band's first.
constexpr std::uint32_t row_bits(int top, int bottom) {
  const auto below = [](int row) {
    return row >= kBandRows ? ~0U : (1U << (row > 0 ? row : 0)) - 1;
  };
  return below(bottom) & ~below(top);
}

struct Range {
  int begin;
  int end;
};

/// Where `from` cells are stretched over `to`: those of the latter that a range overlaps at all.
constexpr Range stretched(Range range, int from, int to) {
  return {range.begin * to / from, (range.end * to + from - 1) / from};
}

/// Makes a coverage of a mask, with the mask's columns and the frame's rows.
struct ThresholdArgs {
  Image image;
  Sampler sampler;
  Limit above;
  bool inverts;  ///< Marks what is not above.
  int height;
  Rect whole;  ///< What the mask is stretched to fill. It may be larger or smaller than the frame.
  std::uint32_t* mask_bits;

  constexpr Range rows_under(int band) const {
    const int first = std::max(band * kBandRows, whole.top);
    const int end = std::min(std::min((band + 1) * kBandRows, height), whole.bottom);
    if (first >= end) return {0, 0};
    return stretched({first - whole.top, end - whole.top}, whole.height(), image.height);
  }

  constexpr std::uint32_t bits_over(int row, int band) const {
    const Range rows = stretched({row, row + 1}, image.height, whole.height());
    const int first = band * kBandRows - whole.top;
    return row_bits(rows.begin - first, rows.end - first);
  }
};

/// Joins all that can mark pixels into one coverage of those to hide.
struct CoverageArgs {
  int width;
  int height;
  const std::uint32_t* shapes;     ///< A coverage, or null.
  const std::uint32_t* mask_bits;  ///< Likewise; made with the same `inverts`.
  int mask_columns;
  Rect mask_area;  ///< ThresholdArgs::whole. The mask hides all that lies outside it.
  bool inverts;
  std::uint32_t* coverage;
  std::span<const Box> boxes;  ///< In host memory.
  void* box_scratch;           ///< Of kBoxScratchBytes.

  constexpr std::uint32_t masked_at(int x, int band) const {
    const Rect& area = mask_area;
    if (x < area.left || x >= area.right) return ~0U;
    std::uint32_t marked = ~row_bits(area.top - band * kBandRows, area.bottom - band * kBandRows);
    const Range columns = stretched({x - area.left, x - area.left + 1}, area.width(), mask_columns);
    for (int i = columns.begin; i < columns.end; ++i) marked |= mask_bits[band * mask_columns + i];
    return marked;
  }

  /// `boxed` is what the boxes cover of that word.
  constexpr void write(int x, int band, std::uint32_t boxed) const {
    const std::uint32_t regions = boxed | (shapes != nullptr ? shapes[band * width + x] : 0);
    const std::uint32_t marked = mask_bits != nullptr ? masked_at(x, band) : inverts ? ~0U : 0;
    coverage[band * width + x] =
        (inverts ? marked & ~regions : marked | regions) & row_bits(0, height - band * kBandRows);
  }
};

enum class Style : std::uint8_t { kFill, kPixelate, kBlur };

/// The components that share a plane and a step. Its rows are groups of `lanes` samples.
struct RedactPlane {
  Plane src;
  Plane dst;
  int lanes;
  unsigned own_lanes;  ///< A bit each. In YUY2 the others belong to another plane.
  Subsampling shift;
  bool has_fields;  ///< Its rows alternate between them.
  int groups;
  int rows;
  int first_mean;  ///< It has `lanes` for each of its blocks, in the back end's own order.
  std::array<std::uint16_t, kComponents> fill;

  /// The groups and rows that hold an area whose edges, but for the frame's, are multiples of 4.
  constexpr Rect part(const Rect& pixels) const {
    return {pixels.left >> shift.x, pixels.top >> shift.y, ((pixels.right - 1) >> shift.x) + 1,
            shift.y == 0 ? pixels.bottom : std::min(rows, divide_up(pixels.bottom, 4) * 2)};
  }

  /// The rows of one of its bands that cover any of the pixel rows [top, bottom).
  constexpr std::uint32_t rows_covering(int top, int bottom, int band) const {
    const int first = band * kBandRows;
    if (shift.y == 0) return row_bits(top - first, bottom - first);
    if (!has_fields) return row_bits((top >> 1) - first, ((bottom + 1) >> 1) - first);
    const int base = 2 * first;
    return halve(row_bits(top - base, bottom - base),
                 row_bits(top - base - kBandRows, bottom - base - kBandRows));
  }

  /// From two bands of pixel rows to one of 4:2:0 chroma.
  constexpr std::uint32_t halve(std::uint32_t upper, std::uint32_t lower) const {
    const auto half = [&](std::uint32_t bits) {
      if (has_fields) {
        bits |= bits >> 2;
      } else {
        bits = (bits | bits >> 1) & 0x55555555;
        bits |= bits >> 1;
      }
      bits &= 0x33333333;
      bits = (bits | bits >> 2) & 0x0F0F0F0F;
      bits = (bits | bits >> 4) & 0x00FF00FF;
      return (bits | bits >> 8) & 0xFFFF;
    };
    return half(upper) | half(lower) << 16;
  }
};

/// The four block means that a cubic B-spline takes at a sample.
struct SplineTaps {
  int first;
  std::array<float, 4> weights;

  /// For blocks of `size` samples. Each mean stands at the middle of a whole block.
  static constexpr SplineTaps at(int sample, int size) {
    const int halves = 2 * sample + 1 + size;
    const float per_block = 1 / static_cast<float>(2 * size);
    // Halfway between whole numbers below 2^16, no rounding can change the block.
    const float middle = static_cast<float>(halves) + 0.5F;
    const auto block = static_cast<int>(middle * per_block);
    const float t = static_cast<float>(halves - block * 2 * size) * per_block;
    const auto outer = [](float near) { return near * near * near * (1.0F / 6); };
    const auto inner = [](float far) { return (far * 0.5F - 1) * far * far + 2.0F / 3; };
    return {block - 2, {outer(1 - t), inner(t), inner(1 - t), outer(t)}};
  }

  /// The same where the first and last of `count` means stand for all beyond them. In a grid of
  /// fewer than four, the taps past its end have no weight.
  constexpr SplineTaps within(int count) const {
    // Not as a clamp and a test of whether that has moved it, which CUDA 13.0 gets wrong on sm_90.
    if (first >= 0 && first + 4 <= count) return *this;
    SplineTaps held{first < 0 || count < 4 ? 0 : count - 4, {}};
    for (int from = 0; from < 4; ++from) {
      const int place = std::min(std::max(first + from, 0), count - 1) - held.first;
      for (int to = 0; to < 4; ++to) held.weights[to] += to == place ? weights[from] : 0;
    }
    return held;
  }
};

/// A frame, and how it is to be hidden. No sample but the hidden ones is written.
struct RedactArgs {
  std::array<RedactPlane, kComponents> planes;
  int plane_count;
  Sample sample;
  int width;
  int height;
  Style style;
  int block;  ///< In pixels; a multiple of 4.
  int block_columns;
  int block_rows;
  int parts;  ///< Into how many bands of rows a GPU cuts each block.
  int mean_count;

  Rect area;                      ///< Holds all that is hidden.
  const std::uint32_t* coverage;  ///< Hidden besides the boxes; or null.
  std::span<const Box> boxes;     ///< In host memory. None is empty.
  void* box_scratch;              ///< Of kBoxScratchBytes.
  float* means;  ///< Scratch, which must all be finite. A fill needs neither this nor the next.
  std::uint32_t* part_sums;  ///< Scratch: `parts` for each mean, if there is more than one.

  /// How many blocks away a pixel takes means from.
  constexpr int reach() const { return style == Style::kBlur ? 2 : 0; }

  /// The blocks whose means the hidden pixels of an area take.
  constexpr Rect blocks_for(const Rect& pixels) const {
    return {std::max(pixels.left / block - reach(), 0), std::max(pixels.top / block - reach(), 0),
            std::min((pixels.right - 1) / block + 1 + reach(), block_columns),
            std::min((pixels.bottom - 1) / block + 1 + reach(), block_rows)};
  }

  constexpr Rect pixels_of(const Rect& blocks) const {
    return {blocks.left * block, blocks.top * block, std::min(blocks.right * block, width),
            std::min(blocks.bottom * block, height)};
  }

  /// All that hiding an area may read or write.
  constexpr Rect reach_of(const Rect& pixels) const {
    return style == Style::kFill ? pixels : pixels_of(blocks_for(pixels));
  }

  /// What the coverage hides of one group's column in a band of a plane.
  constexpr std::uint32_t covered(const RedactPlane& plane, int group, int band) const {
    const auto word = [&](int pixel_band) {
      std::uint32_t bits = 0;
      if (pixel_band * kBandRows >= height) return bits;
      const int end = std::min((group + 1) << plane.shift.x, width);
      for (int x = group << plane.shift.x; x < end; ++x) bits |= coverage[pixel_band * width + x];
      return bits;
    };
    return plane.shift.y == 0 ? word(band) : plane.halve(word(2 * band), word(2 * band + 1));
  }
};

/// To the nearest code, halves up.
template <typename Sum>
constexpr float mean_of(Sum sum, Sum count) {
  const Sum mean = (sum + count / 2) / count;
  return static_cast<float>(mean);
}

/// Sets all that comes before `area`. `fill` has a code for each component; padding takes alpha's.
RedactArgs make_redact_args(const Target& target, Style style, int block,
                            const std::array<int, kComponents>& fill = {}) noexcept;

}  // namespace cudaops
