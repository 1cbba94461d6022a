// The eight ways in which a picture can be turned or mirrored.
#pragma once

#include <utility>

#include "core/image.h"

namespace cudaops {

/// Columns and rows change places first; then the result is mirrored.
struct Orientation {
  bool transposes = false;
  bool flips_x = false;
  bool flips_y = false;

  constexpr bool turns() const { return transposes || flips_x || flips_y; }

  constexpr Orientation inverse() const {
    return transposes ? Orientation{true, flips_y, flips_x} : *this;
  }

  constexpr Orientation then(Orientation next) const {
    return {transposes != next.transposes, (next.transposes ? flips_y : flips_x) != next.flips_x,
            (next.transposes ? flips_x : flips_y) != next.flips_y};
  }

  /// The width and height that a picture comes to have.
  template <typename T>
  constexpr std::pair<T, T> size(T width, T height) const {
    return {transposes ? height : width, transposes ? width : height};
  }

  /// Where a part of a picture of this width and height comes to lie. Box has Rect's four fields.
  template <typename Box, typename T>
  constexpr Box apply(const Box& part, T width, T height) const {
    const auto [across, down] = size(width, height);
    const Box box = transposes ? Box{part.top, part.left, part.bottom, part.right} : part;
    return {flips_x ? across - box.right : box.left, flips_y ? down - box.bottom : box.top,
            flips_x ? across - box.left : box.right, flips_y ? down - box.top : box.bottom};
  }

  constexpr bool operator==(const Orientation&) const = default;
};

/// Turns one plane, or one component, by moving its cells of `bytes` bytes as they are.
struct TurnArgs {
  Plane src;
  int src_step;
  Subsampling src_shift;  ///< A source cell is repeated over this many of the result's.
  bool src_interlaced;
  Rect crop;  ///< The part of the source that is turned, in the result's units.
  Orientation orientation;
  Plane dst;
  Rect window;  ///< The part of the result to write.
  int bytes;

  constexpr const std::uint8_t* source_of(int x, int y) const {
    const auto [width, height] = orientation.size(crop.width(), crop.height());
    const Rect cell = orientation.inverse().apply(Rect{x, y, x + 1, y + 1}, width, height);
    const int row = crop.top + cell.top;
    return src.row(src_shift.y == 0 ? row : chroma_row_of(row, src_interlaced)) +
           ((crop.left + cell.left) >> src_shift.x) * src_step;
  }
};

}  // namespace cudaops
