#include "base/render/pass.h"

#include <atomic>

namespace cudaops {

std::uint64_t new_content() {
  static std::atomic<std::uint64_t> last;
  return ++last;
}

std::vector<Rect> damage_of(const Pass& pass, const Rect& target) {
  if (pass.alpha.converts()) return {target};
  std::vector<Rect> damage;
  damage.reserve(pass.items.size());
  for (const Item& item : pass.items) damage.push_back(item.area().intersection(target));
  return damage;
}

std::shared_ptr<Source> frame_source(std::shared_ptr<const SourceFrame> frame) {
  auto source = std::make_shared<Source>();
  source->image = frame->shape();
  source->frame = std::move(frame);
  return source;
}

std::shared_ptr<const Source> mask_source(std::shared_ptr<const SourceFrame> frame, Channel channel,
                                          Orientation orientation, const Rect& crop) {
  const std::shared_ptr<Source> source = frame_source(std::move(frame));
  source->channel = channel;
  source->crop = crop;
  source->orientation = orientation;
  source->alpha_mode = AlphaMode::kPremultiplied;
  source->is_mask = true;
  return source;
}

std::shared_ptr<const Source> solid_source(unsigned colour, const ColourSpace& space,
                                           double white) {
  const auto [red, green, blue] = signal_of_sdr(colour, {colour_space_of({}), space, white});
  auto source = std::make_shared<Source>();
  source->solid = {static_cast<float>(red), static_cast<float>(green), static_cast<float>(blue)};
  return source;
}

}  // namespace cudaops
