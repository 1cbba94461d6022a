#include "base/render/cache.h"

#include <utility>

#include "core/bands.h"

namespace cudaops {
namespace {

/// A layer that moves goes round four tables for each axis, as it meets a GPU's tiles.
bool is_table_spare(const Cache::Entry& /*entry*/, std::uint64_t frames_unused) {
  return frames_unused > 4;
}

std::int64_t bytes_of(const Image& shape) {
  std::int64_t bytes = sizeof(Cache::Entry);
  for (int p = 0; p < kComponents; ++p) bytes += pixels_in(shape.plane_area(p, shape.bounds()));
  return bytes;
}

}  // namespace

void Cache::begin_frame() {
  // Long enough for a layer that blinks to keep its memory.
  constexpr std::uint64_t kFramesKept = 250;
  constexpr int kFramesBetweenSweeps = 64;
  if (++now_ % kFramesBetweenSweeps != 0) return;
  for (Entries* entries : {&recent_, &tables_})
    entries->remove_if([&](const Entry& entry) { return now_ - entry.last_used > kFramesKept; });
  std::erase_if(recurring_, [&](const auto& numbered) {
    const Entries& entries = numbered.second;
    if (!entries.empty() && !entries.front().frame.expired()) return false;
    for (const Entry& entry : entries) recurring_bytes_ -= entry.charged;
    return true;
  });
}

/// The entry with this key that holds the area. Or else, not made: one with the key, another that
/// is spare, or a new one. The first that is spare is taken, so that each moving layer comes back
/// to memory of its own size. What this frame has used is never taken.
template <typename Key, typename IsSpare>
Cache::Entry& Cache::find(Entries& entries, const Key& key, const Rect& area, IsSpare is_spare) {
  Entry* own = nullptr;
  Entry* spare = nullptr;
  for (Entry& entry : entries) {
    const Key* other = std::get_if<Key>(&entry.key);
    if (other == nullptr) continue;
    const std::uint64_t unused = now_ - entry.last_used;
    if (*other == key && entry.area.contains(area)) {
      entry.uses = std::min(entry.uses, INT32_MAX - 1) + (unused != 0 ? 1 : 0);
      entry.last_used = now_;
      return entry;
    }
    if (unused != 0 && *other == key) own = &entry;
    if (unused != 0 && spare == nullptr && is_spare(entry, unused)) spare = &entry;
  }
  Entry& entry = own != nullptr ? *own : spare != nullptr ? *spare : entries.emplace_back();
  entry.key = key;
  entry.last_used = now_;
  entry.uses = own != nullptr ? 2 : 1;
  entry.is_made = false;
  entry.area = {};
  return entry;
}

Cache::Entry& Cache::picture(const ImageKey& key, const std::shared_ptr<const SourceFrame>& frame,
                             const Image& shape, const Rect& area) {
  constexpr std::int64_t kBudget = std::int64_t{1} << 30;
  constexpr std::int64_t kMostPixelsMadeWhole = 1 << 23;
  // Each edge is rounded by itself, so a box that only moves goes back and forth between sizes.
  constexpr std::uint64_t kFramesToReturn = 16;
  const auto is_spare = [&](const Entry& entry, std::uint64_t unused) {
    const auto& other = std::get<ImageKey>(entry.key);
    if (other.step != key.step) return false;
    if (other.content != key.content) return entry.frame.expired();
    return key.step < Step::Kind::kScale || unused > kFramesToReturn;
  };
  const bool recurs = frame && frame->recurs;
  const bool is_kept = recurs && (recurring_bytes_ < kBudget || recurring_.contains(key.content));
  Entry& entry = find(is_kept ? recurring_[key.content] : recent_, key, area, is_spare);
  entry.frame = recurs && !is_kept ? nullptr : frame;
  if (!entry.area.empty()) return entry;
  // A picture that slides into view is made twice, not on every frame.
  const bool is_whole = entry.uses > 1 && pixels_in(shape.bounds()) <= kMostPixelsMadeWhole;
  entry.area = is_whole ? shape.bounds() : shape.snap(area);
  if (is_kept) recurring_bytes_ += bytes_of(shape) - std::exchange(entry.charged, bytes_of(shape));
  return entry;
}

const DeviceTaps& Cache::taps(DeviceContext& device, const TapLanes& lanes) {
  Entry& entry = find(tables_, lanes, {}, is_table_spare);
  if (entry.is_made) return entry.taps;
  const TapTable table = make_tap_table(lanes);
  const std::int32_t* words = entry.memory.hold(device, std::span(table.words));
  entry.taps = {{words + Taps::kMargin, table.count, table.pitch}, table.window};
  entry.is_made = true;
  return entry.taps;
}

const Conversion& Cache::conversion(DeviceContext& device, const ColourChange& change) {
  return find(tables_, change, {}, is_table_spare).tables.conversion(device, change);
}

}  // namespace cudaops
