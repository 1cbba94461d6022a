// Making a layer clear where it has the colour of a green screen.
#pragma once

#include "core/image.h"

namespace cudaops {

/// Chroma is BT.709's, from -0.5 to 0.5. Built by make_chroma_key().
struct ChromaKey {
  float cb;
  float cr;
  float radius;    ///< Nearer to the key than this, a pixel is clear.
  float per_edge;  ///< From there, alpha rises at this slope.
  /// What red, green and blue gain for each unit of the dot product of a pixel's chroma and the
  /// key's.
  std::array<float, 3> despill;

  constexpr bool operator==(const ChromaKey&) const = default;
};

/// `colour` is 0xRRGGBB. Distances are over the square root of 2, so that none exceeds 1.
ChromaKey make_chroma_key(unsigned colour, double similarity, double blend, double spill) noexcept;

/// Keys the part `window` of an image with straight colour.
struct KeyArgs {
  Image src;
  ChromaKey key;
  Rect window;  ///< Snapped.
  Planes dst;   ///< In scaled_format(Model::kRgb), premultiplied, in the same coordinates.
};

}  // namespace cudaops
