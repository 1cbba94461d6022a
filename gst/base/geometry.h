// Places and shapes that need not be whole pixels.
#pragma once

#include <algorithm>

#include "core/orientation.h"
#include "memory/video_caps.h"
#include "support/gobject.h"

namespace cudaops {

/// How a picture goes into a box of another shape.
enum class SizingPolicy { kNone, kFit, kFill };

inline GType sizing_policy_type() {
  return register_enum(
      "GstCudaOpsSizingPolicy",
      {{"none", "Stretch the picture to the box"},
       {"keep-aspect-ratio", "Fit it inside the box, and centre it"},
       {"keep-aspect-ratio-with-crop", "Fill the box, and cut the overhang evenly"}});
}

struct Point {
  double x;
  double y;
};

/// As a rule in fractions of a stored frame, so that it outlasts a change of size.
struct Area {
  double left;
  double top;
  double right;
  double bottom;

  double width() const { return right - left; }
  double height() const { return bottom - top; }
  Area grown(double across, double down) const {
    return {left - across, top - down, right + across, bottom + down};
  }
  Area moved(double across, double down) const {
    return {left + across, top + down, right + across, bottom + down};
  }
  bool empty() const { return right <= left || bottom <= top; }
  Area intersection(const Area& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
  Area hull(const Area& other) const {
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }
  /// From the pixels of a frame of this size.
  Area in_fractions(int columns, int rows) const {
    return {left / columns, top / rows, right / columns, bottom / rows};
  }

  bool operator==(const Area&) const = default;
};

inline Area area_of(const Rect& rect) {
  return {1.0 * rect.left, 1.0 * rect.top, 1.0 * rect.right, 1.0 * rect.bottom};
}

/// A stored frame, and how a viewer sees it.
struct FrameShape {
  int width;
  int height;
  double pixel_aspect = 1;
  Orientation orientation;

  Area fractions(const Rect& part) const { return area_of(part).in_fractions(width, height); }
  /// Its width over its height, as it is displayed after this rotation.
  double aspect(Orientation rotation = {}) const {
    const auto [across, down] = rotation.size<double>(width * pixel_aspect, height);
    return across / down;
  }
};

inline FrameShape frame_shape_of(const VideoStream& stream, Orientation orientation = {}) {
  return {stream.shape.width, stream.shape.height, pixel_aspect_of(stream.info), orientation};
}

/// Whether two ratios of width to height are within 2% of each other.
inline bool is_same_shape(double one, double other) {
  constexpr double kTolerance = 1.02;
  return one <= other * kTolerance && other <= one * kTolerance;
}

}  // namespace cudaops
