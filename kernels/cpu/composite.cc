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
    const Coding coding = args_.canvas.src.coding;
    const Reading reading = reading_of(args_.canvas.src);
    const FrameAlpha alpha = args_.alpha;
    for (int i = 0; i < count; i += kLanes) {
      pixels_.set(i, read_backdrop(coding, reading, alpha, row.codes.get(i)));
      store(Splat(alpha.converts() ? 1 : 0), row.ink.at(i));
    }

    for (const Layer& layer : args_.layers) {
      const Rect part = layer.area.intersection({x, y, x + count, y + 1});
      if (part.empty()) continue;
      unpack(layer.image, part.left - layer.x, y - layer.y, part.width(), layer_codes_);
      if (layer.op.method == Method::kOver) {
        apply<true>(layer, part.left - x, part.width(), row);
      } else {
        apply<false>(layer, part.left - x, part.width(), row);
      }
    }

    const bool shares_chroma = args_.canvas.src.format.chroma.x != 0;
    for (int i = 0; i < count; i += kLanes) {
      const Codes values =
          composited_components(coding, reading, shares_chroma,
                                alpha.straight_out ? straighten(pixels_.get(i)) : pixels_.get(i),
                                load(row.ink.at(i)), row.codes.get(i));
      row.set_components(coding, shares_chroma, i, values);
    }
  }

 private:
  template <bool kOver>
  HWY_NOINLINE void apply(const Layer layer, int first, int count, PaintedRow& row) {
    const Method method = kOver ? Method::kOver : layer.op.method;
    const Reading reading = reading_of(layer.image);
    // The last vector runs past the layer's edge, so what lies there is put back afterwards.
    const Pixel beyond = pixels_.get(first + count);
    const Ink ink_beyond = load(row.ink.at(first + count));
    for (int i = 0; i < count; i += kLanes) {
      const int x = first + i;
      const Pixel src = read_layer(layer.image.coding, reading, layer.alpha_mode, layer.opacity,
                                   layer_codes_.get(i));
      pixels_.set(x, composite(method, layer.op, src, pixels_.get(x)));
      store(load(row.ink.at(x)) | ink_of(method, src), row.ink.at(x));
    }
    pixels_.set(first + count, beyond);
    store(ink_beyond, row.ink.at(first + count));
  }

  CodeSpan layer_codes_;
  PixelSpan pixels_;
  const CompositeArgs& args_;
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
