#include "base/side/main_time.h"

#include <algorithm>

namespace cudaops {

void MainTime::start_segment(const GstSegment& segment) {
  const std::optional<SegmentOrigin> origin = origin_of(segment);
  segment_start_ = origin ? std::optional(origin->running) : std::nullopt;
  next_start_ = std::max<Time>(segment_start_.value_or(0), 0);
  next_position_ = origin ? std::optional(origin->stream) : std::nullopt;
  last_.reset();
}

FrameRequest MainTime::next_frame(const GstSegment& segment, GstClockTime timestamp,
                                  GstClockTime duration) {
  const RunningSpan span = running_span(segment, timestamp, duration);
  FrameRequest request{.start = span.start.value_or(next_start_),
                       .length = running_length(segment, duration).value_or(0),
                       .position = span.start ? stream_time(segment, timestamp) : next_position_,
                       .has_timestamp = span.start.has_value(),
                       .epoch = span.start ? epochs_.next(*span.start) : epochs_.count()};
  if (request.position < 0) request.position.reset();
  // Not the middle: a layer at twice the frame rate changes frames just there, and would judder.
  const Time played = known_time(duration).value_or(0);
  request.moment = {request.start + request.length * 2 / 5,
                    request.position.value_or(0) + played * 2 / 5};
  if (span.start) {
    // A frame that a seek cuts is sampled in the part that shows.
    const Time last_instant = request.start + std::max<Time>(request.length - 1, 0);
    request.moment.running = std::max(request.moment.running,
                                      std::min(segment_start_.value_or(INT64_MIN), last_instant));
    const GstClockTime end =
        timestamp + std::min<GstClockTime>(played, G_MAXUINT64 - 1 - timestamp);
    request.is_outside_segment =
        last_instant < 0 ||
        !gst_segment_clip(&segment, GST_FORMAT_TIME, timestamp, end, nullptr, nullptr);
  }

  const Time step = last_ ? request.start - last_->start : 0;
  // Half as far into the next frame, which leaves room for jitter.
  const Time usual_step = std::clamp<Time>(step, 0, request.length);
  request.next_moment_after =
      std::max(request.moment.running, request.start + usual_step + usual_step / 5);
  request.repeats = span.start ? epochs_.repeats() : 0;
  request.overlaps = step > 0 && std::min(request.length, last_->length) > 2 * step;

  constexpr auto kLatest = static_cast<Time>(kLatestTime);
  last_ = request;
  next_start_ = std::min(request.start + request.length, kLatest);
  next_position_ = request.position;
  if (next_position_) {
    next_position_ =
        std::clamp(*next_position_ + (segment.rate < 0 ? -played : played), Time{0}, kLatest);
  }
  return request;
}

FrameRequest MainTime::next_gap(const GstSegment& segment, GstClockTime timestamp,
                                GstClockTime duration) {
  // Side streams count frames alone.
  const Epochs before = epochs_;
  const int epoch = next_frame(segment, timestamp, duration).epoch;
  epochs_ = before;
  // Just before the end: a frame that starts there is not yet due.
  const SampleTime end{next_start_ - 1, next_position_.value_or(next_start_) - 1};
  return {.moment = end,
          .start = end.running,
          .position = end.stream,
          .has_timestamp = true,
          .epoch = epoch};
}

}  // namespace cudaops
