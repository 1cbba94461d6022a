// Finds freezes. An encoder changes the pixels of a still picture, but only now and then, and not
// its shapes or its light. A camera's noise never rests, and its light wanders.
#pragma once

#include "elements/stats/metrics.h"
#include "elements/stats/state.h"

namespace cudaops {

class FreezeDetector {
 public:
  explicit FreezeDetector(PostEvent post) : state_("freeze", std::move(post)) {}

  void add(const FrameTime& time, const FrameMetrics& frame, double threshold,
           GstClockTime duration);
  void finish(const Instant& at);

 private:
  /// Frames with few pauses between them, in which most cells move a little.
  struct Noise {
    Instant since;
    GstClockTime last;
    int quiet_frames = 0;  ///< Since the last.
    bool only_repeats_since = true;
  };

  /// Frames in a row that may be one picture.
  struct Run {
    Instant start;
    int busiest_cell = -1;  ///< In the step to its first frame, if there was one.
    float busiest_motion = 0;
    float first_motion = 0;
    int frames = 1;
    float peak = 0;  ///< The greatest motion, which tells how coarse the coding is.
    float total_motion = 0;
    /// The median change of the cells' means since the first frame, its range, and the way it went.
    float light = 0;
    float least_light = 0;
    float most_light = 0;
    float light_path = 0;
    std::optional<std::pair<float, float>> settled_light;  ///< The range after the first second.
    Instant last_motion = start;
    std::optional<Noise> noise;
    bool follows_wandering_light = false;
  };

  /// When a cell last moved, on the clock of what was seen.
  static constexpr gint64 kNever = G_MININT64;

  float least_cell_motion() const { return 2.5F * threshold_; }
  GstClockTime least_duration() const;
  void begin_run(Instant start, const FrameMetrics& frame);
  bool is_still_moving(const FrameTime& time, const FrameMetrics& frame) const;
  void add_travel(const FrameTime& time, const FrameMetrics& frame);
  std::optional<Instant> follow_cells(const FrameTime& time, const FrameMetrics& frame,
                                      GstClockTime& rested_until);
  std::optional<Instant> follow_noise(const FrameTime& time, const FrameMetrics& frame,
                                      GstClockTime& rested_until);
  void follow_light(const FrameTime& time, const FrameMetrics& frame);
  bool has_steady_light() const;
  float smear() const;
  void end_run(const Instant& at, GstClockTime seen_until);

  PictureState state_;
  float threshold_ = 0;
  GstClockTime duration_ = 0;
  std::optional<Run> run_;
  CellFigures anchor_{};  ///< The means of the run's first frame.
  CellFigures away_{};    ///< How far each mean is from that.
  CellFigures travel_{};  ///< How far each mean has lately come back, beyond what coding explains.
  std::array<gint64, Thumbnail::kCells> last_moved_{};
  std::array<Instant, Thumbnail::kCells> moving_since_{};
};

}  // namespace cudaops
