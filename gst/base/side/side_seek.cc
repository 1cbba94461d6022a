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

bool await_pipeline(PipelineLock& pipeline, const std::function<bool()>& is_overtaken) {
  using namespace std::chrono_literals;
  const SteadyTime deadline = std::chrono::steady_clock::now() + 2s;
  while (!pipeline.try_lock()) {
    if (is_overtaken() || std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(200us);
  }
  return true;
}

SourceSeek::SourceSeek(GstPad* pad) : pipeline_(pad) {
  const ObjectRef<GstObject> element(gst_pad_get_parent(pad));
  moved_.push_back(share_object(pad));
  for (auto& reader : other_readers(pad)) {
    const bool is_side = is_side_pad(reader.get());
    is_sole_reader_ = is_sole_reader_ && is_side &&
                      gst_object_has_as_parent(GST_OBJECT_CAST(reader.get()), element.get());
    if (is_side) moved_.push_back(std::move(reader));
  }
}

/// Always accurate, to where the main stream has landed, and always flushing, which stops at the
/// side pads. That serves key-unit seeks and loops as well. A pad's offset delays its stream
/// against the main one, and must do so after the seek too; a schedule has no use for it.
bool SourceSeek::send(const SideSeek& seek, guint32 seqnum, std::optional<Time> duration) {
  std::vector<Time> offsets;
  offsets.reserve(moved_.size());
  for (const auto& pad : moved_) offsets.push_back(seek.seqnum ? pad_offset_of(pad.get()) : 0);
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

  for (const auto& pad : moved_) input_of(pad.get()).set_being_sought(true);
  const bool obeyed = gst_pad_push_event(moved_[0].get(), event) != FALSE;
  for (const auto& pad : moved_) input_of(pad.get()).set_being_sought(false);
  return obeyed;
}

}  // namespace cudaops
