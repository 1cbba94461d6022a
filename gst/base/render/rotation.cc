#include "base/render/rotation.h"

namespace cudaops {
namespace {

Rect in_samples(const Rect& pixels, Subsampling shift) {
  return {pixels.left >> shift.x, pixels.top >> shift.y, divide_up(pixels.right, 1 << shift.x),
          divide_up(pixels.bottom, 1 << shift.y)};
}

}  // namespace

Rotation::Rotation(const Image& source, const Rect& crop, Orientation orientation)
    : source_(source), crop_(crop), orientation_(orientation), result_(source) {
  Format& format = result_.format;
  const auto [x, y] = format.chroma;
  repeats_chroma_ = (source.interlaced && y != 0) || (x == 2 && orientation.transposes);
  cells_ = repeats_chroma_ ? crop : outer_cells(crop, format.chroma);
  std::tie(result_.width, result_.height) = orientation.size(cells_.width(), cells_.height());
  result_.interlaced = false;
  if (repeats_chroma_ || format.is_packed_422() || format.model == Model::kGrey) {
    for (std::uint8_t c = 0; c < kComponents; ++c)
      format.components[c] = format.stores(c) ? Component{c, 0, format.sample.bytes} : Component{};
  }
  if (orientation.transposes) format.chroma = {y, x};
  if (repeats_chroma_) format.chroma = {};
}

Rect Rotation::part() const {
  return orientation_.apply(crop_.moved(-cells_.left, -cells_.top), cells_.width(),
                            cells_.height());
}

Rect Rotation::origin_of(const Rect& area) const {
  const Rect part = orientation_.inverse().apply(area, result_.width, result_.height);
  const Rect origin = part.moved(cells_.left, cells_.top);
  // The last column and row stand for any beyond them.
  return {std::min(origin.left, source_.width - 1), std::min(origin.top, source_.height - 1),
          std::min(origin.right, source_.width), std::min(origin.bottom, source_.height)};
}

RotateArgs Rotation::args(const Planes& src, const Planes& dst, const Rect& area) const {
  const bool keeps_planes = source_.format.components == result_.format.components;
  RotateArgs args;
  unsigned planes_done = 0;
  for (int c = 0; c < kComponents; ++c) {
    const Component from = source_.format.components[c];
    const Component to = result_.format.components[c];
    if (to.step == 0 || (planes_done >> to.plane & 1) != 0) continue;
    planes_done |= 1U << to.plane;
    const Subsampling own = source_.format.subsampling(c);
    const Subsampling cell = repeats_chroma_ ? Subsampling{} : own;
    args.planes[args.count++] = {
        .src = {src[from.plane].data + (keeps_planes ? 0 : from.offset), src[from.plane].stride},
        .src_step = from.step,
        .src_shift = repeats_chroma_ ? own : Subsampling{},
        .src_interlaced = source_.interlaced,
        .crop = in_samples(cells_, cell),
        .bounds = in_samples(source_.bounds(), cell),
        .orientation = orientation_,
        .dst = dst[to.plane],
        .window = in_samples(area, result_.format.subsampling(c)),
        .bytes = to.step};
  }
  return args;
}

}  // namespace cudaops
