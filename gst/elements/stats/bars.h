// Finds black bars: even, black lines from a side of the frame to an edge that is sharp and stays.
#pragma once

#include "elements/stats/metrics.h"
#include "elements/stats/state.h"

namespace cudaops {

class BarsDetector {
 public:
  explicit BarsDetector(PostEvent post) : state_("bars", std::move(post)) {}

  /// A black frame neither begins bars nor ends them.
  void add(const FrameTime& time, const FrameMetrics& frame, bool is_black, GstClockTime duration);
  void finish(const Instant& at);
  /// Those inside the last frame's bars, however short a time it has had them; or all, if that
  /// leaves less than half.
  Rect picture_cells() const;

 private:
  class Side;
  /// The left, top, right and bottom.
  using Sides = std::array<Side, 4>;
  using Depths = std::array<int, 4>;

  struct Bar {
    int depth = 0;        ///< 0: there is none.
    int least_depth = 0;  ///< Its edge may waver.
    Instant since;
    std::optional<Instant> lost;  ///< Since when it has not shown.
    bool has_clear_edge = false;

    /// False once it has been lost for longer than a flash.
    bool follow(const Side& side, const FrameTime& time);
  };

  void follow_posted(const Sides& sides, const FrameTime& time);
  void post_if_due(const Sides& sides, const FrameTime& time, const FrameMetrics& frame,
                   GstClockTime duration);
  void restart_found(const Instant& at);
  Depths plausible(const Sides& sides, const Depths& depths) const;
  Rect cells_inside(const Depths& depths) const;

  PictureState state_;
  Rect region_;
  std::array<Bar, 4> found_{};
  std::array<Bar, 4> posted_{};
  bool has_just_posted_ = false;
};

}  // namespace cudaops
