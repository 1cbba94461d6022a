// From each frame's metrics and times to events. Knows no pixels, pads or threads.
#pragma once

#include "elements/stats/bars.h"
#include "elements/stats/cuts.h"
#include "elements/stats/freeze.h"
#include "elements/stats/settings.h"

namespace cudaops {

/// What a buffer says of its time.
struct FrameStamps {
  Times start;
  Times end;
  GstClockTime duration;  ///< GST_CLOCK_TIME_NONE if nothing tells.
  bool states_duration;   ///< Rather than its frame rate.
  bool is_discontinuous;
};

class EventDetector {
 public:
  explicit EventDetector(const PostEvent& post)
      : black_("black", post), flat_("flat", post), freeze_(post), bars_(post), cuts_(post) {}

  void add(const FrameStamps& stamps, const FrameMetrics& frame, const StatsSettings& settings);
  /// The next frame's timestamp says nothing of how long after the last one it comes.
  void note_segment() { has_new_segment_ = true; }
  /// Posts the cuts that were waiting for later frames.
  void finish_cuts() { cuts_.finish(); }
  /// The same, and ends the open states with the last frame.
  void finish();

 private:
  /// From the start of the last frame to that of the next.
  struct Step {
    GstClockTime span = 0;
    GstClockTime shown = 0;  ///< The part that the last frame filled.
    bool is_break = false;   ///< Anything may have happened in it.
    int periods = 1;
  };

  Step step_to(const FrameStamps& stamps) const;

  std::optional<FrameStamps> last_;
  Instant now_;  ///< The start of that frame.
  bool has_new_segment_ = false;
  PictureState black_;
  PictureState flat_;
  FreezeDetector freeze_;
  BarsDetector bars_;
  CutDetector cuts_;
};

}  // namespace cudaops
