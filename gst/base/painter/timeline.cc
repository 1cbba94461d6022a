#include "base/painter/timeline.h"

#include <algorithm>

namespace cudaops {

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
  current_ = {.frame = keep_showing ? current_.frame : nullptr};
  // The kept frame is only a stand-in: the stream has yet to say what shows now.
  if (current_.frame) current_.start = INT64_MIN;
  complete_until_.reset();
  last_end_.reset();
}

Time Timeline::carry_on_at(Time running) {
  const Time shift = running - now_.running;
  const auto move = [&](Entry& entry) {
    if (entry.start > INT64_MIN) *entry.start += shift;
    if (entry.end) *entry.end += shift;
  };
  std::ranges::for_each(waiting_, move);
  move(current_);
  last_end_.reset();
  now_.running = running;
  return shift;
}

void Timeline::pin_still() {
  if (!still_offset_) still_offset_ = first_.start > 0 ? now_.running - now_.stream : 0;
}

bool Timeline::advance(const Moment& moment) {
  now_ = {std::max<Time>(moment.running, 0), moment.stream};
  while (!waiting_.empty() && waiting_.front().start <= now_.running) take_next();
  if (ended_ || !waiting_.empty() || now_.running < complete_until_) return true;
  const bool untimed = current_.frame && !current_.start;
  return untimed || (!overlaps_ && now_.running < current_.end);
}

void Timeline::skip_to_newest() {
  while (!waiting_.empty()) take_next();
  first_.start.reset();
}

void Timeline::take_next() {
  current_ = std::move(waiting_.front());
  waiting_.pop_front();
  current_was_shown_ = false;
}

std::shared_ptr<const SideFrame> Timeline::show(bool repeat_after_end) {
  if (is_still()) {
    const Time time = still_offset_ ? now_.stream + *still_offset_ : now_.running;
    const bool over = !repeat_after_end && first_.end && time >= *first_.end;
    return first_.start <= time && !over ? first_.frame : nullptr;
  }
  const bool over = current_.end ? now_.running >= *current_.end : current_was_shown_;
  current_was_shown_ = true;
  return ended_ && waiting_.empty() && over && !repeat_after_end ? nullptr : current_.frame;
}

}  // namespace cudaops
