// Thousands of small pictures, such as a detector's labels, laid with `over` in one pass.
#pragma once

#include "core/pixel_args.h"

namespace cudaops {

inline constexpr int kMaxSprites = 4096;

/// A Layer cut down to what such pictures need, so that a list of them is quick to send.
struct Sprite {
  Rect area;     ///< Not empty, and within the frame.
  Plane pixels;  ///< From the area's corner; aligned to a pixel.
  Opacity opacity;
  AlphaMode alpha_mode;  ///< No matte.
  bool is_deep;          ///< RGBA64_LE; else BGRA.
};

/// The format and coding of sprites, by `is_deep`.
using SpriteShapes = std::array<Image, 2>;

const SpriteShapes& sprite_shapes() noexcept;

struct SpriteArgs {
  Canvas canvas;                    ///< In place.
  FrameAlpha alpha;                 ///< It converts nothing.
  std::span<const Sprite> sprites;  ///< Bottom first, in host memory.
  Rect area;                        ///< Holds them all.
  void* scratch;                    ///< kSpriteScratchBytes.
};

inline constexpr std::size_t kSpriteScratchBytes = kMaxSprites * sizeof(Sprite);

}  // namespace cudaops
