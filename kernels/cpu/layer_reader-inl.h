// Fetches spans of layers: as they are stored, keyed, or scaled.
#if defined(CUDAOPS_CPU_LAYER_READER_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_LAYER_READER_INL_H_
#undef CUDAOPS_CPU_LAYER_READER_INL_H_
#else
#define CUDAOPS_CPU_LAYER_READER_INL_H_
#endif

#include "cpu/pair_sources-inl.h"
#include "cpu/scaler-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

/// What the loops need of a layer to make pixels of its span. They work on a copy, which no store
/// can change.
struct LayerDecoder {
  Coding coding;
  Coding target;
  Reading reading;
  AlphaMode mode;
  bool to_yuv;
  bool has_clear;  ///< The span holds it.
  Opacity opacity;
  Operator op;

  HWY_INLINE Pixel read(const PixelSpan& span, int x) const {
    Pixel pixel = read_pixel(coding, reading, mode, span.get(x));
    if (has_clear) pixel.clear = load(span.clear.at(x));
    return finish(pixel, mode);
  }

  /// For a reading that is known at compile time. It takes no matte.
  template <Reading kReading>
  HWY_INLINE Pixel read_as(const Codes& codes) const {
    const bool is_plain = kReading.is_float || kReading.opaque;
    return finish(decode(coding, kReading, codes),
                  is_plain ? AlphaMode::kPremultiplied : without_matte(mode));
  }

  HWY_INLINE Pixel finish(const Pixel& pixel, AlphaMode how) const {
    return fade(to_yuv ? HWY_NAMESPACE::to_yuv(target, pixel) : pixel, how, opacity);
  }
};

/// Spans are in the frame's coordinates. What is fetched lasts until the next call.
class LayerReader {
 public:
  /// Scaling filters so many `values` of each Pixel.
  LayerReader(const Coding& target, int values, const Context& context)
      : scaler_(context), target_(target), values_(values) {}

  LayerDecoder decoder_of(const Layer& layer) const {
    const Scaling::Kind kind = layer.scaling.kind;
    Reading reading = reading_of(layer.image);
    if (kind == Scaling::Kind::kPixels || layer.is_keyed)
      reading = {values_ == 1 ? Model::kGrey : Model::kRgb, true, values_ == 1};
    return {
        layer.image.coding,
        target_,
        reading,
        layer.scaling.applies() || layer.is_keyed ? AlphaMode::kPremultiplied : layer.alpha_mode,
        layer.to_yuv,
        kind == Scaling::Kind::kPixels && values_ == kPixelValues,
        layer.opacity,
        layer.op};
  }

  /// Reads a span's first and last row.
  const PixelSpan* fetch(const Layer& layer, const Rect& span) {
    const Rect part = span.moved(-layer.x, -layer.y);
    const std::array ends{part.top, part.bottom - 1};
    const auto ys = std::span(ends).first(std::min(part.height(), 2));
    if (layer.scaling.applies()) {
      scaler_.read(layer, values_, part.left, ys, part.width(), rows_);
      return rows_;
    }
    for (std::size_t i = 0; i < ys.size(); ++i) {
      unpack(layer.image, part.left, ys[i], part.width(), rows_[i]);
      if (layer.is_keyed) key_span(layer.image.coding, layer.key, part.width(), rows_[i]);
    }
    return rows_;
  }

  /// Calls use<Reading>(source) with the quickest source of those rows.
  template <typename Use>
  HWY_INLINE void with_pairs(const Layer& layer, const Rect& span, Use use) {
    constexpr Reading kOpaque{.model = Model::kRgb, .opaque = true};
    constexpr Reading kOpaqueYuv{.model = Model::kYuv, .opaque = true};
    const Image& image = layer.image;
    const auto [x, upper, right, bottom] = span.moved(-layer.x, -layer.y);
    const bool has_matrix = image.coding.model == Model::kYuv;
    if (layer.is_plain()) {
      if (StoredPairs<4>::suits(image, span.width())) {
        return use.template operator()<Reading{.model = Model::kRgb, .from_zero = true}>(
            StoredPairs<4>(image, x, upper, bottom - 1));
      }
      if (PlanarPairs::suits(image, span.width())) {
        const PlanarPairs source(image, x, upper, bottom - 1);
        return has_matrix ? use.template operator()<kOpaqueYuv>(source)
                          : use.template operator()<kOpaque>(source);
      }
      if (!has_matrix && PackedYuvPairs::suits(image, x, span.width()))
        return use.template operator()<kOpaque>(PackedYuvPairs(image, x, upper, bottom - 1));
    }
    // Unpacked grey reads as RGB does.
    const UnpackedPairs source{fetch(layer, span)};
    const Reading reading = decoder_of(layer).reading;
    if (reading.is_float) {
      reading.opaque ? use.template operator()<Reading{Model::kRgb, true, true}>(source)
                     : use.template operator()<Reading{Model::kRgb, true}>(source);
    } else if (reading.opaque) {
      has_matrix ? use.template operator()<kOpaqueYuv>(source)
                 : use.template operator()<kOpaque>(source);
    } else {
      use.template operator()<Reading{.model = Model::kYuv, .branchless = true}>(source);
    }
  }

 private:
  HWY_NOINLINE static void key_span(const Coding coding, const ChromaKey key, int count,
                                    PixelSpan& span) {
    // Unpacked, every format has alpha, and any model is a matrix.
    constexpr Reading kAnyModel{.model = Model::kYuv, .branchless = true};
    for (int i = 0; i < count; i += kLanes)
      span.set_pixel(i, apply_key(key, decode(coding, kAnyModel, span.get(i))));
  }

  SpanScaler scaler_;
  PixelSpan rows_[2];
  const Coding& target_;
  int values_;
};

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
