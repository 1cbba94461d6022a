#include "base/render/plan.h"

#include "base/render/route_builder.h"
#include "core/bands.h"

namespace cudaops {
namespace {

/// What is left of `parts` around a hole.
void subtract(std::vector<Rect>& parts, const Rect& hole) {
  for (std::size_t i = parts.size(); i-- > 0;) {
    const Rect whole = parts[i];
    const Rect cut = whole.intersection(hole);
    if (cut.empty()) continue;
    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(i));
    for (const Rect& part : {Rect{whole.left, whole.top, whole.right, cut.top},
                             Rect{whole.left, cut.top, cut.left, cut.bottom},
                             Rect{cut.right, cut.top, whole.right, cut.bottom},
                             Rect{whole.left, cut.bottom, whole.right, whole.bottom}}) {
      if (!part.empty()) parts.push_back(part);
    }
  }
}

bool is_overlay(const Item& item) { return item.source->is_overlay || item.source->solid; }

/// Overlays are drawn as layers if they are few, which spares them the copy to the atlas, or if any
/// would be rounded there and there is room.
bool uses_atlas(const Pass& pass) {
  constexpr int kFew = 4;
  if (pass.items.size() > kMaxLayers) return true;
  int count = 0;
  bool would_round = false;
  for (const Item& item : pass.items) {
    if (item.source->solid) return true;
    if (!item.source->is_overlay) continue;
    ++count;
    would_round |= !is_plain_overlay(item) && (!item.source->colour || item.is_scaled());
  }
  return count > kFew && !would_round;
}

/// A layer, before its routes are chosen.
struct Candidate {
  const Item* item;
  Rect area;
  Rect blitted;

  bool is_all_blitted() const { return area == blitted; }
};

/// Compositing copies a frame at half the speed of a blit, but saves a launch.
bool is_better_copied_first(const Image& frame, const Plan& plan) {
  constexpr std::int64_t kLargeFrame = 4 << 20;
  const std::int64_t pixels = pixels_in(frame.bounds());
  std::int64_t covered = 0;
  for (const Route& route : plan.layers) covered += pixels_in(route.steps.back().layer.area);
  const bool is_one_plain = plan.overlays.empty() && plan.layers.size() == 1 &&
                            plan.layers[0].steps.back().layer.is_plain();
  return !plan.composites() ||
         (pixels >= kLargeFrame && 2 * covered < pixels && !is_one_plain && !plan.alpha.converts());
}

/// Whether a layer is blitted depends on it and the target alone, so its bytes do too.
void plan_compositing(Plan& plan, const Pass& pass, std::span<const Item* const> held) {
  const Image& frame = plan.target.src;
  const bool has_atlas = uses_atlas(pass);
  std::vector<const Item*> items;
  for (const bool wants_overlays : {true, false}) {
    for (const Item& item : pass.items) {
      if (is_overlay(item) == wants_overlays)
        (wants_overlays && has_atlas ? plan.overlays : items).push_back(&item);
    }
  }
  // Floats have too few digits of 1 - alpha for some operators; see CompositeArgs::keeps_clear().
  const bool may_cache =
      !pass.alpha.straight_out || std::ranges::none_of(items, [](const Item* item) {
        return item->op.method == Method::kPorterDuff;
      });
  const auto is_held = [&](const Item* item) {
    return may_cache && std::ranges::count(held, item) != 0;
  };

  std::vector<Candidate> layers;
  layers.reserve(items.size());
  for (const Item* item : items) {
    RouteBuilder builder(*item, frame, item->rect);
    const Rect blitted = builder.blittable_area();
    layers.push_back({item, item->area().intersection(frame.bounds()), blitted});
    if (blitted.empty()) continue;
    for (Route& below : plan.direct) subtract(below.parts, blitted);
    plan.direct.reserve(items.size());
    plan.direct.emplace_back(std::move(builder).blit(is_held(item))).parts = {blitted};
  }
  std::erase_if(plan.direct, [](const Route& route) { return route.parts.empty(); });

  for (const Candidate& layer : layers) {
    const auto mixes_with_layer = [&](const Candidate& other) {
      return !other.is_all_blitted() && other.area.overlaps(layer.area);
    };
    const auto hides = [&](const Item* overlay) { return overlay->rect.overlaps(layer.area); };
    if (std::ranges::none_of(layers, mixes_with_layer) &&
        std::ranges::none_of(plan.overlays, hides))
      continue;
    // Of one that is blitted, often only the edges are composited.
    plan.layers.push_back(RouteBuilder(*layer.item, frame, layer.item->rect)
                              .composite(is_held(layer.item), may_cache && layer.blitted.empty()));
    plan.layers.back().steps.back().layer.blitted = layer.blitted;
  }

  if (plan.target.in_place() || (plan.direct.empty() && !is_better_copied_first(frame, plan)))
    return;
  plan.copies = {frame.bounds()};
  for (const Candidate& layer : layers) subtract(plan.copies, layer.blitted);
  plan.target.src.planes = plan.target.dst;
}

/// A new frame's padding byte has no old value to keep, so it is written as an opaque alpha.
Format with_padding_as_alpha(const Format& format) {
  if (format.has_alpha || !format.has(kAlpha)) return format;
  return std::ranges::find_if(known_formats(),
                              [&](const NamedFormat& known) {
                                return known.format.has_alpha &&
                                       known.format.model == format.model &&
                                       known.format.components == format.components;
                              })
      ->format;
}

void plan_resampling(Plan& plan, const Pass& pass, Image target) {
  using enum FrameAlpha::Backdrop;
  const Resampling& how = *pass.resampling;
  plan.alpha = {false, target.format.has_alpha, target.format.has_alpha ? kClear : kBlack};
  plan.target.src.planes = target.planes = plan.target.dst;
  plan.target.src.format = target.format = with_padding_as_alpha(target.format);
  for (const Item& item : pass.items) {
    if (item.source->solid) {
      plan.overlays.push_back(&item);
      continue;
    }
    const Image part = (how.conversion != nullptr ? target : plan.target.src).part(item.rect);
    RouteBuilder builder(item, part, part.bounds(), how.site);
    if (how.conversion != nullptr) {
      plan.direct.push_back(std::move(builder).convert());
    } else if (builder.blittable_area() == part.bounds()) {
      plan.direct.emplace_back(std::move(builder).blit(false)).parts = {part.bounds()};
    } else if (item.source->site && part.format.chroma != Subsampling{}) {
      plan.direct.push_back(RouteBuilder(builder).composite_luma());
      plan.direct.push_back(std::move(builder).composite_chroma());
    } else {
      plan.direct.push_back(std::move(builder).composite(false));
    }
  }
}

}  // namespace

bool is_plain_overlay(const Item& item) {
  const Source& source = *item.source;
  const Format& format = source.image.format;
  return !source.solid && format.is_packed_rgb(1) && format.has_alpha &&
         format.components[0].offset == 2 && source.image.coding.full_range && !source.colour &&
         !source.key && source.crop.empty() && !source.orientation.rotates() && !item.is_scaled();
}

Route plan_layer(const Image& target, const Item& item, bool is_held) {
  return RouteBuilder(item, target, item.rect).composite(is_held);
}

Plan plan(const Target& target, const Pass& pass, std::span<const Item* const> held) {
  Plan made{.target = target, .alpha = pass.alpha};
  made.target.src.coding = without_matrix(target.src.coding);
  pass.resampling ? plan_resampling(made, pass, target.src) : plan_compositing(made, pass, held);
  return made;
}

}  // namespace cudaops
