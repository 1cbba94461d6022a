// Which of the layouts in layouts.cuh an image can be accessed by.
#pragma once

#include <algorithm>

#include "core/composite_args.h"
#include "cuda/variants.h"

namespace cudaops::cuda {

/// Whether every pixel's group of bytes is aligned to its size, in these planes.
inline bool has_aligned_groups(const Format& format, const Planes& planes) {
  for (const Component& component : format.components) {
    if (component.step != 0 && !planes[component.plane].is_aligned_to(component.step)) return false;
  }
  return true;
}

/// To 16 bytes.
inline bool has_aligned_rows(const Planes& planes) {
  return std::ranges::all_of(planes, [](const Plane& plane) { return plane.is_aligned_to(16); });
}

inline LayoutId layout_of(const Image& image) {
  const Format& format = image.format;
  if (format.sample.big_endian || format.sample.inverted ||
      !has_aligned_groups(format, image.planes))
    return LayoutId::kAny;
  const int bytes = format.sample.bytes;
  if (format.sample.is_float()) return LayoutId::kFloats;
  if (format.model == Model::kGrey && format.components[0] == Component{0, 0, 1})
    return LayoutId::kGrey;
  if (image.coding.full_range) {
    if (format.is_packed_rgb(1)) return LayoutId::kRgba;
    if (format.is_packed_rgb(2) && format.components[0].offset == 0) return LayoutId::kRgba64;
  }
  if (format.is_packed_422() && image.width % 2 == 0) return LayoutId::kYuy2;
  if (format.chroma != Subsampling{1, 1} || format.has_alpha) return LayoutId::kAny;
  if (format.components[2].offset == bytes) return bytes == 1 ? LayoutId::kNv12 : LayoutId::kP010;
  return format.components[1].step == 1 ? LayoutId::kI420 : LayoutId::kAny;
}

inline LayoutId layout_of(const Target& target) {
  return has_aligned_groups(target.src.format, target.dst) ? layout_of(target.src) : LayoutId::kAny;
}

/// Unless it is scaled, a layer's chroma can be read by the tile only where it lines up with the
/// frame's; if it is, a run is read with no test. Only kAny takes a matte.
inline LayoutId layout_on(const Layer& layer, const Image& frame) {
  const Subsampling chroma = layer.image.format.chroma;
  const bool lines_up = ((layer.x | layer.area.left) & chroma.x) == 0 &&
                        (chroma.y == 0 || ((layer.y | layer.area.top) % 2 == 0 &&
                                           !layer.image.interlaced && !frame.interlaced));
  const bool has_whole_runs =
      chroma.x == 0 || (layer.image.width % 2 == 0 && has_aligned_rows(layer.image.planes));
  return (layer.scaling.applies() ? has_whole_runs : lines_up) &&
                 layer.alpha_mode != AlphaMode::kMatte
             ? layout_of(layer.image)
             : LayoutId::kAny;
}

}  // namespace cudaops::cuda
