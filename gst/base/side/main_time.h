// When each frame of the main stream is, whether or not it says so.
#pragma once

#include <chrono>

#include "base/side/running_time.h"
#include "base/side/topology.h"

namespace cudaops {

using SteadyTime = std::chrono::steady_clock::time_point;

/// A main frame that wants its layers.
struct Demand {
  Moment moment;
  Time start = 0;  ///< In running time, as are the next two.
  Time length = 0;
  Time next_moment_after = 0;        ///< No later frame is expected to ask for an earlier moment.
  std::optional<Time> position;      ///< The stream time of its start.
  std::optional<Original> original;  ///< None if it has no timestamp.
  bool timeless = false;  ///< It has no timestamp, and no length that would move time on.
  SteadyTime arrival = std::chrono::steady_clock::now();
  Latency upstream;
  GstClockTime latency = 0;  ///< The element's own.

  /// Running time stands in where the stream has no position.
  Time stream_start() const { return position.value_or(start); }
  Time stream_moment() const { return position ? moment.stream : moment.running; }

  /// The running time by which a live frame must leave.
  Time due() const {
    return start + static_cast<Time>(std::min(upstream.least, kLatestTime) + latency);
  }
};

class MainTime {
 public:
  void start_segment(const GstSegment& segment);
  /// The times of a Demand. `duration` is the buffer's, or else 1 / framerate.
  Demand next_frame(const GstSegment& segment, GstClockTime timestamp, GstClockTime duration);
  /// Returns the end of the gap: no frame will ask for less.
  Moment skip_gap(const GstSegment& segment, GstClockTime timestamp, GstClockTime duration);

 private:
  Time next_start_ = 0;
  std::optional<Time> next_position_;
  std::optional<Time> last_start_;
  int repeats_ = 0;
};

}  // namespace cudaops
