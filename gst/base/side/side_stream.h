// The decision of a side pad, as a state machine: the events of both streams go in, and for a main
// frame out comes "use this", "wait" or "nothing". It has no thread, lock, clock or pad.
#pragma once

#include "base/side/clip_scheduler.h"
#include "base/side/frame_placer.h"
#include "base/side/seek_follower.h"
#include "base/side/side_settings.h"

namespace cudaops {

/// What a pad has for a main frame.
struct Selection {
  enum class Kind {
    kUse,
    kWait,
    kNothing,
    kHidden,  ///< By its schedule, so that nothing is amiss.
  };
  /// Why there is nothing.
  enum class Cause {
    kNoFrame,
    kEnded,  ///< And no frame is still to show.
    kEmpty,  ///< It has ended without a frame or a gap.
    kNoTimestamps,
    kOutOfSync,  ///< Since a seek.
    kStarved,
    kReleased,
  };
  /// How far a clip has been shown. Stills and endless loops are no clips.
  enum class Run { kNoClip, kUnderWay, kOver };

  Kind kind = Kind::kNothing;
  Cause cause = Cause::kNoFrame;
  std::shared_ptr<const SourceFrame> frame;
  std::optional<Time> start;
  double fade = 1;
  Run run = Run::kNoClip;
  bool is_live = false;    ///< Nothing says that it will ever end.
  bool is_moving = false;  ///< It is, or may yet prove to be, a frame of a clip.
};

class SideStream {
 public:
  /// What an application should be told. One bit each.
  enum Notice : unsigned {
    kNoRate = 1,
    kMainHasNoRate = 2,
    kCannotGoBack = 4,
    kCannotFadeOut = 8,
    kLoopIsTooLong = 16,  ///< To keep, so its source must be able to seek.
    kCannotLoop = 32,
    // These are found by its pad.
    kOneThread = 64,
    kStalled = 128,
    kStarved = 256,
  };

  explicit SideStream(Role role) : role_(role) {}

  void configure(const SideSettings& settings) { settings_ = settings; }
  void set_source(const Branch& source);
  const Branch& source() const { return source_; }
  Timeline& timeline() { return timeline_; }
  const SeekFollower& follower() const { return follower_; }
  unsigned take_notices(unsigned wanted = ~0U);

  // The side stream's events.
  /// Whether a frame fits in a queue of this length, once those that are of no use have gone.
  bool make_room(std::size_t length);
  /// Whether the last selection has made room for frames that it does not need yet.
  bool reads_on() const { return read_ahead_to_ || reads_ahead(); }
  /// Whether the next frame is to be kept for a loop, so that upstream would not get it back.
  bool wants_copy() const;
  void add(SideBuffer input);
  void start_stream();
  /// Another source takes the place of this one.
  void forget_clip();
  void start_segment(const std::optional<SegmentOrigin>& origin, Time pad_offset,
                     std::uint32_t seqnum);
  void end_segment(std::optional<Time> running);
  /// `period` is 1 / framerate, or 0.
  void end_stream(double period);
  void flush(std::uint32_t seqnum);
  /// It has been told to stop, as the main stream has ended.
  void refuse_frame();

  // The main stream's events.
  void flush_main() { has_request_ = false; }
  void start_main_segment(const MainSegment& segment);
  /// Once for each frame or gap, before select() or collect(). The last frame may have `waited`
  /// for it, while a live main stream was silent.
  void begin(const FrameRequest& request, Time waited = 0);
  /// It has ended, and so has no use for what a seek by another sink brings.
  void note_main_end() { follower_.note_main_frame(); }

  // Seeks of the side stream.
  std::optional<SideSeek> take_seek();
  /// What the seek causes may come before note_answer(), after it, or on both sides of it.
  void note_sending_seek(std::uint32_t seqnum) { follower_.note_sending(seqnum); }
  void note_answer(const SideSeek& seek, bool obeyed);
  /// It could not be sent yet.
  void postpone(const SideSeek& seek);
  /// Rises with each flush, and with what stands for one.
  unsigned restarts() const { return restarts_; }
  void give_up_seek() { follower_.give_up(); }
  /// As upstream states it.
  void note_duration(std::optional<Time> duration);
  /// Whether note_duration() and take_seek() are due.
  bool wants_upstream();

  /// Whether its timestamps have stopped, as in a GIF, whose demuxer may never end its stream.
  bool may_never_end() const;
  /// It is not waited for until it sends something.
  void note_stall();

  /// Never kWait once the `deadline` has passed. With `needs_kind`, it waits to know whether the
  /// first frame is a still.
  Selection select(bool deadline, bool needs_kind = false);
  /// For Role::kReports. Hands over those that start before `time`; kUse once no more can. Their
  /// epochs are as the main stream counts them, and one whose arrival alone tells has no start.
  Selection collect(Time time, int epoch, bool deadline, std::vector<Timeline::Entry>& into);

 private:
  bool plays_by_schedule() const;
  bool matches_by_timestamp() const { return source_.is_shared() && !plays_by_schedule(); }
  std::optional<Timeline::Original> original() const;
  Timeline::Entry place(SideBuffer& input);
  bool take_in(Timeline::Entry entry, std::optional<std::size_t> bytes_to_keep);
  void restart();
  void keep_to_schedule();
  void shift_to(std::optional<Time> shift);
  bool reads_ahead() const;
  void count_epochs(bool has_given_up);
  bool lasts(const Timeline::Showing& showing);
  bool is_within_own_time(const Timeline::Showing& showing);
  Time age_of(const Timeline::Showing& showing);
  std::optional<Time> left_of_clip();
  Selection::Run run_of(const Timeline::Showing& showing) const;
  Selection hidden(bool deadline) const;
  Selection nothing(Selection::Cause cause) const;

  /// For how long a frame with no usable time has been there.
  struct Age {
    std::weak_ptr<const SourceFrame> frame;
    Time age = 0;
    Time counted_to = 0;
  };

  Role role_;
  SideSettings settings_;
  Branch source_;
  Timeline timeline_;
  FramePlacer placer_;
  ClipScheduler scheduler_;
  SeekFollower follower_;
  unsigned notices_ = 0;
  unsigned restarts_ = 0;

  FrameRequest request_;
  bool has_request_ = false;  ///< Since either stream was flushed.
  std::optional<Time> read_ahead_to_;
  bool main_has_jumped_ = false;  ///< Its stream time has, and not for a seek.
  std::optional<Time> appeared_;  ///< The stream time of the first main frame that showed it.
  Age age_;
  Time waited_ = 0;

  Time shift_ = 0;  ///< Added to the stream's running times.
  Time pad_offset_ = 0;
  bool has_segment_ = false;  ///< Since the last flush.
  Epochs epochs_;
  std::optional<int> first_main_epoch_;  ///< The one that the stream's own first belongs to.
  Time epochs_agreed_at_ = 0;
  std::optional<Timeline::Entry> gap_in_doubt_;  ///< Of a loop; it counts if a frame follows it.
  std::optional<Time> duration_;
  std::size_t frame_bytes_ = 0;
  bool has_asked_duration_ = false;
  std::optional<SideSeek> scheduled_seek_;
  bool has_had_gap_ = false;
  bool lacks_timestamps_ = false;
  bool is_stalled_ = false;
};

}  // namespace cudaops
