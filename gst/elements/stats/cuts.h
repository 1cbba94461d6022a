// Finds cuts: steps to an unlike picture that stand out from the steps around them.
#pragma once

#include <deque>

#include "elements/stats/metrics.h"
#include "elements/stats/state.h"

namespace cudaops {

class CutDetector {
 public:
  explicit CutDetector(PostEvent post) : post_(std::move(post)) {}

  /// `periods` is how many frames' time has passed since the last: 1 unless some were lost.
  void add(const Times& times, const CellFigures& means, int periods, double threshold);
  /// Decides on the frames that wait for later ones, and forgets all.
  void finish();

 private:
  /// A frame that is no repeat of the one before it, and no flash.
  struct Entry {
    CellFigures means;
    Times times;
    int periods;
    float step = 0;  ///< The distance from the entry before.
    int frames = 1;  ///< With its repeats.
    bool begins_shot = false;
  };

  int count() const { return static_cast<int>(entries_.size()); }
  int frames_in(int begin, int end) const;
  float distance(int from, int to) const;
  void remove_flash();
  void decide_next();
  bool is_cut(int first, int last) const;
  float motion_around(int first, int last) const;

  PostEvent post_;
  double threshold_ = 1;
  std::deque<Entry> entries_;
  int undecided_ = 1;  ///< The first entry that may yet prove a cut.
};

}  // namespace cudaops
