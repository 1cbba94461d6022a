// A clip that plays by a Schedule: how far into it each main frame is, what of it is buffered,
// and where its source must go for the rest. Knows no pixels, pads or threads.
#pragma once

#include "base/side/loop_buffer.h"
#include "base/side/seek_follower.h"
#include "base/side/side_settings.h"

namespace cudaops {

/// Clip time counts from the clip's first frame. The source always plays forwards at normal speed,
/// whatever the main stream does, and is sought only when it is in the wrong place.
class ClipScheduler {
 public:
  // What the source sends. Times are its own running times.
  /// `is_landing` for the first segment after a flush.
  void start_segment(const std::optional<SegmentOrigin>& origin, bool is_landing);
  bool has_begun() const { return own_zero_.has_value(); }
  bool can_record() const { return is_in_step_ && !buffer_.is_full(); }
  bool has_filled_buffer() const { return buffer_.is_full(); }
  /// Sees each entry. With `bytes`, it puts it in the loop buffer, and returns whether it could.
  bool note(Timeline::Entry entry, std::optional<std::size_t> bytes);
  /// It has been told to stop, so its end is not the clip's.
  void note_refusal() { was_refused_ = is_cut_ = may_seek_ = true; }
  /// `period` is 1 / framerate, or 0.
  void note_end(double period);

  // What the main stream wants.
  void note_main_seek() { main_was_sought_ = true; }
  /// `shift` is what is added to the source's running times now.
  void follow(const FrameRequest& request, const Schedule& schedule, Time shift);
  /// What should be added to them.
  std::optional<Time> shift() const;
  /// Nothing where the timeline must answer.
  std::optional<Timeline::Showing> from_buffer() const;

  /// At most one for each jump in clip time.
  std::optional<SideSeek> take_seek(const Timeline& timeline);
  void note_duration(Time duration) { duration_ = duration - first_position_; }
  /// The main frame has been served.
  void settle() { may_seek_ = is_cut_; }

 private:
  /// Up to here, reading on is as quick as a seek. It is also how much of a long clip stays in the
  /// loop buffer, to show while its source goes back.
  static constexpr Time kSeekTime = 2'000'000'000;

  std::optional<SegmentOrigin> origin_;
  Time first_position_ = 0;
  std::optional<Time> own_zero_;       ///< The source's running time at clip time 0.
  std::optional<Time> main_zero_;      ///< The main stream's.
  std::optional<Time> natural_start_;  ///< The stream time at which timestamps would start it.
  std::optional<Time> time_;           ///< Of the current main frame.
  bool loops_ = false;
  bool main_was_sought_ = false;
  std::optional<Time> length_;
  std::optional<Time> duration_;  ///< As the source states it, which may include its sound.
  LoopBuffer buffer_;
  bool is_all_buffered_ = false;

  // Since the last flush, in clip time:
  Time landed_ = 0;
  std::optional<Time> last_start_;
  Time reached_ = 0;        ///< The end of the last frame, as far as can be told.
  bool is_in_step_ = true;  ///< No frame has gone by that the loop buffer lacks.
  bool was_refused_ = false;
  bool is_cut_ = false;  ///< It will send nothing of use until it is sought.
  bool may_seek_ = false;
};

}  // namespace cudaops
