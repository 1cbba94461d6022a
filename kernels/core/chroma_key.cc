#include "core/chroma_key.h"

#include <algorithm>

namespace cudaops {
namespace {

/// Between its greatest and least channels, in codes. Below this, a codec's noise hides a hue.
constexpr int kLeastChroma = 32;
/// The distance of a grey from a screen that has a hue.
constexpr double kDistanceOfGrey = 0.4;
/// For one that has none, the distance of a difference of full scale.
constexpr double kDistanceOfFullScale = 3.4;
/// Of the screen's brightness. Darker pixels would have their noise taken for saturation.
constexpr double kDarkestShadow = 0.45;
constexpr double kShadowPerSimilarity = 4;

// With no blend, the roundings of floats must not decide the fate of the key's own colour.
constexpr double kLeastSimilarity = 2e-6;
constexpr double kLeastBlend = 1e-12;

/// No camera gives pure green or blue. They stand for a pale screen, and so for all that are purer.
std::array<int, 3> screen_of(unsigned colour) {
  if (colour == 0x00FF00) return {100, 150, 100};
  if (colour == 0x0000FF) return {100, 100, 150};
  const auto channel = [&](int shift) { return static_cast<int>(colour >> shift & 255); };
  return {channel(16), channel(8), channel(0)};
}

float single(double value) { return static_cast<float>(value); }

}  // namespace

ChromaKey make_chroma_key(unsigned colour, double similarity, double blend, double spill) noexcept {
  similarity = std::max(similarity, kLeastSimilarity);
  blend = std::max(blend, kLeastBlend);
  const std::array<int, 3> screen = screen_of(colour);
  const auto [least, most] = std::ranges::minmax(screen);
  ChromaKey key{.is_neutral = most - least < kLeastChroma};
  if (key.is_neutral) {
    for (int c = 0; c < 3; ++c) key.colour[c] = single(screen[c] / 255.0);
    key.clear_at = single(similarity / kDistanceOfFullScale);
    key.slope = single(kDistanceOfFullScale / blend);
    return key;
  }

  // In the plane where red, green and blue are unit vectors 120 degrees apart, these are the dot
  // and cross products with the screen over its length squared; the latter also over tan 60.
  const double red = (screen[0] - screen[1]) / 255.0;
  const double blue = (screen[2] - screen[1]) / 255.0;
  const double length_squared = red * red - red * blue + blue * blue;
  key.along = {single((red - blue / 2) / length_squared),
               single((blue - red / 2) / length_squared)};
  key.across = {single(blue / 2 / length_squared), single(-red / 2 / length_squared)};

  const double brightness = most / 255.0;
  // Thin dark hair looks like a shadow on the screen, so a tight key keeps both.
  key.darkest =
      single(std::max(1 - kShadowPerSimilarity * similarity, kDarkestShadow) * brightness);
  key.clear_at = single((1 - similarity / kDistanceOfGrey) / brightness);
  key.slope = single(-kDistanceOfGrey * brightness / blend);
  for (int c = 0; c < 3; ++c) key.despill[c] = single(-spill * (screen[c] - least) / 255);
  return key;
}

}  // namespace cudaops
