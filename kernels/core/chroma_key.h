// Making a layer clear where it has the colour of a green screen.
#pragma once

#include <array>

namespace cudaops {

/// A colour-difference keyer, built by make_chroma_key(). A pixel's *excess* is how much of the
/// screen's hue it holds: 1 in the screen's colour, and 0 in a grey or 60 degrees from that hue.
struct ChromaKey {
  /// The screen has too little hue for that. Pixels go by their greatest difference from `colour`.
  bool is_neutral;
  std::array<float, 3> colour;
  /// The excess is along - |across|. These are their weights for R - G and B - G.
  std::array<float, 2> along;
  std::array<float, 2> across;
  /// A pixel's saturation is its excess over its greatest channel, or over this if that is less.
  float darkest;
  float clear_at;                ///< The saturation, or the difference, at which alpha leaves 0.
  float slope;                   ///< Of alpha, from there.
  std::array<float, 3> despill;  ///< What red, green and blue gain for each unit of excess.

  constexpr bool operator==(const ChromaKey&) const = default;
};

/// `colour` is 0xRRGGBB. docs/graphics.md defines the rest.
ChromaKey make_chroma_key(unsigned colour, double similarity, double blend, double spill) noexcept;

}  // namespace cudaops
