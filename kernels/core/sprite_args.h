// Thousands of small pictures, such as a detector's labels, laid with `over` in one pass.
#pragma once

#include "core/box.h"
#include "core/pixel_args.h"

namespace cudaops {

inline constexpr int kMaxSprites = kMaxBoxes;

/// A Layer cut down to what such pictures need. It leaves out the area, as labels move far more
/// often than they change.
struct Sprite {
  Plane pixels;  ///< From the area's corner; aligned to a pixel.
  Opacity opacity;
  AlphaMode alpha_mode;  ///< No matte.
  bool is_deep;          ///< RGBA64_LE; else BGRA.

  constexpr bool operator==(const Sprite&) const = default;
};

/// The format and coding of sprites, by `is_deep`.
using SpriteShapes = std::array<Image, 2>;

const SpriteShapes& sprite_shapes() noexcept;

struct SpriteArgs {
  Target target;               ///< In place.
  FrameAlpha alpha;            ///< It converts nothing.
  std::span<const Box> areas;  ///< Bottom first, in host memory. Not empty, and within the frame.
  const Sprite* sprites;       ///< One for each of those.
  Rect area;                   ///< Holds them all.
  void* scratch;               ///< kBoxScratchBytes.
};

}  // namespace cudaops
