// The eight ways in which a picture can be rotated or flipped.
#pragma once

#include <utility>

#include "core/image.h"

namespace cudaops {

/// Columns and rows change places first; then the result is mirrored.
struct Orientation {
  bool transposes = false;
  bool flips_x = false;
  bool flips_y = false;

  constexpr bool rotates() const { return transposes || flips_x || flips_y; }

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

/// Rotates one plane, or one component, by moving its cells of `bytes` bytes as they are.
struct RotatedPlane {
  Plane src;
  int src_step;
  Subsampling src_shift;  ///< A source cell is repeated over this many of the result's.
  bool src_interlaced;
  Rect crop;    ///< The part of the source that is rotated, in the result's units.
  Rect bounds;  ///< Of the source, in those. Its last column and row stand for any beyond them.
  Orientation orientation;
  Plane dst;
  Rect window;  ///< The part of the result to write.
  int bytes;

  /// Where a part of the result comes from.
  constexpr Rect origin_of(const Rect& part) const {
    const auto [width, height] = orientation.size(crop.width(), crop.height());
    return orientation.inverse().apply(part, width, height).moved(crop.left, crop.top);
  }

  constexpr const std::uint8_t* source_of(int x, int y) const {
    const Rect cell = origin_of({x, y, x + 1, y + 1});
    const int row = std::min(cell.top, bounds.bottom - 1);
    return src.row(src_shift.y == 0 ? row : chroma_row_of(row, src_interlaced)) +
           (std::min(cell.left, bounds.right - 1) >> src_shift.x) * src_step;
  }
};

struct RotateArgs {
  std::array<RotatedPlane, kComponents> planes;  ///< The first is the largest.
  int count = 0;
};

}  // namespace cudaops
