#include "base/meter/reader.h"

#include <utility>

namespace cudaops {

Totals Reduction::totals(const Tally& tally, std::uint64_t columns, std::uint64_t rows) const {
  if (measure.statistic == Statistic::kCrossings) {
    return {tally.value, columns > 0 ? (columns - 1) * rows : 0};
  }
  const std::uint64_t count = columns * rows;
  double sum = tally.value - static_cast<double>(count - tally.floored) * std::log(per_unit);
  if (tally.floored != 0) sum += static_cast<double>(tally.floored) * std::log(floor);
  return {sum, count, tally.floored};
}

Window Reader::read(GstBuffer* buffer, const MeterSettings& settings) {
  if (std::exchange(scope_, settings) != settings) close_window();
  return measure(buffer, settings);
}

void Reader::close_window() {
  if (!open_.empty()) report_(std::exchange(open_, {}));
}

}  // namespace cudaops
