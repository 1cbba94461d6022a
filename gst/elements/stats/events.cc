#include "elements/stats/events.h"

#include <utility>

#include "base/side/running_time.h"
#include "support/error.h"

namespace cudaops {
namespace {

/// Containers round timestamps to this.
constexpr GstClockTime kRounding = GST_MSECOND;
/// A state that holds on both sides of a hole no longer than this has held in it too.
constexpr GstClockTime kLongestBridge = GST_SECOND;

GstClockTime length_of(const JudgedFrame& frame) { return known_time(frame.duration).value_or(0); }

GstClockTime longest_step(GstClockTime length) { return length + length / 2 + kRounding; }

}  // namespace

bool EventJudge::judge(const JudgedFrame& frame, const EventSettings& settings) {
  const Step step = step_to(frame);
  has_new_segment_ = false;
  judge_black(frame, step, settings);
  const bool is_anchor = judge_freeze(frame, step, settings);
  judge_cut(frame, step, settings.scene_threshold);
  last_ = frame;
  return is_anchor;
}

EventJudge::Step EventJudge::step_to(const JudgedFrame& frame) const {
  if (!last_) return {};
  const GstClockTime length = length_of(*last_);
  const std::optional<Time> from = known_time(last_->start.timestamp);
  const std::optional<Time> to = known_time(frame.start.timestamp);
  if (!from || !to) return {length, length, frame.is_discontinuous};
  if (has_new_segment_) {
    const Time moved = known_time(frame.start.stream).value_or(*to) -
                       known_time(last_->start.stream).value_or(*from);
    const bool is_seek = static_cast<GstClockTime>(std::abs(moved)) > longest_step(length);
    return {length, length, frame.is_discontinuous || is_seek, is_seek};
  }
  // In backwards play timestamps fall, but running times do not.
  const bool has_gone_back = *to < *from && frame.start.running <= last_->start.running;
  if (has_gone_back) return {length, length, true};
  const auto span = static_cast<GstClockTime>(std::abs(*to - *from));
  const bool is_late = span > longest_step(length);
  const bool is_hole = frame.is_discontinuous || (is_late && last_->states_duration);
  return {span, is_hole && is_late ? length : span, is_hole};
}

void EventJudge::extend(Run& run, const Step& step) {
  run.span += step.span;
  run.seen += step.span - step.shown > kLongestBridge ? step.shown : step.span;
}

void EventJudge::start_if_due(Run& run, GstClockTime last_length, GstClockTime least) {
  if (!run.began || run.has_started || run.seen + last_length + kRounding < least) return;
  run.has_started = true;
  post_(text(run.name, "-start"), *run.began, 0);
}

void EventJudge::end(Run& run, const Times& times, GstClockTime last_length) {
  const Run over = std::exchange(run, {run.name});
  if (over.has_started) post_(text(over.name, "-end"), times, over.span + last_length);
}

void EventJudge::end_states() {
  if (!last_) return;
  const JudgedFrame last = *std::exchange(last_, std::nullopt);
  for (Run* run : {&black_, &freeze_}) end(*run, last.end, length_of(last));
}

void EventJudge::note_flush() {
  end_states();
  last_motion_.reset();
}

void EventJudge::judge_black(const JudgedFrame& frame, const Step& step,
                             const EventSettings& settings) {
  if (frame.symptoms.dark >= settings.black_share) {
    if (black_.began) extend(black_, step);
    black_.began = black_.began.value_or(frame.start);
    return start_if_due(black_, length_of(frame), settings.black_duration);
  }
  start_if_due(black_, step.shown, settings.black_duration);
  end(black_, frame.start, step.span);
}

bool EventJudge::judge_freeze(const JudgedFrame& frame, const Step& step,
                              const EventSettings& settings) {
  const double drift = frame.symptoms.drift;
  // New caps leave nothing to compare with. The next frame tells whether a freeze has outlasted
  // them.
  const bool is_in_doubt =
      std::isnan(drift) && !std::isnan(frame.symptoms.dark) && freeze_.has_started;
  if (freeze_.began && (drift <= settings.freeze_threshold || is_in_doubt)) {
    extend(freeze_, step);
    freeze_has_second_frame_ = true;
    start_if_due(freeze_, length_of(frame), settings.freeze_duration);
    return is_in_doubt;
  }
  if (std::exchange(freeze_has_second_frame_, false))
    start_if_due(freeze_, step.shown, settings.freeze_duration);
  const bool ended_in_doubt = last_ && std::isnan(last_->symptoms.drift);
  end(freeze_, ended_in_doubt ? last_->start : frame.start, ended_in_doubt ? 0 : step.span);
  freeze_.began = frame.start;
  return true;
}

/// Across a hole anything may have moved. The motion from before it stays the measure of what is
/// usual. After a seek there is none, and the first motion is held against the second instead.
void EventJudge::judge_cut(const JudgedFrame& frame, const Step& step, double threshold) {
  const double motion = frame.symptoms.motion;
  const std::optional<Times> in_doubt = std::exchange(cut_in_doubt_, std::nullopt);
  if (step.is_seek) last_motion_.reset();
  if (std::isnan(motion) || step.is_hole || !last_) return;
  const std::optional<double> before = std::exchange(last_motion_, motion);
  if (!before) {
    cut_in_doubt_ = frame.start;
    return;
  }
  if (in_doubt && *before - motion > threshold) return post_("scene-change", *in_doubt, 0);
  if (std::min(motion, std::abs(motion - *before)) > threshold)
    post_("scene-change", frame.start, 0);
}

}  // namespace cudaops
