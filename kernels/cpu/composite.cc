// Compositing any layers on any frame.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/composite.cc"
#include <hwy/foreach_target.h>

#include "cpu/kernels.h"
#include "cpu/layer_reader-inl.h"
#include "cpu/pair_stack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

class CompositeProgram {
 public:
  explicit CompositeProgram(const CompositeArgs& args) : args_(args) {}

  /// Spans end at the edges of layers, so that most lie under one alone.
  Rect next_span(const Rect& rest) const {
    const int unit = 1 << args_.target.src.format.chroma.x;
    int left = args_.alpha.converts() ? rest.left : rest.right;
    for (const Layer& layer : args_.layers) {
      if (layer.area.overlaps(rest)) left = std::clamp(layer.area.left & -unit, rest.left, left);
    }
    int right = left + std::min(kSpan, rest.right - left);
    for (const Layer& layer : args_.layers) {
      if (!layer.area.overlaps(rest)) continue;
      for (const int edge : {layer.area.left, layer.area.right}) {
        if (edge > left) right = std::min(right, std::max(edge & -unit, left + unit));
      }
    }
    return {left, rest.top, right, rest.bottom};
  }

  bool paint_pairs(const Rect& span, const PairedRows& rows) {
    const auto layers = visible_in(span);
    if (!are_plainly_over(layers, span)) return false;
    const Layer* layer = alone_in(layers, span);
    if (layer == nullptr) {
      pile_up(layers, span);
      pairs_.end(frame_.coding, rows);
      return true;
    }
    reader_.with_pairs(*layer, span, [&]<Reading kLayer>(const auto& source) HWY_ATTR {
      if constexpr (kLayer.opaque) {
        if (layer->hides()) return replace_pairs<kLayer>(layer->image.coding, source, rows);
      }
      lay_pairs<kLayer>(reader_.brush_of(*layer), source, rows);
    });
    return true;
  }

  bool paint_packed(const Rect& span) {
    const auto layers = visible_in(span);
    if (!PairStack::can_pack(args_.target.src.format, span.width()) ||
        !are_plainly_over(layers, span)) {
      return false;
    }
    pile_up(layers, span);
    pairs_.end(args_.target, args_.alpha);
    return true;
  }

  void paint(int x, int y, int count, PaintedRow& row) {
    const Rect span{x, y, x + count, y + 1};
    const auto layers = visible_in(span);
    if (const Layer* layer = alone_in(layers, span)) {
      const Brush brush = reader_.brush_of(*layer);
      const CodeSpan& codes = reader_.fetch(*layer, span);
      return brush.op.method == Method::kOver ? paint_alone<true>(brush, codes, count, row)
                                              : paint_alone<false>(brush, codes, count, row);
    }

    stack_.begin(frame_, count, row);
    for (const Layer& layer : layers) {
      const Rect part = layer.area.intersection(span);
      if (part.empty()) continue;
      const CodeSpan& codes = reader_.fetch(layer, part);
      if (layer.op.method == Method::kOver) {
        stack_.lay<true>(reader_.brush_of(layer), codes, part.left - x, part.width(), row);
      } else {
        stack_.lay<false>(reader_.brush_of(layer), codes, part.left - x, part.width(), row);
      }
    }
    stack_.end(frame_, count, row);
  }

 private:
  /// Leaves out those that another hides.
  std::span<const Layer> visible_in(const Rect& span) const {
    std::size_t first = 0;
    for (std::size_t i = 0; i < args_.layers.size(); ++i) {
      if (args_.layers[i].area.contains(span) && args_.layers[i].hides()) first = i;
    }
    return args_.layers.subspan(first);
  }

  /// The layer that covers the span, if no other touches it.
  static const Layer* alone_in(std::span<const Layer> layers, const Rect& span) {
    const auto shows = [&](const Layer& layer) { return layer.area.overlaps(span); };
    const auto first = std::ranges::find_if(layers, shows);
    const bool alone = first != layers.end() && first->area.contains(span) &&
                       std::none_of(first + 1, layers.end(), shows);
    return alone ? &*first : nullptr;
  }

  /// Whether each layer that touches the span covers it, under `over`, and is no matte.
  bool are_plainly_over(std::span<const Layer> layers, const Rect& span) const {
    return std::ranges::all_of(layers, [&](const Layer& layer) {
      return !layer.area.overlaps(span) ||
             (layer.area.contains(span) && layer.op.method == Method::kOver &&
              reader_.brush_of(layer).mode != AlphaMode::kMatte);
    });
  }

  /// For layers of which are_plainly_over() holds.
  void pile_up(std::span<const Layer> layers, const Rect& span) {
    const auto lay = [&](const Layer& layer) HWY_ATTR {
      reader_.with_pairs(layer, span, [&]<Reading kLayer>(const auto& source) HWY_ATTR {
        pairs_.lay<kLayer>(reader_.brush_of(layer), source);
      });
    };
    const bool hidden = !layers.empty() && layers[0].hides() && args_.late.key == nullptr &&
                        layers[0].area.contains(span);
    pairs_.begin(span, hidden || args_.alpha.converts());
    if (!hidden) lay(reader_.backdrop());
    for (const Layer& layer : layers) {
      if (layer.area.overlaps(span)) lay(layer);
    }
  }

  /// For a layer that hides the frame.
  template <Reading kLayer, typename Source>
  HWY_NOINLINE void replace_pairs(const Coding layer, const Source source,
                                  const PairedRows& rows) const {
    const Coding coding = frame_.coding;
    rows.paint([&](int row, int x, const Codes(&)[2], Painted(&after)[2]) CUDAOPS_LAMBDA {
      Codes codes[2];
      source.load(row, x, codes);
      CUDAOPS_UNROLL
      for (int i = 0; i < 2; ++i) {
        const Pixel src = decode(layer, kLayer, codes[i]);
        after[i] = {to_components(coding, Model::kYuv, src), Splat(1)};
      }
    });
  }

  template <Reading kLayer, typename Source>
  HWY_NOINLINE void lay_pairs(const Brush brush, const Source source,
                              const PairedRows& rows) const {
    constexpr Reading kFrame{.model = Model::kYuv, .opaque = true};
    const Coding coding = frame_.coding;
    rows.paint([&](int row, int x, const Codes(&before)[2], Painted(&after)[2]) CUDAOPS_LAMBDA {
      Codes codes[2];
      source.load(row, x, codes);
      CUDAOPS_UNROLL
      for (int i = 0; i < 2; ++i) {
        const Pixel src = brush.read_as<kLayer>(codes[i]);
        after[i] = {
            to_components(coding, Model::kYuv, over(src, decode(coding, kFrame, before[i]))),
            write_mask_of(Method::kOver, src)};
      }
    });
  }

  /// Under one layer, a pixel need not leave the registers.
  template <bool kOver>
  HWY_NOINLINE void paint_alone(const Brush layer, const CodeSpan& codes, int count,
                                PaintedRow& row) const {
    const FrameBrush frame = frame_;
    const Method method = kOver ? Method::kOver : layer.op.method;
    for (int i = 0; i < count; i += kLanes) {
      const Pixel src = layer.read(codes.get(i));
      const WriteMask write_mask = frame.first_write_mask() | write_mask_of(method, src);
      frame.write(row, i, composite(method, layer.op, src, frame.read(row, i)), write_mask);
      store(write_mask, row.write_mask.at(i));
    }
  }

  RowStack stack_;
  PairStack pairs_;
  const CompositeArgs& args_;
  LayerReader reader_{args_};
  const FrameBrush frame_ = FrameBrush::of(args_.target.src, args_.alpha);
};

void run_composite(const CompositeArgs& args, const Context& context) {
  std::int64_t scaled = 0;
  for (const Layer& layer : args.layers) scaled += pixels_in(layer.scaling.source_area);
  paint<CompositeProgram>(args, args.changed_area(), scaled, context);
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
