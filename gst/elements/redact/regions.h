// The regions property: boxes and polygons, in fractions of the picture.
#pragma once

#include <gst/gst.h>

#include <string>
#include <vector>

namespace cudaops {

inline constexpr std::size_t kMaxCorners = 65536;

struct Point {
  double x;
  double y;
};

/// It never changes.
class Regions {
 public:
  /// From a GstValueArray, whatever it holds.
  explicit Regions(const GValue* array);
  Regions(const Regions&) = delete;
  Regions& operator=(const Regions&) = delete;
  ~Regions() { g_value_unset(&value_); }

  const GValue* value() const { return &value_; }
  /// Why the value is malformed; empty if it is not.
  const std::string& fault() const { return fault_; }
  /// Two points are opposite corners of a box; more are a polygon's.
  const std::vector<std::vector<Point>>& outlines() const { return outlines_; }
  std::size_t polygon_corners() const { return polygon_corners_; }
  /// The number of the first that lies wholly off the picture, counted from 1; or 0.
  std::size_t first_astray() const;

 private:
  /// Returns the region's fault, or null.
  const char* add(const GValue* region);

  GValue value_ = G_VALUE_INIT;
  std::string fault_;
  std::vector<std::vector<Point>> outlines_;
  std::size_t polygon_corners_ = 0;
};

}  // namespace cudaops
