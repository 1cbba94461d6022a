// Times for the frames of a layer that lack them, or whose timestamps have stopped advancing.
#pragma once

#include "base/side/main_time.h"

namespace cudaops {

/// Sees each frame of one stream, from a flush on. Knows no pads or threads.
class FramePlacer {
 public:
  struct Frame {
    RunningSpan stated;
    std::optional<Time> length;  ///< Its duration, or else 1 / framerate.
    bool has_duration;
    bool is_live;    ///< Its source keeps time by itself.
    bool is_pushed;  ///< An application sends it, and may not send another.
  };

  struct Place {
    RunningSpan span;
    Completeness completeness;
    bool needs_rate = false;  ///< Nothing says when it should show, so it shows at once.
  };

  /// `now` is the start of the last main frame.
  Place place(const Frame& frame, Time now);
  /// Whether the last frame had a timestamp, and that did not advance.
  bool is_stuck_in_time() const { return is_stuck_in_time_; }

 private:
  Place follow_on(const Frame& frame, Time start);

  std::optional<Time> latest_start_;
  std::optional<Time> next_start_;
  int stalled_ = 0;
  bool has_had_frame_ = false;
  bool is_stuck_in_time_ = false;
};

}  // namespace cudaops
