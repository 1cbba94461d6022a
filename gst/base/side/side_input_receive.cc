// Buffers and events, from the pad's own thread, into the timeline.
#include <utility>

#include "base/side/side_input.h"
#include "support/lock_eagerly.h"

namespace cudaops {
namespace {

/// So that upstream has its buffer back at once.
BufferRef metas_of(GstBuffer* frame) {
  BufferRef metas(gst_buffer_new());
  copy_metadata(metas.get(), frame);
  return metas;
}

}  // namespace

GstFlowReturn SideInput::receive(GstElement* element, BufferRef buffer) {
  Lock lock = lock_eagerly(mutex_);
  // A pad that stops forgets its caps, maybe with a buffer already on its way in.
  if (flushing_) return GST_FLOW_FLUSHING;
  const std::shared_ptr<const VideoStream> video = stream_.video;
  lock.unlock();
  if (!video) return GST_FLOW_NOT_NEGOTIATED;

  const GstClockTime timestamp = GST_BUFFER_PTS(buffer.get());
  const GstClockTime duration = GST_BUFFER_DURATION(buffer.get());
  const GstClockTime length = frame_duration(buffer.get(), video->info);
  if (is_empty_gap(buffer.get())) return enqueue(element, nullptr, timestamp, duration, length);
  if (reads_pixels_) {
    check_frame(buffer.get(), *video, GST_PAD_NAME(pad_));
  } else {
    buffer = metas_of(buffer.get());
  }
  return enqueue(element,
                 std::make_shared<LayerFrame>(
                     LayerFrame{std::move(buffer), video, new_content(), tags_.orientation()}),
                 timestamp, duration, length);
}

/// A null frame is a gap.
GstFlowReturn SideInput::enqueue(GstElement* element, std::shared_ptr<const LayerFrame> frame,
                                 GstClockTime timestamp, GstClockTime duration,
                                 GstClockTime length) {
  Lock lock = lock_eagerly(mutex_);
  Timeline& timeline = stream_.timeline;
  const AfterEnd fate = wait_for_room(element, lock);
  const std::optional<std::size_t> bytes_to_keep = copy_for_reel(frame, lock);
  if (flushing_ || !expected_) return GST_FLOW_FLUSHING;
  // A seek may come here before it reaches the main stream, whose first frames are then lost.
  if (main_.ended) stream_.flush_seqnum = GST_SEQNUM_INVALID;
  if (fate == AfterEnd::kStop) {
    CUDAOPS_DEBUG(pad_, "stopping upstream: the main stream has ended");
    if (timeline.has_had_frame()) timeline.note_dropped_frame();
    stream_.playback.note_refusal();
    return GST_FLOW_EOS;
  }

  const GstSegment& segment = stream_.segment;
  const RunningSpan stated = running_span(segment, timestamp, duration);
  FramePlacer::Place place{stated, stated.start ? Proof::kDuration : Proof::kNone};
  const Time now = progress_.start - stream_.shift;
  if (frame) {
    place = stream_.placer.place(
        {stated, running_length(segment, length), GST_CLOCK_TIME_IS_VALID(duration),
         branch_.latency.live, branch_.is_pushed},
        now);
  }
  const bool sync = settings_.get().sync;
  if (sync && place.needs_rate) {
    warn_once(
        element, lock, Warning::kNoRate,
        text("The frames on pad ", GST_PAD_NAME(pad_),
             " have no timestamps that advance and no frame rate, so each shows as soon as it "
             "comes. Put a framerate in their caps, or set ",
             GST_PAD_NAME(pad_), "::sync=false."));
    if (flushing_) return GST_FLOW_FLUSHING;
  }
  Timeline::Entry entry{std::move(frame),      place.span.start, place.span.end,
                        known_time(timestamp), place.proof,      segment.rate < 0};
  if (!stream_.playback.has_begun() && plays_by_schedule()) {
    // Its times count from its first frame.
    if (!entry.frame) return GST_FLOW_OK;
    if (!entry.start) entry.start = now;
  }
  // Demuxers send gaps for as long as a clip's sound outlasts it, even ahead of its last frames.
  if (!entry.frame && settings_.get().loop && plays_by_schedule()) {
    if (!stream_.gap_in_doubt) stream_.gap_in_doubt = entry;
    return GST_FLOW_OK;
  }
  const std::optional<Timeline::Entry> gap = std::exchange(stream_.gap_in_doubt, std::nullopt);
  if (gap && gap->start < entry.start)
    take_in(*gap, bytes_to_keep ? std::optional(0) : std::nullopt);
  const bool fills_reel = !take_in(entry, bytes_to_keep) && bytes_to_keep && entry.start;
  stream_.is_dry = false;
  stream_.last_arrival = std::chrono::steady_clock::now();

  if (!sync) timeline.skip_to_newest();
  if (fate == AfterEnd::kDiscard && entry.start) timeline.skip_until(*entry.start + stream_.shift);
  while (fate == AfterEnd::kDiscard && timeline.waiting() > 0) timeline.drop_oldest();
  if (fills_reel) refuse_unless_it_can_loop(lock);
  lock.unlock();
  changed_.notify_all();
  return GST_FLOW_OK;
}

/// Its times are the stream's own. Returns whether it has gone on the reel too.
bool SideInput::take_in(Timeline::Entry entry, std::optional<std::size_t> bytes_to_keep) {
  const bool is_on_reel = stream_.playback.note(entry, bytes_to_keep);
  anchor();
  if (entry.start) *entry.start += stream_.shift;
  if (entry.end) *entry.end += stream_.shift;
  CUDAOPS_LOG(pad_, entry.frame ? "a frame" : "a gap", " with timestamp ",
              time_text(entry.timestamp), " is for running time ", time_text(entry.start), " to ",
              time_text(entry.end));
  stream_.timeline.push(std::move(entry));
  if (is_on_reel) stream_.timeline.skip_to_newest();
  return is_on_reel;
}

bool SideInput::receive(GstElement* element, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_GAP) {
    GstClockTime timestamp = 0;
    GstClockTime duration = 0;
    gst_event_parse_gap(event, &timestamp, &duration);
    return enqueue(element, nullptr, timestamp, duration, duration) != GST_FLOW_FLUSHING;
  }

  CUDAOPS_DEBUG(pad_, "event: ", GST_EVENT_TYPE_NAME(event));
  if (GST_EVENT_IS_SERIALIZED(event)) tags_.observe(pad_, event);
  const std::scoped_lock lock(mutex_);
  Timeline& timeline = stream_.timeline;
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_STREAM_START:
      if (!timeline.ended()) break;
      timeline.start_stream();
      forget_clip();
      stream_.placer = {};
      break;
    case GST_EVENT_CAPS: {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event, &caps);
      stream_.video.reset();
      stream_.video = std::make_shared<VideoStream>(
          (reads_pixels_ ? parse_video_caps : parse_video_size)(caps, GST_PAD_NAME(pad_)));
      break;
    }
    case GST_EVENT_SEGMENT:
      start_segment(event);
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
      note_end_of_clip();
      break;
    case GST_EVENT_FLUSH_START:
      flushing_ = true;
      break;
    case GST_EVENT_FLUSH_STOP:
      flushing_ = false;
      stream_.flush_seqnum = gst_event_get_seqnum(event);
      flush();
      break;
    default:
      break;
  }
  changed_.notify_all();
  return true;
}

void SideInput::flush() {
  stream_.shift = 0;
  stream_.has_segment = false;
  stream_.gap_in_doubt.reset();
  stream_.is_dry = false;
  stream_.to_align = std::exchange(stream_.sought, std::nullopt);
  stream_.placer = {};
  progress_.horizon.reset();
  stream_.timeline.flush(branch_.latency.live || !settings_.get().sync);
}

void SideInput::start_segment(GstEvent* event) {
  // A closed valve passes on the segment of a seek, but not its flush.
  if (stream_.sought && gst_event_get_seqnum(event) == stream_.sought_seqnum && stream_.has_segment)
    flush();
  gst_event_copy_segment(event, &stream_.segment);
  // A selector may have switched to a source of another kind.
  branch_.is_surveyed = false;
  // A new offset may take time back on purpose.
  const Time offset = pad_offset();
  if (std::exchange(stream_.offset, offset) != offset) stream_.placer = {};
  stream_.playback.start_segment(origin_of(stream_.segment),
                                 !std::exchange(stream_.has_segment, true));
  align();
  anchor();
}

void SideInput::drain() {
  const std::scoped_lock lock(mutex_);
  stream_.timeline.replace_frames([](const std::shared_ptr<const LayerFrame>& frame) {
    BufferRef copy = copy_of(frame->buffer.get());
    if (!copy) return frame;
    return std::make_shared<const LayerFrame>(
        LayerFrame{std::move(copy), frame->stream, frame->content, frame->orientation});
  });
}

}  // namespace cudaops
