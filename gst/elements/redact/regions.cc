#include "elements/redact/regions.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"

namespace cudaops {
namespace {

/// Further out, doubles no longer place an edge to a small part of a pixel.
constexpr double kFurthestCorner = 1e6;

/// NaN for what is no number.
double number_in(const GValue* value) {
  GValue number = G_VALUE_INIT;
  g_value_init(&number, G_TYPE_DOUBLE);
  return g_value_transform(value, &number) ? g_value_get_double(&number) : NAN;
}

}  // namespace

Regions::Regions(const GValue* array) {
  g_value_copy(array, g_value_init(&value_, GST_TYPE_ARRAY));
  for (guint i = 0; i < gst_value_array_get_size(array) && fault_.empty(); ++i) {
    if (const char* fault = add(gst_value_array_get_value(array, i))) {
      fault_ = text("Region ", i + 1, " of the regions property ", fault,
                    ". Write boxes as <x,y,width,height> and polygons as <x,y,x,y,x,y,...>, in "
                    "fractions of the picture, as in regions=\"<<0,0,0.25,0.5>>\".");
    }
  }
}

const char* Regions::add(const GValue* region) {
  if (!GST_VALUE_HOLDS_ARRAY(region)) return "is not an array";
  const guint size = gst_value_array_get_size(region);
  if (size < 4 || size % 2 != 0) return "has neither 4 numbers, nor an even number above that";
  std::vector<Point> points;
  for (guint i = 0; i < size; i += 2) {
    const Point point{number_in(gst_value_array_get_value(region, i)),
                      number_in(gst_value_array_get_value(region, i + 1))};
    if (!std::isfinite(point.x) || !std::isfinite(point.y)) return "holds what is no finite number";
    if (size > 4 && std::max(std::abs(point.x), std::abs(point.y)) > kFurthestCorner)
      return "has a corner beyond the limit, a million times the picture's size";
    points.push_back(point);
  }
  if (size == 4) {
    if (points[1].x < 0 || points[1].y < 0) return "has a negative size";
    points[1] = {points[0].x + points[1].x, points[0].y + points[1].y};
  } else {
    polygon_corners_ += points.size();
  }
  outlines_.push_back(std::move(points));
  return nullptr;
}

std::size_t Regions::first_astray() const {
  const auto found = std::ranges::find_if(outlines_, [](const std::vector<Point>& points) {
    const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
    const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
    return left.x >= 1 || top.y >= 1 || right.x < 0 || bottom.y < 0;
  });
  return found == outlines_.end() ? 0 : found - outlines_.begin() + 1;
}

}  // namespace cudaops
