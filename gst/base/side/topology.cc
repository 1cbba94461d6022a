#include "base/side/topology.h"

#include <algorithm>
#include <array>

#include "base/side/side_pad.h"

namespace cudaops {
namespace {

/// Nothing that enters a side pad leaves its element: neither data, nor a thread, nor a seek.
bool passes_data_on(GstPad* pad) { return !is_side_pad(pad); }

bool has_thread(GstPad* pad) {
  GST_OBJECT_LOCK(pad);
  const bool has_task = GST_PAD_TASK(pad) != nullptr;
  GST_OBJECT_UNLOCK(pad);
  return has_task;
}

bool is_fed_by_same_thread(GstPad* pad) {
  const ObjectRef<GstPad> peer(gst_pad_get_peer(pad));
  return peer && !is_side_pad(pad) && !has_thread(peer.get());
}

/// A queue's thread is at the next pad whenever it has something to send.
bool may_get_more_unasked(GstPad* pad) {
  const ObjectRef<GstPad> peer(gst_pad_get_peer(pad));
  return peer && has_thread(peer.get()) &&
         std::ranges::none_of(
             std::array{"GstQueue", "GstQueue2", "GstMultiQueue"},
             [&](const char* type) { return owner_of_type(peer.get(), type) != nullptr; });
}

Pads path_through(GstPad* pad, Passable passable) {
  Pads path;
  path.push_back(share_object(pad));
  const ObjectRef<GstPad> peer(gst_pad_get_peer(pad));
  if (!peer || (passable != passes_data_on && has_thread(peer.get()))) return path;
  for (const auto& input : pads_across(peer.get())) {
    for (auto& one : pads_feeding(input.get(), passable)) {
      if (!is_side_pad(one.get())) path.push_back(std::move(one));
    }
  }
  return path;
}

/// The source pads at which the stream that ends at `pad` begins.
Pads origins_of(GstPad* pad) {
  Pads origins;
  for (const auto& one : path_to(pad)) {
    ObjectRef<GstPad> peer(gst_pad_get_peer(one.get()));
    if (peer && pads_across(peer.get()).empty()) origins.push_back(std::move(peer));
  }
  return origins;
}

bool is_fed_by_application(GstPad* side) {
  return std::ranges::any_of(origins_of(side), [](const auto& origin) {
    return owner_of_type(origin.get(), "GstAppSrc") || !owner_of_type(origin.get(), "GstElement");
  });
}

}  // namespace

Pads path_to(GstPad* pad) { return path_through(pad, passes_data_on); }

Branch branch_of(GstPad* main, GstPad* side) {
  const Pads readers = other_readers(side);
  const bool has_queue =
      std::ranges::none_of(path_through(side, is_fed_by_same_thread),
                           [](const auto& pad) { return pads_across(pad.get()).size() > 1; });
  const auto is_side = [](const auto& pad) { return is_side_pad(pad.get()); };
  return {upstream_latency(side), shared_upstream_of(main, side), is_fed_by_application(side),
          !std::ranges::all_of(readers, is_side),
          !has_queue && std::ranges::any_of(readers, is_side)};
}

SharedUpstream shared_upstream_of(GstPad* main, GstPad* side) {
  const Pads feeding_side = path_to(side);
  const auto meets = [&](const Pads& pads) {
    return std::ranges::any_of(pads,
                               [&](const auto& pad) { return holds(feeding_side, pad.get()); });
  };
  if (!meets(path_to(main))) return SharedUpstream::kNone;
  return meets(path_through(main, is_fed_by_same_thread)) ? SharedUpstream::kThread
                                                          : SharedUpstream::kSource;
}

bool is_idle(GstPad* pad) {
  if (!GST_PAD_STREAM_TRYLOCK(pad)) return false;
  GST_PAD_STREAM_UNLOCK(pad);
  const ObjectRef<GstPad> peer(gst_pad_get_peer(pad));
  return !peer || !gst_pad_is_blocking(peer.get());
}

bool is_starved_by(GstPad* pad, GstPad* other) {
  const Pads own = path_to(pad);
  const Pads others = path_to(other);
  const auto is_at_rest = [&](const auto& one) {
    return holds(others, one.get()) || (is_idle(one.get()) && !may_get_more_unasked(one.get()));
  };
  const auto fork =
      std::ranges::find_if(others, [&](const auto& one) { return holds(own, one.get()); });
  // The pad before the fork is the first of the other branch.
  return fork != others.end() && fork != others.begin() && !is_idle(std::prev(fork)->get()) &&
         std::ranges::all_of(own, is_at_rest);
}

Pads other_readers(GstPad* side) {
  Pads readers;
  for (const auto& origin : origins_of(side)) {
    for (auto& pad : pads_fed_by(origin.get(), passes_data_on)) {
      const bool is_end = is_side_pad(pad.get()) || pads_across(pad.get()).empty();
      if (is_end && pad.get() != side) readers.push_back(std::move(pad));
    }
  }
  return readers;
}

bool is_read_elsewhere(GstPad* sink_pad) {
  return std::ranges::any_of(other_readers(sink_pad), [](const auto& reader) {
    if (is_side_pad(reader.get())) return !input_of(reader.get()).main_state().ended;
    return gst_pad_get_last_flow_return(reader.get()) != GST_FLOW_EOS;
  });
}

bool is_sole_reader(GstPad* pad) {
  const ObjectRef<GstObject> element(gst_pad_get_parent(pad));
  return std::ranges::all_of(other_readers(pad), [&](const auto& reader) {
    return is_side_pad(reader.get()) &&
           gst_object_has_as_parent(GST_OBJECT_CAST(reader.get()), element.get());
  });
}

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

bool can_seek(GstPad* sink_pad) {
  const QueryRef query(gst_query_new_seeking(GST_FORMAT_TIME));
  gboolean seekable = FALSE;
  if (gst_pad_peer_query(sink_pad, query.get())) {
    gst_query_parse_seeking(query.get(), nullptr, &seekable, nullptr, nullptr);
  }
  return seekable != FALSE;
}

Latency upstream_latency(GstPad* sink_pad) {
  const QueryRef query(gst_query_new_latency());
  if (!gst_pad_peer_query(sink_pad, query.get())) return {};
  gboolean live = FALSE;
  GstClockTime least = 0;
  gst_query_parse_latency(query.get(), &live, &least, nullptr);
  return {true, live != FALSE, least};
}

}  // namespace cudaops
