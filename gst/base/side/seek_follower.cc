#include "base/side/seek_follower.h"

#include <utility>

namespace cudaops {

void SeekFollower::flush(std::uint32_t seqnum, bool is_known) {
  const bool answers_main = is_sending_ || is_awaiting_segment_ || seqnum == followed_seqnum_;
  if (!answers_main && !is_known) {
    target_ = main_.origin;
    was_moved_alone_ = true;
  }
  must_align_ = must_align_ || (target_ && (answers_main || !is_known));
  flush_seqnum_ = seqnum;
  own_.reset();
  if (!first_time_) first_time_ = 0;
  has_landed_ = true;
  is_awaiting_segment_ = is_lost_ = false;
}

void SeekFollower::start_segment(const std::optional<SegmentOrigin>& origin, Time pad_offset) {
  if (!first_time_ && origin) first_time_ = origin->stream;
  if (is_awaiting_segment_) flush(followed_seqnum_.value_or(0), true);
  has_started_ = true;
  own_ = origin;
  pad_offset_ = pad_offset;
}

void SeekFollower::follow() {
  target_ = main_.origin;
  followed_seqnum_ = main_.seek;
  // It may have come by way of another pad or sink, and so perhaps to another key frame.
  const bool has_come = std::exchange(flush_seqnum_, std::nullopt) == main_.seek;
  const bool is_too_far =
      has_come && own_ && target_ &&
      at_speed(own_->stream + pad_offset_ - lead() - target_->stream, own_->speed) > kTimeTolerance;
  is_due_ = target_ && (!has_come || is_too_far);
  must_align_ = !is_due_;
  is_lost_ = !target_;
  was_moved_alone_ = false;
}

std::optional<SideSeek> SeekFollower::due_seek() const {
  if (!is_due_ || !has_started_) return std::nullopt;
  const bool reverses = target_->speed < 0;
  return SideSeek{main_.earliest + lead(),
                  reverses ? std::optional(target_->stream + lead()) : std::nullopt, target_->speed,
                  followed_seqnum_};
}

void SeekFollower::note_answer(bool obeyed) {
  // A closed valve passes on the segment of a seek, but not its flush.
  is_awaiting_segment_ = obeyed && !has_landed_;
  is_lost_ = is_lost_ || !obeyed;
  is_due_ = is_sending_ = false;
  // Each sink sends the same seek, and a source that obeys twice must be followed twice.
  flush_seqnum_.reset();
}

std::optional<Time> SeekFollower::take_shift() {
  if (!must_align_ || !own_ || !target_) return std::nullopt;
  must_align_ = false;
  is_lost_ = is_lost_ || own_->speed != target_->speed;
  // It may have landed elsewhere than the main stream, as a shorter clip must.
  const Time ahead = own_->stream + pad_offset_ - lead() - target_->stream;
  return target_->running + at_speed(ahead, own_->speed) - own_->running;
}

std::optional<Time> SeekFollower::position_of(Time running) const {
  if (!own_) return std::nullopt;
  return own_->stream + at_speed(running - own_->running, 1 / own_->speed);
}

}  // namespace cudaops
