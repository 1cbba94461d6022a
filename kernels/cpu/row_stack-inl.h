// Any layers, with any operators, on a span of one row of any format.
#if defined(CUDAOPS_CPU_ROW_STACK_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_ROW_STACK_INL_H_
#undef CUDAOPS_CPU_ROW_STACK_INL_H_
#else
#define CUDAOPS_CPU_ROW_STACK_INL_H_
#endif

#include "cpu/layer_reader-inl.h"
#include "cpu/paint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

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

class RowStack {
 public:
  RowStack(const Image& frame, FrameAlpha alpha)
      : frame_{frame.coding, reading_of(frame), alpha, frame.format.chroma.x != 0} {}

  void begin(int count, PaintedRow& row) {
    const Frame frame = frame_;
    for (int i = 0; i < count; i += kLanes) {
      pixels_.set_pixel(i, frame.read(row, i));
      store(frame.first_mask(), row.write_mask.at(i));
    }
  }

  /// Draws the start of `span` on `count` pixels from `first`.
  template <bool kOver>
  HWY_NOINLINE void draw(const LayerDecoder layer, const PixelSpan& span, int first, int count,
                         PaintedRow& row) {
    const Method method = kOver ? Method::kOver : layer.op.method;
    const WriteMask always = Splat(frame_.alpha.reads_frame() ? 0 : 1);
    // The last vector runs past the layer's edge, so what lies there is put back afterwards.
    const Pixel beyond = pixels_.pixel(first + count);
    const WriteMask mask_beyond = load(row.write_mask.at(first + count));
    for (int i = 0; i < count; i += kLanes) {
      const int x = first + i;
      const Pixel src = layer.read(span, i);
      pixels_.set_pixel(x, composite(layer.target, method, layer.op, src, pixels_.pixel(x)));
      store(load(row.write_mask.at(x)) | write_mask_of(method, src) | always, row.write_mask.at(x));
    }
    pixels_.set_pixel(first + count, beyond);
    store(mask_beyond, row.write_mask.at(first + count));
  }

  void end(int count, PaintedRow& row) const {
    const Frame frame = frame_;
    for (int i = 0; i < count; i += kLanes)
      frame.write(row, i, pixels_.pixel(i), load(row.write_mask.at(i)));
  }

  /// All three for one layer that covers the span: a pixel then need not leave the registers.
  template <bool kOver>
  HWY_NOINLINE void draw_alone(const LayerDecoder layer, const PixelSpan& span, int count,
                               PaintedRow& row) const {
    const Frame frame = frame_;
    const Method method = kOver ? Method::kOver : layer.op.method;
    const WriteMask always = frame.alpha.reads_frame() ? frame.first_mask() : Splat(1);
    for (int i = 0; i < count; i += kLanes) {
      const Pixel src = layer.read(span, i);
      const WriteMask mask = always | write_mask_of(method, src);
      frame.write(row, i, composite(layer.target, method, layer.op, src, frame.read(row, i)), mask);
      store(mask, row.write_mask.at(i));
    }
  }

 private:
  /// What the loops need of the frame.
  struct Frame {
    Coding coding;
    Reading reading;
    FrameAlpha alpha;
    bool shares_chroma;

    HWY_INLINE WriteMask first_mask() const { return Splat(alpha.converts() ? 1 : 0); }

    HWY_INLINE Pixel read(const PaintedRow& row, int x) const {
      return alpha.reads_frame() ? read_backdrop(coding, reading, alpha, row.codes.get(x))
                                 : blank_backdrop(alpha);
    }

    HWY_INLINE void write(PaintedRow& row, int x, Pixel pixel, WriteMask mask) const {
      if (alpha.straight_out) pixel = straighten(pixel);
      row.set_components(
          coding, shares_chroma, x,
          composited_components(coding, reading, shares_chroma, pixel, mask, row.codes.get(x)));
    }
  };

  PixelSpan pixels_;
  Frame frame_;
};

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
