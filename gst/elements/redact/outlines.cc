#include "elements/redact/outlines.h"

#include <bit>
#include <cmath>
#include <utility>

namespace cudaops {
namespace {

/// 0.1 of 1920 pixels is 192, though a double makes it a hair more.
constexpr double kHair = 1e-6;

constexpr auto round_down = [](double place, int limit) {
  return static_cast<int>(std::clamp<double>(place + kHair, 0, limit));
};

constexpr auto round_up = [](double place, int limit) {
  return limit - round_down(limit - place, limit);
};

/// A bit for each pixel of some rows.
class Bits {
 public:
  Bits(int width, int rows) : words_in_row_(width / 64 + 1), words_(words_in_row_ * rows) {}

  void set(int y, int begin, int end, bool on) {
    for (int word = begin / 64; begin < end; ++word, begin = word * 64) {
      const int count = std::min(end, (word + 1) * 64) - begin;
      const std::uint64_t bits = ~std::uint64_t{0} >> (64 - count) << begin % 64;
      std::uint64_t& held = words_[y * words_in_row_ + word];
      held = on ? held | bits : held & ~bits;
    }
  }

  /// Moves the bits of a single row to row y.
  void take(Bits& row, int y) {
    for (std::size_t i = 0; i < words_in_row_; ++i)
      words_[y * words_in_row_ + i] |= std::exchange(row.words_[i], 0);
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      const auto y = static_cast<int>(i / words_in_row_);
      const auto first = static_cast<int>(i % words_in_row_ * 64);
      for (std::uint64_t bits = words_[i]; bits != 0; bits &= bits - 1)
        visit(first + std::countr_zero(bits), y);
    }
  }

 private:
  std::size_t words_in_row_;
  std::vector<std::uint64_t> words_;
};

struct Edge {
  Point top;
  Point bottom;
  int winding;

  double x_at(double y) const {
    return top.x + (bottom.x - top.x) * ((y - top.y) / (bottom.y - top.y));
  }

  /// The pixels of row y through which it runs.
  Range in_row(int y, int width) const {
    const double enters = top.y < y ? x_at(y) : top.x;
    const double leaves = bottom.y > y + 1 ? x_at(y + 1) : bottom.x;
    return {round_down(std::min(enters, leaves), width), round_up(std::max(enters, leaves), width)};
  }
};

/// A pixel through which no edge runs is wholly on the side that its centre is.
class PolygonFiller {
 public:
  PolygonFiller(int width, int height, Partly partly)
      : width_(width), height_(height), partly_(partly), windings_(width + 1) {}

  void add(const std::vector<Point>& corners) {
    std::vector<Edge> waiting;
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const Point from = corners[i];
      const Point to = corners[(i + 1) % corners.size()];
      waiting.push_back(from.y <= to.y ? Edge{from, to, 1} : Edge{to, from, -1});
    }
    std::ranges::sort(waiting, std::greater(), [](const Edge& edge) { return edge.top.y; });
    std::vector<Edge> active;
    for (int y = round_down(waiting.back().top.y, height_);
         y < height_ && !(waiting.empty() && active.empty()); ++y) {
      for (; !waiting.empty() && waiting.back().top.y + kHair < y + 1; waiting.pop_back())
        active.push_back(waiting.back());
      std::erase_if(active, [&](const Edge& edge) { return edge.bottom.y - kHair <= y; });
      fill_row(active, y);
    }
  }

  std::shared_ptr<const PolygonCoverage> shapes() const {
    PolygonCoverage shapes{std::vector<std::uint32_t>(std::size_t{1} * width_ * bands_in(height_))};
    covered_.for_each([&](int x, int y) {
      shapes.coverage[y / kBandRows * width_ + x] |= 1U << y % kBandRows;
      shapes.bounds = shapes.bounds.hull({x, y, x + 1, y + 1});
    });
    return shapes.bounds.empty() ? nullptr
                                 : std::make_shared<const PolygonCoverage>(std::move(shapes));
  }

 private:
  void fill_row(const std::vector<Edge>& edges, int y) {
    const double middle = y + 0.5;
    // Counted at their pixels rather than sorted, as there may be more edges than pixels.
    for (const Edge& edge : edges) {
      if (edge.top.y > middle || edge.bottom.y <= middle) continue;
      const int x = round_down(edge.x_at(middle) + 0.5, width_);
      windings_[x] += edge.winding;
      crossed_.set(0, x, x + 1, true);
    }
    int winding = 0;
    int begin = 0;
    crossed_.for_each([&](int x, int /*y*/) {
      if (winding != 0) row_.set(0, begin, x, true);
      winding += std::exchange(windings_[x], 0);
      begin = x;
    });
    crossed_.set(0, 0, width_ + 1, false);
    for (const Edge& edge : edges) {
      const Range pixels = edge.in_row(y, width_);
      row_.set(0, pixels.begin, pixels.end, partly_ == Partly::kCovered);
    }
    covered_.take(row_, y);
  }

  int width_;
  int height_;
  Partly partly_;
  std::vector<int> windings_;
  Bits crossed_{width_, 1};
  Bits row_{width_, 1};
  Bits covered_{width_, height_};
};

}  // namespace

void add_box(Point from, Point to, int width, int height, Partly partly, std::vector<Box>& boxes) {
  if (from.x == to.x || from.y == to.y) return;
  const auto rounded = [&](auto near, auto far) {
    return Rect{near(std::min(from.x, to.x), width), near(std::min(from.y, to.y), height),
                far(std::max(from.x, to.x), width), far(std::max(from.y, to.y), height)};
  };
  const Rect box =
      partly == Partly::kCovered ? rounded(round_down, round_up) : rounded(round_up, round_down);
  if (!box.empty()) boxes.push_back(Box::of(box));
}

void merge_boxes(std::vector<Box>& boxes, std::size_t most, int width, int height) {
  // A row of n cells has at most (n + 1) / 2 runs.
  const int cells = std::max(static_cast<int>(std::sqrt(2.0 * static_cast<double>(most))) - 1, 1);
  const int across = divide_up(width, cells);
  const int down = divide_up(height, cells);
  Bits covered(cells, cells);
  for (const Box& box : std::exchange(boxes, {})) {
    for (int y = box.top / down; y * down < box.bottom; ++y)
      covered.set(y, box.left / across, divide_up<int>(box.right, across), true);
  }
  covered.for_each([&](int x, int y) {
    const Box cell =
        Box::of(Rect{x * across, y * down, (x + 1) * across, (y + 1) * down}.intersection(
            {0, 0, width, height}));
    if (!boxes.empty() && boxes.back().top == cell.top && boxes.back().right == cell.left) {
      boxes.back().right = cell.right;
    } else {
      boxes.push_back(cell);
    }
  });
}

Covering cover(const Regions& regions, int width, int height, Orientation rotation, Partly partly) {
  Covering covering;
  std::optional<PolygonFiller> filler;
  for (std::vector<Point> points : regions.outlines()) {
    for (Point& point : points) {
      const auto [x, y] = rotation.size(point.x, point.y);
      point = {(rotation.flips_x ? 1 - x : x) * width, (rotation.flips_y ? 1 - y : y) * height};
    }
    const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
    const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
    covering.widest = std::max(covering.widest, std::min(right.x - left.x, bottom.y - top.y));
    if (points.size() == 2) {
      add_box(points[0], points[1], width, height, partly, covering.boxes);
      continue;
    }
    if (!filler) filler.emplace(width, height, partly);
    filler->add(points);
  }
  if (filler) covering.shapes = filler->shapes();
  return covering;
}

}  // namespace cudaops
