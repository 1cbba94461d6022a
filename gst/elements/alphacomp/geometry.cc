#include "elements/alphacomp/geometry.h"

#include <cmath>

namespace cudaops::alphacomp {
namespace {

/// In the units of the picture as it is seen, as are the areas here.
struct Extent {
  double width;
  double height;
};

Extent seen_size(const FrameShape& picture) {
  const auto [width, height] =
      picture.orientation.size<double>(picture.width * picture.pixel_aspect, picture.height);
  return {width, height};
}

Extent box_size(const LayerGeometry& placing, Extent own, Extent picture) {
  const double width =
      placing.relative_width > 0 ? placing.relative_width * picture.width : placing.width;
  const double height =
      placing.relative_height > 0 ? placing.relative_height * picture.height : placing.height;
  if (width == 0 && height == 0) return own;
  return {width != 0 ? width : own.width * height / own.height,
          height != 0 ? height : own.height * width / own.width};
}

/// `side` is 0 for the left or top, 1 for the middle, and 2 for the right or bottom.
double near_edge(int side, double offset, double length, double picture) {
  return (picture - length) * side / 2 + (side == 2 ? -offset : offset);
}

Area box_of(const LayerGeometry& placing, Extent own, Extent picture) {
  const Extent size = box_size(placing, own, picture);
  const int point = std::max(static_cast<int>(placing.anchor) - 1, 0);
  const double left = near_edge(point % 3, placing.x + placing.relative_x * picture.width,
                                size.width, picture.width);
  const double top = near_edge(point / 3, placing.y + placing.relative_y * picture.height,
                               size.height, picture.height);
  return {left, top, left + size.width, top + size.height};
}

/// The layer in its own shape, centred on the box.
Area shaped_in(const Area& box, Extent own, SizingPolicy policy) {
  const Extent room{box.width(), box.height()};
  const auto [fits, fills] = std::minmax({room.width / own.width, room.height / own.height});
  const double scale = policy == SizingPolicy::kFit ? fits : fills;
  const double across = (room.width - own.width * scale) / 2;
  const double down = (room.height - own.height * scale) / 2;
  return box.grown(-across, -down);
}

/// At least a pixel each way.
WideRect stored(const Area& seen, const FrameShape& frame) {
  const auto nearest = [](double edge) {
    // A half that doubles have missed by a hair still goes up.
    constexpr double kHalf = 0.5 + 1e-6;
    constexpr double kFarthest = 1e15;
    return static_cast<std::int64_t>(std::floor(std::clamp(edge, -kFarthest, kFarthest) + kHalf));
  };
  const Extent picture = seen_size(frame);
  const Area box = frame.orientation.inverse().apply(seen, picture.width, picture.height);
  const std::int64_t left = nearest(box.left / frame.pixel_aspect);
  const std::int64_t top = nearest(box.top);
  return {left, top, std::max(nearest(box.right / frame.pixel_aspect), left + 1),
          std::max(nearest(box.bottom), top + 1)};
}

Rect within(const WideRect& wide, const FrameShape& frame) {
  const auto held = [](std::int64_t edge, int most) {
    return static_cast<int>(std::clamp<std::int64_t>(edge, 0, most));
  };
  return wide.mapped(held, frame.width, frame.height);
}

}  // namespace

std::optional<Placement> place(const LayerGeometry& placing, const FrameShape& layer,
                               const FrameShape& frame) {
  const Rect crop{placing.crop_left, placing.crop_top, layer.width - placing.crop_right,
                  layer.height - placing.crop_bottom};
  if (crop.empty()) return std::nullopt;
  const bool as_seen = placing.anchor != Anchor::kNone;
  const FrameShape main = as_seen ? frame : FrameShape{frame.width, frame.height};
  const FrameShape kept{crop.width(), crop.height(), as_seen ? layer.pixel_aspect : 1,
                        as_seen ? layer.orientation : Orientation{}};

  const Extent own = seen_size(kept);
  const Area box = box_of(placing, own, seen_size(main));
  const WideRect whole = stored(
      placing.policy == SizingPolicy::kNone ? box : shaped_in(box, own, placing.policy), main);
  Rect area = within(whole, main);
  if (placing.policy == SizingPolicy::kFill)
    area = area.intersection(within(stored(box, main), main));
  return Placement{crop, kept.orientation.then(main.orientation.inverse()), whole, area};
}

}  // namespace cudaops::alphacomp
