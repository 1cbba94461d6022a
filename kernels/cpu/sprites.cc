// Laying many small pictures on any frame.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/sprites.cc"
#include <hwy/foreach_target.h>

#include "cpu/kernels.h"
#include "cpu/laying-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

class SpriteProgram {
 public:
  explicit SpriteProgram(const SpriteArgs& args) : args_(args) {}

  Rect next_span(const Rect& rest) {
    if (!stripe_.contains(rest)) enter_stripe(rest.top);
    const int unit = 1 << args_.canvas.src.format.chroma.x;
    Rect span{rest.right, rest.top, rest.right, rest.bottom};
    for (const Sprite* sprite : near()) {
      if (sprite->area.overlaps(rest))
        span.left = std::clamp(sprite->area.left & -unit, rest.left, span.left);
    }
    span.right = std::min(span.left + kSpan, rest.right);
    int last = span.left;
    for (const Sprite* sprite : near()) {
      if (sprite->area.overlaps(span)) last = std::max(last, sprite->area.right);
    }
    span.right = std::min(span.right, (last + unit - 1) & -unit);
    return span;
  }

  static bool paint_pairs(const Rect& /*span*/, const PairedRows& /*rows*/) { return false; }

  void paint(int x, int y, int count, PaintedRow& row) {
    stack_.begin(frame_, count, row);
    for (const Sprite* sprite : near()) {
      const Rect part = sprite->area.intersection({x, y, x + count, y + 1});
      if (part.empty()) continue;
      Image& image = shapes_[sprite->is_deep ? 1 : 0];
      image.planes[0] = sprite->pixels;
      unpack(image, part.left - sprite->area.left, y - sprite->area.top, part.width(), codes_);
      stack_.lay<true>({image.coding, reading_of(image), sprite->alpha_mode, sprite->opacity},
                       codes_, part.left - x, part.width(), row);
    }
    stack_.end(frame_, count, row);
  }

 private:
  /// Each span looks only at the sprites that reach into its stripe of rows.
  void enter_stripe(int y) {
    constexpr int kStripeRows = 16;
    const int top = y & -kStripeRows;
    stripe_ = {0, top, args_.canvas.src.width, top + kStripeRows};
    near_count_ = 0;
    for (const Sprite& sprite : args_.sprites) {
      if (sprite.area.overlaps(stripe_)) near_[near_count_++] = &sprite;
    }
  }

  std::span<const Sprite* const> near() const { return {near_.data(), near_count_}; }

  CodeSpan codes_;
  RowStack stack_;
  const SpriteArgs& args_;
  const FrameBrush frame_ = FrameBrush::of(args_.canvas.src, args_.alpha);
  SpriteShapes shapes_ = sprite_shapes();
  Rect stripe_;
  std::array<const Sprite*, kMaxSprites> near_{};
  std::size_t near_count_ = 0;
};

void run_draw_sprites(const SpriteArgs& args, const Context& context) {
  paint<SpriteProgram>(args, args.area, 0, context);
}

}  // namespace
}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudaops {

HWY_EXPORT(run_draw_sprites);

void cpu::draw_sprites(const SpriteArgs& args, const Context& context) noexcept {
  HWY_DYNAMIC_DISPATCH(run_draw_sprites)(args, context);
}

}  // namespace cudaops
#endif
