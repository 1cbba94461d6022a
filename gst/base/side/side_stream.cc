#include "base/side/side_stream.h"

#include <climits>
#include <utility>

namespace cudaops {

using enum Selection::Kind;
using enum Selection::Cause;

unsigned SideStream::take_notices(unsigned wanted) {
  return std::exchange(notices_, notices_ & ~wanted) & wanted;
}

void SideStream::set_source(const Branch& source) {
  const bool was_shared = std::exchange(source_, source).is_shared();
  // The first main frame may have begun before this was known.
  if (has_request_ && role_ != Role::kReports && source.is_shared() != was_shared)
    timeline_.begin(request_.moment, original());
}

bool SideStream::plays_by_schedule() const {
  return settings_.moves_the_clip() && settings_.sync && !source_.is_live();
}

bool SideStream::make_room(std::size_t length) {
  if (follower_.is_awaiting_segment()) return true;
  if (role_ == Role::kReports) return timeline_.waiting() < length;
  if (!settings_.sync) return true;
  if (timeline_.waiting() >= length && has_request_ && !follower_.is_stale()) {
    read_ahead_to_ ? timeline_.skip_until(*read_ahead_to_) : void(timeline_.advance());
  }
  return timeline_.waiting() < length || reads_ahead();
}

bool SideStream::wants_copy() const {
  return settings_.loop && plays_by_schedule() && scheduler_.can_record();
}

void SideStream::add(SideBuffer input) {
  if (follower_.is_awaiting_segment()) return;
  const bool is_frame = input.frame != nullptr;
  has_had_gap_ = has_had_gap_ || !is_frame;
  if (is_frame) {
    frame_bytes_ = input.bytes;
    // After a seek, counting frames no longer tells where they belong.
    if (!input.span.start && follower_.has_been_moved()) follower_.lose_place();
    lacks_timestamps_ = !input.span.start && settings_.sync &&
                        ((settings_.required && source_.is_shared()) ||
                         (role_ == Role::kReports && !(input.length > 0 && !source_.is_live())));
    if (lacks_timestamps_) return timeline_.note_dropped_frame();
  }
  Timeline::Entry entry = place(input);
  if (!scheduler_.has_begun() && plays_by_schedule()) {
    // Its times count from its first frame.
    if (!is_frame) return;
    if (!entry.start) entry.start = request_.start - shift_;
  }
  // Demuxers send gaps for as long as a clip's sound outlasts it, even ahead of its last frames.
  if (!is_frame && settings_.loop && plays_by_schedule()) {
    if (!gap_in_doubt_) gap_in_doubt_ = entry;
    return;
  }
  const auto bytes = input.is_copy && wants_copy() ? std::optional(input.bytes) : std::nullopt;
  const std::optional<Timeline::Entry> gap = std::exchange(gap_in_doubt_, std::nullopt);
  if (gap && gap->start < entry.start) take_in(*gap, bytes ? std::optional(0) : std::nullopt);
  if (!take_in(entry, bytes) && bytes && entry.start) notices_ |= kLoopIsTooLong;
  is_stalled_ = false;
  if (!settings_.sync && role_ != Role::kReports) timeline_.skip_to_newest();
}

Timeline::Entry SideStream::place(SideBuffer& input) {
  const RunningSpan stated = input.span;
  FramePlacer::Place place{stated, stated.start ? Completeness::kDuration : Completeness::kNone};
  // Where timestamps identify frames, they are taken as they are.
  const bool is_as_stated = stated.start && (role_ == Role::kReports || matches_by_timestamp());
  if (input.frame && !is_as_stated) {
    const Time now = request_.start - shift_;
    place = placer_.place(input, source_, now);
    if (role_ == Role::kReports && !place.span.start) place.span.start = now;
  }
  if (settings_.sync && place.needs_rate) notices_ |= kNoRate;
  const int epoch = is_as_stated && input.frame ? epochs_.next(*stated.start) : epochs_.count();
  return {std::move(input.frame),
          place.span.start,
          place.span.end,
          input.timestamp,
          place.completeness,
          input.reversed,
          input.length,
          epoch,
          is_as_stated ? epochs_.repeats() : 0};
}

/// Its times are the stream's own. Returns whether it has gone into the loop buffer too.
bool SideStream::take_in(Timeline::Entry entry, std::optional<std::size_t> bytes_to_keep) {
  const bool is_buffered = scheduler_.note(entry, bytes_to_keep);
  if (plays_by_schedule()) shift_to(scheduler_.shift());
  if (entry.start) *entry.start += shift_;
  if (entry.end) *entry.end += shift_;
  timeline_.push(std::move(entry));
  if (is_buffered) timeline_.skip_to_newest();
  return is_buffered;
}

void SideStream::start_stream() {
  // After a seek, the same stream may be announced again.
  if (!timeline_.ended() || follower_.expects_landing()) return;
  timeline_.start_stream();
  forget_clip();
  placer_ = {};
}

void SideStream::forget_clip() {
  if (scheduler_.has_begun() && plays_by_schedule()) shift_to(0);
  scheduler_ = {};
  scheduled_seek_.reset();
  follower_.start_stream();
  gap_in_doubt_.reset();
  has_asked_duration_ = has_had_gap_ = is_stalled_ = false;
}

void SideStream::start_segment(const std::optional<SegmentOrigin>& origin, Time pad_offset,
                               std::uint32_t seqnum) {
  // A new offset may take time back on purpose.
  if (std::exchange(pad_offset_, pad_offset) != pad_offset) placer_ = {};
  if (follower_.start_segment(origin, pad_offset, seqnum)) restart();
  scheduler_.start_segment(origin, !std::exchange(has_segment_, true));
  const std::optional<Time> aligned = follower_.take_shift();
  shift_to(plays_by_schedule() ? scheduler_.shift() : aligned);
}

void SideStream::end_segment(std::optional<Time> running) {
  running ? timeline_.promise(*running + shift_) : timeline_.end_stream();
}

void SideStream::end_stream(double period) {
  timeline_.end_stream();
  if (timeline_.has_had_several()) scheduler_.note_end(period);
}

void SideStream::flush(std::uint32_t seqnum) {
  const bool needs_place = settings_.required && settings_.sync && !source_.is_shared();
  follower_.flush(seqnum, !(needs_place && source_.feeds_a_sink));
  restart();
}

void SideStream::restart() {
  ++restarts_;
  shift_ = 0;
  has_segment_ = has_request_ = is_stalled_ = lacks_timestamps_ = false;
  gap_in_doubt_.reset();
  placer_ = {};
  epochs_ = {};
  first_main_epoch_.reset();
  timeline_.flush(source_.is_live() || !settings_.sync);
}

void SideStream::refuse_frame() {
  if (timeline_.has_had_frame()) timeline_.note_dropped_frame();
  scheduler_.note_refusal();
}

void SideStream::start_main_segment(const MainSegment& segment) {
  follower_.start_main_segment(segment);
  main_has_jumped_ = !segment.seek;
  if (!segment.seek) return;
  // Its first main frame will tell where it must be.
  if (plays_by_schedule()) return scheduler_.note_main_seek();
  if (timeline_.is_still() && !source_.is_shared()) return timeline_.pin_still();
  if (source_.is_shared() || !settings_.sync) return;
  follower_.follow();
  shift_to(follower_.take_shift());
}

void SideStream::begin(const FrameRequest& request, Time waited) {
  // So that a layer that has faded in stays where files are joined.
  if (std::exchange(main_has_jumped_, false) && appeared_)
    *appeared_ += request.stream_start() - (request_.stream_start() + request_.length);
  request_ = request;
  has_request_ = true;
  waited_ = waited;
  read_ahead_to_.reset();
  follower_.note_main_frame();
  if (!first_main_epoch_) first_main_epoch_ = request.epoch;
  if (role_ == Role::kReports) return;
  keep_to_schedule();
  timeline_.begin(request.moment, original());
  if (!follower_.is_stale()) timeline_.advance();
}

std::optional<Timeline::Original> SideStream::original() const {
  if (!matches_by_timestamp() || !request_.has_timestamp) return std::nullopt;
  return Timeline::Original{
      request_.start,   request_.length,   request_.epoch - *first_main_epoch_,
      request_.repeats, request_.overlaps, settings_.required};
}

/// Every pad does this, as it may be given a schedule at any time.
void SideStream::keep_to_schedule() {
  scheduler_.follow(request_, settings_, shift_);
  if (plays_by_schedule()) shift_to(scheduler_.shift());
}

void SideStream::shift_to(std::optional<Time> shift) {
  if (!shift || shift == shift_) return;
  timeline_.unpin_still();
  timeline_.shift(*shift - shift_);
  shift_ = *shift;
}

bool SideStream::wants_upstream() {
  if (plays_by_schedule() && !scheduled_seek_ && !settings_.hides(request_)) {
    // The flush of one seek forgets the request, and what it brings may call for another.
    if (!has_request_) begin(FrameRequest(request_));
    keep_to_schedule();
    scheduled_seek_ = scheduler_.take_seek(timeline_);
  }
  return scheduled_seek_ || follower_.due_seek() ||
         (settings_.fades_with_clip() && !has_asked_duration_ && timeline_.has_had_frame());
}

std::optional<SideSeek> SideStream::take_seek() {
  if (timeline_.is_still() && follower_.due_seek()) timeline_.pin_still();
  if (timeline_.is_still() || plays_by_schedule()) follower_.cancel();
  if (!scheduled_seek_) return follower_.due_seek();
  // Timestamps that have stopped would not tell where it had landed.
  if (!placer_.is_stuck_in_time() && !source_.is_shared()) return scheduled_seek_;
  note_answer({}, false);
  return std::nullopt;
}

void SideStream::note_answer(const SideSeek& seek, bool obeyed) {
  const bool goes_back = scheduled_seek_ && scheduled_seek_->goes_back;
  scheduled_seek_.reset();
  follower_.note_answer(obeyed);
  if (follower_.is_awaiting_segment()) restart();
  if (obeyed) return;
  if (seek.seqnum) {
    shift_ += timeline_.carry_on_at(follower_.main_segment().base);
    if (has_request_) timeline_.begin(request_.moment);
  } else if (goes_back) {
    // Some sources say that they can seek, and cannot.
    notices_ |= settings_.loop && scheduler_.has_filled_buffer() ? kCannotLoop : kCannotGoBack;
  }
}

void SideStream::postpone(const SideSeek& seek) {
  if (!seek.seqnum) scheduler_.note_refusal();
  scheduled_seek_.reset();
}

void SideStream::note_duration(std::optional<Time> duration) {
  has_asked_duration_ = timeline_.has_had_frame();
  duration_ = duration;
  if (duration) scheduler_.note_duration(*duration);
}

bool SideStream::may_never_end() const {
  return !settings_.required && !is_stalled_ && placer_.is_stuck_in_time();
}

void SideStream::note_stall() {
  is_stalled_ = true;
  if (timeline_.has_had_several()) scheduler_.note_end(0);
}

/// A clip that fades at its end, and does not say where that is, is read that far ahead.
bool SideStream::reads_ahead() const {
  if (!settings_.fades_with_clip() || settings_.loop || duration_ || !has_asked_duration_ ||
      source_.is_live() || source_.is_pushed || source_.is_shared() || timeline_.ended())
    return false;
  const Time fade = *known_time(std::min(settings_.fade_out, kLatestTime));
  return timeline_.last_end() <= request_.start + fade && !timeline_.next_has_no_time() &&
         timeline_.waiting() * std::max(frame_bytes_, LoopBuffer::kLeastFrameBytes) <
             LoopBuffer::kMostBytes;
}

/// One stream alone may have seen the timestamps start again. Once the other can no longer be
/// waited for, they count as one again, but for a required pad only when it is long out of date.
void SideStream::count_epochs(bool has_given_up) {
  constexpr Time kLongestDisagreement = 2'000'000'000;
  const bool agree = request_.epoch - *first_main_epoch_ == epochs_.count();
  if (agree || request_.start < epochs_agreed_at_) epochs_agreed_at_ = request_.start;
  const bool is_old = request_.is_live && request_.start - epochs_agreed_at_ > kLongestDisagreement;
  if (!agree && (is_old || (has_given_up && !settings_.required)))
    first_main_epoch_ = request_.epoch - epochs_.count();
}

Selection SideStream::select(bool deadline, bool needs_kind) {
  if (settings_.hides(request_)) return hidden(deadline);
  if (!has_request_) begin(FrameRequest(request_));
  deadline = deadline || is_stalled_;
  if (follower_.is_stale()) return deadline ? nothing(kOutOfSync) : Selection{kWait};
  const bool is_strict = settings_.required && settings_.sync;
  if (is_strict && source_.is_shared() && !request_.is_identifiable())
    return nothing(kNoTimestamps);

  // A seek by way of another sink may have come meanwhile. This frame spends what it brought.
  follower_.note_main_frame();
  keep_to_schedule();
  const bool loops = plays_by_schedule() && settings_.loop;
  const bool is_complete = timeline_.advance();
  const auto kept = plays_by_schedule() ? scheduler_.from_buffer() : std::nullopt;
  if (!settings_.sync) timeline_.skip_to_newest();
  const bool is_first_of_some = !timeline_.ended() && !timeline_.has_had_several();
  const bool waits = settings_.sync
                         ? (!is_complete && !kept && !lacks_timestamps_) || reads_ahead() ||
                               (needs_kind && is_first_of_some)
                         // Going without it would be an error.
                         : settings_.required && settings_.on_missing == OnMissing::kAuto &&
                               is_first_of_some && !timeline_.has_had_frame() && !has_had_gap_;
  if (waits && !deadline) return {kWait};
  if (is_complete || kept) scheduler_.settle();
  count_epochs(!is_complete);
  if (timeline_.ended() && !timeline_.has_had_frame() && (settings_.required || !has_had_gap_))
    return nothing(kEmpty);

  const Timeline::Showing showing =
      kept ? *kept : timeline_.show(settings_.repeat_after_eos || loops);
  Selection selection = nothing(!kept && !loops && timeline_.is_exhausted() ? kEnded : kNoFrame);
  selection.run = run_of(showing);
  selection.is_moving = !timeline_.is_still() &&
                        (showing.length > 0 || (settings_.sync && timeline_.has_had_several()));
  // A live main stream will not wait, so a file must be read ahead of it.
  if (request_.is_live && !source_.is_live()) read_ahead_to_ = request_.next_moment_after;
  if (request_.is_timeless() && settings_.sync && timeline_.has_had_several()) {
    if (is_strict) return nothing(kNoTimestamps);
    notices_ |= kMainHasNoRate;
  }
  if (is_strict && selection.is_moving && follower_.is_lost() && !plays_by_schedule())
    return nothing(kOutOfSync);
  if (showing.frame && !appeared_) appeared_ = request_.stream_start();
  if (!showing.frame || !lasts(showing)) {
    if (lacks_timestamps_ || (showing.frame && !showing.length && !showing.start && is_strict))
      selection.cause = kNoTimestamps;
    return selection;
  }
  selection.kind = kUse;
  selection.frame = showing.frame;
  selection.start = showing.start;
  selection.fade = settings_.fade(request_, *appeared_, left_of_clip());
  return selection;
}

Selection SideStream::collect(Time time, int epoch, bool deadline,
                              std::vector<Timeline::Entry>& into) {
  if (!has_request_) begin(FrameRequest(request_));
  if (follower_.is_stale()) return deadline ? nothing(kOutOfSync) : Selection{kWait};
  count_epochs(false);
  std::vector<Timeline::Entry> taken;
  const bool is_complete = settings_.sync
                               ? timeline_.take_before(time, epoch - *first_main_epoch_, taken)
                               : timeline_.take_before(INT64_MAX, INT_MAX, taken);
  if (settings_.sync && follower_.is_lost()) return nothing(kOutOfSync);
  for (Timeline::Entry& entry : taken) {
    if (!settings_.sync) entry.start.reset();
    entry.epoch += *first_main_epoch_;
    into.push_back(std::move(entry));
  }
  const bool is_anonymous = source_.is_shared() || request_.has_timestamp
                                ? !request_.is_identifiable()
                                : request_.is_timeless();
  if (settings_.sync && (lacks_timestamps_ || is_anonymous)) return nothing(kNoTimestamps);
  if (timeline_.ended() && !timeline_.has_had_frame()) return nothing(kEmpty);
  if (settings_.sync && !is_complete && !deadline) return {kWait};
  Selection selection = nothing(timeline_.ended() && timeline_.waiting() == 0 ? kEnded : kNoFrame);
  selection.kind = kUse;
  return selection;
}

bool SideStream::lasts(const Timeline::Showing& showing) {
  if (!settings_.max_repeat) return role_ != Role::kMask || is_within_own_time(showing);
  const Time overdue = settings_.sync && showing.overdue ? *showing.overdue : age_of(showing);
  return static_cast<guint64>(overdue) <= *settings_.max_repeat;
}

bool SideStream::is_within_own_time(const Timeline::Showing& showing) {
  if (!settings_.sync || showing.is_own || showing.overdue == 0) return true;
  if (timeline_.is_still() && !source_.is_shared()) return true;
  const Time now = request_.moment.running;
  if (showing.length) {
    if (showing.length == 0) return false;
    return showing.start ? now + kTimeTolerance >= *showing.start &&
                               now < *showing.start + *showing.length + kTimeTolerance
                         : age_of(showing) < showing.length;
  }
  // With no length it lasts until the next, if that says when it is, or comes when it is wanted.
  if (source_.is_shared()) return false;
  if (!timeline_.has_had_several()) return true;
  if (!showing.start) return source_.is_pushed || source_.is_live();
  const Time last_instant = std::max(request_.start + request_.length - 1, now);
  return showing.start <= last_instant &&
         (timeline_.waiting() > 0 || showing.start >= request_.start - kTimeTolerance);
}

/// Since the frame arrived, in the main stream's time, and never less for a seek.
Time SideStream::age_of(const Timeline::Showing& showing) {
  const Time now = request_.moment.running;
  if (age_.frame.lock() != showing.frame) age_ = {showing.frame, waited_, now};
  age_.age = std::min<Time>(age_.age + std::max<Time>(now - age_.counted_to, 0), kLatestTime);
  age_.counted_to = now;
  return age_.age;
}

/// In its stream time.
std::optional<Time> SideStream::left_of_clip() {
  if (!settings_.fades_with_clip()) return std::nullopt;
  const bool is_clip =
      settings_.sync && !settings_.loop && !source_.is_live() && !timeline_.is_still();
  const std::optional<Time> now = follower_.position_of(request_.start - shift_);
  std::optional<Time> end = duration_;
  if (timeline_.ended() && timeline_.last_end()) {
    // The stated duration may include sound that outlasts the pictures.
    const std::optional<Time> seen = follower_.position_of(*timeline_.last_end() - shift_);
    const bool is_forward =
        seen > follower_.position_of(*timeline_.last_end() - shift_ - kTimeTolerance);
    if (is_forward) end = seen;
  }
  if (!is_clip || (!end && (source_.is_pushed || source_.is_shared()))) notices_ |= kCannotFadeOut;
  return is_clip && now && end ? std::optional(*end - *now) : std::nullopt;
}

Selection::Run SideStream::run_of(const Timeline::Showing& showing) const {
  using enum Selection::Run;
  if (timeline_.is_still()) return kNoClip;
  if (plays_by_schedule() && settings_.loop)
    return GST_CLOCK_TIME_IS_VALID(settings_.end_time) ? kUnderWay : kNoClip;
  const bool sends_no_more = timeline_.ended() || is_stalled_;
  return sends_no_more && (showing.is_past_end || !timeline_.has_had_frame()) ? kOver : kUnderWay;
}

Selection SideStream::hidden(bool deadline) const {
  if (!timeline_.has_had_frame() && timeline_.ended() && !has_had_gap_) return nothing(kEmpty);
  // A pipeline that prerolls before a decodebin in it has, may never post its end.
  const bool may_wait =
      settings_.sync && !request_.is_live && !source_.is_live() && !source_.is_pushed;
  if (may_wait && !deadline && !timeline_.has_had_frame() && !timeline_.ended() && !has_had_gap_)
    return {kWait};
  Selection selection{.kind = kHidden, .is_live = source_.is_live()};
  const bool is_endless = settings_.loop && !GST_CLOCK_TIME_IS_VALID(settings_.end_time);
  if (!timeline_.is_still() && !is_endless)
    selection.run = settings_.is_over(request_) ? Selection::Run::kOver : Selection::Run::kUnderWay;
  return selection;
}

Selection SideStream::nothing(Selection::Cause cause) const {
  return {.cause = cause,
          .run = cause == kEmpty ? Selection::Run::kOver : Selection::Run::kUnderWay,
          .is_live = source_.is_live() || !settings_.sync};
}

}  // namespace cudaops
