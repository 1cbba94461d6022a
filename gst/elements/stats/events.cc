#include "elements/stats/events.h"

#include "elements/stats/flat.h"

namespace cudaops {
namespace {

/// A state that holds on both sides of a hole no longer than this has held in it too.
constexpr GstClockTime kLongestBridge = GST_SECOND;
/// A hole is a break if it is longer than this, and than two frames.
constexpr GstClockTime kLongestDrop = 180 * GST_MSECOND;
/// Longer than any stream, and short enough that sums of times do not overflow.
constexpr GstClockTime kLongestTime = GstClockTime{1} << 56;

GstClockTime length_of(const FrameStamps& frame) {
  return GST_CLOCK_TIME_IS_VALID(frame.duration) ? std::min(frame.duration, kLongestTime) : 0;
}

GstClockTime longest_step(GstClockTime length) { return length + length / 2 + kTimestampRounding; }

GstClockTime time_between(GstClockTime one, GstClockTime other) {
  return std::min(std::max(one, other) - std::min(one, other), kLongestTime);
}

}  // namespace

void EventDetector::add(const FrameStamps& stamps, const FrameMetrics& frame,
                        const EventSettings& settings, double dark_level) {
  const Step step = step_to(stamps);
  const GstClockTime seen = step.span - step.shown > kLongestBridge ? step.shown : step.span;
  const Instant start{stamps.start, now_.elapsed + step.span, now_.seen + seen};
  const FrameTime time{start, start.seen + length_of(stamps), now_.seen, now_.seen + step.shown};
  has_new_segment_ = false;
  last_ = stamps;
  now_ = start;

  const bool has_picture = !frame.region.empty();
  const bool black = has_picture && is_black(frame, dark_level, settings.black_share);
  if (step.is_break || !frame.has_motion) cuts_.finish();
  black_.add(time, black, settings.black_duration);
  bars_.add(time, frame, black, settings.bars_duration);
  flat_.add(time, has_picture && !black && is_flat(frame, bars_.picture_cells()),
            settings.flat_duration);
  freeze_.add(time, frame, settings.freeze_threshold, settings.freeze_duration);
  if (has_picture) cuts_.add(stamps.start, frame.means, step.periods, settings.scene_threshold);
}

EventDetector::Step EventDetector::step_to(const FrameStamps& stamps) const {
  if (!last_) return {};
  const GstClockTime length = length_of(*last_);
  const Times& from = last_->start;
  const Times& to = stamps.start;
  if (!GST_CLOCK_TIME_IS_VALID(from.timestamp) || !GST_CLOCK_TIME_IS_VALID(to.timestamp))
    return {length, length, stamps.is_discontinuous};
  if (has_new_segment_) {
    const auto position = [](const Times& times) {
      return GST_CLOCK_TIME_IS_VALID(times.stream) ? times.stream : times.timestamp;
    };
    return {length, length, time_between(position(from), position(to)) > longest_step(length)};
  }
  // In backwards play timestamps fall, but running times do not.
  if (to.timestamp < from.timestamp && to.running <= from.running) return {length, length, true};
  const GstClockTime span = time_between(from.timestamp, to.timestamp);
  if (span <= longest_step(length) || !(stamps.is_discontinuous || last_->states_duration))
    return {span, span};
  constexpr GstClockTime kMostPeriods = 100;
  const GstClockTime periods = length != 0 ? (span + length / 2) / length : kMostPeriods;
  return {span, length, span - length > kLongestDrop && periods > 3,
          static_cast<int>(std::min(periods, kMostPeriods))};
}

void EventDetector::finish() {
  if (!last_) return;
  const FrameStamps last = *std::exchange(last_, std::nullopt);
  const Instant end{last.end, now_.elapsed + length_of(last), now_.seen + length_of(last)};
  now_ = {};
  cuts_.finish();
  black_.finish(end);
  bars_.finish(end);
  flat_.finish(end);
  freeze_.finish(end);
}

}  // namespace cudaops
