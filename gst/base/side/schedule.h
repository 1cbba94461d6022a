// When a layer shows, in the main stream's stream time.
#pragma once

#include <algorithm>

#include "base/side/main_time.h"

namespace cudaops {

/// The pad properties of these names.
struct Schedule {
  guint64 start_time = GST_CLOCK_TIME_NONE;
  guint64 end_time = GST_CLOCK_TIME_NONE;
  guint64 fade_in = 0;
  guint64 fade_out = 0;
  bool loop = false;

  /// Whether the clip's own timestamps no longer say when it shows.
  bool moves_the_clip() const { return loop || GST_CLOCK_TIME_IS_VALID(start_time); }

  bool hides(const FrameRequest& request) const {
    return request.stream_moment() < known_time(start_time) || is_over(request);
  }

  bool is_over(const FrameRequest& request) const {
    return GST_CLOCK_TIME_IS_VALID(end_time) && request.stream_start() >= known_time(end_time);
  }

  /// Whether it fades out at the end of its clip.
  bool fades_with_clip() const { return fade_out != 0 && !GST_CLOCK_TIME_IS_VALID(end_time); }

  /// `appeared` stands in for a start time, and `left`, of the clip, for an end time.
  double fade(const FrameRequest& request, Time appeared, std::optional<Time> left) const {
    const auto ramp = [](Time elapsed, guint64 length) {
      return length == 0
                 ? 1
                 : std::clamp(static_cast<double>(elapsed) / static_cast<double>(length), 0.0, 1.0);
    };
    const Time now = request.stream_start();
    if (const std::optional<Time> end = known_time(end_time)) left = *end - now;
    const std::optional<Time> start = known_time(start_time);
    // Time that has gone back to before it appeared does not take it away again.
    const bool has_appeared = !start && now < appeared;
    return (has_appeared ? 1 : ramp(now - start.value_or(appeared), fade_in)) *
           (left ? ramp(*left, fade_out) : 1);
  }
};

}  // namespace cudaops
