// Rectangles that kernels are given by the thousand.
#pragma once

#include "core/image.h"

namespace cudaops {

inline constexpr int kMaxBoxes = 4096;

/// A Rect within a frame, in half the bytes.
struct alignas(8) Box {
  std::uint16_t left;
  std::uint16_t top;
  std::uint16_t right;
  std::uint16_t bottom;

  static constexpr Box of(const Rect& rect) {
    return {static_cast<std::uint16_t>(rect.left), static_cast<std::uint16_t>(rect.top),
            static_cast<std::uint16_t>(rect.right), static_cast<std::uint16_t>(rect.bottom)};
  }

  constexpr Rect rect() const { return {left, top, right, bottom}; }
  constexpr bool operator==(const Box&) const = default;
};

inline constexpr std::size_t kBoxScratchBytes = kMaxBoxes * sizeof(Box);

}  // namespace cudaops
