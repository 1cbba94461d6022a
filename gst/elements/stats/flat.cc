#include "elements/stats/flat.h"

#include <cmath>

namespace cudaops {
namespace {

/// For each channel, the median of three rows' medians of three cells that are spread over the
/// area. A caption does not move it.
template <typename Figures>
auto usual_figures(const Rect& cells, Figures figures) {
  decltype(figures(0)) some[3][3];
  for (int i = 0; i < 9; ++i) {
    const int column = cells.left + (2 * (i % 3) + 1) * cells.width() / 6;
    const int row = cells.top + (2 * (i / 3) + 1) * cells.height() / 6;
    some[i / 3][i % 3] = figures(row * Thumbnail::kColumns + column);
  }
  const auto median = [](const auto& three) {
    auto middle = three[0];
    for (std::size_t c = 0; c < middle.size(); ++c) {
      const auto [low, high] = std::minmax(three[1][c], three[2][c]);
      middle[c] = std::clamp(middle[c], low, high);
    }
    return middle;
  };
  return median(std::array{median(some[0]), median(some[1]), median(some[2])});
}

PointColour usual_colour(const FrameMetrics& frame, const Rect& cells) {
  return usual_figures(cells, [&](int cell) { return frame.colours[cell]; });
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
  const float mean =
      usual_figures(cells, [&](int cell) { return std::array{frame.means[cell]}; })[0];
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
