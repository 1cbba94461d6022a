// The pixels that one thread works on, and how its results reach the frame.
#pragma once

#include "cuda/params.h"
#include "cuda/prologue.cuh"
#include "cuda/row_piece.cuh"
#include "cuda/tuning.h"

namespace cudaops::cuda {

template <int kWidth, int kHeight>
struct Tile {
  int x;
  int y[kHeight];
  unsigned columns[kHeight];  ///< For each row, a bit for each pixel that counts.
  bool is_aligned = false;

  /// For a whole tile, in planes whose rows begin at multiples of 16 bytes. Its accesses need no
  /// test.
  CUDAOPS_FORMULA Tile aligned() const {
    Tile whole = *this;
    whole.is_aligned = true;
    return whole;
  }

  CUDAOPS_FORMULA bool has(int row, int column) const { return (columns[row] >> column & 1) != 0; }
  CUDAOPS_FORMULA bool empty() const { return (columns[0] | columns[kHeight - 1]) == 0; }

  CUDAOPS_FORMULA Rect bounds() const { return {x, y[0], x + kWidth, y[kHeight - 1] + 1}; }

  /// The pixels within `area`.
  CUDAOPS_FORMULA Tile within(const Rect area) const {
    Tile part = *this;
    const unsigned inside = bits_between(area.left - x, area.right - x, kWidth);
    CUDAOPS_UNROLL
    for (int row = 0; row < kHeight; ++row) part.columns[row] &= area.has_row(y[row]) ? inside : 0;
    return part;
  }

  /// In the coordinates of an image whose corner is at (left, top).
  CUDAOPS_FORMULA Tile seen_from(int left, int top) const {
    Tile moved = *this;
    moved.x -= left;
    CUDAOPS_UNROLL
    for (int& row : moved.y) row -= top;
    return moved;
  }
};

/// Grids are at most 65535 blocks high, so taller ones continue in z.
CUDAOPS_FORMULA int thread_row() {
  return static_cast<int>((blockIdx.z * gridDim.y + blockIdx.y) * kBlockRows + threadIdx.y);
}

CUDAOPS_FORMULA int thread_column() {
  return static_cast<int>(blockIdx.x * kBlockColumns + threadIdx.x);
}

/// All its pixels count, so it may reach past `area`. Code that is given it as it is has constant
/// masks, and takes half the instructions of code for a part: kernels hold both.
template <typename Frame>
CUDAOPS_FORMULA auto thread_tile(const Image& frame, const Rect& area) {
  Tile<Frame::kWidth, Frame::kHeight> tile{area.left + thread_column() * Frame::kWidth, {}, {}};
  if constexpr (Frame::kHeight == 1) {
    tile.y[0] = area.top + thread_row();
  } else {
    const bool paired = Frame::chroma(frame).y != 0;
    tile.y[0] = area.top + upper_row_of(thread_row(), paired && frame.interlaced);
    tile.y[1] = tile.y[0] + (paired ? frame.row_gap() : 1);
  }
  CUDAOPS_UNROLL
  for (unsigned& columns : tile.columns) columns = low_bits(Frame::kWidth);
  return tile;
}

/// Calls body(row, column) for each pixel of a Frame's tile, unrolled.
template <typename Frame, typename Body>
CUDAOPS_FORMULA void for_each_pixel(Body body) {
  CUDAOPS_UNROLL
  for (int column = 0; column < Frame::kWidth; ++column) {
    CUDAOPS_UNROLL
    for (int row = 0; row < Frame::kHeight; ++row) body(row, column);
  }
}

/// For the 2x2 pixels from `column`.
template <bool kWritesAll, typename Frame>
CUDAOPS_FORMULA void set_chroma(Frame& frame, const Image& image, const typename Frame::Area& tile,
                                int column, const Painted (&pixels)[2][Frame::kWidth]) {
  const bool paired = Frame::chroma(image).y != 0;
  const bool has_lower = paired && tile.has(1, column);
  const bool has_right = tile.has(0, column + 1);
  const Painted* lower = &pixels[1][column];
  CUDAOPS_UNROLL
  for (int row = 0; row < 2; ++row) {
    const Painted* upper = &pixels[row][column];
    WriteMask write_mask = upper[0].write_mask | (has_right ? upper[1].write_mask : 0);
    if (has_lower) write_mask |= lower[0].write_mask | (has_right ? lower[1].write_mask : 0);
    CUDAOPS_UNROLL
    for (int c = 1; c <= 2; ++c) {
      const float left = upper[0].components.of[c];
      const float right = upper[1].components.of[c];
      const float lower_left = has_lower ? lower[0].components.of[c] : left;
      const float lower_right = has_lower ? lower[1].components.of[c] : right;
      const float mean = chroma_mean(left, has_right ? right : left, lower_left,
                                     has_right ? lower_right : lower_left);
      frame.set_chroma(image, c, row, column, quantize(image.coding, c, mean),
                       kWritesAll || is_touched(write_mask));
    }
    if (paired) break;
  }
}

/// For 4:1:1.
template <typename Frame, typename T>
CUDAOPS_FORMULA void set_chroma_of_row(Frame& frame, const Image& image, const T& tile, int row,
                                       const Painted (&pixels)[4]) {
  WriteMask write_mask = 0;
  CUDAOPS_UNROLL
  for (int i = 0; i < 4; ++i) write_mask |= tile.has(row, i) ? pixels[i].write_mask : 0;
  const auto count = static_cast<float>(max(__popc(tile.columns[row]), 1));
  CUDAOPS_UNROLL
  for (int c = 1; c <= 2; ++c) {
    float values[4];
    CUDAOPS_UNROLL
    for (int i = 0; i < 4; ++i) values[i] = tile.has(row, i) ? pixels[i].components.of[c] : 0;
    frame.set_chroma(image, c, row, 0, quantize(image.coding, c, mean_of_four(values, count)),
                     is_touched(write_mask));
  }
}

/// Rounds what paint(row, column) gives for each pixel, and stores the tile. kRoundTrips: where
/// that has no write mask, it is the frame's own colour.
template <bool kRoundTrips, typename Frame, typename T, typename Paint>
CUDAOPS_FORMULA void paint_tile(Frame& frame, const Target& target, const T& tile, Paint paint) {
  constexpr bool kWritesAll = kRoundTrips && Frame::kRoundTrips;
  const Image& image = target.src;
  // Painting reads the frame, so each sample is set only after all the pixels that share it.
  Painted rows[2][Frame::kWidth];
  CUDAOPS_UNROLL
  for (int left = 0; left < Frame::kWidth; left += 2) {
    CUDAOPS_UNROLL
    for (int i = 0; i < 2 * Frame::kHeight; ++i)
      rows[i / 2][left + i % 2] = paint(i / 2, left + i % 2);
    CUDAOPS_UNROLL
    for (int i = 0; i < 2 * Frame::kHeight; ++i) {
      const Painted& pixel = rows[i / 2][left + i % 2];
      Codes codes;
      CUDAOPS_UNROLL
      for (int c = 0; c < kComponents; ++c)
        codes.of[c] = quantize(image.coding, c, pixel.components.of[c]);
      frame.set(image, i / 2, left + i % 2, codes, kWritesAll || is_touched(pixel.write_mask));
    }
    if constexpr (Frame::kHeight == 2) {
      if (Frame::chroma(image).x == 1) set_chroma<kWritesAll>(frame, image, tile, left, rows);
    }
  }
  if constexpr (Frame::kWidth == 4 && Frame::kHeight == 2) {
    CUDAOPS_UNROLL
    for (int row = 0; row < 2; ++row) {
      if (Frame::chroma(image).x == 2) set_chroma_of_row(frame, image, tile, row, rows[row]);
    }
  }
  frame.store(image, target.dst, tile);
}

}  // namespace cudaops::cuda
