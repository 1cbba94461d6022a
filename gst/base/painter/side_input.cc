// The receiving half of SideInput. side_input_main.cc has the main stream's half.
#include "base/painter/side_input.h"

#include <atomic>
#include <utility>

#include "support/error.h"

namespace cudaops {
namespace {

std::optional<Time> running_time(const GstSegment& segment, GstClockTime position) {
  if (segment.format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID(position)) return std::nullopt;
  guint64 size = 0;
  const int sign = gst_segment_to_running_time_full(&segment, GST_FORMAT_TIME, position, &size);
  if (sign == 0) return std::nullopt;
  return sign * static_cast<Time>(std::min(size, kLatestTime));
}

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> serial;
  return ++serial;
}

}  // namespace

RunningSpan running_span(const GstSegment& segment, GstClockTime timestamp, GstClockTime duration) {
  const auto start = running_time(segment, timestamp);
  if (!start || !GST_CLOCK_TIME_IS_VALID(duration)) return {start, std::nullopt};
  const auto end =
      running_time(segment, timestamp + std::min(duration, GST_CLOCK_TIME_NONE - 1 - timestamp));
  return segment.rate < 0 && end ? RunningSpan{end, start} : RunningSpan{start, end};
}

GstFlowReturn SideInput::receive(GstElement* element, BufferRef buffer) {
  Lock lock(mutex_);
  // A pad that stops forgets its caps, maybe with a buffer already on its way in.
  if (flushing_) return GST_FLOW_FLUSHING;
  const std::shared_ptr<const VideoStream> video = stream_.video;
  lock.unlock();
  if (!video) return GST_FLOW_NOT_NEGOTIATED;

  const GstClockTime timestamp = GST_BUFFER_PTS(buffer.get());
  const GstClockTime duration = GST_BUFFER_DURATION(buffer.get());
  if (GST_BUFFER_FLAG_IS_SET(buffer.get(), GST_BUFFER_FLAG_GAP)) {
    return enqueue(element, nullptr, timestamp, duration);
  }
  check_frame(buffer.get(), *video, GST_PAD_NAME(pad_));
  return enqueue(element,
                 std::make_shared<SideFrame>(SideFrame{std::move(buffer), video, next_serial()}),
                 timestamp, duration);
}

GstFlowReturn SideInput::enqueue(GstElement* element, std::shared_ptr<const SideFrame> frame,
                                 GstClockTime timestamp, GstClockTime duration) {
  Lock lock(mutex_);
  Timeline& timeline = stream_.timeline;
  const auto is_full = [&] {
    const bool roomy = branch_.latency.live || branch_.kinship == Kinship::kSameThread;
    return timeline.waiting() >= (roomy ? kLongQueueLength : kQueueLength);
  };
  if (is_full() || main_.ended) survey(element, lock);
  if (is_full() && branch_.kinship == Kinship::kSameThread) timeline.drop_oldest();
  changed_.wait(lock, [&] {
    if (wanted_ && is_full()) timeline.advance(*wanted_);
    return flushing_ || !expected_ || main_.ended || !is_full() || !settings_.get().sync;
  });
  if (flushing_ || !expected_) return GST_FLOW_FLUSHING;

  const bool sync = settings_.get().sync;
  if (main_.ended && sync) {
    if (timeline.has_had_frame()) timeline.note_dropped_frame();
    // A source that is told to stop may never start again, which only suits one that can be sought.
    return branch_.latency.live ? GST_FLOW_OK : GST_FLOW_EOS;
  }

  RunningSpan span = running_span(stream_.segment, timestamp, duration);
  if (span.start) *span.start += stream_.shift;
  if (span.end) *span.end += stream_.shift;
  timeline.push(
      {std::move(frame), span.start, span.end,
       GST_CLOCK_TIME_IS_VALID(timestamp) ? std::optional<Time>(timestamp) : std::nullopt});
  if (!sync) timeline.skip_to_newest();
  changed_.notify_all();
  return GST_FLOW_OK;
}

bool SideInput::receive(GstElement* element, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_GAP) {
    GstClockTime timestamp = 0;
    GstClockTime duration = 0;
    gst_event_parse_gap(event, &timestamp, &duration);
    return enqueue(element, nullptr, timestamp, duration) != GST_FLOW_FLUSHING;
  }

  const std::scoped_lock lock(mutex_);
  Timeline& timeline = stream_.timeline;
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_STREAM_START:
      if (timeline.ended()) timeline.start_stream();
      break;
    case GST_EVENT_CAPS: {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event, &caps);
      stream_.video.reset();
      stream_.video = std::make_shared<VideoStream>(parse_video_caps(caps, GST_PAD_NAME(pad_)));
      break;
    }
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment(event, &stream_.segment);
      break;
    case GST_EVENT_SEGMENT_DONE: {
      const GstSegment& segment = stream_.segment;
      const auto end = running_time(segment, segment.rate > 0 ? segment.stop : segment.start);
      if (end) {
        timeline.promise(*end + stream_.shift);
      } else {
        timeline.end_stream();
      }
      break;
    }
    case GST_EVENT_EOS:
      timeline.end_stream();
      break;
    case GST_EVENT_FLUSH_START:
      flushing_ = true;
      break;
    case GST_EVENT_FLUSH_STOP:
      flushing_ = false;
      stream_.flush_seqnum = gst_event_get_seqnum(event);
      stream_.shift = std::exchange(stream_.shift_after_flush, 0);
      timeline.flush(branch_.latency.live || !settings_.get().sync);
      break;
    default:
      break;
  }
  changed_.notify_all();
  return true;
}

void SideInput::drain() {
  const std::scoped_lock lock(mutex_);
  stream_.timeline.replace_frames([](const std::shared_ptr<const SideFrame>& frame) {
    if (frame->buffer->pool == nullptr) return frame;
    BufferRef copy(gst_buffer_copy_deep(frame->buffer.get()));
    if (!copy) return frame;
    return std::make_shared<const SideFrame>(
        SideFrame{std::move(copy), frame->stream, frame->serial});
  });
}

void SideInput::fail() {
  const std::scoped_lock lock(mutex_);
  stream_.failed = true;
  changed_.notify_all();
}

void SideInput::set_active(bool active) {
  const std::scoped_lock lock(mutex_);
  flushing_ = !active;
  guard_.rearm();
  stream_ = {};
  branch_ = {};
  changed_.notify_all();
}

void SideInput::set_main_state(MainState state) {
  const std::scoped_lock lock(mutex_);
  main_ = state;
  changed_.notify_all();
}

void SideInput::set_expected(bool expected) {
  const std::scoped_lock lock(mutex_);
  expected_ = expected;
  changed_.notify_all();
}

void SideInput::note_link() {
  const std::scoped_lock lock(mutex_);
  ever_linked_ = true;
  branch_ = {};
  changed_.notify_all();
}

bool SideInput::was_ever_linked() {
  const std::scoped_lock lock(mutex_);
  return ever_linked_;
}

}  // namespace cudaops
