// Which frame of a mask or layer goes with a main frame. Knows no pixels, pads or threads.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

namespace cudaops {

struct SideFrame;

/// Nanoseconds; running times may be negative.
using Time = std::int64_t;

/// The instant in a main frame at which its layers are chosen.
struct Moment {
  Time running = 0;
  Time stream = 0;
};

class Timeline {
 public:
  struct Entry {
    std::shared_ptr<const SideFrame> frame;  ///< Null for a gap.
    std::optional<Time> start;               ///< None: at once.
    std::optional<Time> end;                 ///< None: until something follows.
    std::optional<Time> timestamp;           ///< Tells a frame sent again from a new one.
  };

  void push(Entry entry);
  void end_stream();
  void start_stream();
  /// Nothing more will come that starts before `time`.
  void promise(Time time) { complete_until_ = time; }
  /// Forgets all but a still, and the frame on show if `keep_showing`.
  void flush(bool keep_showing);
  /// The main stream's running time has jumped; a stream that did not follow carries on from here.
  /// Returns the shift, which later entries need too.
  Time carry_on_at(Time running);
  /// Ties a still to the main stream's position, before a seek changes what running time means.
  void pin_still();

  /// Moves on to `moment`, and says whether what shows then is settled.
  bool advance(const Moment& moment);
  /// Moves on to the last entry.
  void skip_to_newest();
  /// After either of those. Null if nothing shows.
  std::shared_ptr<const SideFrame> show(bool repeat_after_end);

  bool ended() const { return ended_; }
  bool has_had_frame() const { return several_ || first_.frame != nullptr; }
  bool is_still() const { return ended_ && has_had_frame() && !several_; }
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

  std::deque<Entry> waiting_;
  Entry current_;
  Entry first_;  ///< Kept while the stream may yet prove to be a still.
  Moment now_;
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
