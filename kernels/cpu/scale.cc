// From any image to planes of floats: scaled, or keyed.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/scale.cc"
#include <hwy/foreach_target.h>

#include "core/bands.h"
#include "cpu/kernels.h"
#include "cpu/scaler-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

/// Stores what read(x, y, count, span) gives for each span of an area.
template <typename Read>
void fill_floats(const Rect& area, const Planes& dst, int planes, Read read) {
  CodeSpan span;
  for (int y = area.top; y < area.bottom; ++y) {
    for (int x = area.left; x < area.right; x += kSpan) {
      const int count = std::min(kSpan, area.right - x);
      read(x, y, count, span);
      for (int c = 0; c < std::min(planes, kComponents); ++c)
        std::memcpy(dst[c].row(y) + x * sizeof(float), span.of[c].at(0), count * sizeof(float));
    }
  }
}

Rect rows_of(const Rect& window, int begin, int end) {
  return {window.left, window.top + begin, window.right, window.top + end};
}

void run_scale(const ScaleArgs& args, const Context& context) {
  const Rect& window = args.window;
  const bool needs_clear = args.keeps_clear && args.planes == kComponents;
  const ScaledSource source{args.src, args.alpha_mode, args.scaling,
                            needs_clear ? kTapValues : args.planes};
  const auto scale_band = [&](int begin, int end) HWY_ATTR {
    SpanScaler scaler;
    fill_floats(rows_of(window, begin, end), args.dst, args.planes,
                [&](int x, int y, int count, CodeSpan& span)
                    HWY_ATTR { scaler.read(source, x, std::array{y}, count, &span); });
  };
  for_each_band(context, window.height(), pixels_in(window) + pixels_in(args.scaling.source_area),
                scale_band);
}

void run_key(const KeyArgs& args, const Context& context) {
  const auto read = [&](int x, int y, int count, CodeSpan& span) HWY_ATTR {
    unpack(args.src, x, y, count, span);
    key_span(args.src, args.key, count, span);
  };
  for_each_band(context, args.window.height(), pixels_in(args.window),
                [&](int begin, int end) HWY_ATTR {
                  fill_floats(rows_of(args.window, begin, end), args.dst, kComponents, read);
                });
}

}  // namespace
}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudaops {

HWY_EXPORT(run_key);
HWY_EXPORT(run_scale);

void cpu::key(const KeyArgs& args, const Context& context) noexcept {
  HWY_DYNAMIC_DISPATCH(run_key)(args, context);
}

void cpu::scale(const ScaleArgs& args, const Context& context) noexcept {
  HWY_DYNAMIC_DISPATCH(run_scale)(args, context);
}

}  // namespace cudaops
#endif
