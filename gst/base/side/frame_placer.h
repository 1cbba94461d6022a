// Times for the frames of a layer that lack them, or whose timestamps have stopped advancing.
#pragma once

#include "base/side/main_time.h"
#include "base/side/topology.h"

namespace cudaops {

/// A frame or a gap, as it comes to a side pad.
struct SideBuffer {
  std::shared_ptr<const SourceFrame> frame;  ///< Null for a gap.
  RunningSpan span;
  std::optional<Time> timestamp;
  std::optional<Time> length;  ///< Its duration, or else 1 / framerate.
  bool has_duration = false;
  bool reversed = false;
  std::size_t bytes = 0;
  bool is_copy = false;  ///< As SideStream::wants_copy() asks.
};

/// Sees each frame of one stream, from a flush on. Knows no pads or threads.
class FramePlacer {
 public:
  struct Place {
    RunningSpan span;
    Completeness completeness;
    bool needs_rate = false;  ///< Nothing says when it should show, so it shows at once.
  };

  /// `now` is the start of the last main frame.
  Place place(const SideBuffer& frame, const Branch& source, Time now);
  /// Whether the last frame had a timestamp, and that did not advance.
  bool is_stuck_in_time() const { return is_stuck_in_time_; }

 private:
  Place follow_on(const SideBuffer& frame, const Branch& source, Time start);

  std::optional<Time> latest_start_;
  std::optional<Time> next_start_;
  int stalled_ = 0;
  bool has_had_frame_ = false;
  bool is_stuck_in_time_ = false;
};

}  // namespace cudaops
