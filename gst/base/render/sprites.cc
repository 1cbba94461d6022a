#include "base/render/sprites.h"

#include <unordered_set>
#include <utility>

#include "support/debug.h"
#include "support/error.h"

namespace cudaops {
namespace {

PlannedLayer as_layer(std::shared_ptr<const LayerFrame> picture, const Rect& whole,
                      const Rect& frame, Opacity opacity, AlphaMode mode,
                      const std::optional<ColourChange>& colour) {
  const Rect area = whole.intersection(frame);
  return {std::move(picture),
          {.width = whole.width(),
           .height = whole.height(),
           .window = area.moved(-whole.left, -whole.top),
           .alpha_mode = mode,
           .colour = colour},
          {area, whole.left, whole.top, opacity, mode}};
}

bool may_share_a_sample(const Rect& sprite, const Rect& layer) {
  return Rect{sprite.left & ~3, sprite.top & ~3, (sprite.right + 3) & ~3, (sprite.bottom + 3) & ~3}
      .overlaps(layer);
}

}  // namespace

void promote_sprites(const Rect& frame, Plan& plan) {
  constexpr std::size_t kFew = 4;
  const std::size_t count = plan.sprites.size();
  if (count == 0 || count + plan.layers.size() > kMaxLayers) return;
  const auto meets_layer = [&](const PlannedSprite& sprite) {
    return std::ranges::any_of(plan.layers, [&](const PlannedLayer& planned) {
      return may_share_a_sample(sprite.whole, planned.layer.area);
    });
  };
  if (count > kFew && !std::get<FrameAlpha>(plan.work).converts() &&
      std::ranges::none_of(plan.sprites, meets_layer)) {
    return;
  }
  plan.layers.insert(plan.layers.begin(), count, {});
  for (std::size_t i = 0; i < count; ++i) {
    const PlannedSprite& sprite = plan.sprites[i];
    plan.layers[i] = as_layer(plan.frame_of_sprite(i), sprite.whole, frame, sprite.opacity,
                              sprite.alpha_mode, plan.colour_of_sprites);
  }
  plan.sprites.clear();
}

SpriteSheet::Cutting SpriteSheet::Cutting::of(const PlannedSprite& sprite, const Rect& frame) {
  const Rect held = sprite.is_plain ? sprite.whole : sprite.whole.intersection(frame);
  return {sprite.content,    sprite.whole.moved(-held.left, -held.top),
          held.width(),      held.height(),
          sprite.alpha_mode, sprite.is_plain};
}

std::size_t SpriteSheet::Cutting::bytes() const {
  constexpr std::size_t kAlignment = 16;
  return divide_up(static_cast<std::size_t>(row_bytes()) * height, kAlignment) * kAlignment;
}

std::size_t SpriteSheet::Hash::operator()(const Cutting& cutting) const {
  constexpr std::size_t kOdd = 65599;
  std::size_t hash = cutting.content;
  for (const int part : {cutting.whole.left, cutting.whole.top, cutting.width, cutting.height})
    hash = hash * kOdd + part;
  return hash;
}

void SpriteSheet::draw(Job& job, const Target& target, FrameAlpha alpha, const Plan& plan) {
  DeviceContext& device = job.device();
  const Rect frame = target.src.bounds();
  if (std::exchange(colour_, plan.colour_of_sprites) != plan.colour_of_sprites) size_ = 0;
  try {
    if (!find_all(plan, frame)) start_afresh(device, plan, frame);
    if (!fresh_.empty()) send_fresh(device, plan, frame);
  } catch (...) {
    // Pixels have been given places that they never reached.
    size_ = 0;
    throw;
  }
  if (held_ == nullptr) held_ = table_.hold(device, std::span<const Sprite>(sprites_));
  Rect hull;
  for (const Box& area : areas_) hull = hull.hull(area.rect());
  job.run(&Backend::draw_sprites,
          SpriteArgs{target, alpha, areas_, held_, hull, boxes_.reserve(device, kBoxScratchBytes)});
}

/// Gives each sprite a place, and lists those that are new. Returns false if they do not fit.
bool SpriteSheet::find_all(const Plan& plan, const Rect& frame) {
  const std::size_t count = plan.sprites.size();
  if (count > sprites_.size()) held_ = nullptr;
  sprites_.resize(count);
  areas_.resize(count);
  looks_.resize(count);
  fresh_.clear();
  if (taken_ > size_) return false;
  for (std::size_t i = 0; i < count; ++i) {
    const PlannedSprite& sprite = plan.sprites[i];
    const Rect area = sprite.whole.intersection(frame);
    areas_[i] = Box::of(area);
    const Look look{sprite.content, sprite.opacity, sprite.alpha_mode};
    const bool has_look = sprite.is_plain && area == sprite.whole;
    if (has_look && looks_[i] == look) continue;
    looks_[i] = has_look ? std::optional(look) : std::nullopt;

    const Cutting cutting = Cutting::of(sprite, frame);
    const auto [found, is_fresh] = offsets_.try_emplace(cutting, taken_);
    if (is_fresh) {
      taken_ += cutting.bytes();
      fresh_.push_back(i);
    }
    if (taken_ > size_) return false;
    Plane pixels{base_ + found->second, cutting.row_bytes()};
    if (sprite.is_plain)
      pixels.data = pixels.row(area.top - sprite.whole.top) + 4 * (area.left - sprite.whole.left);
    const AlphaMode painted = paints_straight() ? AlphaMode::kStraight : AlphaMode::kPremultiplied;
    const Sprite drawn{pixels, sprite.opacity, sprite.is_plain ? sprite.alpha_mode : painted,
                       !sprite.is_plain};
    if (std::exchange(sprites_[i], drawn) != drawn) held_ = nullptr;
  }
  return true;
}

/// With room for as much again, so that this is seldom needed.
void SpriteSheet::start_afresh(DeviceContext& device, const Plan& plan, const Rect& frame) {
  constexpr std::size_t kLeastBytes = 8 << 20;
  constexpr std::size_t kMostBytes = 512 << 20;
  std::unordered_set<Cutting, Hash> distinct;
  std::size_t bytes = 0;
  for (const PlannedSprite& sprite : plan.sprites) {
    const Cutting cutting = Cutting::of(sprite, frame);
    if (distinct.insert(cutting).second) bytes += cutting.bytes();
  }
  if (bytes > kMostBytes) {
    throw Error(
        GST_STREAM_ERROR_FORMAT,
        text("The overlay rectangles of a frame take ", divide_up(bytes, std::size_t{1} << 20),
             " MiB as they are drawn; the limit is ", kMostBytes >> 20, " MiB."));
  }
  size_ = std::max(2 * bytes, kLeastBytes);
  base_ = memory_.reserve(device, size_);
  taken_ = sent_ = 0;
  offsets_.clear();
  looks_.clear();
  find_all(plan, frame);
}

void SpriteSheet::send_fresh(DeviceContext& device, const Plan& plan, const Rect& frame) {
  if (!host_) host_ = make_cpu_device(device.element(), one_thread_);
  staging_.assign(taken_ - sent_, 0);
  std::uint8_t* next = staging_.data();
  for (const std::size_t i : fresh_) {
    const Cutting cutting = Cutting::of(plan.sprites[i], frame);
    const std::shared_ptr<const LayerFrame> picture = plan.frame_of_sprite(i);
    Job on_host(*host_, nullptr);
    paint(on_host, cutting, picture, {next, cutting.row_bytes()});
    next += cutting.bytes();
  }
  device.upload(base_ + sent_, staging_.data(), staging_.size());
  sent_ = taken_;
  CUDAOPS_LOG(device.element(), "copied ", fresh_.size(), " overlay rectangles, ", staging_.size(),
              " bytes");
}

/// `into` is clear.
void SpriteSheet::paint(Job& on_host, const Cutting& cutting,
                        const std::shared_ptr<const LayerFrame>& frame, const Plane& into) {
  if (cutting.is_plain) {
    const Image image = on_host.map(frame->buffer.get(), *frame->stream, GST_MAP_READ).image;
    return copy_on_host(one_thread_, into, image.planes[0], cutting.row_bytes(), cutting.height);
  }
  Image deep = sprite_shapes()[1];
  deep.planes = {into};
  deep.width = cutting.width;
  deep.height = cutting.height;
  const Target target{deep, deep.planes};
  PlannedLayer planned =
      as_layer(frame, cutting.whole, deep.bounds(), {}, cutting.alpha_mode, colour_);
  preparer_.prepare(on_host, target, {&planned, 1});
  on_host.run(&Backend::composite,
              CompositeArgs{target, {paints_straight(), paints_straight()}, {&planned.layer, 1}});
}

}  // namespace cudaops
