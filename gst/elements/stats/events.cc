#include "elements/stats/events.h"

#include <cmath>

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

/// For each channel, the median of three rows' medians of three cells that are spread over the
/// area. A caption does not move it.
template <typename Figures>
auto usual_figures(const Rect& cells, Figures figures) {
  decltype(figures(0)) some[3][3];
  for (int i = 0; i < 9; ++i) {
    const int column = cells.left + (2 * (i % 3) + 1) * cells.width() / 6;
    const int row = cells.top + (2 * (i / 3) + 1) * cells.height() / 6;
    some[i / 3][i % 3] = figures(row * Thumbnail::kColumns + column);
  }
  const auto median = [](const auto& three) {
    auto middle = three[0];
    for (std::size_t c = 0; c < middle.size(); ++c) {
      const auto [low, high] = std::minmax(three[1][c], three[2][c]);
      middle[c] = std::clamp(middle[c], low, high);
    }
    return middle;
  };
  return median(std::array{median(some[0]), median(some[1]), median(some[2])});
}

PointColour usual_colour(const FrameMetrics& frame, const Rect& cells) {
  return usual_figures(cells, [&](int cell) { return frame.colour(cell); });
}

template <typename Test>
bool holds_for_share(const Rect& cells, double share, Test test) {
  auto spare = static_cast<int>((1 - share) * cells.width() * cells.height());
  for (int row = cells.top; row < cells.bottom; ++row) {
    for (int column = cells.left; column < cells.right; ++column) {
      if (!test(row * Thumbnail::kColumns + column) && --spare < 0) return false;
    }
  }
  return true;
}

bool is_black(const FrameMetrics& frame, const StatsSettings& settings) {
  // Pure blue has a luma of only 0.07. A dark picture may have this much tint.
  constexpr double kTint = 0.1;
  return frame.dark >= settings.black_share &&
         (!frame.is_luma ||
          std::ranges::max(usual_colour(frame, kAllCells)) <= settings.dark_level + kTint);
}

/// Whether `cells` are of one colour. Black is flat too.
bool is_flat(const FrameMetrics& frame, const Rect& cells) {
  // Means show faint shapes under noise. Points show colour, and detail that is finer than a cell.
  constexpr float kMeanTolerance = 0.015F;
  constexpr float kPointTolerance = 0.1F;
  // The rest is room for a caption such as "No signal".
  constexpr double kShareOfMeans = 0.9;
  constexpr double kShareOfPoints = 0.98;
  const float mean =
      usual_figures(cells, [&](int cell) { return std::array{frame.means[cell]}; })[0];
  if (!holds_for_share(cells, kShareOfMeans, [&](int cell) {
        return std::abs(frame.means[cell] - mean) <= kMeanTolerance;
      }))
    return false;
  const PointColour usual = usual_colour(frame, cells);
  return holds_for_share(cells, kShareOfPoints, [&](int cell) {
    return std::ranges::equal(frame.colour(cell), usual, [](float own, float other) {
      return std::abs(own - other) <= kPointTolerance;
    });
  });
}

}  // namespace

void EventDetector::add(const FrameStamps& stamps, const FrameMetrics& frame,
                        const StatsSettings& settings) {
  const Step step = step_to(stamps);
  const GstClockTime seen = step.span - step.shown > kLongestBridge ? step.shown : step.span;
  const Instant start{stamps.start, now_.elapsed + step.span, now_.seen + seen};
  const FrameTime time{start, start.seen + length_of(stamps), now_.seen, now_.seen + step.shown};
  has_new_segment_ = false;
  last_ = stamps;
  now_ = start;

  const bool has_picture = !frame.region.empty();
  const bool black = has_picture && is_black(frame, settings);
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
  black_.end(end);
  bars_.finish(end);
  flat_.end(end);
  freeze_.finish(end);
}

}  // namespace cudaops
