#include "elements/alphacomp/settings.h"

namespace cudaops::alphacomp {
namespace {

bool is_straight(ModeChoice choice, bool by_default) {
  return choice == ModeChoice::kAuto ? by_default : choice == ModeChoice::kStraight;
}

std::int64_t in_proportion(std::int64_t own, std::int64_t other_drawn, std::int64_t other_own) {
  return std::max<std::int64_t>(1, (2 * own * other_drawn + other_own) / (2 * other_own));
}

}  // namespace

FrameAlpha frame_alpha(const Settings& settings, const Format& format) {
  if (!format.has_alpha) return {};
  const bool in =
      is_straight(settings.input_mode, !operators::kAll[settings.op].premultiplied_inputs);
  return {in, is_straight(settings.output_mode, in && settings.op != operators::kPremulIndex)};
}

Size drawn_size(const LayerSettings& layer, int own_width, int own_height) {
  if (layer.width == 0 && layer.height == 0) return {own_width, own_height};
  return {layer.width != 0 ? layer.width : in_proportion(own_width, layer.height, own_height),
          layer.height != 0 ? layer.height : in_proportion(own_height, layer.width, own_width)};
}

std::optional<Layer> place(const Settings& settings, const LayerSettings& layer, Size size,
                           const Rect& frame) {
  const NamedOperator& named = operators::kAll[layer.op == kInherit ? settings.op : layer.op];
  const auto far_edge = [](int position, std::int64_t length, int limit) {
    return static_cast<int>(std::min<std::int64_t>(position + length, limit));
  };
  const Rect area =
      frame.intersection({layer.x, layer.y, far_edge(layer.x, size.width, frame.right),
                          far_edge(layer.y, size.height, frame.bottom)});
  const bool invisible = layer.alpha == 0 && named.op.method != Method::kPorterDuff;
  if (area.empty() || invisible) return std::nullopt;

  AlphaMode mode = AlphaMode::kMatte;
  if (layer.mode != ModeChoice::kMatte) {
    mode = is_straight(layer.mode, !named.premultiplied_inputs) ? AlphaMode::kStraight
                                                                : AlphaMode::kPremultiplied;
  }
  return Layer{area, layer.x, layer.y, Opacity::of(layer.alpha), mode, named.op, {}};
}

}  // namespace cudaops::alphacomp
