// From timestamps to the time in which streams are compared.
#pragma once

#include <gst/gst.h>

#include <optional>

#include "base/side/timeline.h"

namespace cudaops {

/// Far beyond any real time, and small enough that sums of a few cannot overflow.
inline constexpr GstClockTime kLatestTime = INT64_MAX / 8;

/// Nothing for GST_CLOCK_TIME_NONE.
std::optional<Time> known_time(GstClockTime time);

std::optional<Time> running_time(const GstSegment& segment, GstClockTime position);
std::optional<Time> stream_time(const GstSegment& segment, GstClockTime position);

RunningSpan running_span(const GstSegment& segment, GstClockTime timestamp, GstClockTime duration);

/// How long a duration takes to play.
std::optional<Time> running_length(const GstSegment& segment, GstClockTime duration);

/// Where a segment starts to play.
struct SegmentOrigin {
  Time running;
  Time stream;
  double speed;  ///< Stream time a unit of running time; negative in reverse.
};

std::optional<SegmentOrigin> origin_of(const GstSegment& segment);

/// `time / speed`, within the range of real times.
Time at_speed(Time time, double speed);

}  // namespace cudaops
