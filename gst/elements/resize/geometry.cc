#include "elements/resize/geometry.h"

#include <cmath>

namespace cudaops::resize {
namespace {

/// In pixels of this aspect, with as many stored rows as it has.
std::pair<double, double> natural_size(const Cutout& cutout, double pixel_aspect) {
  const double stored_aspect = cutout.orientation.transposes ? 1 / pixel_aspect : pixel_aspect;
  return cutout.orientation.size<double>(cutout.crop.width() * cutout.pixel_aspect / stored_aspect,
                                         cutout.crop.height());
}

/// Halves go down, so that an odd side is not enlarged.
int nearest_multiple(double length, int unit) {
  constexpr double kHalf = 0.5 + 1e-6;
  constexpr double kMostUnits = 1 << 28;
  return unit * static_cast<int>(std::clamp(std::ceil(length / unit - kHalf), 1.0, kMostUnits));
}

/// Of a span of about this length in the middle of `room`.
std::pair<int, int> centred(double length, int room, int unit) {
  const int rounded = nearest_multiple(length, unit);
  if (rounded >= room) return {0, room};
  const int start = (room - rounded) / 2 / unit * unit;
  return {start, start + rounded};
}

/// The largest rectangle of a shape, in the middle of a frame.
Rect inscribed(double shape, Size frame, Size unit) {
  const auto [left, right] = centred(frame.height * shape, frame.width, unit.width);
  const auto [top, bottom] = centred(frame.width / shape, frame.height, unit.height);
  return shape * frame.height < frame.width ? Rect{left, 0, right, frame.height}
                                            : Rect{0, top, frame.width, bottom};
}

}  // namespace

Size choose_size(const Cutout& cutout, double pixel_aspect, Size unit, const Nearest& width,
                 const Nearest& height) {
  const auto allowed = [](double length, int step, const Nearest& nearest) {
    const int first = nearest(nearest_multiple(length, step));
    const int second = nearest(nearest_multiple(first, step));
    return second % step == 0 ? second : first;
  };
  const auto [across, down] = natural_size(cutout, pixel_aspect);
  const int rows = allowed(down, unit.height, height);
  const double wanted = rows == nearest_multiple(down, unit.height) ? across : across * rows / down;
  const int columns = allowed(wanted, unit.width, width);
  if (columns == nearest_multiple(wanted, unit.width)) return {columns, rows};
  return {columns, allowed(down * columns / across, unit.height, height)};
}

Layout fit_into(const Cutout& cutout, Size frame, double pixel_aspect, Size unit,
                SizingPolicy policy) {
  const auto [across, down] = natural_size(cutout, pixel_aspect);
  const double shape = across / down;
  const Rect whole{0, 0, frame.width, frame.height};
  const double slack_x = unit.width / 2.0;
  const double slack_y = unit.height / 2.0;
  const bool is_alike = frame.width - slack_x <= shape * (frame.height + slack_y) &&
                        shape * (frame.height - slack_y) <= frame.width + slack_x;
  if (is_alike || policy == SizingPolicy::kNone) return {cutout.crop, whole};
  if (policy == SizingPolicy::kFit) return {cutout.crop, inscribed(shape, frame, unit)};

  const Rect& crop = cutout.crop;
  const double wider = frame.width / (shape * frame.height);
  const double kept =
      (cutout.orientation.transposes ? 1 / wider : wider) * crop.width() / crop.height();
  return {inscribed(kept, {crop.width(), crop.height()}, {1, 1}).moved(crop.left, crop.top), whole};
}

}  // namespace cudaops::resize
