#include "reference/resizing.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "reference/views.h"

namespace reference {
namespace {

/// Sample n of a component lies at `first + n * step` pixels.
struct Grid {
  int step;
  double first;
};

Grid grid_of(const Picture& picture, int c, int axis) {
  const GstVideoFormatInfo& format = *picture.info().finfo;
  const int step = 1 << (axis == 0 ? format.w_sub[c] : format.h_sub[c]);
  const auto says = [&](const char* site) {
    return picture.caps().find(std::string("chroma-site=") + site) != std::string::npos;
  };
  const bool is_cosited = says("cosited") || (axis == 0 && !says("jpeg"));
  return {step, is_cosited ? 0.5 : step / 2.0};
}

double weight_of(const std::string& method, double distance) {
  const double d = std::abs(distance);
  if (method == "catrom") {
    if (d < 1) return 1.5 * d * d * d - 2.5 * d * d + 1;
    return d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2 : 0;
  }
  if (method != "lanczos") return std::max(1 - d, 0.0);
  const double angle = std::numbers::pi * d;
  if (d < 1e-9) return 1;
  return d < 3 ? 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle) : 0;
}

/// One axis of the source, as one sample of the result sees it.
struct Reading {
  double centre;
  double spacing;  ///< Of the result's samples, in the source's pixels.
  int begin;
  int end;
  int field = -1;  ///< Only samples of this parity count.
};

std::vector<std::pair<int, double>> sited_taps(const std::string& method, Grid grid,
                                               const Reading& reading) {
  const double pitch = reading.field < 0 ? grid.step : 2 * grid.step;
  const double width = method == "bilinear" ? pitch : std::max(pitch, reading.spacing);
  std::vector<std::pair<int, double>> taps;
  std::pair<int, double> nearest{-1, 1};
  double least = HUGE_VAL;
  double total = 0;
  for (int n = reading.begin / grid.step; n * grid.step < reading.end; ++n) {
    if (reading.field >= 0 && n % 2 != reading.field) continue;
    const double distance = std::abs(grid.first + n * grid.step - reading.centre);
    if (distance < least + 1e-6) nearest = {n, distance > least - 1e-6 ? NAN : 1};
    least = std::min(least, distance);
    const double weight = weight_of(method, distance / width);
    if (weight != 0) taps.emplace_back(n, weight);
    total += weight;
  }
  if (method == "nearest-neighbour" || total < 1e-6) return {nearest};
  for (auto& tap : taps) tap.second /= total;
  return taps;
}

/// Premultiplied, at the place of component `c` of the result.
Colour filtered(const Picture& source, const Picture& result, const Resizing& resizing, int c,
                std::array<int, 2> pixel) {
  const bool by_fields = GST_VIDEO_INFO_IS_INTERLACED(&result.info());
  const bool swaps = swaps_sides(resizing.orientation);
  // Where the first of 2x2 pixels is seen tells which ways are mirrored.
  const std::array<int, 2> mirrors = seen_place(resizing.orientation, 0, 0, 2, 2);
  std::array<Reading, 2> readings{};
  for (int axis = 0; axis < 2; ++axis) {
    const Grid grid = grid_of(result, c, axis);
    const bool is_field = by_fields && axis == 1;
    const int n =
        is_field && grid.step == 2 ? pixel[1] / 4 * 2 + pixel[1] % 2 : pixel[axis] / grid.step;
    const double share =
        (grid.first + n * grid.step - resizing.place[axis]) / resizing.place[2 + axis];
    const int own = swaps ? 1 - axis : axis;
    const int begin = resizing.crop[own];
    const int length = resizing.crop[2 + own];
    readings[own] = {begin + (mirrors[axis] != 0 ? 1 - share : share) * length,
                     (is_field ? 2.0 : 1.0) * grid.step * length / resizing.place[2 + axis], begin,
                     begin + length, is_field ? n % 2 : -1};
  }

  Colour values{0, 0, 0, source.has_alpha() ? 0.0 : 1.0};
  for (int k = 0; k < source.components(); ++k) {
    const Grid across = grid_of(source, k, 0);
    const Grid down = grid_of(source, k, 1);
    const auto columns = sited_taps(resizing.method, across, readings[0]);
    for (const auto& [row, row_weight] : sited_taps(resizing.method, down, readings[1])) {
      const int y = by_fields && down.step == 2 ? row / 2 * 4 + row % 2 : row * down.step;
      for (const auto& [column, weight] : columns) {
        const int x = column * across.step;
        const double alpha = source.has_alpha() && k < 3 ? normalized(source, 3, x, y) : 1;
        values[k] += row_weight * weight * alpha * normalized(source, k, x, y);
      }
    }
  }
  if (source.is_grey()) return {values[0], values[0], values[0], 1};
  if (!source.is_yuv()) return values;
  double kr = 0;
  double kb = 0;
  gst_video_color_matrix_get_Kr_Kb(source.info().colorimetry.matrix, &kr, &kb);
  const double red = values[0] + 2 * (1 - kr) * values[2];
  const double blue = values[0] + 2 * (1 - kb) * values[1];
  return {red, (values[0] - kr * red - kb * blue) / (1 - kr - kb), blue, values[3]};
}

Colour straight(Colour colour) {
  for (int k = 0; k < 3; ++k) colour[k] = colour[3] > 0 ? colour[k] / colour[3] : 0;
  return colour;
}

}  // namespace

std::array<double, 2> resized_code(const Picture& source, const Picture& result,
                                   const Resizing& resizing, int c, int x, int y) {
  const Colour colour = filtered(source, result, resizing, c, {x, y});
  Colour shown = straight(colour);
  for (int k = 0; k < 3 && !result.has_alpha(); ++k) shown[k] *= std::min(colour[3], 1.0);
  return {encode(result, shown)[c], colour[3]};
}

Colour resized_colour(const Picture& source, const Picture& result, const Resizing& resizing, int x,
                      int y) {
  return straight(filtered(source, result, resizing, 0, {x, y}));
}

double deinterlaced_code(const std::vector<Picture>& frames, int x, int y) {
  const int rows = frames[0].height();
  const auto at = [&](int frame, int down) -> double {
    int row = y + down;
    while (row < 0) row += 2;
    while (row >= rows) row -= 2;
    return frames[frame].code(0, x, row);
  };
  if (y % 2 == 1) return at(1, 0);
  const auto woven = [&](int down) {
    return down % 2 != 0 ? at(1, down) : (at(0, down) + at(1, down)) / 2;
  };
  const auto change = [&](int frame) {
    return std::abs(at(frame, -1) - at(1, -1)) + std::abs(at(frame, 1) - at(1, 1));
  };
  const double unit = 1 << (frames[0].depth() - 8);
  const double motion = std::max({std::abs(at(0, 0) - at(1, 0)), change(0), change(2)}) / 2;
  const double high = 2 * woven(0) - woven(-2) - woven(2);
  const double detail = std::abs(woven(-1) - woven(1)) + std::abs(high) / 2 + unit;
  const double spatial = (9 * (woven(-1) + woven(1)) - woven(-3) - woven(3)) / 16;
  const double temporal = (woven(-1) + woven(1)) / 2 + high / 4;
  double reach = motion;
  for (const double sign : {1, -1}) {
    const auto rise = [&](int from, int to) { return sign * (woven(to) - woven(from)); };
    if (motion >= unit && y > 0)
      reach =
          std::max(reach, std::min({rise(-1, 0), rise(1, 0), std::max(rise(-1, -2), rise(1, 2))}));
  }
  const double value = std::lerp(spatial, temporal, detail / (detail + 2 * motion));
  return std::clamp<double>(std::clamp(value, woven(0) - reach, woven(0) + reach), 0,
                            frames[0].max_code());
}

}  // namespace reference
