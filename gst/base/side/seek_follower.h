// Whether a side stream is where the main stream's last seek wants it. Knows no pads or threads.
#pragma once

#include "base/side/running_time.h"

namespace cudaops {

/// A segment of the main stream.
struct MainSegment {
  std::optional<SegmentOrigin> origin;
  Time earliest = 0;    ///< The stream time of its start, which in reverse is reached last.
  Time base = 0;        ///< The running time at which it is first seen.
  Time first_time = 0;  ///< The stream time at which the stream began, before any seek.
  std::optional<std::uint32_t> seek;  ///< The number of the seek that it answers.
};

/// A flushing, accurate seek of a side stream, in its stream time and before its pad's offset.
struct SideSeek {
  Time start = 0;
  std::optional<Time> stop;
  double rate = 1;
  std::optional<std::uint32_t> seqnum;  ///< None for one that a schedule asks for.
  bool goes_back = false;               ///< Of such a one: reading on would not get there.
};

class SeekFollower {
 public:
  // What the side stream sends.
  /// `is_known`: it does not come of a seek by another sink that shares the stream's source.
  void flush(std::uint32_t seqnum, bool is_known);
  /// Returns true if a seek has brought it with no flush, for which it then stands.
  bool start_segment(const std::optional<SegmentOrigin>& origin, Time pad_offset,
                     std::uint32_t seqnum);
  void start_stream() { *this = {main_}; }

  // What the main stream does.
  void start_main_segment(const MainSegment& segment) { main_ = segment; }
  /// That segment answers a seek, which the side stream must follow.
  void follow();
  void note_main_frame() { flush_seqnum_.reset(); }

  /// Only once the stream has started: a source may refuse until then.
  std::optional<SideSeek> due_seek() const;
  void cancel() { is_due_ = false; }
  void note_sending(std::uint32_t seqnum);
  void note_answer(bool obeyed);
  void lose_place() { is_lost_ = true; }
  /// An accepted seek has brought neither a flush nor a segment.
  void give_up();

  /// What the stream holds and sends is from before a seek.
  bool is_stale() const { return is_due_ || is_awaiting_segment_; }
  /// A seek has been sent, and has been neither refused nor seen to land.
  bool expects_landing() const { return expects_landing_; }
  /// And it has been accepted.
  bool is_awaiting_segment() const { return is_awaiting_segment_; }
  /// Its frames are no longer known to belong to the main frames of their time.
  bool is_lost() const { return is_lost_; }
  /// Since the main stream began.
  bool has_been_moved() const { return target_.has_value(); }
  /// By another sink's seek, which may be on its way to the main stream too.
  bool was_moved_alone() const { return was_moved_alone_; }
  /// What to add to the stream's running times, so that its position meets the main stream's.
  std::optional<Time> take_shift();
  const MainSegment& main_segment() const { return main_; }
  /// The stream time of one of its own running times.
  std::optional<Time> position_of(Time running) const;

  SeekFollower(const MainSegment& main = {}) : main_(main) {}

 private:
  bool is_landing(const std::optional<SegmentOrigin>& origin, Time pad_offset,
                  std::uint32_t seqnum) const;
  /// Streams that play together need not count their positions from one zero, as MPEG-TS shows.
  Time lead() const { return first_time_.value_or(0) - main_.first_time; }

  MainSegment main_;
  std::optional<SegmentOrigin> target_;  ///< The main stream's, when this one last had to move.
  std::optional<std::uint32_t> followed_seqnum_;
  std::optional<std::uint32_t> flush_seqnum_;      ///< Of the last flush, until a main frame comes.
  std::optional<std::uint32_t> unflushed_seqnum_;  ///< Of the last seek sent, until a flush comes.
  std::optional<SegmentOrigin> own_;               ///< Since the last flush.
  std::optional<Time> first_time_;
  Time pad_offset_ = 0;
  bool has_started_ = false;
  bool is_due_ = false;
  bool is_sending_ = false;
  bool expects_landing_ = false;
  bool is_awaiting_segment_ = false;
  bool must_align_ = false;
  bool was_moved_alone_ = false;
  bool is_lost_ = false;
};

}  // namespace cudaops
