// Figures that add up over time, until a message is due.
#pragma once

#include <gst/gst.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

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

/// In cd/m2, since the stream began.
struct LightLevels {
  double max_cll = 0;
  double max_fall = 0;
};

/// How the samples of some frames are spread, in the domain's units.
struct Moments {
  double count = 0;
  double mean = 0;
  double deviations = 0;  ///< The sum of their squares.
  double least = NAN;
  double most = NAN;
  double dark = 0;  ///< These three are counts.
  double bright = 0;
  double out_of_range = 0;
  double laplacian = 0;  ///< The sum of its squares, over `inner` pixels.
  double inner = 0;
  std::vector<double> histogram;
  std::optional<LightLevels> light;

  /// Adds the frames that follow. Their histogram has as many bins.
  void extend(const Moments& next) {
    light = next.light;
    if (next.count == 0) return;
    // From the two means, where sums of squares would cancel.
    const double step = next.mean - mean;
    const double share = next.count / (count + next.count);
    deviations += next.deviations + step * step * count * share;
    mean += step * share;
    count += next.count;
    least = std::fmin(least, next.least);
    most = std::fmax(most, next.most);
    dark += next.dark;
    bright += next.bright;
    out_of_range += next.out_of_range;
    laplacian += next.laplacian;
    inner += next.inner;
    std::ranges::transform(histogram, next.histogram, histogram.begin(), std::plus());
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
