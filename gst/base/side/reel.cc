#include "base/side/reel.h"

#include <algorithm>

namespace cudaops {

bool Reel::add(Timeline::Entry entry, std::size_t bytes) {
  // So that tiny frames are bounded in number too.
  constexpr std::size_t kLeastBytes = 16 << 10;
  if (!entries_.empty() && entry.start <= end()) return true;
  bytes_ += std::max(bytes, kLeastBytes);
  is_full_ = is_full_ || bytes_ > kMostBytes;
  if (!is_full_) entries_.push_back(std::move(entry));
  return !is_full_;
}

std::vector<Timeline::Entry>::const_iterator Reel::first_after(Time time) const {
  return std::partition_point(entries_.begin(), entries_.end(),
                              [&](const Timeline::Entry& entry) { return entry.start <= time; });
}

void Reel::cut_after(Time time) { entries_.erase(first_after(time), entries_.end()); }

Timeline::Showing Reel::show(Time time) const {
  const auto next = first_after(time);
  return next == entries_.begin() ? Timeline::Showing{} : std::prev(next)->shown_at(time);
}

}  // namespace cudaops
