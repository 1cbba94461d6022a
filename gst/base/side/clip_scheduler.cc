#include "base/side/clip_scheduler.h"

#include <cmath>

namespace cudaops {

void ClipScheduler::start_segment(const std::optional<SegmentOrigin>& origin, bool is_landing) {
  origin_ = origin;
  if (!is_landing) return;
  // Another's seek may have left it at a speed that is of no use.
  was_refused_ = is_cut_ = origin && origin->speed != 1;
  last_start_.reset();
  if (!own_zero_ || !origin) return;
  const Time time = origin->stream - first_position_;
  own_zero_ = origin->running - time;
  landed_ = reached_ = std::max<Time>(time, 0);
  is_in_step_ = !is_cut_ && landed_ <= buffer_.end();
}

bool ClipScheduler::note(Timeline::Entry entry, std::optional<std::size_t> bytes) {
  if (!own_zero_ && entry.frame && entry.start) {
    own_zero_ = entry.start;
    if (origin_) first_position_ = origin_->stream + *entry.start - origin_->running;
  }
  if (!own_zero_ || !entry.start) {
    is_in_step_ = is_in_step_ && !entry.frame;
    return false;
  }
  const Time start = *entry.start -= *own_zero_;
  if (entry.end) *entry.end -= *own_zero_;
  reached_ = entry.end > start ? *entry.end : 2 * start - last_start_.value_or(start);
  last_start_ = start;
  is_in_step_ = is_in_step_ && bytes && buffer_.add(std::move(entry), *bytes);
  return is_in_step_;
}

void ClipScheduler::note_end(double period) {
  const std::optional<Time> end = last_start_ ? reached_ : duration_;
  if (length_ || was_refused_ || end <= 0) return;
  const auto stated = static_cast<double>(*end);
  const double frames = period > 0 ? std::round(stated / period) * period : 0;
  // Containers round timestamps, and shift the first for their sound. That would add up.
  length_ = frames >= 1 && std::abs(frames - stated) < period / 4 ? std::llround(frames) : *end;
  is_all_buffered_ = is_in_step_ && last_start_;
}

void ClipScheduler::follow(const FrameRequest& request, const Schedule& schedule, Time shift) {
  const Time running = request.moment.running;
  if (!natural_start_ && own_zero_) {
    // After a seek that the source has not followed, their running times have nothing in common.
    natural_start_ =
        *own_zero_ + (main_was_sought_ ? 0 : request.stream_moment() + shift - running);
  }
  const std::optional<Time> stated = known_time(schedule.start_time);
  if (!stated && !natural_start_) return;
  Time time = request.stream_moment() - (stated ? *stated : *natural_start_);
  if (schedule.loop && length_ && time > 0) time %= *length_;
  const Time step = time - time_.value_or(0);
  may_seek_ = may_seek_ || step < 0 || step > kSeekTime;
  if (step < 0 && buffer_.is_full()) buffer_.cut_after(kSeekTime);
  time_ = time;
  loops_ = schedule.loop;
  main_zero_ = running - time;
}

std::optional<Time> ClipScheduler::shift() const {
  return main_zero_ && own_zero_ ? std::optional(*main_zero_ - *own_zero_) : std::nullopt;
}

std::optional<Timeline::Showing> ClipScheduler::from_buffer() const {
  const bool has_it =
      has_begun() && time_ && (*time_ < buffer_.end() || (is_all_buffered_ && loops_));
  return has_it ? std::optional(buffer_.show(*time_)) : std::nullopt;
}

std::optional<SideSeek> ClipScheduler::take_seek(const Timeline& timeline) {
  // Without its first frame, there may be no telling how far into it the main stream is.
  if (is_cut_ && !has_begun()) {
    may_seek_ = is_cut_ = false;
    return SideSeek{.start = first_position_, .goes_back = true};
  }
  if (!may_seek_ || !time_ || !(is_cut_ || timeline.has_had_several())) return std::nullopt;
  if (is_all_buffered_ && loops_) return std::nullopt;
  const Time needed = std::max(*time_, buffer_.end());
  // While the loop buffer fills, reading on does no work in vain.
  const bool fills_buffer = can_record() || (loops_ && !buffer_.is_full() && *time_ < kSeekTime);
  const Time wanted = fills_buffer ? buffer_.end() : needed;
  const std::optional<Time> shown = timeline.current_start();
  const bool goes_back =
      is_cut_ || (!can_record() && (needed < landed_ || shown > *main_zero_ + needed));
  if (!goes_back && (timeline.ended() || wanted < reached_ + kSeekTime)) return std::nullopt;
  may_seek_ = is_cut_ = false;
  return SideSeek{.start = first_position_ + wanted, .goes_back = goes_back};
}

}  // namespace cudaops
