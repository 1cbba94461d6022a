// Times for the frames of a layer that lack them, or whose timestamps have stopped advancing.
#pragma once

#include <algorithm>
#include <utility>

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
  Place place(const SideBuffer& frame, const Branch& source, Time now) {
    const std::optional<Time> start = frame.span.start;
    const bool is_first = !std::exchange(has_had_frame_, true);
    const bool has_length = frame.length > 0;
    is_stuck_in_time_ = start && start <= latest_start_ && !source.is_live();
    if (start && !is_stuck_in_time_) {
      latest_start_ = start;
      next_start_ = has_length ? std::optional(*start + *frame.length) : std::nullopt;
      stalled_ = 0;
      return {frame.span, Completeness::kDuration};
    }
    if (!start && source.is_live()) return {{}, Completeness::kNone};
    if (has_length && next_start_) {
      return follow_on(frame, source,
                       !start && source.is_pushed ? std::max(*next_start_, now) : *next_start_);
    }
    if (has_length && !start) return {{}, follow_on(frame, source, now).completeness};

    constexpr int kMostRepeats = FrameRequest::kMostRepeats;
    stalled_ = std::min(stalled_, kMostRepeats) + 1;
    if (start && stalled_ <= kMostRepeats) return {frame.span, Completeness::kDuration};
    return {{}, Completeness::kNone, !is_first};
  }

  /// Whether the last frame had a timestamp, and that did not advance.
  bool is_stuck_in_time() const { return is_stuck_in_time_; }

 private:
  Place follow_on(const SideBuffer& frame, const Branch& source, Time start) {
    next_start_ = std::min(start + *frame.length, INT64_MAX / 8);
    const bool awaited = frame.span.start || !source.is_pushed;
    return {{start, frame.has_duration ? next_start_ : std::nullopt},
            awaited ? Completeness::kSuccessor : Completeness::kNone};
  }

  std::optional<Time> latest_start_;
  std::optional<Time> next_start_;
  int stalled_ = 0;
  bool has_had_frame_ = false;
  bool is_stuck_in_time_ = false;
};

}  // namespace cudaops
