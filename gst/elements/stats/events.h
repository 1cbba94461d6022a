// From each frame's symptoms to events. Knows no pixels, pads or threads.
#pragma once

#include <functional>

#include "elements/stats/surveyor.h"

namespace cudaops {

struct EventSettings {
  double black_share;
  guint64 black_duration;
  double freeze_threshold;
  guint64 freeze_duration;
  double scene_threshold;
};

struct JudgedFrame {
  Times start;
  Times end;
  GstClockTime duration;  ///< GST_CLOCK_TIME_NONE if nothing tells.
  bool states_duration;   ///< Rather than its frame rate.
  bool is_discontinuous;
  Symptoms symptoms;
};

class EventJudge {
 public:
  using Post =
      std::function<void(const std::string& event, const Times& times, GstClockTime duration)>;

  explicit EventJudge(Post post) : post_(std::move(post)) {}

  /// Returns whether later frames are to drift from this one.
  bool judge(const JudgedFrame& frame, const EventSettings& settings);
  /// The next frame's timestamp says nothing of how long after the last one it comes.
  void note_segment() { has_new_segment_ = true; }
  /// Ends the open states with the last frame.
  void end_states();
  void note_flush();

 private:
  /// Frames in a row that are all black, or all alike.
  struct Run {
    const char* name;
    std::optional<Times> began;
    GstClockTime span = 0;  ///< From its first frame's start to its last one's.
    GstClockTime seen = 0;  ///< The same, less long holes.
    bool has_started = false;
  };

  /// From the start of the last frame to that of the next.
  struct Step {
    GstClockTime span = 0;
    GstClockTime shown = 0;  ///< The part that the last frame filled.
    bool is_hole = false;
    bool is_seek = false;  ///< One with no flush.
  };

  Step step_to(const JudgedFrame& frame) const;
  static void extend(Run& run, const Step& step);
  void start_if_due(Run& run, GstClockTime last_length, GstClockTime least);
  void end(Run& run, const Times& times, GstClockTime last_length);
  void judge_black(const JudgedFrame& frame, const Step& step, const EventSettings& settings);
  bool judge_freeze(const JudgedFrame& frame, const Step& step, const EventSettings& settings);
  void judge_cut(const JudgedFrame& frame, const Step& step, double threshold);

  Post post_;
  std::optional<JudgedFrame> last_;
  bool has_new_segment_ = false;
  Run black_{"black"};
  Run freeze_{"freeze"};
  bool freeze_has_second_frame_ = false;
  std::optional<double> last_motion_ = 0;  ///< None after a seek.
  std::optional<Times> cut_in_doubt_;
};

}  // namespace cudaops
