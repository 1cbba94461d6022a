#include "base/render/blits.h"

#include "support/error.h"

namespace cudaops {
namespace {

Plane from_corner(const Plane& plane, int byte, int row) {
  return {plane.row(row) + byte, plane.stride};
}

/// Components that one blit writes. They come from one plane, and alternate in the target's.
struct Group {
  std::array<int, 4> components;
  int count;
};

class BlitMaker {
 public:
  explicit BlitMaker(const Step& step) : step_(step) {}

  /// As few as can be, since each reads all the rows of its plane.
  template <typename Visit>
  void for_each_group(Visit visit) const {
    if (from_.model == Model::kGrey) return visit(Group{{0}, 1});
    const auto offset = [&](int c) { return to_.components[c].offset; };
    const int first = offset(1) < offset(2) ? 1 : 2;
    if (shares_one_table()) {
      return visit(offset(0) == 0 ? Group{{0, first, 0, 3 - first}, 4}
                                  : Group{{first, 0, 3 - first, 0}, 4});
    }
    visit(Group{{0}, 1});
    if (!from_.has_planar_chroma() && !to_.has_planar_chroma())
      return visit(Group{{first, 3 - first}, 2});
    visit(Group{{1}, 1});
    visit(Group{{2}, 1});
  }

  bool is_copy(const Group& group) const {
    const int c = group.components[0];
    const auto keeps_place = [&](int one) {
      return from_.components[one].offset == to_.components[one].offset &&
             from_.components[one].step == to_.components[one].step && across(one).is_identity();
    };
    return from_.sample == to_.sample && has_same_range() && down(c).is_identity() &&
           dst_step(group) == 1 &&
           std::ranges::all_of(std::span(group.components).first(group.count), keeps_place);
  }

  TapLanes lanes_across(const Group& group) const {
    TapLanes lanes{.count = group.count};
    for (int i = 0; i < group.count; ++i) {
      const int c = group.components[i];
      const Component component = from_.components[c];
      const bool is_twice = c == 0 && group.count == 4;
      lanes.lanes[i] = {across(c), component.offset / from_.sample.bytes,
                        component.step / from_.sample.bytes, is_twice ? 2 : 1,
                        is_twice ? i / 2 : 0};
    }
    return lanes;
  }

  const Axis& across(int c) const { return c == 0 ? step_.axes.across : step_.axes.chroma_across; }
  const Axis& down(int c) const { return c == 0 ? step_.axes.down : step_.axes.chroma_down; }

  /// The pixels of one group of the blit's outputs.
  int cell_of(const Group& group) const {
    return group.count == 4 ? 2 : across(group.components[0]).target_cell;
  }

  int dst_step(const Group& group) const {
    return group.count == 4
               ? 1
               : to_.components[group.components[0]].step / to_.sample.bytes / group.count;
  }

  /// Sets the gain and lift.
  void set_levels(Blit& blit, int c) const {
    const CodeRange from = code_range(from_, step_.layer.image.coding.full_range, c);
    const CodeRange to = code_range(to_, step_.result.coding.full_range, c);
    const double gain = static_cast<double>(to.span) / from.span;
    blit.gain = static_cast<float>(gain);
    blit.lift = static_cast<float>(to.zero - from.zero * gain);
  }

 private:
  bool has_same_range() const {
    return step_.layer.image.coding.full_range == step_.result.coding.full_range;
  }

  /// Whether luma and chroma of packed 4:2:2 can. Chroma then has as many taps as luma, and so must
  /// have as many samples.
  bool shares_one_table() const {
    const Axis& luma = across(0);
    const bool is_wide = luma.from > 4 * luma.radius() + 2 * luma.shrink() + 16;
    return from_.is_packed_422() && to_.is_packed_422() && has_same_range() && is_wide &&
           (luma.source_site == 0 || step_.result.width % 2 == 0);
  }

  const Step& step_;
  const Format& from_ = step_.layer.image.format;
  const Format& to_ = step_.result.format;
};

}  // namespace

void add_blits(DeviceContext& device, Cache& cache, const Step& step, const Planes& src,
               const Rect& readable, const Planes& dst, std::span<const Rect> parts,
               std::vector<Blit>& blits) {
  const BlitMaker maker(step);
  const Image& image = step.layer.image;
  maker.for_each_group([&](const Group& group) {
    const int c = group.components[0];
    const Component from = image.format.components[c];
    const Component to = step.result.format.components[c];
    const int cell = maker.cell_of(group);
    const int group_bytes = group.count == 4 ? 4 : to.step;
    const Axis& across = maker.across(c);
    const Axis& down = maker.down(c);
    Blit whole{.src = src[from.plane], .sample = image.format.sample};
    const bool is_copy = maker.is_copy(group);
    if (!is_copy) {
      const DeviceTaps& taps = cache.taps(device, maker.lanes_across(group));
      if (taps.window.outputs < 4) throw Error(GST_CORE_ERROR_FAILED, "A blit has too many taps.");
      const Rect bytes = image.plane_area(from.plane, readable);
      whole.across = taps.taps;
      whole.window = taps.window;
      whole.down = cache.taps(device, {{down}}).taps;
      whole.dst_step = maker.dst_step(group);
      whole.src_begin = bytes.left / whole.sample.bytes;
      whole.src_end = bytes.right / whole.sample.bytes;
      maker.set_levels(whole, c);
    }
    for (const Rect& part : parts) {
      const Rect rows = step.result.plane_area(to.plane, part);
      const int groups = divide_up(part.width(), cell);
      // From the first output.
      const int x = (part.left - step.layer.x - across.first_pixel) / cell;
      const int y = (part.top - step.layer.y - down.first_pixel) / down.target_cell;
      Blit& blit = blits.emplace_back(whole);
      blit.dst = from_corner(dst[to.plane], part.left / cell * group_bytes + to.offset, rows.top);
      blit.rows = rows.height();
      blit.columns = groups * (is_copy ? group_bytes : group.count);
      if (is_copy) {
        blit.src =
            from_corner(blit.src, ((across.origin + across.first_pixel) / cell + x) * group_bytes,
                        (down.origin + down.first_pixel) / down.source_cell + y);
      } else {
        blit.across = blit.across.from(x * group.count);
        blit.down = blit.down.from(y);
      }
    }
  });
}

void add_copies(const Target& target, const Rect& area, std::vector<Blit>& blits) {
  for (int p = 0; p < kComponents; ++p) {
    const Rect bytes = target.src.plane_area(p, area);
    if (bytes.empty()) continue;
    blits.push_back({from_corner(target.src.planes[p], bytes.left, bytes.top),
                     from_corner(target.dst[p], bytes.left, bytes.top), bytes.width(),
                     bytes.height()});
  }
}

}  // namespace cudaops
