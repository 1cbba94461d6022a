// Fetches spans of a job's layers: as they are stored, keyed, or scaled.
#if defined(CUDAOPS_CPU_LAYER_READER_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_LAYER_READER_INL_H_
#undef CUDAOPS_CPU_LAYER_READER_INL_H_
#else
#define CUDAOPS_CPU_LAYER_READER_INL_H_
#endif

#include "cpu/laying-inl.h"
#include "cpu/scaler-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

/// Spans are in the frame's coordinates. What is fetched lasts until the next call.
class LayerReader {
 public:
  explicit LayerReader(const CompositeArgs& args)
      : key_(args.late.key),
        backdrop_{
            .alpha_mode = args.alpha.straight_in ? AlphaMode::kStraight : AlphaMode::kPremultiplied,
            .image = args.target.src} {}

  /// The frame itself, as a layer.
  const Layer& backdrop() const { return backdrop_; }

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

  /// Reads a span's first and last row, and returns the first.
  const CodeSpan& fetch(const Layer& layer, const Rect& span) {
    const Rect part = span.moved(-layer.x, -layer.y);
    const std::array ends{part.top, part.bottom - 1};
    const auto ys = std::span(ends).first(std::min(part.height(), 2));
    if (layer.scaling.applies()) {
      scaler_.read({layer.image, layer.alpha_mode, layer.scaling, kComponents}, part.left, ys,
                   part.width(), codes_);
      return codes_[0];
    }
    for (std::size_t i = 0; i < ys.size(); ++i) {
      unpack(layer.image, part.left, ys[i], part.width(), codes_[i]);
      if (is_keyed(layer)) key_span(layer.image, *key_, part.width(), codes_[i]);
    }
    return codes_[0];
  }

  /// Calls use<Reading>(source) with the quickest source of those rows.
  template <typename Use>
  HWY_INLINE void with_pairs(const Layer& layer, const Rect& span, Use use) {
    constexpr Reading kOpaqueYuv{.model = Model::kYuv, .opaque = true};
    const Image& image = layer.image;
    const auto [x, upper, right, bottom] = span.moved(-layer.x, -layer.y);
    if (is_read_as_stored(layer)) {
      if (StoredPairs<4>::suits(image, span.width())) {
        return use.template operator()<Reading{.model = Model::kRgb, .from_zero = true}>(
            StoredPairs<4>(image, x, upper, bottom - 1));
      }
      if (PlanarPairs::suits(image, span.width()))
        return use.template operator()<kOpaqueYuv>(PlanarPairs(image, x, upper, bottom - 1));
      if (PackedYuvPairs::suits(image, x, span.width()))
        return use.template operator()<kOpaqueYuv>(PackedYuvPairs(image, x, upper, bottom - 1));
    }
    // Unpacked grey reads as RGB does, and an absent alpha as an opaque one.
    fetch(layer, span);
    const UnpackedPairs source{codes_};
    const Reading reading = brush_of(layer).reading;
    if (reading.model == Model::kYuv) {
      reading.is_float ? use.template operator()<Reading{Model::kYuv, true, true}>(source)
                       : use.template operator()<Reading{Model::kYuv}>(source);
    } else if (reading.plain_alpha) {
      use.template operator()<Reading{.model = Model::kRgb, .is_float = true, .plain_alpha = true}>(
          source);
    } else {
      reading.is_float ? use.template operator()<Reading{Model::kRgb, true}>(source)
                       : use.template operator()<Reading{Model::kRgb}>(source);
    }
  }

 private:
  bool is_keyed(const Layer& layer) const { return key_ != nullptr && &layer != &backdrop_; }

  bool is_read_as_stored(const Layer& layer) const {
    return !layer.scaling.applies() && !is_keyed(layer);
  }

  SpanScaler scaler_;
  CodeSpan codes_[2];
  const ChromaKey* key_;
  Layer backdrop_;
};

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
