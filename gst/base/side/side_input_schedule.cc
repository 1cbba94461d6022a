// A clip with a start time or a loop: its Playback moves the timeline's frames to where they are
// due.
#include "base/side/side_input.h"

namespace cudaops {

bool SideInput::plays_by_schedule() const {
  const SideSettings settings = settings_.get();
  return settings.moves_the_clip() && settings.sync && !branch_.latency.live;
}

/// Every pad does this, as it may be given a schedule at any time.
void SideInput::keep_to_schedule(const Demand& demand) {
  stream_.playback.follow(demand, settings_.get(), stream_.shift);
  anchor();
}

void SideInput::anchor() {
  const std::optional<Time> shift = stream_.playback.shift();
  if (!shift || shift == stream_.shift || !plays_by_schedule()) return;
  stream_.timeline.unpin_still();
  stream_.timeline.shift(*shift - stream_.shift);
  stream_.shift = *shift;
}

/// Returns whether it has let go of the lock.
bool SideInput::seek_if_astray(GstElement* element, Lock& lock) {
  const std::optional<Playback::Seek> seek = stream_.playback.take_seek(stream_.timeline);
  if (!seek) return false;
  lock.unlock();
  gint64 duration = -1;
  gst_pad_peer_query_duration(pad_, GST_FORMAT_TIME, &duration);
  lock.lock();
  if (duration > 0) stream_.playback.note_duration(*known_time(duration));
  // Its timestamps would not tell where it had landed.
  const bool is_timeless = stream_.placer.is_stuck_in_time();
  lock.unlock();
  const bool obeyed = !is_timeless && seek_alone(seek->position);
  CUDAOPS_DEBUG(pad_, obeyed ? "sought upstream to " : "upstream cannot seek to ",
                time_text(seek->position), ", where the schedule has the clip");
  lock.lock();
  if (obeyed || !seek->goes_back) return true;
  // Some sources say that they can seek, and cannot.
  if (settings_.get().loop && stream_.playback.has_filled_reel()) throw cannot_loop();
  warn_once(element, lock, Warning::kCannotGoBack,
            text("The clip on pad ", GST_PAD_NAME(pad_),
                 " should go back, and its source cannot seek. It is out of step until the main "
                 "stream catches up."));
  return true;
}

/// Returns the bytes that it takes, if the reel wants it. A copy, as a decoder needs its buffers
/// back.
std::optional<std::size_t> SideInput::copy_for_reel(std::shared_ptr<const LayerFrame>& frame,
                                                    Lock& lock) {
  if (!settings_.get().loop || !plays_by_schedule() || !stream_.playback.can_record())
    return std::nullopt;
  if (!frame) return 0;
  lock.unlock();
  BufferRef copy = copy_of(frame->buffer.get());
  lock.lock();
  if (!copy) {
    throw Error(GST_RESOURCE_ERROR_NO_SPACE_LEFT,
                text("Out of memory for the frames of the loop on pad ", GST_PAD_NAME(pad_), "."));
  }
  const std::size_t bytes = gst_buffer_get_size(copy.get());
  frame = std::make_shared<const LayerFrame>(
      LayerFrame{std::move(copy), frame->stream, frame->content, frame->orientation, true});
  return bytes;
}

/// The reel has filled up.
void SideInput::refuse_unless_it_can_loop(Lock& lock) {
  CUDAOPS_DEBUG(pad_, "the loop is too long to keep, and will be decoded for each pass");
  const bool is_alone = branch_.kinship == Kinship::kSeparate;
  lock.unlock();
  if (!is_alone || !can_seek(pad_)) throw cannot_loop();
  lock.lock();
}

Error SideInput::cannot_loop() const {
  return {
      GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      text("The clip on pad ", GST_PAD_NAME(pad_),
           " cannot loop: its source cannot seek, and the limit for the frames that are kept is ",
           Reel::kMostBytes >> 20, " MiB. Read it from a file, or make it smaller.")};
}

void SideInput::note_end_of_clip() {
  if (!stream_.timeline.has_had_several() || !stream_.video) return;
  const GstVideoInfo& info = stream_.video->info;
  stream_.playback.note_end(info.fps_n > 0 ? 1e9 * info.fps_d / info.fps_n : 0);
}

/// Another stream takes its place.
void SideInput::forget_clip() {
  if (stream_.playback.has_begun() && plays_by_schedule()) {
    stream_.timeline.shift(-stream_.shift);
    stream_.shift = 0;
  }
  stream_.playback = {};
  stream_.gap_in_doubt.reset();
}

Pick SideInput::pick_hidden(const Schedule& schedule, const Demand& demand) const {
  CUDAOPS_LOG(pad_, "hidden by its schedule on the frame at ", time_text(demand.start));
  Pick pick{.is_hidden = true};
  const bool is_endless = schedule.loop && !GST_CLOCK_TIME_IS_VALID(schedule.end_time);
  if (stream_.timeline.is_still() || is_endless) return pick;
  pick.run = schedule.is_over(demand) ? Pick::Run::kOver : Pick::Run::kUnderWay;
  pick.is_live = branch_.latency.live;
  return pick;
}

}  // namespace cudaops
