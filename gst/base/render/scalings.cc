#include "base/render/scalings.h"

namespace cudaops {

std::optional<View> halfway(const Staged& staged, const View& view) {
  const Rect& part = staged.part;
  const double shrink_across = static_cast<double>(part.width()) / view.width;
  const double shrink_down = static_cast<double>(part.height()) / view.height;
  // A pass filters down first, which would be wasted on columns that are then merged.
  const bool across_first = shrink_across > 2 && shrink_across > 8 * shrink_down;
  if (!across_first && shrink_across <= Scaling::kMostShrinkAcross) return std::nullopt;
  View first = view;
  (across_first ? first.height : first.width) = across_first ? part.height() : part.width();
  return first;
}

Scaling Scalings::of(DeviceContext& device, const Staged& staged, const View& view,
                     bool is_only_pass) {
  const Image& image = staged.shape;
  const Rect& window = view.window;
  const Axis columns{staged.part.left, staged.part.width(), view.width};
  const Axis rows{staged.part.top, staged.part.height(), view.height};
  const auto samples = [&](const Filter& across, const Filter& down) {
    const Rect outputs{window.left / across.axis.cell, window.top / down.axis.cell,
                       window.right / across.axis.cell, window.bottom / down.axis.cell};
    return Rect{across.table.begin(outputs.left), down.table.begin(outputs.top),
                across.table.end(outputs.right - 1), down.table.end(outputs.bottom - 1)};
  };
  const Filter& across = filter(device, columns);
  const Filter& down = filter(device, rows);
  Scaling scaling{Scaling::Kind::kPixels, view.is_mask, samples(across, down), across.taps,
                  down.taps};
  // Masks and mattes are clipped pixel by pixel first.
  if (!is_only_pass || view.is_mask || view.alpha_mode == AlphaMode::kMatte ||
      !can_scale_codes(image.format)) {
    return scaling;
  }

  const Subsampling shift = image.format.chroma;
  const auto chroma_filter = [&](Axis axis, int subsampling, bool interlaced,
                                 int first_pixel) -> const Filter& {
    axis.shift = subsampling;
    axis.interlaced = interlaced && subsampling != 0;
    if (view.is_stamp) axis.cell = 1 << subsampling;
    axis.first_pixel = first_pixel % axis.cell;
    return filter(device, axis);
  };
  const Filter& chroma_across = chroma_filter(columns, shift.x, false, window.left);
  const Filter& chroma_down = chroma_filter(rows, shift.y, image.interlaced, window.top);
  const Rect chroma = samples(chroma_across, chroma_down);
  const Rect covered{chroma.left << shift.x, chroma.top << shift.y, chroma.right << shift.x,
                     chroma.bottom << shift.y};
  scaling.kind = Scaling::Kind::kCodes;
  scaling.source_area = scaling.source_area.hull(image.snap(covered));
  scaling.chroma_across = chroma_across.taps;
  scaling.chroma_down = chroma_down.taps;
  return scaling;
}

const Scalings::Filter& Scalings::filter(DeviceContext& device, const Axis& axis) {
  if (const Filter* kept = filters_.find([&](const Filter& one) { return one.axis == axis; }))
    return *kept;
  // One that the last frame used is likely wanted again by a later layer of this one.
  Filter& made = filters_.make_room([](const Filter&, std::uint64_t unused) { return unused > 1; });
  made.axis = {};
  TapTable& table = made.table = triangle_filter(axis);
  const std::ptrdiff_t row_bytes = table.pitch() * std::ptrdiff_t{sizeof(float)};
  std::uint8_t* memory = made.memory.reserve(device, row_bytes * (1 + table.count));
  device.upload(memory, table.firsts.data(), row_bytes);
  device.upload(memory + row_bytes, table.weights.data(), row_bytes * table.count);
  made.taps = {reinterpret_cast<const std::int32_t*>(memory) + Taps::kMargin,
               reinterpret_cast<const float*>(memory + row_bytes) + Taps::kMargin, table.count,
               table.pitch()};
  made.axis = axis;
  return made;
}

}  // namespace cudaops
