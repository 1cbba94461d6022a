#include "reference/views.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace reference {
namespace {

double weight_at(const std::string& method, double signed_distance) {
  const double x = std::abs(signed_distance);
  const auto sinc = [](double t) {
    return t == 0 ? 1 : std::sin(std::numbers::pi * t) / (std::numbers::pi * t);
  };
  if (method == "nearest-neighbour") return x < 0.5 || signed_distance == 0.5 ? 1 : 0;
  if (method == "lanczos") return x < 3 ? sinc(x) * sinc(x / 3) : 0;
  if (method != "catrom") return std::max(0.0, 1 - x);
  // Keys' cubic, with a = -1/2.
  const double a = -0.5;
  if (x < 1) return (a + 2) * x * x * x - (a + 3) * x * x + 1;
  return x < 2 ? a * (x * x * x - 5 * x * x + 8 * x - 4) : 0;
}

std::vector<std::pair<int, double>> taps_of(const std::string& method, int from, int to, int output,
                                            std::optional<int> parity) {
  const bool widens = method != "nearest-neighbour" && method != "bilinear";
  const double unit = (widens ? std::max(1.0 * from / to, 1.0) : 1) * (parity ? 2 : 1);
  const double centre = (output + 0.5) * from / to;
  const auto counts = [&](int i) {
    return !parity || from == 1 || (i + output + *parity) % 2 == 0;
  };
  std::vector<std::pair<int, double>> taps;
  double total = 0;
  for (int i = std::max(0, static_cast<int>(centre - 3 * unit) - 1);
       i < from && i < centre + 3 * unit; ++i) {
    const double weight = counts(i) ? weight_at(method, (i + 0.5 - centre) / unit) : 0;
    if (std::abs(weight) < 1e-12) continue;
    taps.emplace_back(i, weight);
    total += weight;
  }
  if (taps.empty()) return {{centre < 1 ? 1 : from - 2, 1}};
  for (auto& tap : taps) tap.second /= total;
  return taps;
}

}  // namespace

View cropped(const View& view, const std::array<int, 4>& cuts) {
  return {view.width - cuts[0] - cuts[1], view.height - cuts[2] - cuts[3],
          [=](int x, int y) { return view.at(x + cuts[0], y + cuts[2]); }};
}

View resized(const View& view, int width, int height, const std::string& method,
             std::optional<Fields> fields) {
  if (width == view.width && height == view.height) return view;
  const auto parity_if = [&](bool applies) {
    return applies ? std::optional(fields->parity) : std::nullopt;
  };
  const auto across = parity_if(fields && fields->are_columns && width != view.width);
  const auto down = parity_if(fields && !fields->are_columns && height != view.height);
  const auto at = [=](int x, int y) {
    Colour sum{};
    const auto columns = taps_of(method, view.width, width, x, across);
    for (const auto& [row, row_weight] : taps_of(method, view.height, height, y, down)) {
      for (const auto& [column, weight] : columns) {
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
