// Laying many small pictures on a frame, in place. A block takes one cell, and first finds the
// sprites that reach it. The grid covers the cells of the whole area, or those of each sprite.
#include "core/sprite_args.h"
#include "cuda/backdrop.cuh"
#include "cuda/near_boxes.cuh"

namespace cudaops::cuda {
namespace {

template <typename Frame>
struct SpriteDrawer {
  const CompositeFrame& args;
  const SpriteShapes& shapes;
  const Sprite* sprites;
  NearBoxes areas;

  static constexpr int kColumns = kBlockColumns * Frame::kWidth;
  static constexpr int kRows = kBlockRows * Frame::kHeight;

  CUDAOPS_FORMULA Rect cell_at(int column, int row) const {
    return Rect{0, 0, kColumns, kRows}.moved(args.area.left + column * kColumns,
                                             args.area.top + row * kRows);
  }

  /// Past a sprite's last, they lie below it.
  CUDAOPS_FORMULA Rect cell_of(const Rect& sprite, int number) const {
    const Rect own = sprite.moved(-args.area.left, -args.area.top);
    const int first = own.left / kColumns;
    const int across = (own.right - 1) / kColumns + 1 - first;
    return cell_at(first + number % across, own.top / kRows + number / across);
  }

  template <typename Visit>
  CUDAOPS_FORMULA void for_each_on(const Rect& bounds, Visit visit) const {
    areas.for_each_number([&](int i) {
      const Rect area = areas.boxes[i].rect();
      if (area.overlaps(bounds)) visit(sprites[i], area);
    });
  }

  template <typename Source>
  CUDAOPS_FORMULA static void lay(const Sprite& sprite, const Rect& area, const Image& shape,
                                  const typename Frame::Area& tile, Backdrop<Frame>& backdrop) {
    const auto part = tile.within(area);
    Layer layer{.opacity = sprite.opacity, .image = shape};
    layer.image.planes[0] = sprite.pixels;
    Source source;
    source.load(layer.image, part.seen_from(area.left, area.top));
    backdrop.template lay<false>(layer, Method::kOver, without_matte(sprite.alpha_mode), source,
                                 part);
  }

  CUDAOPS_FORMULA void run(bool goes_by_sprites) const {
    const auto x = static_cast<int>(blockIdx.x);
    const auto y = static_cast<int>(blockIdx.y);
    // A short list is a parameter, so a block can find its work before it waits.
    if (areas.boxes.uploaded != nullptr) await_previous_kernel();
    const Rect usual = cell_at(x, y);
    const Rect cell = goes_by_sprites ? cell_of(areas.boxes[y].rect(), x) : usual;
    // A cell that several sprites share is drawn by the block of the first.
    if (!areas.find(cell) || (goes_by_sprites && areas.lowest() != y)) return;
    const auto tile = thread_tile<Frame>(args.target.src, args.area)
                          .seen_from(usual.left - cell.left, usual.top - cell.top)
                          .within(args.area);
    bool is_touched = false;
    for_each_on(tile.bounds(), [&](const Sprite&, const Rect&) { is_touched = true; });
    if (!is_touched) return;

    await_previous_kernel();
    Frame frame;
    frame.load(args.target.src, tile);
    Backdrop<Frame> backdrop;
    backdrop.read(args, frame);
    for_each_on(tile.bounds(), [&](const Sprite& sprite, const Rect& area) {
      sprite.is_deep
          ? lay<Packed16<Frame::kWidth, Frame::kHeight>>(sprite, area, shapes[1], tile, backdrop)
          : lay<Packed8<Frame::kWidth, Frame::kHeight>>(sprite, area, shapes[0], tile, backdrop);
    });
    backdrop.write(args, frame, tile);
  }
};

}  // namespace

#define SPRITE_KERNEL(frame, width, height)                                                       \
  extern "C" __global__ void __launch_bounds__(kBlockThreads) sprites_on_##frame(                 \
      const __grid_constant__ CompositeFrame args, const __grid_constant__ SpriteShapes shapes,   \
      const __grid_constant__ BoxList areas, const Sprite* sprites, bool goes_by_sprites) {       \
    __shared__ unsigned near[kMaxSprites / kWarp];                                                \
    SpriteDrawer<LayoutFor<LayoutId::frame, width, height>>{args, shapes, sprites, {areas, near}} \
        .run(goes_by_sprites);                                                                    \
  }
CUDAOPS_SPRITE_VARIANTS(SPRITE_KERNEL)

}  // namespace cudaops::cuda
