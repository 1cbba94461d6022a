// Scaling any image to planes of floats.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/scale.cc"
#include <hwy/foreach_target.h>

#include "core/bands.h"
#include "cpu/kernels.h"
#include "cpu/scaler-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

void run_scale(const ScaleArgs& args, const Context& context) {
  const Rect& window = args.window;
  const bool needs_clear = args.keeps_clear && args.planes == kComponents;
  const ScaledSource source{args.src, args.alpha_mode, args.scaling,
                            needs_clear ? kTapValues : args.planes};
  const auto scale_band = [&](int begin, int end) HWY_ATTR {
    SpanScaler scaler;
    CodeSpan span;
    for (int y = window.top + begin; y < window.top + end; ++y) {
      for (int x = window.left; x < window.right; x += kSpan) {
        const int count = std::min(kSpan, window.right - x);
        scaler.read(source, x, std::array{y}, count, &span);
        for (int c = 0; c < std::min(args.planes, kComponents); ++c)
          std::memcpy(args.dst[c].row(y) + x * sizeof(float), span.of[c].at(0),
                      count * sizeof(float));
      }
    }
  };
  for_each_band(context, window.height(), pixels_in(window) + pixels_in(args.scaling.source_area),
                scale_band);
}

}  // namespace
}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudaops {

HWY_EXPORT(run_scale);

void cpu::scale(const ScaleArgs& args, const Context& context) noexcept {
  HWY_DYNAMIC_DISPATCH(run_scale)(args, context);
}

}  // namespace cudaops
#endif
