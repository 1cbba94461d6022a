// Compositing any layers on any frame.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/composite.cc"
#include <hwy/foreach_target.h>

#include "cpu/kernels.h"
#include "cpu/laying-inl.h"
#include "cpu/scaler-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

class CompositeProgram {
 public:
  explicit CompositeProgram(const CompositeArgs& args) : args_(args) {}

  /// Spans end at the edges of layers, so that most lie under one alone.
  Rect next_span(const Rect& rest) const {
    const int unit = 1 << args_.canvas.src.format.chroma.x;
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
    const Layer* layer = alone_in(visible_in(span), span);
    if (layer == nullptr || layer->op.method != Method::kOver) return false;
    const Brush brush = brush_of(*layer);
    if (brush.mode == AlphaMode::kMatte) return false;
    if (is_read_as_stored(*layer) && StoredPairs<4>::suits(layer->image, span.width())) {
      const StoredPairs<4> stored(layer->image, span.left - layer->x, span.top - layer->y,
                                  span.bottom - 1 - layer->y);
      lay_pairs<Model::kRgb, false>(brush, stored, rows);
      return true;
    }
    fetch(*layer, span.left, span.width(), span.top, span.bottom - 1);
    const UnpackedPairs source{layer_codes_};
    if (brush.reading.model == Model::kYuv && brush.reading.is_float && layer->hides()) {
      replace_pairs(brush.coding, rows);
    } else if (brush.reading.model == Model::kYuv) {
      brush.reading.is_float ? lay_pairs<Model::kYuv, true>(brush, source, rows)
                             : lay_pairs<Model::kYuv, false>(brush, source, rows);
    } else {
      brush.reading.is_float ? lay_pairs<Model::kRgb, true>(brush, source, rows)
                             : lay_pairs<Model::kRgb, false>(brush, source, rows);
    }
    return true;
  }

  void paint(int x, int y, int count, PaintedRow& row) {
    const Rect span{x, y, x + count, y + 1};
    const auto layers = visible_in(span);
    if (const Layer* layer = alone_in(layers, span)) {
      fetch(*layer, x, count, y);
      return layer->op.method == Method::kOver ? paint_alone<true>(brush_of(*layer), count, row)
                                               : paint_alone<false>(brush_of(*layer), count, row);
    }

    stack_.begin(frame_, count, row);
    for (const Layer& layer : layers) {
      const Rect part = layer.area.intersection(span);
      if (part.empty()) continue;
      fetch(layer, part.left, part.width(), y);
      if (layer.op.method == Method::kOver) {
        stack_.lay<true>(brush_of(layer), layer_codes_[0], part.left - x, part.width(), row);
      } else {
        stack_.lay<false>(brush_of(layer), layer_codes_[0], part.left - x, part.width(), row);
      }
    }
    stack_.end(frame_, count, row);
  }

 private:
  Brush brush_of(const Layer& layer) const {
    Brush brush{layer.image.coding, reading_of(layer.image), layer.alpha_mode, layer.opacity,
                layer.op};
    if (!is_read_as_stored(layer)) {
      const bool codes = layer.scaling.kind == Scaling::Kind::kCodes;
      brush.reading = scaled_reading(codes ? Model::kYuv : Model::kRgb);
      brush.mode = AlphaMode::kPremultiplied;
    }
    return brush;
  }

  bool is_read_as_stored(const Layer& layer) const {
    return !layer.scaling.applies() && args_.key == nullptr;
  }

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

  /// Reads one or two rows into layer_codes_.
  template <typename... Rows>
  void fetch(const Layer& layer, int x, int count, Rows... rows) {
    const std::array ys{rows - layer.y...};
    if (layer.scaling.applies()) {
      return scaler_.read({layer.image, layer.alpha_mode, layer.scaling, kComponents}, x - layer.x,
                          ys, count, layer_codes_);
    }
    for (std::size_t i = 0; i < ys.size(); ++i) {
      unpack(layer.image, x - layer.x, ys[i], count, layer_codes_[i]);
      if (args_.key != nullptr) key_span(layer.image, *args_.key, count, layer_codes_[i]);
    }
  }

  /// For scaled YUV that hides the frame.
  HWY_NOINLINE void replace_pairs(const Coding layer, const PairedRows& rows) const {
    const Coding coding = frame_.coding;
    rows.paint([&](int row, int x, const Codes(&)[2], Painted(&after)[2]) CUDAOPS_LAMBDA {
      Codes codes[2];
      UnpackedPairs{layer_codes_}.load(row, x, codes);
      CUDAOPS_UNROLL
      for (int i = 0; i < 2; ++i) {
        const Pixel src = decode(layer, scaled_reading(Model::kYuv), codes[i]);
        after[i] = {to_components(coding, Model::kYuv, src), Splat(1)};
      }
    });
  }

  /// Unpacked grey reads as RGB does, and an absent alpha as an opaque one.
  template <Model kModel, bool kFloat, typename Source>
  HWY_NOINLINE void lay_pairs(const Brush brush, const Source source,
                              const PairedRows& rows) const {
    constexpr Reading kFrame{.model = Model::kYuv, .opaque = true};
    constexpr Reading kLayer{kModel, kFloat, kFloat && kModel == Model::kYuv,
                             std::is_same_v<Source, StoredPairs<4>>};
    const Coding coding = frame_.coding;
    const AlphaMode mode = kFloat ? AlphaMode::kPremultiplied : without_matte(brush.mode);
    rows.paint([&](int row, int x, const Codes(&before)[2], Painted(&after)[2]) CUDAOPS_LAMBDA {
      Codes codes[2];
      source.load(row, x, codes);
      CUDAOPS_UNROLL
      for (int i = 0; i < 2; ++i) {
        const Pixel src = read_layer(brush.coding, kLayer, mode, brush.opacity, codes[i]);
        after[i] = {
            to_components(coding, Model::kYuv, over(src, decode(coding, kFrame, before[i]))),
            ink_of(Method::kOver, src)};
      }
    });
  }

  /// Under one layer, a pixel need not leave the registers.
  template <bool kOver>
  HWY_NOINLINE void paint_alone(const Brush layer, int count, PaintedRow& row) {
    const FrameBrush frame = frame_;
    const Method method = kOver ? Method::kOver : layer.op.method;
    for (int i = 0; i < count; i += kLanes) {
      const Pixel src = layer.read(layer_codes_[0].get(i));
      const Ink ink = frame.first_ink() | ink_of(method, src);
      frame.write(row, i, composite(method, layer.op, src, frame.read(row, i)), ink);
      store(ink, row.ink.at(i));
    }
  }

  SpanScaler scaler_;
  CodeSpan layer_codes_[2];
  RowStack stack_;
  const CompositeArgs& args_;
  const FrameBrush frame_ = FrameBrush::of(args_.canvas.src, args_.alpha);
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
