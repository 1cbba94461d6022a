#include "base/render/stamps.h"

#include <bit>

#include "base/render/scalings.h"
#include "core/bands.h"

namespace cudaops {
namespace {

/// The chroma samples that lie wholly within an area, in pixels.
Rect inner_cells(const Rect& area, Subsampling chroma) {
  return {(area.left + chroma.x) & ~chroma.x, (area.top + chroma.y) & ~chroma.y,
          area.right & ~chroma.x, area.bottom & ~chroma.y};
}

/// Those that it touches.
Rect outer_cells(const Rect& area, Subsampling chroma) {
  return {area.left & ~chroma.x, area.top & ~chroma.y, (area.right + chroma.x) & ~chroma.x,
          (area.bottom + chroma.y) & ~chroma.y};
}

/// Adds what is left of `whole` around a hole that overlaps it.
void add_surround(const Rect whole, const Rect& hole, std::vector<Rect>& parts) {
  const Rect cut = whole.intersection(hole);
  for (const Rect& part : {Rect{whole.left, whole.top, whole.right, cut.top},
                           Rect{whole.left, cut.top, cut.left, cut.bottom},
                           Rect{cut.right, cut.top, whole.right, cut.bottom},
                           Rect{whole.left, cut.bottom, whole.right, whole.bottom}}) {
    if (!part.empty()) parts.push_back(part);
  }
}

/// Sets `parts` to what no stamp of `above` hides of an area.
void find_uncovered(const Rect& area, std::span<const PlannedLayer> above,
                    std::vector<Rect>& parts) {
  parts = {area};
  for (const PlannedLayer& stamp : above) {
    const Rect& hole = stamp.layer.area;
    for (std::size_t i = parts.size(); i-- > 0;) {
      if (parts[i].overlaps(hole)) add_surround(parts[i], hole, parts);
    }
    std::erase_if(parts, [&](const Rect& part) { return part.overlaps(hole); });
  }
}

PlannedLayer cut_to(PlannedLayer planned, const Rect& area) {
  Layer& layer = planned.layer;
  layer.area = layer.area.intersection(area);
  planned.view.window = layer.area.moved(-layer.x, -layer.y);
  return planned;
}

bool could_stamp(const Image& frame, const PlannedLayer& planned) {
  if (planned.frame->stream->shape.format.model != frame.format.model) return false;
  Layer layer = planned.layer;
  const Staged staged = Staged::of(planned);
  const Image& image = layer.image = staged.shape;
  const Format& format = frame.format;
  if (!layer.hides() || image.format != format || image.coding != frame.coding ||
      (image.interlaced && format.chroma.y != 0) ||
      inner_cells(layer.area, format.chroma).empty()) {
    return false;
  }
  if (staged.is_scaled_by(planned.view)) return !halfway(staged, planned.view);
  // A copy cannot move chroma by half a sample, nor clear a sample's spare bits.
  return ((layer.x ^ staged.part.left) & format.chroma.x) == 0 &&
         ((layer.y ^ staged.part.top) & format.chroma.y) == 0 &&
         format.sample.depth == 8 * format.sample.bytes;
}

/// A bit for each layer. One that other kinds of layer mostly overlap would be drawn twice.
std::uint64_t choose_stamps(const Image& frame, std::span<const PlannedLayer> layers) {
  std::uint64_t candidates = 0;
  for (std::size_t i = 0; i < layers.size(); ++i)
    candidates |= std::uint64_t{could_stamp(frame, layers[i])} << i;
  if (static_cast<std::size_t>(std::popcount(candidates)) == layers.size()) return candidates;
  std::uint64_t chosen = 0;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if ((candidates >> i & 1) == 0) continue;
    const Rect& area = layers[i].layer.area;
    std::int64_t shared = 0;
    for (std::size_t other = 0; other < layers.size(); ++other) {
      const Rect overlap = area.intersection(layers[other].layer.area);
      if ((candidates >> other & 1) == 0 && !overlap.empty()) shared += pixels_in(overlap);
    }
    chosen |= std::uint64_t{2 * shared < pixels_in(area)} << i;
  }
  return chosen;
}

Plane from_corner(const Plane& plane, int byte, int row) {
  return {plane.row(row) + byte, plane.stride};
}

/// `area` is in the coordinates of `dst`, where the image's corner lies at (x, y).
void add_copies(const Image& image, int x, int y, const Rect& area, const Planes& dst,
                std::vector<Patch>& patches) {
  for (int p = 0; p < (image.format.has_planar_chroma() ? 3 : 2); ++p) {
    const Rect to = image.plane_area(p, area);
    const Rect from = image.plane_area(p, area.moved(-x, -y));
    patches.push_back({from_corner(image.planes[p], from.left, from.top),
                       from_corner(dst[p], to.left, to.top), to.width() / image.format.sample.bytes,
                       to.height()});
  }
}

}  // namespace

std::size_t separate_stamps(const Image& frame, std::vector<PlannedLayer>& layers) {
  const Subsampling chroma = frame.format.chroma;
  if (!can_scale_codes(frame.format) || (frame.interlaced && chroma.y != 0)) return 0;
  const std::uint64_t chosen = choose_stamps(frame, layers);
  if (chosen == 0) return 0;

  std::vector<PlannedLayer> sorted;
  sorted.reserve(layers.size());
  std::vector<Rect> mixed;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const Rect& area = layers[i].layer.area;
    if ((chosen >> i & 1) == 0) {
      mixed.push_back(outer_cells(area, chroma));
      continue;
    }
    add_surround(outer_cells(area, chroma), inner_cells(area, chroma), mixed);
    sorted.push_back(cut_to(layers[i], inner_cells(area, chroma)));
    sorted.back().view.is_stamp = true;
  }
  const std::size_t stamps = sorted.size();
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if ((chosen >> i & 1) == 0) {
      sorted.push_back(layers[i]);
    } else {
      for (const Rect& part : mixed) {
        if (part.overlaps(layers[i].layer.area)) sorted.push_back(cut_to(layers[i], part));
      }
    }
    if (sorted.size() - stamps > kMaxLayers) return 0;
  }
  layers = std::move(sorted);
  return stamps;
}

void add_patches(const PlannedLayer& stamp, const Rect& area, const Planes& dst,
                 std::vector<Patch>& patches) {
  const Layer& layer = stamp.layer;
  const Image& image = layer.image;
  const Scaling& scaling = layer.scaling;
  if (!scaling.applies()) return add_copies(image, layer.x, layer.y, area, dst, patches);

  const Format& format = image.format;
  const int bytes = format.sample.bytes;
  const bool planar = format.has_planar_chroma();
  const auto shrink =
      static_cast<float>(Staged::of(stamp).part.width()) / static_cast<float>(stamp.view.width);
  for (int p = 0; p < (planar ? 3 : 2); ++p) {
    const Subsampling shift = format.subsampling(p);
    const Rect to = image.plane_area(p, area);
    const Rect readable = image.plane_area(p, scaling.source_area);
    patches.push_back({
        .src = image.planes[p],
        .dst = from_corner(dst[p], to.left, to.top),
        .columns = to.width() / bytes,
        .rows = to.height(),
        .across = (p == 0 ? scaling.across : scaling.chroma_across)
                      .from((area.left - layer.x) >> shift.x),
        .down = (p == 0 ? scaling.down : scaling.chroma_down).from((area.top - layer.y) >> shift.y),
        .group_shift = p != 0 && !planar ? 1 : 0,
        .shrink = shrink,
        .src_begin = readable.left / bytes,
        .src_end = readable.right / bytes,
    });
  }
}

void add_patches(const Target& target, std::span<const PlannedLayer> stamps,
                 std::vector<Patch>& patches) {
  std::vector<Rect> parts;
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    find_uncovered(stamps[i].layer.area, stamps.subspan(i + 1), parts);
    for (const Rect& part : parts) add_patches(stamps[i], part, target.dst, patches);
  }
  if (target.in_place()) return;
  find_uncovered(target.src.bounds(), stamps, parts);
  for (const Rect& part : parts) add_copies(target.src, 0, 0, part, target.dst, patches);
}

}  // namespace cudaops
