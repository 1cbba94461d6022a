// Laying many small pictures on a frame, in place. A block takes one cell, and first finds the
// sprites that reach it. The grid covers the cells of the whole area, or those of each sprite.
#include "core/sprite_args.h"
#include "cuda/backdrop.cuh"

namespace cudaops::cuda {
namespace {

template <typename Frame>
struct SpriteDrawer {
  const CompositeFrame& args;
  const SpriteShapes& shapes;
  const Sprite* sprites;
  unsigned* near;  ///< A bit for each sprite.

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

  /// Returns whether there are any.
  CUDAOPS_FORMULA bool find_near(const Rect& cell) const {
    unsigned any = 0;
    for (int first = static_cast<int>(threadIdx.y) * kWarp; first < args.layer_count;
         first += kBlockThreads) {
      const int index = first + static_cast<int>(threadIdx.x);
      const Rect area = index < args.layer_count ? sprites[index].area : Rect{};
      const unsigned bits = __ballot_sync(kWholeWarp, area.overlaps(cell));
      if (threadIdx.x == 0) near[first / kWarp] = bits;
      any |= bits;
    }
    return __syncthreads_or(any != 0) != 0;
  }

  /// There must be one.
  CUDAOPS_FORMULA int first_near() const {
    int word = 0;
    while (near[word] == 0) ++word;
    return word * kWarp + __ffs(static_cast<int>(near[word])) - 1;
  }

  template <typename Visit>
  CUDAOPS_FORMULA void for_each_on(const Rect& bounds, Visit visit) const {
#pragma unroll 1
    for (int first = 0; first < args.layer_count; first += kWarp) {
#pragma unroll 1
      for (unsigned bits = near[first / kWarp]; bits != 0; bits &= bits - 1) {
        const Sprite& sprite = sprites[first + __ffs(static_cast<int>(bits)) - 1];
        if (sprite.area.overlaps(bounds)) visit(sprite);
      }
    }
  }

  template <typename Source>
  CUDAOPS_FORMULA static void lay(const Sprite& sprite, const Image& shape,
                                  const typename Frame::Area& tile, Backdrop<Frame>& backdrop) {
    const auto part = tile.within(sprite.area);
    Layer layer{.opacity = sprite.opacity, .image = shape};
    layer.image.planes[0] = sprite.pixels;
    Source source;
    source.load(layer.image, part.seen_from(sprite.area.left, sprite.area.top));
    backdrop.template lay<false>(layer, Method::kOver, without_matte(sprite.alpha_mode), source,
                                 part);
  }

  CUDAOPS_FORMULA void run(bool goes_by_sprites) const {
    const auto x = static_cast<int>(blockIdx.x);
    const auto y = static_cast<int>(blockIdx.y);
    await_turn();
    const Rect usual = cell_at(x, y);
    const Rect cell = goes_by_sprites ? cell_of(sprites[y].area, x) : usual;
    // A cell that several sprites share is drawn by the block of the first.
    if (!find_near(cell) || (goes_by_sprites && first_near() != y)) return;
    const auto tile = thread_tile<Frame>(args.canvas.src, args.area)
                          .seen_from(usual.left - cell.left, usual.top - cell.top)
                          .within(args.area);
    bool is_touched = false;
    for_each_on(tile.bounds(), [&](const Sprite&) { is_touched = true; });
    if (!is_touched) return;

    Frame frame;
    frame.load(args.canvas.src, tile);
    Backdrop<Frame> backdrop;
    backdrop.read(args, frame);
    for_each_on(tile.bounds(), [&](const Sprite& sprite) {
      sprite.is_deep
          ? lay<Packed16<Frame::kWidth, Frame::kHeight>>(sprite, shapes[1], tile, backdrop)
          : lay<Packed8<Frame::kWidth, Frame::kHeight>>(sprite, shapes[0], tile, backdrop);
    });
    backdrop.write(args, frame, tile);
  }
};

}  // namespace

#define SPRITE_KERNEL(frame, width, height)                                                     \
  extern "C" __global__ void __launch_bounds__(kBlockThreads) sprites_on_##frame(               \
      const __grid_constant__ CompositeFrame args, const __grid_constant__ SpriteShapes shapes, \
      const Sprite* sprites, bool goes_by_sprites) {                                            \
    __shared__ unsigned near[kMaxSprites / kWarp];                                              \
    SpriteDrawer<LayoutFor<LayoutId::frame, width, height>>{args, shapes, sprites, near}.run(   \
        goes_by_sprites);                                                                       \
  }
CUDAOPS_SPRITE_VARIANTS(SPRITE_KERNEL)

}  // namespace cudaops::cuda
