// Compositing any layers on any frame.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/composite.cc"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

#include "cpu/mix-inl.h"
#include "cpu/stacks-inl.h"

/// The overlays that reach into a stripe of rows, so that a span need not try them all.
class NearOverlays {
 public:
  explicit NearOverlays(std::span<const Box> areas) : areas_(areas) {}

  /// Calls visit(index, area) for each that overlaps the span, bottom first.
  template <typename Visit>
  void for_each_on(const Rect& span, Visit visit) {
    constexpr int kStripeRows = 16;
    if (const int top = span.top & -kStripeRows; std::exchange(top_, top) != top) {
      count_ = 0;
      for (std::size_t i = 0; i < areas_.size(); ++i) {
        if (areas_[i].top < top + kStripeRows && areas_[i].bottom > top)
          near_[count_++] = static_cast<std::uint16_t>(i);
      }
    }
    for (const int i : std::span(near_).first(count_)) {
      if (areas_[i].rect().overlaps(span)) visit(i, areas_[i].rect());
    }
  }

 private:
  std::span<const Box> areas_;
  std::array<std::uint16_t, kMaxOverlays> near_;
  std::size_t count_ = 0;
  int top_ = -1;
};

class CompositeProgram {
 public:
  CompositeProgram(const CompositeArgs& args, const Context& context)
      : args_(args), context_(context) {}

  /// Spans end at the edges of layers, so that most lie under one alone.
  Rect next_span(Rect rest) {
    for (Rect span; !rest.empty(); rest.left = span.right) {
      span = up_to_edge(rest);
      find_layers(span);
      const bool is_blitted = alone_ != nullptr && alone_->blitted.contains(span);
      if (is_blitted) continue;
      if (layers_.empty() && !args_.alpha.converts()) {
        if (const Rect part = under_overlays(span); !part.empty()) return part;
        continue;
      }
      if (!mixes(span)) span.right = span.left + std::min(span.width(), kSpan);
      return span;
    }
    return rest;
  }

  bool paint_directly(const Rect& span) {
    if (mixes(span)) {
      context_.trace("composite/mix");
      mixer_.mix(layers_[0], span);
      return true;
    }
    if (!PairStack::can_pack(frame_.format, span.width()) || !are_plainly_over(span)) return false;
    context_.trace("composite/packed_stack");
    stack_pairs(span);
    pairs_.end(args_.target, args_.alpha);
    return true;
  }

  bool paint_pairs(const Rect& span, const PairedRows& rows) {
    if (!are_plainly_over(span)) return false;
    if (alone_ == nullptr || !args_.alpha.reads_frame()) {
      context_.trace("composite/pair_stack");
      stack_pairs(span);
      pairs_.end(rows);
      return true;
    }
    context_.trace("composite/pairs");
    reader_.with_pairs(*alone_, span, [&]<Reading kLayer>(const auto&... read) HWY_ATTR {
      draw_pairs<kLayer>(read..., rows);
    });
    return true;
  }

  void paint(int x, int y, int count, PaintedRow& row) {
    context_.trace("composite/rows");
    const Rect span{x, y, x + count, y + 1};
    if (alone_ != nullptr) {
      const LayerDecoder layer = reader_.decoder_of(*alone_);
      const PixelSpan& pixels = *reader_.fetch(*alone_, span);
      return layer.op.method == Method::kOver ? rows_.draw_alone<true>(layer, pixels, count, row)
                                              : rows_.draw_alone<false>(layer, pixels, count, row);
    }
    rows_.begin(count, row);
    if (has_overlays_) {
      overlays_.for_each_on(span, [&](int i, const Rect& area) HWY_ATTR {
        draw_overlay(args_.overlays[i], area, span, row);
      });
    }
    for (const Layer& layer : layers_) {
      const Rect part = layer.area.intersection(span);
      if (part.empty()) continue;
      const LayerDecoder decoder = reader_.decoder_of(layer);
      const PixelSpan& pixels = *reader_.fetch(layer, part);
      layer.op.method == Method::kOver
          ? rows_.draw<true>(decoder, pixels, part.left - x, part.width(), row)
          : rows_.draw<false>(decoder, pixels, part.left - x, part.width(), row);
      if (layer.blitted.contains(span)) std::fill_n(row.write_mask.at(0), count, 0);
    }
    rows_.end(count, row);
  }

 private:
  Rect up_to_edge(const Rect& rest) const {
    Rect span = rest;
    for (const Layer& layer : args_.layers) {
      if (!layer.area.overlaps(rest)) continue;
      for (const int edge : {layer.area.left, layer.area.right}) {
        if (edge > rest.left)
          span.right = std::min(span.right, std::max(edge & -unit_, rest.left + unit_));
      }
    }
    return span;
  }

  /// The first part of a span that overlays cover.
  Rect under_overlays(const Rect& span) {
    Rect part{span.right, span.top, span.right, span.bottom};
    if (!has_overlays_) return part;
    overlays_.for_each_on(span, [&](int, const Rect& area) {
      part.left = std::clamp(area.left & -unit_, span.left, part.left);
    });
    part.right = std::min(part.left + kSpan, span.right);
    int last = part.left;
    overlays_.for_each_on(part, [&](int, const Rect& area) { last = std::max(last, area.right); });
    part.right = std::min(part.right, (last + unit_ - 1) & -unit_);
    return part;
  }

  void find_layers(const Rect& span) {
    layers_ = {};
    has_overlays_ = false;
    bool is_hidden = false;
    for (const Layer& layer : args_.layers) {
      if (!layer.area.overlaps(span)) continue;
      const bool hides = layer.hides() && layer.area.contains(span);
      layers_ = {hides || layers_.empty() ? &layer : layers_.data(), &layer + 1};
      is_hidden = is_hidden || hides;
    }
    if (!is_hidden) overlays_.for_each_on(span, [&](int, const Rect&) { has_overlays_ = true; });
    const bool is_alone = layers_.size() == 1 && layers_[0].area.contains(span) && !has_overlays_;
    alone_ = is_alone ? layers_.data() : nullptr;
  }

  bool mixes(const Rect& span) const {
    return layers_.size() == 1 && !has_overlays_ && args_.alpha.reads_frame() &&
           mixer_.suits(layers_[0], span);
  }

  /// Whether each layer that touches the span covers it, under `over`, and is no matte.
  bool are_plainly_over(const Rect& span) const {
    return !has_overlays_ && std::ranges::all_of(layers_, [&](const Layer& layer) {
      return !layer.area.overlaps(span) ||
             (layer.area.contains(span) && layer.op.method == Method::kOver &&
              (layer.alpha_mode != AlphaMode::kMatte || layer.scaling.applies()));
    });
  }

  /// For layers of which are_plainly_over() holds.
  void stack_pairs(const Rect& span) {
    const auto draw = [&](const Layer& layer) HWY_ATTR {
      reader_.with_pairs(layer, span, [&]<Reading kLayer>(const auto&... read) HWY_ATTR {
        pairs_.draw<kLayer>(read...);
      });
    };
    const FrameAlpha alpha = args_.alpha;
    const bool is_hidden = !alpha.reads_frame() || (!layers_.empty() && layers_[0].hides());
    pairs_.begin(span, alpha.backdrop == FrameAlpha::Backdrop::kBlack ? 1 : 0,
                 is_hidden ? !layers_[0].blitted.contains(span) : alpha.converts());
    if (!is_hidden) draw(backdrop_);
    for (const Layer& layer : layers_) {
      if (layer.area.overlaps(span)) draw(layer);
    }
  }

  template <Reading kLayer, typename Source>
  HWY_NOINLINE static void draw_pairs(const LayerDecoder& decoder, const Source source,
                                      const PairedRows& rows) {
    const LayerDecoder layer = decoder;
    rows.paint(source, [&](const Codes& before, const Codes& own) CUDAOPS_LAMBDA {
      const Pixel src = layer.read_as<kLayer>(own);
      return Painted{as_components(over(src, decode(layer.target, kOpaqueRgb, before))),
                     write_mask_of(Method::kOver, src)};
    });
  }

  void draw_overlay(const Overlay& overlay, const Rect& area, const Rect& span, PaintedRow& row) {
    const Rect part = area.intersection(span);
    Image& image = overlay_shapes_[overlay.kind == Overlay::Kind::kRgba64 ? 1 : 0];
    const bool is_solid = overlay.kind == Overlay::Kind::kSolid;
    if (is_solid) {
      for (int i = 0; i < part.width(); i += kLanes) overlay_.set_pixel(i, solid_pixel(overlay));
    } else {
      image.planes[0] = overlay.pixels;
      unpack(image, part.left - area.left, span.top - area.top, part.width(), overlay_);
    }
    rows_.draw<true>({image.coding,
                      frame_.coding,
                      {Model::kRgb, is_solid},
                      overlay.alpha_mode,
                      frame_.coding.is_yuv,
                      false,
                      overlay.opacity},
                     overlay_, part.left - span.left, part.width(), row);
  }

  const CompositeArgs& args_;
  const Context& context_;
  const Image& frame_ = args_.target.src;
  const int unit_ = 1 << frame_.format.chroma.x;
  const Layer backdrop_{
      .alpha_mode = args_.alpha.straight_in ? AlphaMode::kStraight : AlphaMode::kPremultiplied,
      .image = frame_};
  LayerReader reader_{frame_.coding, args_.keeps_clear() ? kPixelValues : kComponents, context_};
  SampleMixer mixer_{args_.target};
  RowStack rows_{frame_, args_.alpha};
  PairStack pairs_;
  NearOverlays overlays_{args_.overlay_areas};
  std::array<Image, 2> overlay_shapes_{full_range_shape("BGRA"), full_range_shape("RGBA64_LE")};
  PixelSpan overlay_;

  // Of the last span:
  std::span<const Layer> layers_;  ///< From the lowest that shows to the highest.
  const Layer* alone_ = nullptr;   ///< The layer that covers it, if nothing else touches it.
  bool has_overlays_ = false;
};

}  // namespace

/// For one layer on a frame, both packed RGB of one depth. Declines other jobs.
bool run_composite_packed(const CompositeArgs& args, const Context& context);

void run_composite(const CompositeArgs& args, const Context& context) {
  if (run_composite_packed(args, context)) return;
  std::int64_t scaled = 0;
  for (const Layer& layer : args.layers) scaled += pixels_in(layer.scaling.source_area);
  paint<CompositeProgram>(args, args.changed_area(), scaled, context);
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
