// A frame of the main stream that is kept until the reports after it are in, and its time.
#pragma once

#include <utility>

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

/// For the main stream's thread.
class FootageClock {
 public:
  /// Sees each serialized event as it arrives. Throws Error.
  void observe(GstPad* pad, GstEvent* event) {
    tags_.observe(pad, event);
    if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
      GstCaps* caps = parsed(gst_event_parse_caps, event);
      video_.reset();
      video_ = std::make_shared<const VideoStream>(parse_video_size(caps, "sink"));
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
      gst_event_copy_segment(event, &segment_);
      times_.start_segment(segment_);
    }
  }

  /// A frame, or with null the GAP event that is the last of `events`. Throws FlowStop.
  HeldFrame next(std::vector<EventRef>&& events, BufferRef buffer, Time hold) {
    if (buffer && !video_) throw FlowStop{GST_FLOW_NOT_NEGOTIATED};
    GstClockTime timestamp = buffer ? GST_BUFFER_PTS(buffer.get()) : 0;
    GstClockTime duration = buffer ? frame_duration(buffer.get(), video_->info) : 0;
    if (!buffer) gst_event_parse_gap(events.back().get(), &timestamp, &duration);
    const bool is_gap = !buffer || is_empty_gap(buffer.get());
    HeldFrame frame{std::move(events),
                    std::move(buffer),
                    is_gap,
                    times_.next_frame(segment_, timestamp, duration),
                    video_,
                    tags_.orientation(),
                    std::chrono::steady_clock::now()};
    place(frame, hold);
    return frame;
  }

  void note_leaving(const HeldFrame& frame) { last_out_ = place_of(frame); }

  void flush() {
    times_.flush();
    was_flushed_ = true;
  }

 private:
  struct Place {
    Time time;
    Time period;
    Time start;
    std::optional<Time> position;
  };

  static Place place_of(const HeldFrame& frame) {
    return {frame.time, frame.period, frame.request.start, frame.request.position};
  }

  void place(HeldFrame& frame, Time hold) {
    constexpr Time kUsualPeriod = GST_SECOND / 30;
    const FrameRequest& request = frame.request;
    const double rate =
        segment_.format == GST_FORMAT_TIME ? segment_.rate * segment_.applied_rate : 1;
    frame.speed = std::abs(rate);
    const auto in_footage = [&](Time running) { return at_speed(running, 1 / frame.speed); };
    const auto advance_since = [&](const Place& last) {
      return request.position && last.position
                 ? (*request.position - *last.position) * (rate < 0 ? -1 : 1)
                 : in_footage(request.start - last.start);
    };
    const Time step = newest_ ? in_footage(request.start - newest_->start) : 0;
    const Time length = in_footage(request.length);
    frame.period = length > 0 && !request.overlaps ? length : kUsualPeriod;
    if (std::exchange(was_flushed_, false) && newest_) {
      // What is held outlasts a seek only as it would have outlasted playing that far.
      const Time advance = last_out_ ? advance_since(*last_out_) : -1;
      const bool follows_on = advance >= 0 && advance <= hold;
      frame.time = follows_on
                       ? last_out_->time + std::max(advance, 2 * kTimeTolerance)
                       : newest_->time + std::min<Time>(hold, 3600 * GST_SECOND) + 10 * GST_SECOND;
      ++run_;
    } else if (newest_) {
      // A timestamp that stumbles or starts again is no reason to show a face.
      const Time advance =
          step > 2 * kTimeTolerance ? step : std::min(newest_->period, kUsualPeriod);
      frame.time = std::min<Time>(newest_->time + advance, kLatestTime);
      if (step > 2 * kTimeTolerance && length == 0) frame.period = step;
      if (request.epoch != epoch_ || std::abs(advance_since(*newest_) - step) > frame.period)
        ++run_;
    }
    epoch_ = request.epoch;
    frame.run = run_;
    newest_ = place_of(frame);
  }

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
