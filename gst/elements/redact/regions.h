// The regions property: boxes and polygons, in fractions of the picture.
#pragma once

#include <string>
#include <vector>

#include "base/geometry.h"

namespace cudaops {

inline constexpr std::size_t kMaxCorners = 65536;

/// It never changes.
class Regions {
 public:
  explicit Regions(std::string text);

  const std::string& text() const { return text_; }
  /// Why the text is faulty; empty if it is not.
  const std::string& fault() const { return fault_; }
  /// Two points are opposite corners of a box; more are a polygon's.
  const std::vector<std::vector<Point>>& outlines() const { return outlines_; }
  std::size_t polygon_corners() const { return polygon_corners_; }

 private:
  /// Returns the region's fault, or null.
  const char* add(const std::vector<double>& numbers);

  std::string text_;
  std::string fault_;
  std::vector<std::vector<Point>> outlines_;
  std::size_t polygon_corners_ = 0;
};

}  // namespace cudaops
