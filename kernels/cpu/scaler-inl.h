// A span of a scaled image, made as it is needed. The code is in scaler.cc.
#if defined(CUDAOPS_CPU_SCALER_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_SCALER_INL_H_
#undef CUDAOPS_CPU_SCALER_INL_H_
#else
#define CUDAOPS_CPU_SCALER_INL_H_
#endif

#include "cpu/spans-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

/// Where a span comes from.
struct ScaledSource {
  const Image& image;
  AlphaMode mode;
  const Scaling& scaling;
  int values;  ///< How many of a Tap's to filter, for Scaling::Kind::kPixels: 1, or 3 to 5.
};

class SpanScaler {
 public:
  /// Makes `count` pixels from column x of one or two rows of the scaled image, as scaled_format()
  /// holds them.
  void read(const ScaledSource& source, int x, std::span<const int> ys, int count, CodeSpan* out);

 private:
  /// Enough for a whole span up to a shrink of 4. More takes several rounds.
  static constexpr int kColumns = 4 * kSpan + 32;
  static constexpr int kPitch = kColumns + 48;
  static constexpr int kMargin = 16;  ///< Packed 4:2:2 may stage a column before the first.

  void read_pixels(ScaledSource source, int x, int y, int count, CodeSpan& out);
  void read_codes(const ScaledSource& source, int x, std::span<const int> ys, int count,
                  CodeSpan* out);
  template <typename Fill>
  void filter(const Taps& taps, int x, int count, std::span<float* const> out, Fill fill);
  void filter_pixels_down(const ScaledSource& source, int y, int begin, int end);
  void filter_steeply(const ScaledSource& source, int x, int y, int count,
                      std::span<float* const> out);

  /// Source columns, filtered down to the span's row. Cleared for the reason that a Span is.
  alignas(64) float stage_and_margin_[kMargin + kTapValues * kPitch] = {};
  float* const stage_ = stage_and_margin_ + kMargin;
  CodeSpan taps_;
  Span<float> clear_;
};

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
