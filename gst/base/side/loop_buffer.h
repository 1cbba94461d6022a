// The frames of a looping clip from its start, as many as there is room for. Times count from
// there.
#pragma once

#include <algorithm>
#include <vector>

#include "base/side/timeline.h"

namespace cudaops {

class LoopBuffer {
 public:
  static constexpr std::size_t kMostBytes = 512 << 20;
  /// So that tiny frames are bounded in number too.
  static constexpr std::size_t kLeastFrameBytes = 16 << 10;

  /// Returns false, and is full from then on, if the frame does not fit. One that it has already is
  /// passed over.
  bool add(Timeline::Entry entry, std::size_t bytes) {
    if (!entries_.empty() && entry.start <= end()) return true;
    bytes_ += std::max(bytes, kLeastFrameBytes);
    is_full_ = is_full_ || bytes_ > kMostBytes;
    if (!is_full_) entries_.push_back(std::move(entry));
    return !is_full_;
  }

  bool is_full() const { return is_full_; }
  /// Lets go of the frames that start after `time`.
  void cut_after(Time time) { entries_.erase(first_after(time), entries_.end()); }

  /// It can tell what shows at any time before this: the start of its last frame.
  Time end() const { return entries_.empty() ? 0 : *entries_.back().start; }
  Timeline::Showing show(Time time) const {
    const auto next = first_after(time);
    return next == entries_.begin() ? Timeline::Showing{} : std::prev(next)->shown_at(time);
  }

 private:
  std::vector<Timeline::Entry>::const_iterator first_after(Time time) const {
    return std::partition_point(entries_.begin(), entries_.end(),
                                [&](const Timeline::Entry& entry) { return entry.start <= time; });
  }

  std::vector<Timeline::Entry> entries_;
  std::size_t bytes_ = 0;
  bool is_full_ = false;
};

}  // namespace cudaops
