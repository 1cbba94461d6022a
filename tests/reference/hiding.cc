#include "reference/hiding.h"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

using Corner = std::array<double, 2>;

double side_of(const Corner& a, const Corner& b, double x, double y) {
  return (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]);
}

/// Whether no axis, nor the line itself, separates the segment from the open square.
bool cuts(const Corner& a, const Corner& b, int x, int y) {
  if (std::max(a[0], b[0]) <= x || std::min(a[0], b[0]) >= x + 1) return false;
  if (std::max(a[1], b[1]) <= y || std::min(a[1], b[1]) >= y + 1) return false;
  const auto [least, most] = std::minmax({side_of(a, b, x, y), side_of(a, b, x + 1, y),
                                          side_of(a, b, x, y + 1), side_of(a, b, x + 1, y + 1)});
  return a == b || (least < 0 && most > 0);
}

double cubic_b_spline(double distance) {
  const double d = std::abs(distance);
  return (std::pow(std::max(2 - d, 0.0), 3) - 4 * std::pow(std::max(1 - d, 0.0), 3)) / 6;
}

}  // namespace

Share share_of(const std::vector<double>& numbers, int x, int y) {
  if (numbers.size() == 4) {
    const auto overlap = [](double from, double size, int at) {
      return std::max(std::min(from + size, at + 1.0) - std::max(from, 1.0 * at), 0.0);
    };
    const double area = overlap(numbers[0], numbers[2], x) * overlap(numbers[1], numbers[3], y);
    return static_cast<Share>((area > 0 ? 1 : 0) + (area == 1 ? 1 : 0));
  }
  int winding = 0;
  for (std::size_t i = 0; i < numbers.size(); i += 2) {
    const Corner a{numbers[i], numbers[i + 1]};
    const Corner b{numbers[(i + 2) % numbers.size()], numbers[(i + 3) % numbers.size()]};
    if (cuts(a, b, x, y)) return Share::kPart;
    const double side = side_of(a, b, x + 0.5, y + 0.5);
    if (a[1] <= y + 0.5 && b[1] > y + 0.5 && side > 0) ++winding;
    if (a[1] > y + 0.5 && b[1] <= y + 0.5 && side < 0) --winding;
  }
  return winding != 0 ? Share::kWhole : Share::kNone;
}

std::map<std::size_t, HiddenSample> hidden_samples(const Picture& picture, const PixelSet& hidden) {
  std::map<std::size_t, HiddenSample> samples;
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 0; x < picture.width(); ++x) {
      if (!hidden(x, y)) continue;
      for (int c = 0; c < picture.components(); ++c)
        samples.insert({picture.address(c, x, y), {c, x, y}});
    }
  }
  return samples;
}

BlockMeans::BlockMeans(const Picture& picture, int block) : picture_(picture), block_(block) {
  std::map<std::array<int, 3>, std::array<double, 2>> totals;
  for (const auto& [address, sample] : hidden_samples(picture, [](int, int) { return true; })) {
    auto& [sum, count] = totals[{sample.component, sample.x / block, sample.y / block}];
    sum += picture.code(sample.component, sample.x, sample.y);
    ++count;
  }
  for (const auto& [key, total] : totals)
    means_[key] = static_cast<int>(std::lround(total[0] / total[1]));
}

int BlockMeans::pixelated(const HiddenSample& sample) const {
  return means_.at({sample.component, sample.x / block_, sample.y / block_});
}

double BlockMeans::blurred(const HiddenSample& sample) const {
  const int c = sample.component;
  const int wide = 1 << picture_.info().finfo->w_sub[c];
  const int tall = 1 << picture_.info().finfo->h_sub[c];
  const int column = sample.x / wide;
  const bool has_fields = tall > 1 && GST_VIDEO_INFO_IS_INTERLACED(&picture_.info());
  const int row = has_fields ? sample.y / 4 * 2 + sample.y % 2 : sample.y / tall;
  const double u = (column + 0.5) * wide / block_ - 0.5;
  const double v = (row + 0.5) * tall / block_ - 0.5;
  double sum = 0;
  for (int j = static_cast<int>(v) - 2; j <= v + 2; ++j) {
    for (int i = static_cast<int>(u) - 2; i <= u + 2; ++i) {
      sum += cubic_b_spline(u - i) * cubic_b_spline(v - j) *
             means_.at({c, std::clamp(i, 0, (picture_.width() - 1) / block_),
                        std::clamp(j, 0, (picture_.height() - 1) / block_)});
    }
  }
  return sum;
}

}  // namespace reference
