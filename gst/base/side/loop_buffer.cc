#include "base/side/loop_buffer.h"

#include <algorithm>

namespace cudaops {

bool LoopBuffer::add(Timeline::Entry entry, std::size_t bytes) {
  if (!entries_.empty() && entry.start <= end()) return true;
  bytes_ += std::max(bytes, kLeastFrameBytes);
  is_full_ = is_full_ || bytes_ > kMostBytes;
  if (!is_full_) entries_.push_back(std::move(entry));
  return !is_full_;
}

std::vector<Timeline::Entry>::const_iterator LoopBuffer::first_after(Time time) const {
  return std::partition_point(entries_.begin(), entries_.end(),
                              [&](const Timeline::Entry& entry) { return entry.start <= time; });
}

void LoopBuffer::cut_after(Time time) { entries_.erase(first_after(time), entries_.end()); }

Timeline::Showing LoopBuffer::show(Time time) const {
  const auto next = first_after(time);
  return next == entries_.begin() ? Timeline::Showing{} : std::prev(next)->shown_at(time);
}

}  // namespace cudaops
