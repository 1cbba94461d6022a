#include "elements/redact/regions.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "support/error.h"

namespace cudaops {
namespace {

/// Reads nested lists of numbers, as GStreamer or JSON writes them. Throws std::invalid_argument.
class ListReader {
 public:
  explicit ListReader(std::string_view text) : size_(text.size()), rest_(text) {}

  /// Calls read_item() at each item.
  template <typename ReadItem>
  void list(ReadItem read_item) {
    const char* closing = take("<") ? ">" : take("[") ? "]" : nullptr;
    if (closing == nullptr) expected("< or [");
    if (take(closing)) return;
    do {
      read_item();
    } while (take(","));
    if (!take(closing)) expected(text("a comma or ", closing));
  }

  double number() {
    // As gst_value_serialize() writes them.
    for (const char* type : {"(double)", "(float)", "(int)"}) take(type);
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc() || !std::isfinite(value)) expected("a number");
    rest_.remove_prefix(end - rest_.begin());
    return value;
  }

  void end() {
    take("");
    if (!rest_.empty()) expected("its end");
  }

 private:
  bool take(std::string_view word) {
    const auto skip_spaces = [&] {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    };
    skip_spaces();
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    skip_spaces();
    return true;
  }

  [[noreturn]] void expected(const std::string& what) const {
    throw std::invalid_argument(
        text("The regions property needs ", what, " at character ", size_ - rest_.size() + 1));
  }

  std::size_t size_;
  std::string_view rest_;
};

/// Twice the area of a triangle, with a sign for the way round.
double turning(Point a, Point b, Point c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

bool is_on_one_line(const std::vector<Point>& corners) {
  constexpr double kRoundingError = 1e-14;
  const Point first = corners[0];
  const Point farthest = std::ranges::max(
      corners, {}, [&](Point one) { return std::hypot(one.x - first.x, one.y - first.y); });
  return std::ranges::all_of(
      corners, [&](Point one) { return std::abs(turning(first, farthest, one)) < kRoundingError; });
}

/// Either an edge runs through the picture, or all of that is on the same side as its centre.
bool meets_picture(const std::vector<Point>& corners) {
  constexpr std::array<Point, 4> kPicture{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
  int winding = 0;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Point a = corners[i];
    const Point b = corners[(i + 1) % corners.size()];
    const auto lies = [&](int side) {
      return std::ranges::any_of(kPicture,
                                 [&](Point one) { return side * turning(a, b, one) > 0; });
    };
    if (std::max(a.x, b.x) > 0 && std::min(a.x, b.x) < 1 && std::max(a.y, b.y) > 0 &&
        std::min(a.y, b.y) < 1 && lies(1) && lies(-1))
      return true;
    if ((a.y <= 0.5) != (b.y <= 0.5) && (turning(a, b, {0.5, 0.5}) > 0) == (a.y < b.y))
      winding += a.y < b.y ? 1 : -1;
  }
  return winding != 0;
}

}  // namespace

Regions::Regions(std::string text) : text_(std::move(text)) {
  try {
    ListReader reader(text_);
    reader.list([&] {
      std::vector<double> numbers;
      reader.list([&] { numbers.push_back(reader.number()); });
      if (const char* fault = add(numbers)) {
        throw std::invalid_argument(
            cudaops::text("Region ", outlines_.size() + 1, " of the regions property ", fault));
      }
    });
    reader.end();
  } catch (const std::invalid_argument& fault) {
    fault_ = cudaops::text(fault.what(),
                           ". Write boxes as <x,y,width,height> and polygons as <x,y,x,y,x,y,...>, "
                           "in fractions of the "
                           "picture, as in regions=\"<<0,0,0.25,0.5>,<0.5,0.5,1,0.5,1,1>>\".");
  }
}

const char* Regions::add(const std::vector<double>& numbers) {
  if (std::ranges::any_of(numbers, [](double one) { return one < -1 || one > 2; }))
    return "has a number outside -1 to 2, as pixels and decimal commas give";
  if (numbers.size() < 4 || numbers.size() % 2 != 0)
    return "has neither 4 numbers, nor an even number above that";
  std::vector<Point> points;
  for (std::size_t i = 0; i < numbers.size(); i += 2)
    points.push_back({numbers[i], numbers[i + 1]});
  const bool is_box = points.size() == 2;
  if (is_box) points[1] = {points[0].x + points[1].x, points[0].y + points[1].y};
  const auto [from, to] = std::pair(points[0], points[1]);
  if (is_box ? to.x <= from.x || to.y <= from.y : is_on_one_line(points)) return "has no area";
  if (!meets_picture(is_box ? std::vector{from, {to.x, from.y}, to, {from.x, to.y}} : points))
    return "lies wholly off the picture";
  polygon_corners_ += is_box ? 0 : points.size();
  outlines_.push_back(std::move(points));
  return nullptr;
}

}  // namespace cudaops
