// How a side pad's stream follows a seek of the main one.
#include <gst/base/gstbasetransform.h>

#include <utility>

#include "base/side/side_pad.h"

namespace cudaops {
namespace {

bool is_sought_with_main(GstPad* side) {
  const ObjectRef<GstElement> element(gst_pad_get_parent_element(side));
  return element &&
         kinship_of(GST_BASE_TRANSFORM_SINK_PAD(element.get()), side) != Kinship::kSeparate;
}

/// The side pads, of any element, that a seek of this one moves. It comes first.
Pads moved_with(GstPad* side) {
  Pads pads = other_readers(side);
  std::erase_if(pads, [](const auto& pad) {
    return !is_side_pad(pad.get()) || is_sought_with_main(pad.get());
  });
  pads.insert(pads.begin(), share_object(side));
  return pads;
}

}  // namespace

/// A pipeline seeks through one sink after another, and stops one element after another. A seek of
/// ours in between can hang a source or a queue. Returns false if a flush or a stop overtakes it.
bool SideInput::await_turn_to_seek(PipelineLock& pipeline) {
  Lock lock(mutex_);
  // A seek that does not flush holds the pipeline's lock until this thread has moved on.
  const SteadyTime deadline = std::chrono::steady_clock::now() + kStuck;
  while (!pipeline.try_lock() && std::chrono::steady_clock::now() < deadline) {
    if (main_.flushing || !expected_) return false;
    changed_.wait_for(lock, std::chrono::microseconds(200));
  }
  return true;
}

/// A closed valve keeps a seek's flush back, so what a pad holds is stale until the segment comes.
void SideInput::await_landing(const Pads& pads) {
  const SteadyTime deadline = std::chrono::steady_clock::now() + kStuck;
  for (const auto& pad : pads) {
    SideInput& input = input_of(pad.get());
    Lock lock(input.mutex_);
    input.changed_.wait_until(lock, deadline, [&] {
      return !input.stream_.sought || input.main_.flushing || !input.expected_;
    });
  }
}

template <typename Change>
void SideInput::change_streams(const Pads& pads, Change change) {
  for (const auto& pad : pads) {
    SideInput& input = input_of(pad.get());
    const std::scoped_lock lock(input.mutex_);
    change(input.stream_);
  }
}

void SideInput::follow_seek(const GstSegment& main_segment, std::optional<guint32> seek) {
  {
    const std::scoped_lock lock(mutex_);
    const std::optional<guint32> owed = std::exchange(stream_.owed_seek, std::nullopt);
    if (!seek) seek = owed;
  }
  if (!seek) return;
  const guint32 seqnum = *seek;
  const bool sought_with_main = is_sought_with_main(pad_);
  PipelineLock pipeline(pad_);
  {
    const std::scoped_lock lock(mutex_);
    // Its first main frame will tell where it must be.
    if (plays_by_schedule()) return stream_.playback.note_main_seek();
    if (stream_.timeline.is_still()) return stream_.timeline.pin_still();
  }
  if (!sought_with_main && settings_.get().sync && !await_turn_to_seek(pipeline)) {
    // That flush need not come of another seek.
    const std::scoped_lock lock(mutex_);
    stream_.owed_seek = seqnum;
    return;
  }
  {
    const std::scoped_lock lock(mutex_);
    // Each sink sends the same seek, and a source that obeys twice must be followed twice.
    const bool followed = stream_.followed_seqnum == seqnum || stream_.flush_seqnum == seqnum;
    stream_.followed_seqnum = stream_.flush_seqnum = GST_SEQNUM_INVALID;
    if (sought_with_main || !settings_.get().sync) return;
    if (followed) {
      // By way of another pad or sink, and so perhaps to another key frame.
      stream_.to_align = origin_of(main_segment);
      if (stream_.has_segment) align();
      return;
    }
  }

  const Pads pads = moved_with(pad_);
  std::vector<Time> offsets;
  for (const auto& pad : pads) offsets.push_back(input_of(pad.get()).pad_offset());
  change_streams(pads, [&](Stream& stream) {
    stream.sought = origin_of(main_segment);
    stream.sought_seqnum = seqnum;
    stream.seek_sent = std::chrono::steady_clock::now();
  });
  const bool obeyed =
      send_seek(pads, main_segment, std::ranges::min(offsets), std::ranges::max(offsets), seqnum);
  CUDAOPS_DEBUG(pad_, obeyed ? "upstream follows the main stream's seek"
                             : "upstream cannot seek, and carries on");
  change_streams(pads, [&](Stream& stream) {
    stream.seek_sent.reset();
    if (obeyed) {
      stream.followed_seqnum = seqnum;
    } else {
      stream.sought.reset();
    }
  });

  const std::scoped_lock lock(mutex_);
  stream_.followed_seqnum = stream_.flush_seqnum = GST_SEQNUM_INVALID;
  if (!obeyed)
    stream_.shift += stream_.timeline.carry_on_at(known_time(main_segment.base).value_or(0));
}

/// To a position of the stream's own. Returns false if it cannot go there.
bool SideInput::seek_alone(Time position) {
  if (is_sought_with_main(pad_)) return false;
  PipelineLock pipeline(pad_);
  Lock lock(mutex_, std::defer_lock);
  if (!await_turn_to_seek(pipeline)) {
    lock.lock();
    stream_.playback.note_refusal();
    return true;
  }
  GstSegment wanted;
  gst_segment_init(&wanted, GST_FORMAT_TIME);
  wanted.time = std::max<Time>(position, 0);
  const guint32 seqnum = gst_util_seqnum_next();
  const Pads pads = moved_with(pad_);
  change_streams(pads, [](Stream& stream) { stream.seek_sent = std::chrono::steady_clock::now(); });
  lock.lock();
  stream_.sought = origin_of(wanted);
  stream_.sought_seqnum = seqnum;
  lock.unlock();
  const bool obeyed = send_seek(pads, wanted, 0, 0, seqnum);
  change_streams(pads, [](Stream& stream) { stream.seek_sent.reset(); });
  lock.lock();
  if (!obeyed) stream_.sought.reset();
  return obeyed;
}

/// Always accurate, to where the main stream has landed, and always flushing, which stops at this
/// pad. That serves key-unit seeks and loops as well. A pad's offset delays its stream against the
/// main one, and must do so after the seek too.
bool SideInput::send_seek(const Pads& moved, const GstSegment& main_segment, Time least_offset,
                          Time most_offset, guint32 seqnum) {
  const Time time = known_time(main_segment.time).value_or(0);
  Time start = std::max<Time>(time - most_offset, 0);
  std::optional<Time> stop;
  const double rate = main_segment.rate * main_segment.applied_rate;
  if (rate < 0 && GST_CLOCK_TIME_IS_VALID(main_segment.stop)) {
    stop = std::max<Time>(time + *known_time(main_segment.stop - main_segment.start) - least_offset,
                          1);
  }
  // Past a clip's end there would be no last frame to hold.
  gint64 duration = -1;
  if (gst_pad_peer_query_duration(pad_, GST_FORMAT_TIME, &duration) && duration > 0) {
    start = std::min(start, duration - 1);
    if (stop) stop = std::min(*stop, duration);
  }
  GstEvent* seek =
      gst_event_new_seek(rate, GST_FORMAT_TIME,
                         static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE),
                         GST_SEEK_TYPE_SET, start, GST_SEEK_TYPE_SET, stop.value_or(-1));
  gst_event_set_seqnum(seek, seqnum);
  if (!gst_pad_push_event(pad_, seek)) return false;
  await_landing(moved);
  return true;
}

/// The stream may have landed elsewhere than the main one, as a shorter clip must. Their positions
/// are made to meet.
void SideInput::align() {
  const std::optional<SegmentOrigin> main = std::exchange(stream_.to_align, std::nullopt);
  const std::optional<SegmentOrigin> own = origin_of(stream_.segment);
  if (!main || !own) return;
  const Time ahead = own->stream + stream_.offset - main->stream;
  const Time shift = main->running + at_speed(ahead, own->speed) - own->running;
  stream_.timeline.shift(shift - stream_.shift);
  stream_.shift = shift;
}

}  // namespace cudaops
