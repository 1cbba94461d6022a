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
  unflushed_seqnum_.reset();
  expects_landing_ = is_awaiting_segment_ = is_lost_ = false;
}

/// A closed valve passes on the segment of a seek, but not its flush. Only its number then tells
/// that segment from one that was on its way, and numbers rise.
bool SeekFollower::is_landing(const std::optional<SegmentOrigin>& origin, Time pad_offset,
                              std::uint32_t seqnum) const {
  if (!unflushed_seqnum_) return false;
  const int order = gst_util_seqnum_compare(seqnum, *unflushed_seqnum_);
  // Not every element numbers its events after the seek.
  if (expects_landing_) return order >= 0;
  // So that one may have been another's, or the source may have obeyed twice.
  const bool starts_again =
      origin && own_ && origin->running <= own_->running && pad_offset == pad_offset_;
  return order == 0 && starts_again;
}

bool SeekFollower::start_segment(const std::optional<SegmentOrigin>& origin, Time pad_offset,
                                 std::uint32_t seqnum) {
  if (!first_time_ && origin) first_time_ = origin->stream;
  const bool lands = is_landing(origin, pad_offset, seqnum);
  if (lands) {
    const auto sent = unflushed_seqnum_;
    flush(followed_seqnum_.value_or(0), true);
    unflushed_seqnum_ = sent;
  }
  has_started_ = true;
  own_ = origin;
  pad_offset_ = pad_offset;
  return lands;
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

void SeekFollower::note_sending(std::uint32_t seqnum) {
  unflushed_seqnum_ = seqnum;
  expects_landing_ = is_sending_ = true;
}

void SeekFollower::note_answer(bool obeyed) {
  if (!obeyed) unflushed_seqnum_.reset();
  is_awaiting_segment_ = expects_landing_ = expects_landing_ && obeyed;
  is_lost_ = is_lost_ || !obeyed;
  is_due_ = is_sending_ = false;
  // Each sink sends the same seek, and a source that obeys twice must be followed twice.
  flush_seqnum_.reset();
}

void SeekFollower::give_up() {
  if (!is_awaiting_segment_) return;
  unflushed_seqnum_.reset();
  expects_landing_ = is_awaiting_segment_ = false;
  is_lost_ = true;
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
