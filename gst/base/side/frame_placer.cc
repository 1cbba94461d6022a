#include "base/side/frame_placer.h"

#include <algorithm>
#include <utility>

namespace cudaops {

FramePlacer::Place FramePlacer::place(const SideBuffer& frame, const Branch& source, Time now) {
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

FramePlacer::Place FramePlacer::follow_on(const SideBuffer& frame, const Branch& source,
                                          Time start) {
  next_start_ = std::min(start + *frame.length, INT64_MAX / 8);
  const bool awaited = frame.span.start || !source.is_pushed;
  return {{start, frame.has_duration ? next_start_ : std::nullopt},
          awaited ? Completeness::kSuccessor : Completeness::kNone};
}

}  // namespace cudaops
