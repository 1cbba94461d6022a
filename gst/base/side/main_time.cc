#include "base/side/main_time.h"

#include <algorithm>
#include <climits>

namespace cudaops {

void MainTime::start_segment(const GstSegment& segment) {
  const std::optional<SegmentOrigin> origin = origin_of(segment);
  *this = {};
  if (!origin) return;
  next_start_ = std::max<Time>(origin->running, 0);
  next_position_ = origin->stream;
}

Demand MainTime::next_frame(const GstSegment& segment, GstClockTime timestamp,
                            GstClockTime duration) {
  const RunningSpan span = running_span(segment, timestamp, duration);
  Demand demand{.start = span.start.value_or(next_start_),
                .length = running_length(segment, duration).value_or(0),
                .position = span.start ? stream_time(segment, timestamp) : next_position_};
  if (demand.position < 0) demand.position.reset();
  demand.timeless = !span.start && demand.length == 0;
  // Not the middle: a layer at twice the frame rate changes frames just there, and would judder.
  const Time played = known_time(duration).value_or(0);
  demand.moment = {demand.start + demand.length * 2 / 5,
                   demand.position.value_or(0) + played * 2 / 5};

  // Half as far into the next frame, which leaves room for jitter.
  const Time step =
      last_start_ ? std::clamp<Time>(demand.start - *last_start_, 0, demand.length) : 0;
  demand.next_moment_after = std::max(demand.moment.running, demand.start + step + step / 5);

  constexpr auto kLatest = static_cast<Time>(kLatestTime);
  repeats_ = last_start_ == demand.start ? std::min(repeats_, INT_MAX - 1) + 1 : 0;
  if (span.start) demand.original = Original{demand.start, repeats_};
  last_start_ = demand.start;
  next_start_ = std::min(demand.start + demand.length, kLatest);
  next_position_ = demand.position;
  if (next_position_) {
    next_position_ =
        std::clamp(*next_position_ + (segment.rate < 0 ? -played : played), Time{0}, kLatest);
  }
  return demand;
}

Moment MainTime::skip_gap(const GstSegment& segment, GstClockTime timestamp,
                          GstClockTime duration) {
  next_frame(segment, timestamp, duration);
  // Just before the end: a frame that starts there is not yet due.
  return {next_start_ - 1, next_position_.value_or(next_start_) - 1};
}

}  // namespace cudaops
