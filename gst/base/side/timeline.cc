#include "base/side/timeline.h"

#include <algorithm>

namespace cudaops {

Timeline::Showing Timeline::Entry::shown_at(Time now) const {
  if (!start) return {frame, std::nullopt, length};
  if (start == INT64_MIN) return {frame, std::nullopt, 0, INT64_MAX};
  const Time last = end > start ? *end - 1 : *start;
  return {frame, start, length, std::max<Time>({now - last, *start - now, 0})};
}

void Timeline::push(Entry entry) {
  if (entry.frame || has_had_frame()) count_frame(entry);
  if (entry.start && last_.start && last_.end) {
    overlaps_ = overlaps_ || *entry.start < *last_.end - kTimeTolerance;
    overlaps_far_ = overlaps_far_ ||
                    (entry.start > last_.start && 2 * *entry.start < *last_.start + *last_.end);
  }
  if (entry.frame && entry.start) last_frame_end_ = *entry.start + entry.length.value_or(0);
  last_ = {entry.start, entry.frame ? entry.end : std::nullopt};
  ended_ = false;
  still_offset_.reset();
  waiting_.push_back(std::move(entry));
}

void Timeline::count_frame(const Entry& entry) {
  const bool sent_again = first_.frame && entry.timestamp && entry.timestamp == first_.timestamp &&
                          waiting_.empty() && !current_.frame;
  // A seek may leave one frame of a clip. An image has no duration, and starts at 0.
  const bool part_of_clip = cut_short_ && (entry.end || entry.timestamp > 0);
  several_ = several_ || !entry.frame || part_of_clip || (first_.frame && !sent_again);
  first_ = several_ ? Entry{} : entry;
}

void Timeline::start_stream() {
  ended_ = several_ = overlaps_ = overlaps_far_ = cut_short_ = false;
  first_ = {};
  last_ = {};
}

void Timeline::flush(bool keep_showing) {
  ended_ = is_still();
  cut_short_ = !ended_;
  waiting_.clear();
  original_.reset();
  has_own_ = false;
  current_ = {.frame = keep_showing ? current_.frame : nullptr,
              .completeness = Completeness::kSuccessor};
  // The kept frame is only a stand-in: the stream has yet to say what shows now.
  if (current_.frame) current_.start = INT64_MIN;
  complete_until_.reset();
  last_frame_end_.reset();
  last_ = {};
}

void Timeline::shift(Time by) {
  const auto move = [&](Entry& entry) {
    if (entry.start > INT64_MIN) *entry.start += by;
    if (entry.end) *entry.end += by;
  };
  std::ranges::for_each(waiting_, move);
  move(current_);
  move(first_);
  if (complete_until_) *complete_until_ += by;
  if (last_frame_end_) *last_frame_end_ += by;
  last_ = {};
}

Time Timeline::carry_on_at(Time running) {
  const Time by = running - now_.running;
  complete_until_.reset();
  shift(by);
  now_.running = running;
  return by;
}

void Timeline::pin_still() {
  if (!still_offset_) still_offset_ = first_.start > 0 ? now_.running - now_.stream : 0;
}

void Timeline::begin(const SampleTime& now, std::optional<Original> original) {
  // A frame with the start and the length of a main frame serves that one alone.
  if (has_own_ && original && current_.length.value_or(0) == original_->length) {
    const Time until_next = std::max<Time>(original->start - *current_.start - kTimeTolerance, 0);
    current_.length = std::min(original_->length, until_next);
    if (current_.end) current_.end = *current_.start + *current_.length;
    current_.completeness = Completeness::kSuccessor;
  }
  has_own_ = false;
  now_ = now;
  original_ = original;
}

bool Timeline::advance() {
  has_own_ = has_own_ || (!current_was_own_ && is_own(current_));
  while (!has_own_ && !waiting_.empty() && is_due(waiting_.front())) {
    take_next();
    has_own_ = is_own(current_);
  }
  current_was_own_ = current_was_own_ || has_own_;
  if (has_own_ || ended_ || !waiting_.empty() || now_.running < complete_until_) return true;
  if (original_ && current_.epoch != original_->epoch) return false;
  const bool own_may_come = original_ && original_->is_strict && current_.frame &&
                            (current_.length == original_->length || takes_only_own());
  if (own_may_come) return false;
  if (current_.completeness == Completeness::kNone) return current_.frame != nullptr;
  return current_.completeness == Completeness::kDuration && !overlaps_ &&
         now_.running < current_.end;
}

bool Timeline::is_own(const Entry& entry) const {
  return original_ && entry.frame && entry.timestamp && entry.epoch == original_->epoch &&
         entry.start == original_->start && entry.repeats == original_->repeats;
}

bool Timeline::is_due(const Entry& entry) const {
  if (!original_) return entry.start <= now_.running;
  if (entry.epoch != original_->epoch) return entry.epoch < original_->epoch;
  return entry.start <= std::max(original_->start, takes_only_own() ? INT64_MIN : now_.running);
}

bool Timeline::takes_only_own() const {
  return original_->is_strict && (original_->overlaps || overlaps_far_);
}

bool Timeline::take_before(Time time, int epoch, std::vector<Entry>& into) {
  while (!waiting_.empty() && std::pair(waiting_.front().epoch, waiting_.front().start) <
                                  std::pair(epoch, std::optional(time))) {
    take_next();
    if (current_.frame) into.push_back(current_);
  }
  const bool is_in_gap = !current_.frame && current_.epoch == epoch && time <= current_.end;
  return ended_ || !waiting_.empty() || time <= complete_until_ || is_in_gap;
}

void Timeline::skip_until(Time running) {
  original_.reset();
  has_own_ = false;
  now_.running = std::max(now_.running, running);
  while (!waiting_.empty() && !next_has_no_time() && waiting_.front().start <= running) take_next();
}

void Timeline::skip_to_newest() {
  while (!waiting_.empty()) take_next();
  first_.start.reset();
}

void Timeline::take_next() {
  current_ = std::move(waiting_.front());
  waiting_.pop_front();
  has_own_ = current_was_own_ = current_was_shown_ = false;
}

Time Timeline::time_of_still() const {
  return std::max<Time>(still_offset_ ? now_.stream + *still_offset_ : now_.running, 0);
}

bool Timeline::is_exhausted() const {
  return is_still() ? first_.start <= time_of_still() : ended_ && waiting_.empty();
}

Timeline::Showing Timeline::show(bool repeat_after_end) {
  const bool is_strict = original_ && original_->is_strict;
  if (has_own_ && (is_strict || !is_still())) {
    current_was_shown_ = true;
    return {current_.frame, current_.start, current_.length, 0, false, true};
  }
  if (is_still() && !is_strict) {
    const Time time = time_of_still();
    const bool over = !repeat_after_end && first_.end && time >= *first_.end;
    return first_.start <= time && !over ? first_.shown_at(time) : Showing{};
  }
  // With this frame's start and not its own, it was made of an earlier one.
  if (is_strict && (current_.epoch != original_->epoch || takes_only_own() ||
                    current_.start == original_->start))
    return {current_.frame, std::nullopt, 0, INT64_MAX};
  const Time now = now_.running;
  if (!waiting_.empty() && waiting_.front().reversed &&
      (current_.end ? current_.end : current_.start) <= now) {
    // In reverse, the frame that a hole or the clip's end follows is the next to come.
    return current_.start > INT64_MIN || repeat_after_end ? waiting_.front().shown_at(now)
                                                          : Showing{};
  }
  const bool over = current_.end ? now >= *current_.end : current_was_shown_;
  current_was_shown_ = true;
  const bool holds = repeat_after_end && !(current_.reversed && current_.end);
  Showing showing = is_exhausted() && over && !holds ? Showing{} : current_.shown_at(now);
  showing.is_past_end =
      (over || !current_.frame) &&
      std::ranges::none_of(waiting_, [](const Entry& entry) { return entry.frame != nullptr; });
  return showing;
}

}  // namespace cudaops
