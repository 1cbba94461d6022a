// Sending a seek up a side pad's branch, from the main stream's thread.
#pragma once

#include <functional>
#include <thread>

#include "base/side/side_pad.h"

namespace cudaops {

/// The lock under which GStreamer does a pipeline's state changes and seeks, one at a time.
class PipelineLock {
 public:
  /// For the outermost bin around a pad. It is not held yet.
  explicit PipelineLock(GstPad* pad) {
    for (ObjectRef<GstObject> parent(gst_pad_get_parent(pad)); parent;
         parent.reset(gst_object_get_parent(pipeline_.get()))) {
      pipeline_ = std::move(parent);
    }
  }

  PipelineLock(const PipelineLock&) = delete;
  PipelineLock& operator=(const PipelineLock&) = delete;
  ~PipelineLock() {
    if (is_held_) GST_STATE_UNLOCK(pipeline_.get());
  }

  /// Waits for it for a moment at most, as its holder may be waiting for the caller's thread: a
  /// seek that does not flush does. Returns whether it is held.
  bool await(const std::function<bool()>& is_overtaken) {
    using namespace std::chrono_literals;
    const SteadyTime deadline = std::chrono::steady_clock::now() + 2s;
    while (!pipeline_ || !GST_STATE_TRYLOCK(pipeline_.get())) {
      if (is_overtaken() || std::chrono::steady_clock::now() > deadline) return false;
      std::this_thread::sleep_for(200us);
    }
    is_held_ = true;
    return true;
  }

 private:
  ObjectRef<GstObject> pipeline_;
  bool is_held_ = false;
};

/// Seeks the pad's source, and so all the side pads that it feeds. Returns whether it has obeyed.
/// Always accurate, to where the main stream has landed, and always flushing, which stops at the
/// side pads. That serves key-unit seeks and loops as well. A pad's offset delays its stream
/// against the main one, and must do so after the seek too; a schedule has no use for it.
inline bool send_seek(GstPad* pad, const SideSeek& seek, guint32 seqnum,
                      std::optional<Time> duration) {
  Pads moved = other_readers(pad);
  std::erase_if(moved, [](const auto& reader) { return !is_side_pad(reader.get()); });
  moved.push_back(share_object(pad));
  std::vector<Time> offsets;
  offsets.reserve(moved.size());
  for (const auto& one : moved) offsets.push_back(seek.seqnum ? pad_offset_of(one.get()) : 0);
  const auto [least, most] = std::ranges::minmax(offsets);
  // Past a clip's end there would be no last frame to hold.
  const Time end = duration.value_or(kLatestTime);
  const Time start = std::clamp<Time>(seek.start - most, 0, end - 1);
  const Time stop = seek.stop ? std::clamp<Time>(*seek.stop - least, 1, end) : -1;
  GstEvent* event =
      gst_event_new_seek(seek.rate, GST_FORMAT_TIME,
                         static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE),
                         GST_SEEK_TYPE_SET, start, GST_SEEK_TYPE_SET, stop);
  gst_event_set_seqnum(event, seqnum);

  for (const auto& one : moved) input_of(one.get()).set_being_sought(true);
  const bool obeyed = gst_pad_push_event(pad, event) != FALSE;
  for (const auto& one : moved) input_of(one.get()).set_being_sought(false);
  return obeyed;
}

}  // namespace cudaops
