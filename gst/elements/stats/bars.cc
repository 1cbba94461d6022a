#include "elements/stats/bars.h"

#include <cmath>

namespace cudaops {
namespace {

/// A dark picture is this much brighter than its bars.
constexpr float kFaintPicture = 0.012F;
constexpr float kClearEdge = 0.15F;
constexpr double kLeastShareOfBars = 0.02;
constexpr GstClockTime kLongestBarFlash = 200 * GST_MSECOND;

/// Text or a few lights on black leave most of the rectangle round them as black as the rest.
bool picture_fills(const FrameMetrics& frame, const Rect& cells) {
  int balance = 0;
  for (int row = cells.top; row < cells.bottom; ++row) {
    for (int column = cells.left; column < cells.right; ++column) {
      const PointColour colour = frame.colour(row * Thumbnail::kColumns + column);
      balance += std::ranges::max(colour) > 2 * kFaintPicture ? 1 : -1;
    }
  }
  return balance > 0;
}

}  // namespace

/// A profile, from one of its ends.
class BarsDetector::Side {
 public:
  Side(const Profile& profile, bool from_end) : profile_(profile), from_end_(from_end) {
    while (black_ < profile.size / 2 && at(black_) <= kBarLevel) ++black_;
  }

  /// How many lines an edge may take, as scaling softens it.
  int blur() const { return std::max(2, profile_.size / 360); }
  bool is_black_to(int depth) const { return black_ > 0 && black_ >= depth - blur(); }

  float rise_at(int depth) const { return at(depth + blur()) - at(depth - blur() - 1); }

  /// A shadow rises bit by bit; an edge rises from black, and most of the way at once.
  bool has_edge_at(int depth) const {
    const float rise = rise_at(depth);
    return rise >= kFaintPicture && at(depth - blur() - 1) - at(0) <= rise / 4 &&
           rise >= (at(depth + 6 * blur()) - at(0)) / 2;
  }

  /// A subtitle or a logo in a bar leaves its edge as it was.
  bool has_bar_of(int depth) const {
    return depth <= blur() || is_black_to(depth) || (black_ > 0 && has_edge_at(depth));
  }

  /// 0 if there is no bar, or the picture is too dark to show where it ends.
  int find_bar() const {
    if (black_ == 0 || black_ == profile_.size / 2) return 0;
    int faint = black_;
    while (faint > 0 && at(faint - 1) > at(0) + kFaintPicture) --faint;
    const int depth = faint < black_ - blur() && has_edge_at(faint) ? faint : black_;
    if (!has_edge_at(depth)) return 0;
    const int core = std::max(depth - blur(), 1);
    float sum = 0;
    for (int i = 0; i < core; ++i) sum += at(i);
    return sum / static_cast<float>(core) <= at(0) + kFaintPicture / 2 ? depth : 0;
  }

 private:
  float at(int depth) const {
    const int line = std::clamp(depth, 0, profile_.size - 1);
    return profile_[from_end_ ? profile_.size - 1 - line : line];
  }

  const Profile& profile_;
  bool from_end_;
  int black_ = 0;
};

bool BarsDetector::Bar::follow(const Side& side, const FrameTime& time) {
  if (side.has_bar_of(depth)) {
    lost.reset();
    return true;
  }
  if (!lost) lost = time.start;
  return !has_lasted(*lost, time.end, kLongestBarFlash);
}

void BarsDetector::add(const FrameTime& time, const FrameMetrics& frame, bool is_black,
                       GstClockTime duration) {
  if (frame.region != region_) finish(time.start);
  region_ = frame.region;
  if (region_.empty() || is_black) return;
  const Sides sides{
      {{frame.columns, false}, {frame.rows, false}, {frame.columns, true}, {frame.rows, true}}};
  for (int i = 0; i < 4; ++i) {
    Bar& bar = found_[i];
    const int depth = sides[i].find_bar();
    if (!bar.follow(sides[i], time) || (bar.depth <= sides[i].blur() && !sides[i].is_black_to(1)))
      bar = {};
    if (depth == 0) continue;
    if (bar.depth != 0 && std::abs(depth - bar.depth) <= sides[i].blur()) {
      bar.least_depth = std::min(bar.least_depth, depth);
    } else if (depth > bar.depth || !sides[i].has_edge_at(bar.depth)) {
      bar = {depth, depth, time.start};
    }
    bar.has_clear_edge |= sides[i].rise_at(bar.depth) >= kClearEdge;
  }
  // So that the state which was posted lasts its duration.
  if (std::exchange(has_just_posted_, false)) restart_found(time.start);
  follow_posted(sides, time);
  post_if_due(sides, time, frame, duration);
}

void BarsDetector::finish(const Instant& at) {
  Instant end = at;
  for (const Bar& bar : std::exchange(posted_, {})) {
    if (bar.lost && bar.lost->seen < end.seen) end = *bar.lost;
  }
  found_ = {};
  state_.end(end);
}

void BarsDetector::follow_posted(const Sides& sides, const FrameTime& time) {
  for (int i = 0; i < 4; ++i) {
    if (posted_[i].follow(sides[i], time)) continue;
    const Instant end = *posted_[i].lost;
    posted_ = {};
    // The bars that remain make a new state.
    restart_found(end);
    return state_.end(end);
  }
}

void BarsDetector::restart_found(const Instant& at) {
  for (Bar& bar : found_) {
    if (bar.since.seen < at.seen) bar.since = at;
  }
}

void BarsDetector::post_if_due(const Sides& sides, const FrameTime& time, const FrameMetrics& frame,
                               GstClockTime duration) {
  Depths depths{};
  std::optional<Instant> since;
  for (int i = 0; i < 4; ++i) {
    const Bar& bar = found_[i];
    depths[i] = posted_[i].depth;
    if (posted_[i].lost) return;
    if (bar.depth == 0 || bar.lost) continue;
    // Only a plain change is worth a new state.
    if (state_.has_started() &&
        (!bar.has_clear_edge || bar.least_depth <= depths[i] + sides[i].blur()))
      continue;
    if (has_lasted(bar.since, time.end, duration)) {
      depths[i] = bar.least_depth;
      if (!since || bar.since.seen > since->seen) since = bar.since;
    } else if (has_lasted(bar.since, time.end, duration / 2)) {
      return;  // One event will do for this side too.
    }
  }
  if (!since) return;
  depths = plausible(sides, depths);
  if (std::ranges::equal(depths, posted_, {}, {}, &Bar::depth)) return;
  const bool is_wide = depths[0] + depths[2] > kLeastShareOfBars * region_.width() ||
                       depths[1] + depths[3] > kLeastShareOfBars * region_.height();
  if (!is_wide || !picture_fills(frame, cells_inside(depths))) return;

  state_.end(*since);
  for (int i = 0; i < 4; ++i) posted_[i] = {depths[i]};
  has_just_posted_ = true;
  state_.start(*since, Rect{region_.left + depths[0], region_.top + depths[1],
                            region_.right - depths[2], region_.bottom - depths[3]});
}

/// Pictures are mostly centred. So a side that is too dark to show an edge mirrors the other, and a
/// faint edge with no match is a dark part of the picture.
BarsDetector::Depths BarsDetector::plausible(const Sides& sides, const Depths& depths) const {
  Depths result = depths;
  for (int i = 0; i < 4; ++i) {
    const int other = (i + 2) % 4;
    const auto mirrors = [&](int side, int of) {
      return depths[side] == 0 && depths[of] > sides[side].blur() &&
             sides[side].is_black_to(depths[of]);
    };
    const bool is_matched =
        mirrors(other, i) || std::abs(depths[i] - depths[other]) <= 4 * sides[i].blur();
    if (mirrors(i, other))
      result[i] = depths[other];
    else if (!is_matched && !found_[i].has_clear_edge)
      result[i] = posted_[i].depth;
  }
  return result;
}

Rect BarsDetector::cells_inside(const Depths& depths) const {
  const auto cells = [](int depth, int count, int size) {
    return depth == 0 ? 0 : depth * count / size + 1;
  };
  return {cells(depths[0], Thumbnail::kColumns, region_.width()),
          cells(depths[1], Thumbnail::kRows, region_.height()),
          Thumbnail::kColumns - cells(depths[2], Thumbnail::kColumns, region_.width()),
          Thumbnail::kRows - cells(depths[3], Thumbnail::kRows, region_.height())};
}

Rect BarsDetector::picture_cells() const {
  const Rect cells =
      cells_inside({found_[0].depth, found_[1].depth, found_[2].depth, found_[3].depth});
  return !cells.empty() && 2 * cells.width() * cells.height() >= Thumbnail::kCells ? cells
                                                                                   : kAllCells;
}

}  // namespace cudaops
