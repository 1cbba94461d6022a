// Events, and the states that a -start and an -end enclose.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "base/meter/window.h"
#include "core/image.h"

namespace cudaops {

struct Event {
  std::string name;
  Times times;
  GstClockTime duration = 0;
  std::optional<Rect> picture;  ///< What lies between the bars.
};

using PostEvent = std::function<void(const Event&)>;

/// A time in the stream, and on two clocks that go on through loops and backwards play.
struct Instant {
  Times times{};
  GstClockTime elapsed = 0;
  GstClockTime seen = 0;  ///< The same, less long holes.
};

/// A frame's place on the clock of what was seen.
struct FrameTime {
  Instant start;
  GstClockTime end = 0;
  GstClockTime previous_start = 0;
  GstClockTime previous_end = 0;
};

/// Containers round timestamps to this.
inline constexpr GstClockTime kTimestampRounding = GST_MSECOND;

inline bool has_lasted(const Instant& from, GstClockTime until, GstClockTime duration) {
  return until + kTimestampRounding >= from.seen &&
         until + kTimestampRounding - from.seen >= duration;
}

/// Gives each start one end.
class PictureState {
 public:
  PictureState(const char* name, PostEvent post) : name_(name), post_(std::move(post)) {}

  bool has_started() const { return start_.has_value(); }

  void start(const Instant& at, const std::optional<Rect>& picture = {}) {
    start_ = at;
    picture_ = picture;
    post_({name_ + "-start", at.times, 0, picture_});
  }

  /// Posts nothing unless it has started.
  void end(const Instant& at) {
    holds_since_.reset();
    const std::optional<Instant> start = std::exchange(start_, std::nullopt);
    if (start) post_({name_ + "-end", at.times, at.elapsed - start->elapsed, picture_});
  }

  /// Starts and ends a state that each frame is in or not, by itself.
  void add(const FrameTime& time, bool holds, GstClockTime duration) {
    if (holds && !holds_since_) holds_since_ = time.start;
    if (holds_since_ && !has_started() &&
        has_lasted(*holds_since_, holds ? time.end : time.previous_end, duration))
      start(*holds_since_);
    if (!holds) end(time.start);
  }

 private:
  std::string name_;
  PostEvent post_;
  std::optional<Instant> holds_since_;
  std::optional<Instant> start_;
  std::optional<Rect> picture_;
};

}  // namespace cudaops
