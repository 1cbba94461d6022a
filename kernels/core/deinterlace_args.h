// What the kernels that make a frame of one field are given.
#pragma once

#include "core/image.h"

namespace cudaops {

/// Five fields in a row. The first, the middle and the last have the rows that are kept.
enum FieldId : std::uint8_t { kEarlier, kBefore, kOwn, kAfter, kLater, kFields };

struct DeinterlacePlane {
  /// The frames that hold each field. Their rows are aligned to 128 bytes, and can be read that
  /// far.
  std::array<const std::uint8_t*, kFields> frames{};
  std::ptrdiff_t stride = 0;
  Plane dst;
  int bytes = 0;  ///< Of a row.
  int rows = 0;

  constexpr bool is_edge(int y) const { return y == 0 || y == rows - 1; }

  /// Past an edge, the nearest row of the same field.
  constexpr const std::uint8_t* row(FieldId field, int y) const {
    const int last = rows - 1 - ((rows - 1 - y) & 1);
    return frames[field] + std::max(std::min(std::max(y, y & 1), last), 0) * stride;
  }
};

/// The filter is vertical, so every sample of a row is treated alike, whatever its component.
struct DeinterlaceArgs {
  std::array<DeinterlacePlane, kComponents> planes;
  Sample sample;
  int parity;     ///< Of the rows that are kept.
  bool is_alone;  ///< Only the own field counts.
};

}  // namespace cudaops
