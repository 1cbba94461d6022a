#include "base/side/timeline.h"

#include <algorithm>

namespace cudaops {

Timeline::Showing Timeline::Entry::shown_at(Time now) const {
  if (!start) return {frame};
  if (start == INT64_MIN) return {frame, std::nullopt, INT64_MAX};
  const Time last = end > start ? *end - 1 : *start;
  return {frame, start, std::max<Time>({now - last, *start - now, 0})};
}

void Timeline::push(Entry entry) {
  // Containers round timestamps to the millisecond.
  constexpr Time kRounding = 2'000'000;
  if (entry.frame || has_had_frame()) count_frame(entry);
  if (entry.start && last_end_ && *entry.start < *last_end_ - kRounding) overlaps_ = true;
  last_end_ = entry.end;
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

void Timeline::end_stream() { ended_ = true; }

void Timeline::start_stream() {
  ended_ = several_ = overlaps_ = cut_short_ = false;
  first_ = {};
  last_end_.reset();
}

void Timeline::flush(bool keep_showing) {
  ended_ = is_still();
  cut_short_ = !ended_;
  waiting_.clear();
  original_.reset();
  current_ = {.frame = keep_showing ? current_.frame : nullptr, .proof = Proof::kSuccessor};
  // The kept frame is only a stand-in: the stream has yet to say what shows now.
  if (current_.frame) current_.start = INT64_MIN;
  complete_until_.reset();
  last_end_.reset();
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
  last_end_.reset();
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

bool Timeline::advance(const Moment& moment, std::optional<Original> original) {
  now_ = {std::max<Time>(moment.running, 0), moment.stream};
  original_ = original;
  while (!is_at_twin() && !waiting_.empty() && waiting_.front().start <= now_.running) take_next();
  if (is_at_twin()) return reach_repeated_twin();
  if (ended_ || !waiting_.empty() || now_.running < complete_until_) return true;
  if (current_.proof == Proof::kNone) return current_.frame != nullptr;
  return current_.proof == Proof::kDuration && !overlaps_ && now_.running < current_.end;
}

/// With uneven timestamps, the next frame may start before the moment too.
bool Timeline::is_at_twin() const {
  return original_ && current_.frame && current_.proof == Proof::kDuration &&
         current_.start == original_->start;
}

bool Timeline::reach_repeated_twin() {
  while (repeats_taken_ < original_->repeats) {
    if (waiting_.empty()) return ended_;
    if (!waiting_.front().frame || waiting_.front().timestamp != current_.timestamp) break;
    current_.frame = std::move(waiting_.front().frame);
    waiting_.pop_front();
    ++repeats_taken_;
  }
  return true;
}

void Timeline::skip_until(Time running) {
  if (running > now_.running) original_.reset();
  now_.running = std::max(now_.running, running);
  while (!is_at_twin() && !waiting_.empty() && !next_has_no_time() &&
         waiting_.front().start <= running)
    take_next();
}

void Timeline::skip_to_newest() {
  while (!waiting_.empty()) take_next();
  first_.start.reset();
}

void Timeline::take_next() {
  current_ = std::move(waiting_.front());
  waiting_.pop_front();
  current_was_shown_ = false;
  repeats_taken_ = 0;
}

Time Timeline::time_of_still() const {
  return still_offset_ ? now_.stream + *still_offset_ : now_.running;
}

bool Timeline::is_spent() const {
  return is_still() ? first_.start <= time_of_still() : ended_ && waiting_.empty();
}

Timeline::Showing Timeline::show(bool repeat_after_end) {
  if (is_still()) {
    const Time time = time_of_still();
    const bool over = !repeat_after_end && first_.end && time >= *first_.end;
    return first_.start <= time && !over ? first_.shown_at(time) : Showing{};
  }
  if (is_at_twin()) {
    current_was_shown_ = true;
    return {current_.frame, current_.start, 0};
  }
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
  Showing showing = is_spent() && over && !holds ? Showing{} : current_.shown_at(now);
  showing.is_past_end =
      (over || !current_.frame) &&
      std::ranges::none_of(waiting_, [](const Entry& entry) { return entry.frame != nullptr; });
  return showing;
}

}  // namespace cudaops
