// Where a layer lands. Pure arithmetic: no pads, pixels or time.
#pragma once

#include <optional>

#include "base/geometry.h"

namespace cudaops::alphacomp {

/// After kNone, row by row.
enum class Anchor {
  kNone,
  kTopLeft,
  kTop,
  kTopRight,
  kLeft,
  kCenter,
  kRight,
  kBottomLeft,
  kBottom,
  kBottomRight
};

/// The pad properties of these names.
struct LayerGeometry {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  Anchor anchor = Anchor::kNone;
  double relative_x = 0;
  double relative_y = 0;
  double relative_width = 0;
  double relative_height = 0;
  SizingPolicy policy = SizingPolicy::kNone;
  int crop_left = 0;
  int crop_right = 0;
  int crop_top = 0;
  int crop_bottom = 0;
};

/// A Rect that may lie far outside any frame.
using WideRect = RectOf<std::int64_t>;

struct Placement {
  Rect crop;             ///< The layer's stored pixels that are used.
  Orientation rotation;  ///< From there to the main stream's stored frame.
  WideRect whole;  ///< What they are scaled to fill, in that frame. It may be beyond the limit.
  Rect area;       ///< What shows of it; may be empty.
};

/// Nothing for a layer that is cropped away.
std::optional<Placement> place(const LayerGeometry& placing, const FrameShape& layer,
                               const FrameShape& frame);

}  // namespace cudaops::alphacomp
