// The frames of the main stream that are kept until the reports after them are in, and the events
// between them. For that stream's thread.
#pragma once

#include <deque>

#include "base/orientation_tags.h"
#include "base/side/side_input.h"

namespace cudaops {

struct HeldFrame {
  std::vector<EventRef> events;  ///< Those that came before it.
  BufferRef buffer;              ///< Null for a GAP event, which is then the last of those.
  bool is_gap = false;
  FrameRequest request;
  std::shared_ptr<const VideoStream> video;  ///< Only its size, shape and rate.
  Orientation orientation;
  SteadyTime arrival;
  /// In the time of the footage, which rises with each frame whatever timestamps and rates do.
  Time time = 0;
  Time period = 0;
  double speed = 1;  ///< Of that time, against running time.
  int run = 0;       ///< Rises wherever the frames do not follow on from those before.
};

class LookAhead {
 public:
  /// Sees each serialized event as it arrives. Throws Error.
  void observe(GstPad* pad, GstEvent* event);
  /// Keeps one, to be passed on before the next frame.
  void hold(EventRef event) { events_.push_back(std::move(event)); }
  /// A frame, or with null the GAP event that was held last. Throws FlowStop.
  const HeldFrame& push(BufferRef buffer, Time hold);
  HeldFrame pop();
  /// Drops the frames. Returns the events that must outlast a flush.
  std::vector<EventRef> flush();
  /// Those after the last frame.
  std::vector<EventRef> take_events();
  /// Gives upstream its buffers back, by holding copies instead.
  void copy_frames();
  /// The same for the newest, if its pool might otherwise have none for the frames that it awaits.
  void spare_bounded_pool();

  std::deque<HeldFrame>& frames() { return frames_; }
  bool holds_caps() const;

 private:
  struct Place {
    Time time;
    Time period;
    Time start;
    std::optional<Time> position;
  };

  void place(HeldFrame& frame, Time hold);

  std::deque<HeldFrame> frames_;
  std::vector<EventRef> events_;
  std::shared_ptr<const VideoStream> video_;
  GstSegment segment_{};
  OrientationTags tags_;
  MainTime times_;
  std::optional<Place> newest_;
  std::optional<Place> last_out_;
  int epoch_ = 0;
  int run_ = 0;
  bool was_flushed_ = false;
};

}  // namespace cudaops
