// Compositing any layers on any frame.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/composite.cc"
#include <hwy/foreach_target.h>

#include "cpu/kernels.h"
#include "cpu/paint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

class CompositeProgram {
 public:
  explicit CompositeProgram(const CompositeArgs& args) : args_(args) {}

  Rect needed(const Rect& span) const {
    if (args_.alpha.converts()) return span;
    Rect covered;
    for (const Layer& layer : args_.layers) {
      const Rect part = layer.area.intersection(span);
      if (!part.empty()) covered = covered.hull(part);
    }
    return covered;
  }

  void paint(int x, int y, int count, PaintedRow& row) {
    const Rect span{x, y, x + count, y + 1};
    const auto layers = args_.layers;
    const auto shows = [&](const Layer& layer) { return layer.area.overlaps(span); };
    const auto first = std::ranges::find_if(layers, shows);
    if (first != layers.end() && first->area.contains(span) &&
        std::none_of(first + 1, layers.end(), shows)) {
      unpack(first->image, x - first->x, y - first->y, count, layer_codes_);
      return first->op.method == Method::kOver ? paint_alone<true>(*first, count, row)
                                               : paint_alone<false>(*first, count, row);
    }

    const Frame frame = frame_;
    for (int i = 0; i < count; i += kLanes) {
      pixels_.set(i, frame.read(row, i));
      store(frame.first_ink(), row.ink.at(i));
    }
    for (const Layer& layer : layers) {
      const Rect part = layer.area.intersection(span);
      if (part.empty()) continue;
      unpack(layer.image, part.left - layer.x, y - layer.y, part.width(), layer_codes_);
      if (layer.op.method == Method::kOver) {
        apply<true>(layer, part.left - x, part.width(), row);
      } else {
        apply<false>(layer, part.left - x, part.width(), row);
      }
    }
    for (int i = 0; i < count; i += kLanes)
      frame.write(row, i, pixels_.get(i), load(row.ink.at(i)));
  }

 private:
  /// Loops work on a copy of this, which the compiler knows that no store can change.
  struct Frame {
    Coding coding;
    Reading reading;
    FrameAlpha alpha;
    bool shares_chroma;

    HWY_INLINE Ink first_ink() const { return Splat(alpha.converts() ? 1 : 0); }

    HWY_INLINE Pixel read(const PaintedRow& row, int x) const {
      return read_backdrop(coding, reading, alpha, row.codes.get(x));
    }

    HWY_INLINE void write(PaintedRow& row, int x, Pixel pixel, Ink ink) const {
      if (alpha.straight_out) pixel = straighten(pixel);
      row.set_components(
          coding, shares_chroma, x,
          composited_components(coding, reading, shares_chroma, pixel, ink, row.codes.get(x)));
    }
  };

  /// Under one layer, a pixel need not leave the registers.
  template <bool kOver>
  HWY_NOINLINE void paint_alone(const Layer& original, int count, PaintedRow& row) {
    const Layer layer = original;
    const Frame frame = frame_;
    const Method method = kOver ? Method::kOver : layer.op.method;
    for (int i = 0; i < count; i += kLanes) {
      const Pixel src = read_from(layer, i);
      const Ink ink = frame.first_ink() | ink_of(method, src);
      frame.write(row, i, composite(method, layer.op, src, frame.read(row, i)), ink);
      store(ink, row.ink.at(i));
    }
  }

  HWY_INLINE Pixel read_from(const Layer& layer, int x) const {
    return read_layer(layer.image.coding, reading_of(layer.image), layer.alpha_mode, layer.opacity,
                      layer_codes_.get(x));
  }

  template <bool kOver>
  HWY_NOINLINE void apply(const Layer layer, int first, int count, PaintedRow& row) {
    const Method method = kOver ? Method::kOver : layer.op.method;
    // The last vector runs past the layer's edge, so what lies there is put back afterwards.
    const Pixel beyond = pixels_.get(first + count);
    const Ink ink_beyond = load(row.ink.at(first + count));
    for (int i = 0; i < count; i += kLanes) {
      const int x = first + i;
      const Pixel src = read_from(layer, i);
      pixels_.set(x, composite(method, layer.op, src, pixels_.get(x)));
      store(load(row.ink.at(x)) | ink_of(method, src), row.ink.at(x));
    }
    pixels_.set(first + count, beyond);
    store(ink_beyond, row.ink.at(first + count));
  }

  CodeSpan layer_codes_;
  PixelSpan pixels_;
  const CompositeArgs& args_;
  const Frame frame_{args_.canvas.src.coding, reading_of(args_.canvas.src), args_.alpha,
                     args_.canvas.src.format.chroma.x != 0};
};

void run_composite(const CompositeArgs& args, const Context& context) {
  paint<CompositeProgram>(args, args.changed_area(), context);
}

}  // namespace
}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudaops {

HWY_EXPORT(run_composite);

void cpu::composite(const CompositeArgs& args, const Context& context) noexcept {
  HWY_DYNAMIC_DISPATCH(run_composite)(args, context);
}

}  // namespace cudaops
#endif
