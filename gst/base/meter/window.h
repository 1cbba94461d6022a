// Figures that add up over time, until a message is due.
#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <vector>

namespace cudaops {

/// For one zone or channel, in the domain's units.
struct Totals {
  double value = 0;         ///< The sum of logarithms, or the crossings.
  std::uint64_t count = 0;  ///< Samples, or pairs.
  std::uint64_t floored = 0;

  Totals& operator+=(const Totals& other) {
    value += other.value;
    count += other.count;
    floored += other.floored;
    return *this;
  }
};

struct Window {
  GstClockTime timestamp = GST_CLOCK_TIME_NONE;
  GstClockTime duration = GST_CLOCK_TIME_NONE;
  std::vector<Totals> cells;
  int sample_rate = 0;                     ///< 0 for video.
  gint64 measured_at = g_get_real_time();  ///< Of its last buffer, in microseconds since 1970.

  bool empty() const { return cells.empty(); }

  /// Adds the figures of the window that follows this one. The duration is the caller's to set.
  void extend(const Window& next) {
    if (empty()) {
      *this = next;
      return;
    }
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] += next.cells[i];
    measured_at = next.measured_at;
  }

  Totals overall() const {
    Totals sum;
    for (const Totals& cell : cells) sum += cell;
    return sum;
  }
};

}  // namespace cudaops
