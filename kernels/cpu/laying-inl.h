// Laying one span of pixels on another: what the programs that composite share.
#if defined(CUDAOPS_CPU_LAYING_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_LAYING_INL_H_
#undef CUDAOPS_CPU_LAYING_INL_H_
#else
#define CUDAOPS_CPU_LAYING_INL_H_
#endif

#include "cpu/paint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

/// What the loops need of a layer. They work on a copy, which no store can change.
struct Brush {
  Coding coding;
  Reading reading;
  AlphaMode mode;
  Opacity opacity;
  Operator op;

  HWY_INLINE Pixel read(const Codes& codes) const {
    return read_layer(coding, reading, mode, opacity, codes);
  }

  /// For a reading that is known at compile time. It takes no matte.
  template <Reading kReading>
  HWY_INLINE Pixel read_as(const Codes& codes) const {
    const bool is_plain = kReading.is_float || kReading.opaque;
    return read_layer(coding, kReading, is_plain ? AlphaMode::kPremultiplied : without_matte(mode),
                      opacity, codes);
  }
};

/// The same of the frame.
struct FrameBrush {
  Coding coding;
  Reading reading;
  FrameAlpha alpha;
  bool shares_chroma;

  static FrameBrush of(const Image& frame, FrameAlpha alpha) {
    return {frame.coding, reading_of(frame), alpha, frame.format.chroma.x != 0};
  }

  HWY_INLINE WriteMask first_write_mask() const { return Splat(alpha.converts() ? 1 : 0); }

  HWY_INLINE Pixel read(const PaintedRow& row, int x) const {
    return read_backdrop(coding, reading, alpha, row.codes.get(x));
  }

  HWY_INLINE void write(PaintedRow& row, int x, Pixel pixel, WriteMask write_mask) const {
    if (alpha.straight_out) pixel = straighten(pixel);
    row.set_components(
        coding, shares_chroma, x,
        composited_components(coding, reading, shares_chroma, pixel, write_mask, row.codes.get(x)));
  }
};

/// Puts a composited pixel into packed RGB, where it has write_mask.
template <int kSampleBytes>
HWY_INLINE void set_rgb(Groups<4 * kSampleBytes>& pixels, const Format& format,
                        const Coding& coding, FrameAlpha alpha, const Pixel& pixel,
                        WriteMask write_mask) {
  const Codes values =
      to_components(coding, Model::kRgb, alpha.straight_out ? straighten(pixel) : pixel);
  CUDAOPS_UNROLL
  for (int c = 0; c < kComponents; ++c) {
    if (c == kAlpha && !format.has_alpha) continue;
    pixels.set_code(format.components[c].offset, {kSampleBytes, 8 * kSampleBytes},
                    quantize(coding, c, values.of[c]), is_touched(write_mask));
  }
}

/// A span's pixels while any number of layers are laid on it.
class RowStack {
 public:
  void begin(const FrameBrush frame, int count, PaintedRow& row) {
    for (int i = 0; i < count; i += kLanes) {
      pixels_.set(i, frame.read(row, i));
      store(frame.first_write_mask(), row.write_mask.at(i));
    }
  }

  /// Lays the start of `codes` on `count` pixels from `first`.
  template <bool kOver>
  HWY_NOINLINE void lay(const Brush layer, const CodeSpan& codes, int first, int count,
                        PaintedRow& row) {
    const Method method = kOver ? Method::kOver : layer.op.method;
    // The last vector runs past the layer's edge, so what lies there is put back afterwards.
    const Pixel beyond = pixels_.get(first + count);
    const WriteMask write_mask_beyond = load(row.write_mask.at(first + count));
    for (int i = 0; i < count; i += kLanes) {
      const int x = first + i;
      const Pixel src = layer.read(codes.get(i));
      pixels_.set(x, composite(method, layer.op, src, pixels_.get(x)));
      store(load(row.write_mask.at(x)) | write_mask_of(method, src), row.write_mask.at(x));
    }
    pixels_.set(first + count, beyond);
    store(write_mask_beyond, row.write_mask.at(first + count));
  }

  void end(const FrameBrush frame, int count, PaintedRow& row) const {
    for (int i = 0; i < count; i += kLanes)
      frame.write(row, i, pixels_.get(i), load(row.write_mask.at(i)));
  }

 private:
  PixelSpan pixels_;
};

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
