#include "elements/redact/tracker.h"

#include <array>
#include <cmath>
#include <tuple>

namespace cudaops {
namespace {

/// A *step* is a frame, or this if that is shorter. In one, a thing moves by at most kPace of its
/// longer side.
constexpr Time kLongestStep = 1'000'000'000 / 30;
constexpr double kPace = 0.25;
/// Velocities are taken over at most this long. A longer pause is not the detector's usual one.
constexpr Time kBaseline = 300'000'000;
/// A box that was seen once grows for no longer, or each false detection would hide whole frames.
constexpr Time kLongestSearch = 500'000'000;

Point centre_of(const Area& box) {
  return {(box.left + box.right) / 2, (box.top + box.bottom) / 2};
}

}  // namespace

Time Tracker::own_distance(Time period) {
  constexpr Time kFurthest = 20'000'000;
  return std::min(period / 2, kFurthest) + kTimeTolerance;
}

double Tracker::steps_in(Time duration) const {
  const Time step = footage_.period > 0 ? std::min(footage_.period, kLongestStep) : kLongestStep;
  return static_cast<double>(duration) / static_cast<double>(step);
}

int Tracker::whole_steps_in(Time duration) const {
  constexpr double kMost = 1e6;
  return duration <= kTimeTolerance
             ? 0
             : static_cast<int>(std::ceil(std::min(steps_in(duration - kTimeTolerance), kMost)));
}

double Tracker::side_of(const Area& box) const {
  return std::max(box.width() * footage_.aspect, box.height());
}

double Tracker::distance(const Area& one, const Area& other) const {
  const Point a = centre_of(one);
  const Point b = centre_of(other);
  return std::max(std::abs(a.x - b.x) * footage_.aspect, std::abs(a.y - b.y));
}

/// Away from a sighting, forwards or backwards in time, by those on its other side for as long as
/// they lie on a line.
std::optional<Tracker::Motion> Tracker::motion_at(const Track& track, std::size_t index,
                                                  int direction) const {
  const Sighting& from = track[index];
  const Time time = direction > 0 ? from.last : from.first;
  const double rounding = 2 * std::max(pixel_.x * footage_.aspect, pixel_.y);
  const double noise = rounding + side_of(from.box) / 20;
  std::optional<Motion> motion;
  double last_steps = 0;
  // Counting down wraps round, and so ends too.
  for (std::size_t i = index; i < track.size(); i -= direction) {
    const Time baseline = std::abs(time - (direction > 0 ? track[i].first : track[i].last));
    if (baseline == 0) continue;
    if (motion && baseline > kBaseline) break;
    const double steps = steps_in(baseline);
    const Point here = centre_of(from.box);
    const Point there = centre_of(track[i].box);
    const Point velocity{(here.x - there.x) / steps, (here.y - there.y) / steps};
    const auto strays = [&](double Point::*axis, double scale) {
      return std::abs(velocity.*axis - motion->velocity.*axis) * scale * steps >
             noise * steps / last_steps;
    };
    if (motion && (strays(&Point::x, footage_.aspect) || strays(&Point::y, 1))) break;
    motion = {velocity, std::min(rounding / steps, kPace * side_of(from.box))};
    last_steps = steps;
  }
  return motion;
}

/// None if the box cannot be of this track. One that has been missed for longer than its usual
/// pause takes only a box where it is expected, and else goes on covering that place.
std::optional<double> Tracker::cost_of(const Track& track, const Area& box, Time time) const {
  const Sighting& last = track.back();
  const double side = side_of(last.box);
  const double steps = steps_in(time - last.last);
  const double moved = distance(last.box, box);
  if (moved > side * (0.5 + kPace * steps) || side_of(box) > 2 * side || side > 2 * side_of(box))
    return std::nullopt;
  const bool was_missed = last.last_report + 1 < newest_report();
  const std::optional<Motion> motion = motion_at(track, track.size() - 1, 1);
  const double resized = std::abs(side_of(box) - side);
  if (!motion)
    return was_missed ? (moved / steps + resized) / side + 0.25 : (moved + resized) / side;
  const double off =
      distance(last.box.moved(motion->velocity.x * steps, motion->velocity.y * steps), box);
  const Time pause = last.first < last.last ? 0 : last.first - track[track.size() - 2].last;
  const bool is_overdue =
      was_missed && time - last.last > std::min(pause, kBaseline) + kTimeTolerance;
  if (is_overdue && off > side / 4 + motion->error * steps) return std::nullopt;
  return (off + resized) / side + (was_missed ? 0.05 : 0);
}

/// Gives each box that has none the nearest track that is free.
void Tracker::match(std::span<const Area> boxes, Time time, std::vector<int>& tracks) const {
  std::vector<bool> is_taken(tracks_.size());
  for (const int track : tracks) {
    if (track >= 0) is_taken[track] = true;
  }
  std::vector<std::pair<double, int>> by_place;
  double reach = 0;
  for (int i = 0; i < std::ssize(tracks_); ++i) {
    const Sighting& last = tracks_[i].back();
    const bool is_open = last.last_report + 1 == newest_report() ||
                         time - last.last <= std::max(footage_.hold, kBaseline) + footage_.period;
    if (is_taken[i] || last.last >= time || !is_open) continue;
    by_place.emplace_back(centre_of(last.box).x, i);
    reach = std::max(reach, side_of(last.box) * (0.5 + kPace * steps_in(time - last.last)));
  }
  std::ranges::sort(by_place);

  // In a crowd the nearest few will do, and keep the time in proportion.
  constexpr std::ptrdiff_t kMostEachSide = 64;
  std::vector<std::tuple<double, int, int>> pairs;
  for (int b = 0; b < std::ssize(boxes); ++b) {
    if (tracks[b] >= 0) continue;
    const double x = centre_of(boxes[b]).x;
    const auto middle = std::ranges::lower_bound(by_place, std::pair(x, 0)) - by_place.begin();
    const std::ptrdiff_t end = std::min(middle + kMostEachSide, std::ssize(by_place));
    for (std::ptrdiff_t i = std::max<std::ptrdiff_t>(middle - kMostEachSide, 0); i < end; ++i) {
      const auto [place, track] = by_place[i];
      if (std::abs(place - x) * footage_.aspect > reach) continue;
      if (const auto cost = cost_of(tracks_[track], boxes[b], time))
        pairs.emplace_back(*cost, b, track);
    }
  }
  std::ranges::sort(pairs);
  for (const auto& [cost, box, track] : pairs) {
    if (tracks[box] >= 0 || is_taken[track]) continue;
    tracks[box] = track;
    is_taken[track] = true;
  }
}

void Tracker::add(Time time, std::span<const Area> boxes, Point pixel) {
  pixel_ = pixel;
  if (reports_.empty() || time > reports_.back()) reports_.push_back(time);
  // One that comes out of order joins the next, and its boxes start tracks of their own.
  const std::int64_t report =
      oldest_report_ + (std::ranges::lower_bound(reports_, time) - reports_.begin());
  std::vector<int> tracks(boxes.size(), -1);
  if (time == reports_.back()) {
    // Detectors mostly keep their order.
    const bool is_like_last = last_order_.size() == boxes.size();
    for (std::size_t b = 0; is_like_last && b < boxes.size(); ++b) {
      const Sighting& last = tracks_[last_order_[b]].back();
      if (last.last < time && distance(last.box, boxes[b]) <= side_of(last.box) / 16)
        tracks[b] = last_order_[b];
    }
    if (std::ranges::count(tracks, -1) != 0) match(boxes, time, tracks);
  }
  for (std::size_t b = 0; b < boxes.size(); ++b) {
    if (tracks[b] < 0) {
      tracks[b] = static_cast<int>(tracks_.size());
      tracks_.emplace_back();
    }
    Track& track = tracks_[tracks[b]];
    if (!track.empty() && track.back().box == boxes[b] && track.back().last_report + 1 == report) {
      track.back().last = time;
      track.back().last_report = report;
    } else {
      reports_every_frame_ =
          reports_every_frame_ || (!track.empty() && track.back().last_report + 1 == report);
      track.push_back({boxes[b], time, time, report, report});
    }
  }
  last_order_ = std::move(tracks);
}

/// The covering of one frame.
struct Tracker::Cover {
  /// The report on one side of the frame, and the steps for which its boxes may have moved.
  struct Neighbour {
    std::int64_t report = -1;
    int steps = 0;
  };

  const Tracker& tracker;
  const Frame& frame;
  std::vector<Area>& into;
  std::array<Neighbour, 2> neighbours{};
  double widest = 0;

  /// A detector that skips frames gets the same growth on each, or its boxes would flicker.
  void find_neighbours() {
    const std::deque<Time>& times = tracker.reports_;
    const auto next = std::ranges::upper_bound(times, frame.time + kTimeTolerance);
    const std::int64_t number = tracker.oldest_report_ + (next - times.begin());
    const Time own = own_distance(tracker.footage_.period);
    const Time since = next != times.begin() ? frame.time - *std::prev(next) : INT64_MAX / 2;
    const Time until = next != times.end() ? *next - frame.time : INT64_MAX / 2;
    const bool has_last = since <= std::max(frame.reach, own);
    const bool has_next = until <= std::max(frame.look_ahead, own);
    const bool is_pinned = since <= kTimeTolerance && frame.doubt == 0;
    if (is_pinned && (!has_next || frame.reach == 0 || *next <= frame.next_time + own)) return;
    const int pause =
        has_last && has_next ? tracker.whole_steps_in(std::min(since + until, kBaseline)) - 1 : 0;
    const auto steps = [&](Time time) {
      return std::max(tracker.whole_steps_in(time), pause) + frame.doubt;
    };
    if (has_last) neighbours[0] = {number - 1, steps(since)};
    if (has_next) neighbours[1] = {number, is_pinned ? pause : steps(until)};
  }

  Area with_margin(const Area& box) const {
    return box.grown(frame.margin * box.width(), frame.margin * box.height());
  }

  void add(const Area& box, double growth) {
    into.push_back(with_margin(box).grown(growth / tracker.footage_.aspect, growth));
  }

  void note_size(const Area& box) {
    widest = std::max(widest, (1 + 2 * frame.margin) *
                                  std::min(box.width() * tracker.footage_.aspect, box.height()));
  }

  /// Sightings in a row share one box, unless that would cover much that none of them does.
  void add_path(const Track& track) {
    std::optional<Area> hull;
    for (const Sighting& one : track) {
      const Time own = own_distance(tracker.footage_.period);
      if (one.last < frame.time - std::max(tracker.footage_.hold, own) ||
          one.first > frame.time + std::max(frame.look_ahead, own))
        continue;
      note_size(one.box);
      const Area box = with_margin(one.box);
      const Area joined = hull ? hull->hull(box) : box;
      const double corners = (joined.width() - box.width()) * (joined.height() - box.height());
      const bool is_wasteful = corners > box.width() * box.height() / 8;
      if (hull && is_wasteful) into.push_back(*hull);
      hull = is_wasteful ? box : joined;
    }
    if (hull) into.push_back(*hull);
  }

  void add_reach(const Sighting& one) {
    for (const Neighbour& near : neighbours) {
      if (near.steps == 0 || near.report < one.first_report || near.report > one.last_report)
        continue;
      note_size(one.box);
      add(one.box, kPace * tracker.side_of(one.box) * near.steps);
    }
  }

  /// For a frame on which the detector has missed what it saw before, or will see after.
  void add_guess(const Track& track, std::size_t index, int direction) {
    const Sighting& one = track[index];
    const Time hold = tracker.footage_.hold;
    const Time away = direction > 0 ? frame.time - one.last : one.first - frame.time;
    if (away > (direction > 0 ? hold : frame.look_ahead)) return;
    const double stride = kPace * tracker.side_of(one.box);
    const std::optional<Motion> motion = tracker.motion_at(track, index, direction);
    if (!motion) {
      // Its next report may yet tell its motion.
      if (one.last_report == tracker.newest_report() ||
          away > kLongestSearch + tracker.footage_.period)
        return;
      // Further on, the look-ahead of its next sighting takes over.
      const Time lost = std::min(hold, kLongestSearch);
      const Time most = frame.is_last ? lost : std::max(lost - frame.look_ahead, frame.look_ahead);
      return add(one.box,
                 stride * std::min(tracker.whole_steps_in(away), tracker.whole_steps_in(most) + 1));
    }
    const double steps = tracker.steps_in(away);
    add(one.box.moved(motion->velocity.x * steps, motion->velocity.y * steps),
        motion->error * steps);
    // A detector that says nothing of the frames that it skips has not missed anything.
    if (tracker.reports_every_frame_ || one.first < one.last) return;
    const Sighting& other = track[index - direction];
    const Time pause = direction > 0 ? one.first - other.last : other.first - one.last;
    if (away < pause && pause <= kBaseline)
      add(one.box, stride * (tracker.whole_steps_in(pause) - 1));
  }

  void add_track(const Track& track) {
    add_path(track);
    const auto after =
        std::ranges::upper_bound(track, frame.time + kTimeTolerance, {}, &Sighting::first);
    const auto index = static_cast<std::size_t>(after - track.begin());
    const Sighting* last = index > 0 ? &track[index - 1] : nullptr;
    const Sighting* next = after != track.end() ? &*after : nullptr;
    if (last != nullptr) add_reach(*last);
    if (next != nullptr) add_reach(*next);
    if (last != nullptr && last->last + kTimeTolerance >= frame.time) return;

    const std::int64_t from = last != nullptr ? last->last_report : tracker.oldest_report_ - 1;
    const std::int64_t to = next != nullptr ? next->first_report : tracker.newest_report() + 1;
    if (to - from <= 1) return;
    if (last != nullptr) add_guess(track, index - 1, 1);
    if (next != nullptr) add_guess(track, index, -1);
    if (last == nullptr || next == nullptr || frame.time - last->last > tracker.footage_.hold)
      return;
    const double share =
        tracker.steps_in(frame.time - last->last) / tracker.steps_in(next->first - last->last);
    const Point a = centre_of(last->box);
    const Point b = centre_of(next->box);
    add(last->box.moved((b.x - a.x) * share, (b.y - a.y) * share),
        std::max(tracker.pixel_.x * tracker.footage_.aspect, tracker.pixel_.y));
  }
};

double Tracker::cover(const Frame& frame, std::vector<Area>& into) const {
  if (tracks_.empty()) return 0;
  Cover cover{*this, frame, into};
  cover.find_neighbours();
  for (const Track& track : tracks_) cover.add_track(track);
  return cover.widest;
}

void Tracker::cover_surely(const Frame& frame, std::vector<Area>& into) const {
  const auto distance_of = [&](Time time) { return std::abs(time - frame.time); };
  const auto own = std::ranges::min_element(reports_, {}, distance_of);
  if (own == reports_.end() || distance_of(*own) > own_distance(footage_.period)) return;
  const int steps = whole_steps_in(distance_of(*own)) + frame.doubt;
  for (const Track& track : tracks_) {
    for (const Sighting& one : track) {
      if (*own < one.first || *own > one.last) continue;
      const double loss = kPace * side_of(one.box) * steps;
      const Area box = one.box.grown(-loss / footage_.aspect, -loss);
      if (box.width() > 0 && box.height() > 0) into.push_back(box);
    }
  }
}

void Tracker::forget_before(Time time) {
  // Now and then, as it moves every track.
  if (reports_.empty() || reports_.front() >= time - 2 * kBaseline) return;
  time -= kBaseline;
  for (; reports_.size() > 1 && reports_.front() < time; ++oldest_report_) reports_.pop_front();
  for (Track& track : tracks_)
    std::erase_if(track, [&](const Sighting& one) { return one.last < time; });
  if (std::erase_if(tracks_, [](const Track& track) { return track.empty(); }) != 0)
    last_order_.clear();
}

void Tracker::forget_after(Time time) {
  while (!reports_.empty() && reports_.back() > time) reports_.pop_back();
  for (Track& track : tracks_) {
    std::erase_if(track, [&](const Sighting& one) { return one.first > time; });
    if (track.empty() || track.back().last <= time) continue;
    track.back().last =
        std::max(track.back().first, reports_.empty() ? INT64_MIN : reports_.back());
    track.back().last_report = newest_report();
  }
  std::erase_if(tracks_, [](const Track& track) { return track.empty(); });
  last_order_.clear();
}

}  // namespace cudaops
