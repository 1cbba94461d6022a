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

  bool hides(const Demand& demand) const {
    return demand.stream_moment() < known_time(start_time) || is_over(demand);
  }

  bool is_over(const Demand& demand) const {
    return GST_CLOCK_TIME_IS_VALID(end_time) && demand.stream_start() >= known_time(end_time);
  }

  /// `appeared` stands in for a start time.
  double fade(const Demand& demand, Time appeared) const {
    const auto ramp = [](Time elapsed, guint64 length) {
      return length == 0
                 ? 1
                 : std::clamp(static_cast<double>(elapsed) / static_cast<double>(length), 0.0, 1.0);
    };
    const Time now = demand.stream_start();
    const std::optional<Time> end = known_time(end_time);
    return ramp(now - known_time(start_time).value_or(appeared), fade_in) *
           (end ? ramp(*end - now, fade_out) : 1);
  }
};

}  // namespace cudaops
