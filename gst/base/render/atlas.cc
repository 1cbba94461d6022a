#include "base/render/atlas.h"

#include <cmath>
#include <unordered_set>
#include <utility>

#include "base/render/renderer.h"
#include "support/debug.h"
#include "support/thread_team.h"

namespace cudaops {
namespace {

/// Premultiplied, a converted colour would keep only 8 bits where it is faintest.
AlphaMode mode_in_atlas(const Source& source) {
  return source.colour ? AlphaMode::kStraight : AlphaMode::kPremultiplied;
}

Overlay solid_overlay(const Item& item) {
  Overlay overlay{{}, item.opacity, AlphaMode::kPremultiplied, Overlay::Kind::kSolid};
  std::ranges::transform(*item.source->solid, overlay.solid.begin(), [](float value) {
    return static_cast<std::uint16_t>(std::lround(std::clamp(value, 0.0F, 1.0F) * 65535));
  });
  return overlay;
}

}  // namespace

/// Overlays that are not plain are scaled and converted on the host, whatever the back end.
struct Atlas::HostRenderer {
  explicit HostRenderer(GstElement* element) : device(element, one_thread) {}

  /// `into` is clear.
  void draw(const Item& item, const Key& key, const Plane& into) {
    Job job(device, nullptr);
    if (key.is_plain) {
      const SourceFrame& frame = *item.source->frame;
      const Image image = job.map(frame.buffer.get(), *frame.stream, GST_MAP_READ).image;
      return copy_on_host(one_thread, into, image.planes[0], key.row_bytes(), key.height);
    }
    Image deep = full_range_shape("RGBA64_LE");
    deep.planes = {into};
    deep.width = key.width;
    deep.height = key.height;
    auto source = std::make_shared<Source>(*item.source);
    source->is_overlay = false;
    const bool is_straight = mode_in_atlas(*source) == AlphaMode::kStraight;
    renderer.render(job, {deep, deep.planes}, {{{source, key.rect}}, {is_straight, is_straight}});
  }

  ThreadTeam one_thread;
  DeviceContext device;
  Renderer renderer;
};

Atlas::Atlas() = default;
Atlas::~Atlas() = default;

Atlas::Key Atlas::Key::of(const Item& item, const Rect& frame) {
  const bool is_plain = is_plain_overlay(item);
  const Rect held = is_plain ? item.rect : item.rect.intersection(frame);
  return {item.source->frame->content,
          item.rect.moved(-held.left, -held.top),
          held.width(),
          held.height(),
          is_plain,
          *item.source};
}

std::size_t Atlas::Key::bytes() const {
  constexpr std::size_t kAlignment = 16;
  return divide_up(static_cast<std::size_t>(row_bytes()) * height, kAlignment) * kAlignment;
}

std::size_t Atlas::Hash::operator()(const Key& key) const {
  constexpr std::size_t kOdd = 65599;
  std::size_t hash = key.content;
  for (const int part : {key.rect.left, key.rect.top, key.width, key.height})
    hash = hash * kOdd + part;
  return hash;
}

void Atlas::prepare(DeviceContext& device, std::span<const Item* const> items,
                    CompositeArgs& args) {
  const Rect frame = args.target.src.bounds();
  try {
    if (!place_all(items, frame)) start_afresh(device, items, frame);
    if (!new_.empty()) upload_new(device, frame);
  } catch (...) {
    // Pixels have been given places that they never reached.
    size_ = 0;
    throw;
  }
  if (uploaded_ == nullptr) uploaded_ = table_.hold(device, std::span<const Overlay>(overlays_));
  args.overlay_areas = areas_;
  args.overlays = uploaded_;
}

/// Gives each a place, and lists those that are new. Returns false if they do not fit.
bool Atlas::place_all(std::span<const Item* const> items, const Rect& frame) {
  if (items.size() > overlays_.size()) uploaded_ = nullptr;
  overlays_.resize(items.size());
  areas_.resize(items.size());
  contents_.resize(items.size());
  new_.clear();
  if (taken_ > size_) return false;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Item& item = *items[i];
    const Source& source = *item.source;
    const Rect area = item.rect.intersection(frame);
    const bool is_plain = is_plain_overlay(item);
    const std::uint64_t content = is_plain && area == item.rect ? source.frame->content : 0;
    areas_[i] = Box::of(area);
    Overlay overlay{overlays_[i].pixels, item.opacity,
                    is_plain ? source.alpha_mode : mode_in_atlas(source),
                    is_plain ? Overlay::Kind::kBgra : Overlay::Kind::kRgba64};
    const bool is_in_place = std::exchange(contents_[i], content) == content && content != 0;
    if (source.solid) {
      overlay = solid_overlay(item);
    } else if (!is_in_place) {
      const Key key = Key::of(item, frame);
      const auto [found, is_new] = offsets_.try_emplace(key, taken_);
      if (is_new) {
        taken_ += key.bytes();
        new_.push_back(&item);
      }
      if (taken_ > size_) return false;
      Plane& pixels = overlay.pixels = {base_ + found->second, key.row_bytes()};
      if (is_plain)
        pixels.data = pixels.row(area.top - item.rect.top) + 4 * (area.left - item.rect.left);
    }
    if (std::exchange(overlays_[i], overlay) != overlay) uploaded_ = nullptr;
  }
  return true;
}

/// With room for as much again, so that this is seldom needed.
void Atlas::start_afresh(DeviceContext& device, std::span<const Item* const> items,
                         const Rect& frame) {
  constexpr std::size_t kLeastBytes = 8 << 20;
  constexpr std::size_t kMostBytes = 512 << 20;
  std::unordered_set<Key, Hash> distinct;
  std::size_t bytes = 0;
  for (const Item* item : items) {
    if (item->source->solid) continue;
    const Key key = Key::of(*item, frame);
    if (distinct.insert(key).second) bytes += key.bytes();
  }
  if (bytes > kMostBytes) {
    throw Error(GST_STREAM_ERROR_FORMAT, "The overlay rectangles of a frame take ",
                divide_up(bytes, std::size_t{1} << 20), " MiB as they are drawn; the limit is ",
                kMostBytes >> 20, " MiB.");
  }
  size_ = std::max(2 * bytes, kLeastBytes);
  base_ = memory_.reserve(device, size_);
  taken_ = sent_ = 0;
  offsets_.clear();
  contents_.clear();
  place_all(items, frame);
}

void Atlas::upload_new(DeviceContext& device, const Rect& frame) {
  if (!host_) host_ = std::make_unique<HostRenderer>(device.element());
  staging_.assign(taken_ - sent_, 0);
  std::uint8_t* next = staging_.data();
  for (const Item* item : new_) {
    const Key key = Key::of(*item, frame);
    host_->draw(*item, key, {next, key.row_bytes()});
    next += key.bytes();
  }
  device.upload(base_ + sent_, staging_.data(), staging_.size());
  sent_ = taken_;
  CUDAOPS_LOG(device.element(), "copied ", new_.size(), " overlay rectangles, ", staging_.size(),
              " bytes");
}

}  // namespace cudaops
