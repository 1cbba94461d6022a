#include "reference/views.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace reference {
namespace {

std::vector<std::pair<int, double>> triangle_taps(int from, int to, int output) {
  const double scale = static_cast<double>(from) / to;
  const double support = std::max(scale, 1.0);
  const double centre = (output + 0.5) * scale;
  std::vector<std::pair<int, double>> taps;
  double total = 0;
  for (int i = std::max(0, static_cast<int>(centre - support) - 1);
       i < from && i < centre + support; ++i) {
    const double weight = 1 - std::abs(i + 0.5 - centre) / support;
    if (weight < 1e-12) continue;
    taps.emplace_back(i, weight);
    total += weight;
  }
  for (auto& tap : taps) tap.second /= total;
  return taps;
}

}  // namespace

View cropped(const View& view, const std::array<int, 4>& cuts) {
  return {view.width - cuts[0] - cuts[1], view.height - cuts[2] - cuts[3],
          [=](int x, int y) { return view.at(x + cuts[0], y + cuts[2]); }};
}

View resized(const View& view, int width, int height) {
  if (width == view.width && height == view.height) return view;
  const auto at = [=](int x, int y) {
    Colour sum{};
    for (const auto& [row, row_weight] : triangle_taps(view.height, height, y)) {
      for (const auto& [column, weight] : triangle_taps(view.width, width, x)) {
        const Colour tap = view.at(column, row);
        for (int c = 0; c < 4; ++c) sum[c] += row_weight * weight * tap[c];
      }
    }
    return sum;
  };
  return {width, height, at};
}

const std::vector<std::string> kOrientationTags{
    "rotate-0",      "rotate-90",      "rotate-180",      "rotate-270",
    "flip-rotate-0", "flip-rotate-90", "flip-rotate-180", "flip-rotate-270"};

const std::vector<std::string>& orientation_tags() { return kOrientationTags; }

bool swaps_sides(const std::string& tag) { return tag.ends_with("90") || tag.ends_with("270"); }

/// The picture is mirrored left to right if the tag says so, and then turned clockwise.
std::array<int, 2> seen_place(const std::string& tag, int x, int y, int width, int height) {
  if (tag.starts_with("flip")) x = width - 1 - x;
  for (int degrees = std::stoi(tag.substr(tag.rfind('-') + 1)); degrees > 0; degrees -= 90) {
    x = height - 1 - std::exchange(y, x);
    std::swap(width, height);
  }
  return {x, y};
}

View as_seen(const View& stored, const std::string& tag) {
  if (tag == "rotate-0") return stored;
  const int width = swaps_sides(tag) ? stored.height : stored.width;
  std::vector<Colour> seen(static_cast<std::size_t>(stored.width) * stored.height);
  for (int i = 0; i < stored.width * stored.height; ++i) {
    const auto [x, y] =
        seen_place(tag, i % stored.width, i / stored.width, stored.width, stored.height);
    seen[y * width + x] = stored.at(i % stored.width, i / stored.width);
  }
  return {width, stored.width * stored.height / width,
          [seen, width](int x, int y) { return seen[y * width + x]; }};
}

}  // namespace reference
