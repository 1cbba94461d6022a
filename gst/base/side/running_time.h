// From timestamps to the time in which streams are compared.
#pragma once

#include <gst/gst.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/side/timeline.h"

namespace cudaops {

/// Far beyond any real time, and small enough that sums of a few cannot overflow.
inline constexpr GstClockTime kLatestTime = INT64_MAX / 8;

/// Nothing for GST_CLOCK_TIME_NONE.
inline std::optional<Time> known_time(GstClockTime time) {
  if (!GST_CLOCK_TIME_IS_VALID(time)) return std::nullopt;
  return static_cast<Time>(std::min(time, kLatestTime));
}

inline std::optional<Time> time_by(decltype(&gst_segment_to_running_time_full) function,
                                   const GstSegment& segment, GstClockTime position) {
  if (segment.format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID(position)) return std::nullopt;
  guint64 size = 0;
  const int sign = function(&segment, GST_FORMAT_TIME, position, &size);
  if (sign == 0) return std::nullopt;
  return sign * static_cast<Time>(std::min(size, kLatestTime));
}

inline std::optional<Time> running_time(const GstSegment& segment, GstClockTime position) {
  return time_by(gst_segment_to_running_time_full, segment, position);
}

inline std::optional<Time> stream_time(const GstSegment& segment, GstClockTime position) {
  return time_by(gst_segment_to_stream_time_full, segment, position);
}

inline RunningSpan running_span(const GstSegment& segment, GstClockTime timestamp,
                                GstClockTime duration) {
  const auto start = running_time(segment, timestamp);
  if (!start || !GST_CLOCK_TIME_IS_VALID(duration)) return {start, std::nullopt};
  const auto end =
      running_time(segment, timestamp + std::min(duration, GST_CLOCK_TIME_NONE - 1 - timestamp));
  return segment.rate < 0 && end ? RunningSpan{end, start} : RunningSpan{start, end};
}

/// `time / speed`, within the range of real times.
inline Time at_speed(Time time, double speed) {
  const auto most = static_cast<double>(kLatestTime);
  return std::llround(std::clamp(static_cast<double>(time) / speed, -most, most));
}

/// How long a duration takes to play.
inline std::optional<Time> running_length(const GstSegment& segment, GstClockTime duration) {
  const std::optional<Time> length = known_time(duration);
  if (!length || segment.format != GST_FORMAT_TIME) return length;
  return at_speed(*length, std::abs(segment.rate));
}

/// Where a segment starts to play.
struct SegmentOrigin {
  Time running;
  Time stream;
  double speed;  ///< Stream time a unit of running time; negative in reverse.
};

inline std::optional<SegmentOrigin> origin_of(const GstSegment& segment) {
  const GstClockTime position = segment.rate > 0 ? segment.start : segment.stop;
  const auto running = running_time(segment, position);
  const auto stream = stream_time(segment, position);
  if (!running || !stream) return std::nullopt;
  return SegmentOrigin{*running, *stream, segment.rate * segment.applied_rate};
}

}  // namespace cudaops
