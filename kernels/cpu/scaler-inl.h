// A span of a scaled layer, made as it is needed. The code is in scaler.cc.
#if defined(CUDAOPS_CPU_SCALER_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_SCALER_INL_H_
#undef CUDAOPS_CPU_SCALER_INL_H_
#else
#define CUDAOPS_CPU_SCALER_INL_H_
#endif

#include "core/backend.h"
#include "cpu/spans-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

class SpanScaler {
 public:
  explicit SpanScaler(const Context& context) : context_(context) {}

  /// Makes `count` pixels from column x of one or two rows of the scaled image: codes without their
  /// bias, or for Scaling::Kind::kPixels the first `values` of each Pixel (1, 4 or 5).
  void read(const Layer& layer, int values, int x, std::span<const int> ys, int count,
            PixelSpan* out);

 private:
  /// Enough for a whole span up to a shrink of 4. More takes several rounds.
  static constexpr int kColumns = 4 * kSpan + 32;
  static constexpr int kPitch = kColumns + 48;

  void read_pixels(const Layer& layer, int values, int x, int y, int count, PixelSpan& out);
  void read_codes(const Layer& layer, int x, std::span<const int> ys, int count, PixelSpan* out);
  template <typename Fill>
  void filter(const Taps& taps, int x, int count, std::span<float* const> out, Fill fill);
  template <typename Fill>
  void filter_one(const Taps& taps, int x, std::span<float* const> out, int offset, Fill fill);
  void filter_pixels_down(const Layer& source, int values, int y, int begin, int end);

  /// Source columns, filtered down to the span's row. Cleared for the reason that a Span is.
  alignas(64) float stage_[kPixelValues * kPitch] = {};
  CodeSpan taps_;
  const Context& context_;
};

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
