// What size a picture is given, and where it lies in the frame. Pure arithmetic.
#pragma once

#include <functional>

#include "base/geometry.h"

namespace cudaops::resize {

struct Size {
  int width;
  int height;

  bool operator==(const Size&) const = default;
};

/// A part of a stored frame, and how it is to be rotated.
struct Cutout {
  Rect crop;
  Orientation orientation;
  double pixel_aspect = 1;

  bool operator==(const Cutout&) const = default;
};

/// The nearest length that downstream takes.
using Nearest = std::function<int(int)>;

/// Keeps the displayed shape, and the stored rows if it can. Sides are multiples of `unit`, where
/// that is allowed.
Size choose_size(const Cutout& cutout, double pixel_aspect, Size unit, const Nearest& width,
                 const Nearest& height);

struct Layout {
  Rect crop;   ///< The stored pixels that show.
  Rect place;  ///< What they fill. Its edges are the frame's, or at multiples of the unit.
};

/// A shape that is the frame's but for rounding gets no border and loses no pixel.
Layout fit_into(const Cutout& cutout, Size frame, double pixel_aspect, Size unit,
                SizingPolicy policy);

}  // namespace cudaops::resize
