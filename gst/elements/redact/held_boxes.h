// Detections that stay hidden for a while after the frame that had them.
#pragma once

#include <deque>

#include "base/side/timeline.h"
#include "elements/redact/outlines.h"

namespace cudaops {

class HeldBoxes {
 public:
  /// Comes first for each frame. `position` rises as the stream plays.
  void begin_frame(Time position, Time hold, const Image& frame, Partly partly);
  /// The position may now go back for good. Without a flush it does so where files are joined.
  void note_flush() { may_jump_ = true; }
  /// The current frame's boxes.
  void add(std::vector<Box> boxes);

  /// Whether there are more than kMaxBoxes, which are then not all kept.
  bool overflows() const { return overflowed_at_.has_value(); }
  std::size_t size() const { return size_; }
  void append_to(std::vector<Box>& boxes) const;

 private:
  struct Batch {
    Time at;
    std::vector<Box> boxes;
  };

  void rescale(const Image& frame, Partly partly);
  void drop_oldest();

  std::deque<Batch> batches_;
  std::size_t size_ = 0;
  std::optional<Time> overflowed_at_;
  Time clock_ = 0;  ///< Moves with the position, but never back.
  std::optional<Time> position_;
  bool may_jump_ = false;
  int width_ = 0;
  int height_ = 0;
};

}  // namespace cudaops
