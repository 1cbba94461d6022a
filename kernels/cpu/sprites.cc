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
    const int unit = 1 << args_.target.src.format.chroma.x;
    Rect span{rest.right, rest.top, rest.right, rest.bottom};
    for (const int i : near()) {
      if (area_of(i).overlaps(rest))
        span.left = std::clamp(area_of(i).left & -unit, rest.left, span.left);
    }
    span.right = std::min(span.left + kSpan, rest.right);
    int last = span.left;
    for (const int i : near()) {
      if (area_of(i).overlaps(span)) last = std::max(last, area_of(i).right);
    }
    span.right = std::min(span.right, (last + unit - 1) & -unit);
    return span;
  }

  static bool paint_pairs(const Rect& /*span*/, const PairedRows& /*rows*/) { return false; }

  void paint(int x, int y, int count, PaintedRow& row) {
    stack_.begin(frame_, count, row);
    for (const int i : near()) {
      const Rect area = area_of(i);
      const Sprite& sprite = args_.sprites[i];
      const Rect part = area.intersection({x, y, x + count, y + 1});
      if (part.empty()) continue;
      Image& image = shapes_[sprite.is_deep ? 1 : 0];
      image.planes[0] = sprite.pixels;
      unpack(image, part.left - area.left, y - area.top, part.width(), codes_);
      stack_.lay<true>({image.coding, reading_of(image), sprite.alpha_mode, sprite.opacity}, codes_,
                       part.left - x, part.width(), row);
    }
    stack_.end(frame_, count, row);
  }

 private:
  /// Each span looks only at the sprites that reach into its stripe of rows.
  void enter_stripe(int y) {
    constexpr int kStripeRows = 16;
    const int top = y & -kStripeRows;
    stripe_ = {0, top, args_.target.src.width, top + kStripeRows};
    near_count_ = 0;
    for (std::size_t i = 0; i < args_.areas.size(); ++i) {
      if (area_of(i).overlaps(stripe_)) near_[near_count_++] = static_cast<std::uint16_t>(i);
    }
  }

  Rect area_of(std::size_t i) const { return args_.areas[i].rect(); }
  std::span<const std::uint16_t> near() const { return {near_.data(), near_count_}; }

  CodeSpan codes_;
  RowStack stack_;
  const SpriteArgs& args_;
  const FrameBrush frame_ = FrameBrush::of(args_.target.src, args_.alpha);
  SpriteShapes shapes_ = sprite_shapes();
  Rect stripe_;
  std::array<std::uint16_t, kMaxSprites> near_{};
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
