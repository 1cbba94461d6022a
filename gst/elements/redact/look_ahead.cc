#include "elements/redact/look_ahead.h"

#include <utility>

namespace cudaops {
namespace {

void hold_copy(HeldFrame& frame) {
  if (BufferRef copy = frame.buffer ? copy_of(frame.buffer.get()) : nullptr)
    frame.buffer = std::move(copy);
}

}  // namespace

void LookAhead::observe(GstPad* pad, GstEvent* event) {
  tags_.observe(pad, event);
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    video_.reset();
    video_ = std::make_shared<const VideoStream>(parse_video_size(caps, "sink"));
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
    gst_event_copy_segment(event, &segment_);
    times_.start_segment(segment_);
  }
}

const HeldFrame& LookAhead::push(BufferRef buffer, Time hold) {
  HeldFrame frame{.is_gap = !buffer || is_empty_gap(buffer.get()),
                  .video = video_,
                  .orientation = tags_.orientation(),
                  .arrival = std::chrono::steady_clock::now()};
  if (buffer) {
    if (!video_) throw FlowStop{GST_FLOW_NOT_NEGOTIATED};
    frame.request = times_.next_frame(segment_, GST_BUFFER_PTS(buffer.get()),
                                      frame_duration(buffer.get(), video_->info));
  } else {
    GstClockTime timestamp = 0;
    GstClockTime duration = 0;
    gst_event_parse_gap(events_.back().get(), &timestamp, &duration);
    frame.request = times_.next_frame(segment_, timestamp, duration);
  }
  frame.events = take_events();
  frame.buffer = std::move(buffer);
  place(frame, hold);
  return frames_.emplace_back(std::move(frame));
}

void LookAhead::place(HeldFrame& frame, Time hold) {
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
    const Time advance = step > 2 * kTimeTolerance ? step : std::min(newest_->period, kUsualPeriod);
    frame.time = std::min<Time>(newest_->time + advance, kLatestTime);
    if (step > 2 * kTimeTolerance && length == 0) frame.period = step;
    if (request.epoch != epoch_ || std::abs(advance_since(*newest_) - step) > frame.period) ++run_;
  }
  epoch_ = request.epoch;
  frame.run = run_;
  newest_ = {frame.time, frame.period, request.start, request.position};
}

HeldFrame LookAhead::pop() {
  HeldFrame frame = std::move(frames_.front());
  frames_.pop_front();
  last_out_ = {frame.time, frame.period, frame.request.start, frame.request.position};
  return frame;
}

std::vector<EventRef> LookAhead::take_events() { return std::exchange(events_, {}); }

std::vector<EventRef> LookAhead::flush() {
  std::vector<EventRef> kept;
  const auto keep_sticky = [&](std::vector<EventRef> events) {
    for (EventRef& event : events) {
      if (GST_EVENT_IS_STICKY(event.get()) && GST_EVENT_TYPE(event.get()) != GST_EVENT_SEGMENT)
        kept.push_back(std::move(event));
    }
  };
  for (HeldFrame& frame : std::exchange(frames_, {})) keep_sticky(std::move(frame.events));
  keep_sticky(take_events());
  times_.flush();
  was_flushed_ = true;
  return kept;
}

void LookAhead::copy_frames() { std::ranges::for_each(frames_, hold_copy); }

void LookAhead::spare_bounded_pool() {
  if (!frames_.empty() && frames_.back().buffer && holds_bounded_pool(frames_.back().buffer.get()))
    hold_copy(frames_.back());
}

bool LookAhead::holds_caps() const {
  const auto has_caps = [](const std::vector<EventRef>& events) {
    return std::ranges::any_of(events, [](const EventRef& event) {
      return GST_EVENT_TYPE(event.get()) == GST_EVENT_CAPS;
    });
  };
  return has_caps(events_) || std::ranges::any_of(frames_, has_caps, &HeldFrame::events);
}

}  // namespace cudaops
