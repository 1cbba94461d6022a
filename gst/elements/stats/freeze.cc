#include "elements/stats/freeze.h"

#include <cmath>

namespace cudaops {
namespace {

/// A cell that pauses no longer than this keeps moving, as it does when frames are repeated.
constexpr GstClockTime kLongestPause = 125 * GST_MSECOND;
/// A slow camera's frames may be repeated exactly for this long. Key frames are further apart.
constexpr GstClockTime kLongestRepeat = 350 * GST_MSECOND;
/// An encoder stops refining a cell sooner than this.
constexpr GstClockTime kLongestRefinement = 1500 * GST_MSECOND;
/// How far coding moves the mean of a cell: this, and more than a key frame's motion, up to a
/// limit.
constexpr float kCodingError = 0.022F;
constexpr float kCoarsestKeyFrame = 0.03F;
/// How far it takes one back towards its first value. A freeze that has started is allowed twice
/// that.
constexpr float kTravelOfCoding = 0.011F;
/// How far it moves one, and as a share of that the light, for the motion that led to the freeze.
constexpr float kMotionPerSmear = 8;
constexpr float kWorstSmear = 0.03F;
constexpr float kLightOfSmear = 0.08F;
/// How far it moves the light, as a share of all its changes to the pixels.
constexpr float kLightError = 0.055F;
/// Refining a coarse first frame may move it this far, and is over after the next key frame.
constexpr float kLightOfRefining = 0.002F;
constexpr GstClockTime kSettling = 1200 * GST_MSECOND;
/// Some encoders make every few frames brighter. The light then crosses its range this often.
constexpr float kFlicker = 4;

}  // namespace

void FreezeDetector::add(const FrameTime& time, const FrameMetrics& frame, double threshold,
                         GstClockTime duration) {
  threshold_ = static_cast<float>(threshold);
  duration_ = duration;
  if (frame.region.empty()) return end_run(time.start, time.previous_end);
  if (!frame.has_motion && state_.has_started()) {
    // New caps leave nothing to compare with. If the next frames move, the freeze ended here.
    anchor_ = frame.means;
    away_ = {};
    last_moved_.fill(static_cast<gint64>(time.start.seen));
    moving_since_.fill(time.start);
    return;
  }

  GstClockTime rested_until = time.end;
  const bool is_new = !run_ || !frame.has_motion || is_still_moving(time, frame);
  std::optional<Instant> end = is_new ? time.start : follow_cells(time, frame, rested_until);
  if (!end) end = follow_noise(time, frame, rested_until);
  if (end) {
    end_run(*end, std::min(end->seen, time.previous_end));
    return begin_run(time.start, frame);
  }
  ++run_->frames;
  run_->total_motion += frame.motion;
  run_->peak = std::max(run_->peak, frame.motion);
  if (state_.has_started()) return;

  follow_light(time, frame);
  // With key frames, the light is watched past one more of them.
  const GstClockTime extra = run_->peak > threshold_ ? duration / 4 : 0;
  if (!has_lasted(run_->start, rested_until, least_duration()) ||
      !has_lasted(run_->start, time.end, duration + extra))
    return;
  if (has_steady_light()) return state_.start(run_->start);
  begin_run(run_->last_motion, frame);
  run_->follows_wandering_light = true;
}

/// A camera that has just been seen to live may well have steady light for a while.
GstClockTime FreezeDetector::least_duration() const {
  return run_->follows_wandering_light && run_->peak > threshold_ ? 2 * duration_ : duration_;
}

void FreezeDetector::finish(const Instant& at) { end_run(at, at.seen); }

void FreezeDetector::begin_run(Instant start, const FrameMetrics& frame) {
  run_ = {start};
  if (frame.has_motion) {
    const auto* busiest = std::ranges::max_element(frame.motions);
    run_->busiest_cell = static_cast<int>(busiest - frame.motions.begin());
    run_->busiest_motion = *busiest;
    run_->first_motion = frame.motion;
  }
  anchor_ = frame.means;
  away_ = travel_ = {};
  last_moved_.fill(kNever);
}

/// Whether the motion that led to the run's first frame goes on, so that a freeze can only begin
/// later.
bool FreezeDetector::is_still_moving(const FrameTime& time, const FrameMetrics& frame) const {
  if (state_.has_started()) return false;
  if (run_->busiest_cell < 0) return run_->frames == 1 && frame.motion > threshold_;
  if (run_->frames > 1 && time.start.seen - run_->start.seen > kLongestPause) return false;
  // One cell's motion varies more than the whole picture's.
  return (run_->first_motion > threshold_ && frame.motion > 0.7F * run_->first_motion) ||
         frame.motions[run_->busiest_cell] >
             std::max(least_cell_motion(), 0.4F * run_->busiest_motion);
}

/// Refining takes a cell's mean one way, and a key frame moves all cells at once. Only something
/// that moves brings a few cells back again while the others rest.
void FreezeDetector::add_travel(const FrameTime& time, const FrameMetrics& frame) {
  constexpr float kMemory = 2.5F * GST_SECOND;
  const float kept = std::exp(-static_cast<float>(time.start.seen - time.previous_start) / kMemory);
  const float coding = 4 * frame.motion;
  const float slack = threshold_;
  for (int i = 0; i < Thumbnail::kCells; ++i) {
    // The slack takes up a block that flickers between two codings.
    const float away = std::abs(frame.means[i] - anchor_[i]);
    const float followed = std::min(std::max(away_[i], away - slack), away + slack);
    travel_[i] = kept * travel_[i] + (std::max(away_[i] - followed, coding) - coding);
    away_[i] = followed;
  }
}

/// If a cell has changed, or has moved for too long, returns when it began to move. Lowers
/// `rested_until` to when any cell that is still moving did.
std::optional<Instant> FreezeDetector::follow_cells(const FrameTime& time,
                                                    const FrameMetrics& frame,
                                                    GstClockTime& rested_until) {
  const auto now = static_cast<gint64>(time.start.seen);
  const gint64 lately = std::min<gint64>(now - gint64{kLongestPause}, time.previous_start);
  const float key_frame = std::min(1.5F * std::max(run_->peak, frame.motion), kCoarsestKeyFrame);
  const float tolerance = kCodingError + std::max(key_frame, threshold_) + smear();
  const float least_motion = least_cell_motion();
  const float most_travel = (kTravelOfCoding + threshold_) * (state_.has_started() ? 2 : 1);
  add_travel(time, frame);
  std::optional<Instant> end;
  for (int i = 0; i < Thumbnail::kCells; ++i) {
    const bool has_changed =
        std::abs(frame.means[i] - anchor_[i]) > tolerance || travel_[i] > most_travel;
    if (has_changed || frame.motions[i] > least_motion) {
      if (last_moved_[i] < lately) moving_since_[i] = time.start;
      last_moved_[i] = now;
      run_->last_motion = time.start;
    } else if (last_moved_[i] < lately) {
      continue;
    }
    const Instant& since = moving_since_[i];
    rested_until = std::min(rested_until, since.seen);
    // The latest, as an encoder may have been refining some of them.
    if ((has_changed || has_lasted(since, last_moved_[i], kLongestRefinement)) &&
        (!end || since.seen > end->seen))
      end = since;
  }
  return end;
}

/// The same for noise, which counts however faint it is, as it is everywhere. One repeated frame is
/// no pause.
std::optional<Instant> FreezeDetector::follow_noise(const FrameTime& time,
                                                    const FrameMetrics& frame,
                                                    GstClockTime& rested_until) {
  std::optional<Noise>& noise = run_->noise;
  if (noise && noise->quiet_frames > (noise->only_repeats_since ? 1 : 0) &&
      time.start.seen - noise->last > (noise->only_repeats_since ? kLongestRepeat : kLongestPause))
    noise.reset();
  // A threshold that was raised to pass some noise must pass it here too.
  constexpr float kUsualThreshold = 0.001F;
  // What an encoder adds between key frames, as a share of their motion.
  constexpr float kNoiseOfKeyFrame = 0.015F;
  const float least_motion = std::max(kNoiseOfKeyFrame * run_->peak, threshold_ - kUsualThreshold);
  int balance = 0;
  for (int i = 0; i < Thumbnail::kCells; ++i) {
    const int vote = frame.motions[i] > least_motion ? 1 : -1;
    balance += anchor_[i] > kBarLevel ? vote : 0;
  }
  if (balance > 0) {
    noise = Noise{noise ? noise->since : time.start, time.start.seen};
  } else if (noise) {
    ++noise->quiet_frames;
    noise->only_repeats_since &= frame.motion == 0;
  }
  if (!noise) return std::nullopt;
  rested_until = std::min(rested_until, noise->since.seen);
  if (!has_lasted(noise->since, noise->last, kLongestRefinement)) return std::nullopt;
  return noise->since;
}

void FreezeDetector::follow_light(const FrameTime& time, const FrameMetrics& frame) {
  if (!run_->settled_light && has_lasted(run_->start, time.start.seen, kSettling))
    run_->settled_light.emplace(run_->light, run_->light);
  if (frame.motion == 0) return;
  // The median, because coding shifts a large flat area as one. Bars get no light.
  CellFigures changes{};
  int count = 0;
  for (int i = 0; i < Thumbnail::kCells; ++i) {
    if (anchor_[i] > kBarLevel) changes[count++] = frame.means[i] - anchor_[i];
  }
  std::nth_element(changes.begin(), changes.begin() + count / 2, changes.begin() + count);
  const float light = changes[count / 2];
  run_->light_path += std::abs(light - std::exchange(run_->light, light));
  run_->least_light = std::min(run_->least_light, light);
  run_->most_light = std::max(run_->most_light, light);
  if (auto& range = run_->settled_light)
    range.emplace(std::min(range->first, light), std::max(range->second, light));
}

bool FreezeDetector::has_steady_light() const {
  const float coding = run_->peak > threshold_
                           ? std::max(threshold_ / 2, kLightError * run_->total_motion)
                           : threshold_;
  const float range = run_->most_light - run_->least_light;
  const auto& settled = run_->settled_light;
  const bool has_settled =
      settled && range <= kLightOfRefining && settled->second - settled->first <= threshold_ / 2;
  return has_settled || range <= coding + kLightOfSmear * smear() ||
         run_->light_path >= kFlicker * range;
}

/// Motion leaves errors behind it, which the encoder mends once it has stopped.
float FreezeDetector::smear() const {
  return std::min(run_->busiest_motion / kMotionPerSmear, kWorstSmear);
}

void FreezeDetector::end_run(const Instant& at, GstClockTime seen_until) {
  if (run_ && run_->noise) seen_until = std::min(seen_until, run_->noise->since.seen);
  if (run_ && !state_.has_started() && run_->frames > 1 &&
      has_lasted(run_->start, seen_until, least_duration()) && has_steady_light())
    state_.start(run_->start);
  run_.reset();
  state_.end(at);
}

}  // namespace cudaops
