// The frames of a looping clip from its start, as many as there is room for. Times count from
// there.
#pragma once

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
  bool add(Timeline::Entry entry, std::size_t bytes);
  bool is_full() const { return is_full_; }
  /// Lets go of the frames that start after `time`.
  void cut_after(Time time);

  /// It can tell what shows at any time before this: the start of its last frame.
  Time end() const { return entries_.empty() ? 0 : *entries_.back().start; }
  Timeline::Showing show(Time time) const;

 private:
  std::vector<Timeline::Entry>::const_iterator first_after(Time time) const;

  std::vector<Timeline::Entry> entries_;
  std::size_t bytes_ = 0;
  bool is_full_ = false;
};

}  // namespace cudaops
