// Places and shapes that need not be whole pixels.
#pragma once

#include <cmath>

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
using Area = RectOf<double>;

/// From the pixels of a frame of this size.
Area in_fractions(const auto& pixels, int width, int height) {
  return pixels.mapped([](double edge, int size) { return edge / size; }, width, height);
}

/// To the nearest pixels of such a frame.
inline Rect in_pixels(const Area& area, int width = 1, int height = 1) {
  const auto nearest = [](double share, int size) {
    return static_cast<int>(std::lround(std::clamp(share * size, -1e9, 1e9)));
  };
  return area.mapped(nearest, width, height);
}

/// A stored frame, and how a viewer sees it.
struct FrameShape {
  int width;
  int height;
  double pixel_aspect = 1;
  Orientation orientation;

  Area fractions(const Rect& part) const { return in_fractions(part, width, height); }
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
