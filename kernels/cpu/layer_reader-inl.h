// Fetches spans of layers: as they are stored, keyed, or scaled.

/// What scale_span() works in.
struct Scaler {
  /// Enough for a whole span up to a shrink of 4. More takes several rounds.
  static constexpr int kColumns = 4 * kSpan + 32;
  static constexpr int kPitch = kColumns + 48;

  /// Source columns, filtered down to the span's row. Cleared for the reason that a Span is.
  alignas(64) float stage[kPixelValues * kPitch] = {};
  CodeSpan taps;
  const Context& context;
};

/// Makes `count` pixels from column x of one or two rows of the scaled image: codes without their
/// bias, or for Scaling::Kind::kPixels the first `values` of each Pixel (1, 4 or 5).
void scale_span(Scaler& scaler, const Layer& layer, int values, int x, std::span<const int> ys,
                int count, PixelSpan* out);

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
      : scaler_{.context = context}, target_(target), values_(values) {}

  HWY_INLINE LayerDecoder decoder_of(const Layer& layer) const {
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
      scale_span(scaler_, layer, values_, part.left, ys, part.width(), rows_);
      return rows_;
    }
    for (std::size_t i = 0; i < ys.size(); ++i) {
      unpack(layer.image, part.left, ys[i], part.width(), rows_[i]);
      if (layer.is_keyed) key_span(layer.image.coding, layer.key, part.width(), rows_[i]);
    }
    return rows_;
  }

  /// Calls use<Reading>(decoder, source) with the quickest source of those rows.
  template <typename Use>
  HWY_INLINE void with_pairs(const Layer& layer, const Rect& span, Use use) {
    const Image& image = layer.image;
    const Rect part = span.moved(-layer.x, -layer.y);
    const LayerDecoder decoder = decoder_of(layer);
    const bool has_matrix = image.coding.model == Model::kYuv;
    const auto use_opaque = [&](const auto& source) CUDAOPS_LAMBDA {
      has_matrix ? use.template operator()<kOpaqueYuv>(decoder, source)
                 : use.template operator()<kOpaqueRgb>(decoder, source);
    };
    if (layer.is_plain() && has_whole_pairs(span)) {
      if (image.format.is_packed_rgb(1) && image.coding.full_range) {
        return use.template operator()<Reading{.model = Model::kRgb, .from_zero = true}>(
            decoder, packed_pairs<4>(image, part));
      }
      if (has_planar_pairs(image.format, 1)) return use_opaque(planar_pairs<1>(image, part));
      if (image.format.is_packed_422() && part.left % 2 == 0 && !has_matrix)
        return use.template operator()<kOpaqueRgb>(decoder, packed_pairs<2>(image, part));
    }
    // Unpacked grey reads as RGB does.
    const auto source = unpacked_pairs(fetch(layer, span));
    const Reading reading = decoder.reading;
    if (reading.is_float) {
      reading.opaque ? use.template operator()<Reading{Model::kRgb, true, true}>(decoder, source)
                     : use.template operator()<Reading{Model::kRgb, true}>(decoder, source);
    } else {
      reading.opaque ? use_opaque(source) : use.template operator()<kAnyModel>(decoder, source);
    }
  }

 private:
  HWY_NOINLINE static void key_span(const Coding coding, const ChromaKey key, int count,
                                    PixelSpan& span) {
    for (int i = 0; i < count; i += kLanes)
      span.set_pixel(i, apply_key(key, decode(coding, kAnyModel, span.get(i))));
  }

  Scaler scaler_;
  PixelSpan rows_[2];
  const Coding& target_;
  int values_;
};
