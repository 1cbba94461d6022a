// The frames that a side pad holds, in order of arrival, and which of them shows at a given time.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

namespace cudaops {

struct SourceFrame;

/// Nanoseconds; running times may be negative.
using Time = std::int64_t;

/// Containers round timestamps to the millisecond, so times this near are the same.
inline constexpr Time kTimeTolerance = 2'000'000;

/// The instant in a main frame at which its layers are chosen.
struct SampleTime {
  Time running = 0;
  Time stream = 0;
};

/// A frame's span in running time, earliest end first even in reverse.
struct RunningSpan {
  std::optional<Time> start;
  std::optional<Time> end;
};

/// What tells that no later frame is meant for a sample time, short of the end of the stream.
enum class Completeness {
  kDuration,   ///< The time lies within this frame, or the next one starts after it.
  kSuccessor,  ///< Only the latter: this frame's times are a guess.
  kNone,       ///< Nothing is needed, as no one knows when the next will come.
};

class Timeline {
 public:
  struct Showing {
    std::shared_ptr<const SourceFrame> frame;  ///< Null if nothing shows.
    std::optional<Time> start;
    std::optional<Time> length;
    /// How far the sample time lies outside the frame's duration; 0 within it. None if it has no
    /// time.
    std::optional<Time> overdue;
    bool is_past_end = false;  ///< Of the last frame that has come.
    bool is_own = false;       ///< It was made of this very main frame.
  };

  struct Entry {
    std::shared_ptr<const SourceFrame> frame;  ///< Null for a gap.
    std::optional<Time> start;                 ///< None: at once.
    std::optional<Time> end;                   ///< None: until something follows.
    std::optional<Time> timestamp;             ///< Tells a frame sent again from a new one.
    Completeness completeness = start ? Completeness::kDuration : Completeness::kNone;
    bool reversed = false;
    std::optional<Time> length;  ///< Its duration, or else 1 / framerate.
    int epoch = 0;               ///< How often its stream's timestamps have started again.
    int repeats = 0;             ///< The frames just before it that had this start too.

    Showing shown_at(Time now) const;
  };

  /// A main frame whose source feeds this stream too, which may so have a frame made of it.
  struct Original {
    Time start = 0;
    Time length = 0;
    int epoch = 0;
    int repeats = 0;
    bool overlaps = false;   ///< Its duration reaches far into later frames, and so says nothing.
    bool is_strict = false;  ///< Waiting, or nothing, is better than another main frame's.
  };

  void push(Entry entry);
  void end_stream() { ended_ = true; }
  void start_stream();
  /// Nothing more will come that starts before `time`.
  void promise(Time time) { complete_until_ = time; }
  /// Forgets all but a still, and the frame on show if `keep_showing`.
  void flush(bool keep_showing);
  /// Moves the frames that are held in time.
  void shift(Time by);
  /// The main stream's running time has jumped; a stream that did not follow carries on from here.
  /// Returns the shift, which later entries need too.
  Time carry_on_at(Time running);
  /// Ties a still to the main stream's position, before a seek changes what running time means.
  void pin_still();
  void unpin_still() { still_offset_.reset(); }

  /// Once for each main frame.
  void begin(const SampleTime& now, std::optional<Original> original = {});
  /// Moves on to that frame, and says whether what shows is settled.
  bool advance();
  Showing show(bool repeat_after_end);
  /// In place of those two: hands over each frame that starts before `time`, and says whether no
  /// more can.
  bool take_before(Time time, int epoch, std::vector<Entry>& into);

  /// Passes over the frames that no sample time from `running` on can need.
  void skip_until(Time running);
  /// Moves on to the last entry.
  void skip_to_newest();
  void drop_oldest() { take_next(); }
  /// A frame was refused, so this is no still.
  void note_dropped_frame() { count_frame({}); }

  bool ended() const { return ended_; }
  bool has_had_frame() const { return several_ || first_.frame != nullptr; }
  bool is_still() const { return ended_ && has_had_frame() && !several_; }
  bool has_had_several() const { return several_; }
  /// No frame is still to have its turn.
  bool is_exhausted() const;
  bool next_has_no_time() const { return !waiting_.empty() && !waiting_.front().start; }
  std::optional<Time> current_start() const { return current_.start; }
  /// Of the last frame that has come, as far as can be told.
  std::optional<Time> last_end() const { return last_frame_end_; }
  std::size_t waiting() const { return waiting_.size(); }

  /// `visit` may replace each frame that is held. Some are null.
  void for_each_frame(auto visit) {
    for (Entry& entry : waiting_) visit(entry.frame);
    visit(current_.frame);
    visit(first_.frame);
  }

 private:
  void count_frame(const Entry& entry);
  void take_next();
  bool is_own(const Entry& entry) const;
  bool is_due(const Entry& entry) const;
  bool takes_only_own() const;
  Time time_of_still() const;

  std::deque<Entry> waiting_;
  Entry current_;
  Entry first_;  ///< Kept while the stream may yet prove to be a still.
  SampleTime now_;
  std::optional<Original> original_;
  std::optional<Time> complete_until_;
  RunningSpan last_;  ///< Of the last entry that has come.
  std::optional<Time> last_frame_end_;
  std::optional<Time> still_offset_;  ///< From the main stream's position to the still's time.
  bool ended_ = false;
  bool several_ = false;
  bool cut_short_ = false;  ///< Flushed, and not known to be a still by then.
  bool overlaps_ = false;   ///< Durations have proved too long to say when the next frame starts.
  bool overlaps_far_ = false;     ///< By more than jitter could.
  bool has_own_ = false;          ///< `current_` was made of the current main frame.
  bool current_was_own_ = false;  ///< Or of an earlier one.
  bool current_was_shown_ = false;
};

}  // namespace cudaops
