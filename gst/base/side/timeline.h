// Which frame of a mask or layer goes with a main frame. Knows no pixels, pads or threads.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

namespace cudaops {

struct LayerFrame;

/// Nanoseconds; running times may be negative.
using Time = std::int64_t;

/// The instant in a main frame at which its layers are chosen.
struct Moment {
  Time running = 0;
  Time stream = 0;
};

/// A main frame, to a stream that comes from the same source and so has a twin of it.
struct Original {
  Time start = 0;
  int repeats = 0;  ///< The main frames before it that had this start too.
};

/// A frame's span in running time, earliest end first even in reverse.
struct RunningSpan {
  std::optional<Time> start;
  std::optional<Time> end;
};

/// What tells that no later frame is meant for a moment, short of the end of the stream.
enum class Proof {
  kDuration,   ///< The moment lies within this frame, or the next one starts after it.
  kSuccessor,  ///< Only the latter: this frame's times are a guess.
  kNone,       ///< Nothing is needed, as no one knows when the next will come.
};

class Timeline {
 public:
  struct Showing {
    std::shared_ptr<const LayerFrame> frame;  ///< Null if nothing shows.
    std::optional<Time> start;
    /// How far the moment lies outside the frame's own time; 0 within it. None if it has no time.
    std::optional<Time> overdue;
    bool is_past_end = false;  ///< Of the last frame that has come.
  };

  struct Entry {
    std::shared_ptr<const LayerFrame> frame;  ///< Null for a gap.
    std::optional<Time> start;                ///< None: at once.
    std::optional<Time> end;                  ///< None: until something follows.
    std::optional<Time> timestamp;            ///< Tells a frame sent again from a new one.
    Proof proof = start ? Proof::kDuration : Proof::kNone;
    bool reversed = false;

    Showing shown_at(Time now) const;
  };

  void push(Entry entry);
  void end_stream();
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

  /// Moves on to `moment`, or only as far as the twin, and says whether what shows is settled.
  bool advance(const Moment& moment, std::optional<Original> original = {});
  /// Passes over the frames that no moment from `running` on can need.
  void skip_until(Time running);
  /// Moves on to the last entry.
  void skip_to_newest();
  Showing show(bool repeat_after_end);

  bool ended() const { return ended_; }
  bool has_had_frame() const { return several_ || first_.frame != nullptr; }
  bool is_still() const { return ended_ && has_had_frame() && !several_; }
  bool has_had_several() const { return several_; }
  /// No frame is still to have its turn.
  bool is_spent() const;
  bool next_has_no_time() const { return !waiting_.empty() && !waiting_.front().start; }
  std::optional<Time> current_start() const { return current_.start; }
  std::size_t waiting() const { return waiting_.size(); }
  void drop_oldest() { take_next(); }
  /// A frame was refused, so this is no still.
  void note_dropped_frame() { count_frame({}); }

  /// Calls replace(frame) for each frame held, and holds what that returns instead.
  template <typename Replace>
  void replace_frames(Replace replace) {
    const auto apply = [&](Entry& entry) {
      if (entry.frame) entry.frame = replace(entry.frame);
    };
    for (Entry& entry : waiting_) apply(entry);
    apply(current_);
    apply(first_);
  }

 private:
  void count_frame(const Entry& entry);
  void take_next();
  bool is_at_twin() const;
  bool reach_repeated_twin();
  Time time_of_still() const;

  std::deque<Entry> waiting_;
  Entry current_;
  Entry first_;  ///< Kept while the stream may yet prove to be a still.
  Moment now_;
  std::optional<Original> original_;
  int repeats_taken_ = 0;  ///< Of the current entry's timestamp.
  std::optional<Time> complete_until_;
  std::optional<Time> last_end_;
  std::optional<Time> still_offset_;  ///< From the main stream's position to the still's time.
  bool ended_ = false;
  bool several_ = false;
  bool cut_short_ = false;  ///< Flushed, and not known to be a still by then.
  bool overlaps_ = false;   ///< Durations have proved too long to say when the next frame starts.
  bool current_was_shown_ = false;
};

}  // namespace cudaops
