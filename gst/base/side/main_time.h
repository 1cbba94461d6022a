// When each frame of the main stream is, whether or not it says so.
#pragma once

#include <climits>

#include "base/side/running_time.h"

namespace cudaops {

/// Counts how often a stream's timestamps have started again. A short step back is only jitter.
class Epochs {
 public:
  static constexpr Time kLongestJitter = 100'000'000;

  int next(Time start) {
    if (last_start_ && start < *last_start_ - kLongestJitter) ++count_;
    repeats_ = start == last_start_ ? repeats_ + (repeats_ < INT_MAX ? 1 : 0) : 0;
    last_start_ = start;
    return count_;
  }
  int count() const { return count_; }
  /// How many timestamps in a row were the same as the last, before it.
  int repeats() const { return repeats_; }
  void flush() { last_start_.reset(); }

 private:
  std::optional<Time> last_start_;
  int count_ = 0;
  int repeats_ = 0;
};

/// A main frame that wants its layers.
struct FrameRequest {
  /// Real streams repeat a timestamp now and then, and go on.
  static constexpr int kMostRepeats = 2;

  SampleTime moment;
  Time start = 0;  ///< In running time, as are the next two.
  Time length = 0;
  Time next_moment_after = 0;    ///< No later frame is expected to ask for an earlier moment.
  std::optional<Time> position;  ///< The stream time of its start.
  bool has_timestamp = false;
  int epoch = 0;
  int repeats = 0;        ///< The main frames just before it that had this start too.
  bool overlaps = false;  ///< Its duration, like the last one's, reaches far past the next.
  bool is_outside_segment = false;  ///< No sink would show it.
  bool is_live = false;

  /// It has no timestamp, and no length that would move time on.
  bool is_timeless() const { return !has_timestamp && length == 0; }
  /// Whether its timestamp can tell it from the other frames of its source.
  bool is_identifiable() const { return has_timestamp && repeats <= kMostRepeats; }

  /// Running time stands in where the stream has no position.
  Time stream_start() const { return position.value_or(start); }
  Time stream_moment() const { return position ? moment.stream : moment.running; }
};

class MainTime {
 public:
  void flush() { epochs_.flush(); }
  void start_segment(const GstSegment& segment);
  /// `duration` is the buffer's, or else 1 / framerate.
  FrameRequest next_frame(const GstSegment& segment, GstClockTime timestamp, GstClockTime duration);
  /// Samples the end of the gap: no frame will ask for less.
  FrameRequest next_gap(const GstSegment& segment, GstClockTime timestamp, GstClockTime duration);

 private:
  Epochs epochs_;
  std::optional<Time> segment_start_;
  Time next_start_ = 0;
  std::optional<Time> next_position_;
  std::optional<FrameRequest> last_;
};

}  // namespace cudaops
