// Where the things that a detector reports can be on a frame: along their paths, and where no
// report pins them down, as far as they may have moved. Knows no pixels, pads or threads.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "base/geometry.h"
#include "base/side/timeline.h"

namespace cudaops {

class Tracker {
 public:
  /// How the main frames are. Times are those of the footage, and never go back.
  struct Footage {
    double aspect = 1;  ///< The width of the stored frame over its height.
    Time period = 0;
    Time hold = 0;
  };

  struct Frame {
    Time time;
    Time next_time;
    Time look_ahead;
    Time reach;  ///< How near a report must be to vouch for it.
    double margin;
    int doubt = 0;         ///< Frames by which its timestamp may be off.
    bool is_last = false;  ///< Reports end within its look-ahead.
  };

  void set_footage(const Footage& footage) { footage_ = footage; }
  /// A report. `pixel` is the size of the detector's. Those of one time add up.
  void add(Time time, std::span<const Area> boxes, Point pixel);

  /// Adds all that must be hidden. Returns the longest shorter side of a detection, with its
  /// margin, in heights of the frame.
  double cover(const Frame& frame, std::vector<Area>& into) const;
  /// Adds what the frame's own report is sure of.
  void cover_surely(const Frame& frame, std::vector<Area>& into) const;

  /// No frame before this time will come.
  void forget_before(Time time);
  /// What has been reported of later times belongs to other frames.
  void forget_after(Time time);

  /// A report this near to a frame is its own.
  static Time own_distance(Time period);

 private:
  /// A box, in each of some reports in a row.
  struct Sighting {
    Area box;
    Time first;
    Time last;
    std::int64_t first_report;
    std::int64_t last_report;
  };

  /// Sightings of one thing, oldest first.
  using Track = std::vector<Sighting>;

  /// In fractions of the frame a step.
  struct Motion {
    Point velocity;
    double error;  ///< In heights of the frame.
  };

  struct Cover;

  double steps_in(Time duration) const;
  int whole_steps_in(Time duration) const;
  double side_of(const Area& box) const;
  double distance(const Area& one, const Area& other) const;
  std::optional<Motion> motion_at(const Track& track, std::size_t index, int direction) const;
  std::optional<double> cost_of(const Track& track, const Area& box, Time time) const;
  void match(std::span<const Area> boxes, Time time, std::vector<int>& tracks) const;
  std::int64_t newest_report() const { return oldest_report_ + std::ssize(reports_) - 1; }

  Footage footage_;
  Point pixel_{0, 0};
  std::deque<Time> reports_;
  std::int64_t oldest_report_ = 0;  ///< Reports are numbered in order.
  std::vector<Track> tracks_;
  std::vector<int> last_order_;       ///< The track of each box of the last report.
  bool reports_every_frame_ = false;  ///< A box has moved between two reports in a row.
};

}  // namespace cudaops
