// Figures that add up over time, until a message is due.
#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <vector>

#include "base/meter/moments.h"

namespace cudaops {

/// For one zone or channel, in the domain's units.
struct Totals {
  double value = 0;         ///< The sum of the samples or their logarithms, or the crossings.
  std::uint64_t count = 0;  ///< Samples, or pairs.
  std::uint64_t floored = 0;
  double motion = 0;  ///< The sum of absolute differences from the frame before.

  Totals& operator+=(const Totals& other) {
    value += other.value;
    count += other.count;
    floored += other.floored;
    motion += other.motion;
    return *this;
  }
};

/// A moment on a stream's three clocks. Each may be GST_CLOCK_TIME_NONE.
struct Times {
  GstClockTime timestamp;
  GstClockTime stream;
  GstClockTime running;

  static Times in(const GstSegment& segment, GstClockTime timestamp) {
    if (segment.format != GST_FORMAT_TIME)
      return {timestamp, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE};
    return {timestamp, gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, timestamp),
            gst_segment_to_running_time(&segment, GST_FORMAT_TIME, timestamp)};
  }
};

struct Window {
  GstClockTime timestamp = GST_CLOCK_TIME_NONE;
  GstClockTime duration = GST_CLOCK_TIME_NONE;
  std::vector<Totals> cells;
  int sample_rate = 0;                     ///< 0 for video.
  gint64 measured_at = g_get_real_time();  ///< Of its last buffer, in microseconds since 1970.
  Moments moments;                         ///< Of cudastats alone.

  bool empty() const { return cells.empty(); }

  /// Adds the figures of the window that follows this one. The duration is the caller's to set.
  void extend(const Window& next) {
    if (empty()) {
      *this = next;
      return;
    }
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] += next.cells[i];
    moments.extend(next.moments);
    measured_at = next.measured_at;
  }

  Totals overall() const {
    Totals sum;
    for (const Totals& cell : cells) sum += cell;
    return sum;
  }
};

}  // namespace cudaops
