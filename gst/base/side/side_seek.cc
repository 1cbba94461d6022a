#include "base/side/side_seek.h"

#include <thread>

#include "base/side/side_pad.h"

namespace cudaops {

Time pad_offset_of(GstPad* pad) {
  const ObjectRef<GstPad> peer(gst_pad_get_peer(pad));
  const auto offset_of = [](GstPad* one) {
    return std::clamp<Time>(gst_pad_get_offset(one), -Time{kLatestTime}, kLatestTime);
  };
  return offset_of(pad) + (peer ? offset_of(peer.get()) : 0);
}

std::optional<Time> duration_of(GstPad* pad) {
  gint64 duration = -1;
  const bool is_known =
      gst_pad_peer_query_duration(pad, GST_FORMAT_TIME, &duration) && duration > 0;
  return is_known ? known_time(duration) : std::nullopt;
}

PipelineLock::PipelineLock(GstPad* pad) {
  for (ObjectRef<GstObject> parent(gst_pad_get_parent(pad)); parent;
       parent.reset(gst_object_get_parent(pipeline_.get()))) {
    pipeline_ = std::move(parent);
  }
}

PipelineLock::~PipelineLock() {
  if (is_held_) GST_STATE_UNLOCK(pipeline_.get());
}

bool PipelineLock::await(const std::function<bool()>& is_overtaken) {
  using namespace std::chrono_literals;
  const SteadyTime deadline = std::chrono::steady_clock::now() + 2s;
  while (!pipeline_ || !GST_STATE_TRYLOCK(pipeline_.get())) {
    if (is_overtaken() || std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(200us);
  }
  is_held_ = true;
  return true;
}

bool is_sole_reader(GstPad* pad) {
  const ObjectRef<GstObject> element(gst_pad_get_parent(pad));
  return std::ranges::all_of(other_readers(pad), [&](const auto& reader) {
    return is_side_pad(reader.get()) &&
           gst_object_has_as_parent(GST_OBJECT_CAST(reader.get()), element.get());
  });
}

/// Always accurate, to where the main stream has landed, and always flushing, which stops at the
/// side pads. That serves key-unit seeks and loops as well. A pad's offset delays its stream
/// against the main one, and must do so after the seek too; a schedule has no use for it.
bool send_seek(GstPad* pad, const SideSeek& seek, guint32 seqnum, std::optional<Time> duration) {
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
