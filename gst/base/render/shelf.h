// Things that were made for one frame, kept while later frames use them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <list>

namespace cudaops {

/// A list, as items are held by reference while others are added.
template <typename Item>
class Shelf {
 public:
  /// Forgets what has long been unused.
  void begin_frame() {
    // Long enough for a layer that blinks to keep its memory.
    constexpr std::uint64_t kFramesKept = 250;
    ++now_;
    slots_.remove_if([&](const Slot& slot) { return now_ - slot.last_used > kFramesKept; });
  }

  template <typename Matches>
  Item* find(Matches matches) {
    return take([&](const Slot& slot) { return matches(slot.item); });
  }

  /// The same, among the items that this frame has not used.
  template <typename Matches>
  Item* find_unused(Matches matches) {
    return take([&](const Slot& slot) { return slot.last_used != now_ && matches(slot.item); });
  }

  /// An item to overwrite: the first, so that each moving layer comes back to memory of its own
  /// size, for which is_spare(item, frames since its last use) holds; or else a new one.
  template <typename IsSpare>
  Item& make_room(IsSpare is_spare) {
    Item* spare = take([&](const Slot& slot) {
      return slot.last_used != now_ && is_spare(slot.item, now_ - slot.last_used);
    });
    return spare != nullptr ? *spare : slots_.emplace_back(Slot{{}, now_}).item;
  }

 private:
  struct Slot {
    Item item;
    std::uint64_t last_used;
  };

  template <typename Matches>
  Item* take(Matches matches) {
    const auto found = std::ranges::find_if(slots_, matches);
    if (found == slots_.end()) return nullptr;
    found->last_used = now_;
    return &found->item;
  }

  std::list<Slot> slots_;
  std::uint64_t now_ = 0;
};

}  // namespace cudaops
