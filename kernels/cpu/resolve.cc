// From a layer, keyed or scaled, to planes of floats.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/resolve.cc"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

void resolve(const Resolve& args, const Context& context) {
  const Layer& layer = args.layer;
  const Rect& area = layer.area;
  const Format& format = args.dst.format;
  const auto resolve_band = [&](int begin, int end) HWY_ATTR {
    LayerReader reader(args.dst.coding, format.model == Model::kGrey ? 1 : kComponents, context);
    const LayerDecoder decoder = reader.decoder_of(layer);
    PixelSpan pixels;
    for (int y = area.top + begin; y < area.top + end; ++y) {
      for (int x = area.left; x < area.right; x += kSpan) {
        const int count = std::min(kSpan, area.right - x);
        const PixelSpan& read = *reader.fetch(layer, {x, y, x + count, y + 1});
        for (int i = 0; i < count; i += kLanes) pixels.set_pixel(i, decoder.read(read, i));
        for (int c = 0; c < kComponents && format.has(c); ++c) {
          std::memcpy(args.dst.planes[c].row(y) + x * sizeof(float), pixels.of[c].at(0),
                      count * sizeof(float));
        }
      }
    }
  };
  for_each_band(context, area.height(), pixels_in(area) + pixels_in(layer.scaling.source_area),
                resolve_band);
}

}  // namespace

void run_resolve(const ResolveArgs& args, const Context& context) {
  for (const Resolve& one : args) resolve(one, context);
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
