#include "elements/stats/flat.h"

#include <cmath>

namespace cudaops {
namespace {

/// The median of a few cells that are spread over the area, so that a caption does not move it.
template <typename Figure>
float usual_figure(const Rect& cells, Figure figure) {
  constexpr int kSide = 3;
  std::array<float, kSide * kSide> some{};
  for (int i = 0; i < kSide * kSide; ++i) {
    const int column = cells.left + (2 * (i % kSide) + 1) * cells.width() / (2 * kSide);
    const int row = cells.top + (2 * (i / kSide) + 1) * cells.height() / (2 * kSide);
    some[i] = figure(row * Thumbnail::kColumns + column);
  }
  std::ranges::nth_element(some, some.begin() + some.size() / 2);
  return some[some.size() / 2];
}

PointColour usual_colour(const FrameMetrics& frame, const Rect& cells) {
  PointColour colour{};
  for (int c = 0; c < 3; ++c)
    colour[c] = usual_figure(cells, [&](int cell) { return frame.colours[cell][c]; });
  return colour;
}

template <typename Test>
bool holds_for_share(const Rect& cells, double share, Test test) {
  auto spare = static_cast<int>((1 - share) * cells.width() * cells.height());
  for (int row = cells.top; row < cells.bottom; ++row) {
    for (int column = cells.left; column < cells.right; ++column) {
      if (!test(row * Thumbnail::kColumns + column) && --spare < 0) return false;
    }
  }
  return true;
}

}  // namespace

bool is_black(const FrameMetrics& frame, double dark_level, double black_share) {
  // Pure blue has a luma of only 0.07. A dark picture may have this much tint.
  constexpr double kTint = 0.1;
  return frame.dark >= black_share &&
         (!frame.is_luma || std::ranges::max(usual_colour(frame, kAllCells)) <= dark_level + kTint);
}

bool is_flat(const FrameMetrics& frame, const Rect& cells) {
  // Means show faint shapes under noise. Points show colour, and detail that is finer than a cell.
  constexpr float kMeanTolerance = 0.015F;
  constexpr float kPointTolerance = 0.1F;
  // The rest is room for a caption such as "No signal".
  constexpr double kShareOfMeans = 0.9;
  constexpr double kShareOfPoints = 0.98;
  const float mean = usual_figure(cells, [&](int cell) { return frame.means[cell]; });
  if (!holds_for_share(cells, kShareOfMeans, [&](int cell) {
        return std::abs(frame.means[cell] - mean) <= kMeanTolerance;
      }))
    return false;
  const PointColour usual = usual_colour(frame, cells);
  return holds_for_share(cells, kShareOfPoints, [&](int cell) {
    return std::ranges::equal(frame.colours[cell], usual, [](float own, float other) {
      return std::abs(own - other) <= kPointTolerance;
    });
  });
}

}  // namespace cudaops
