#include "base/painter/topology.h"

#include <algorithm>
#include <vector>

#include "support/refs.h"

namespace cudaops {
namespace {

using Pads = std::vector<ObjectRef<GstPad>>;

bool holds(const Pads& pads, const GstPad* pad) {
  return std::ranges::any_of(pads, [&](const auto& held) { return held.get() == pad; });
}

bool has_thread(GstPad* pad) {
  GST_OBJECT_LOCK(pad);
  const bool has_task = GST_PAD_TASK(pad) != nullptr;
  GST_OBJECT_UNLOCK(pad);
  return has_task;
}

void add_inputs_of(GstPad* src_pad, Pads& pads) {
  GstIterator* inputs = gst_pad_iterate_internal_links(src_pad);
  if (inputs == nullptr) return;
  const auto add = [](const GValue* value, void* data) {
    auto& found = *static_cast<Pads*>(data);
    auto* pad = static_cast<GstPad*>(g_value_get_object(value));
    if (!holds(found, pad)) found.push_back(share_object(pad));
  };
  while (gst_iterator_foreach(inputs, add, &pads) == GST_ITERATOR_RESYNC)
    gst_iterator_resync(inputs);
  gst_iterator_free(inputs);
}

/// The sink pads that data passes on its way to `pad`.
Pads pads_feeding(GstPad* pad, bool on_its_thread) {
  Pads pads;
  pads.push_back(share_object(pad));
  for (std::size_t i = 0; i < pads.size(); ++i) {
    const ObjectRef<GstPad> peer(gst_pad_get_peer(pads[i].get()));
    if (peer && !(on_its_thread && has_thread(peer.get()))) add_inputs_of(peer.get(), pads);
  }
  return pads;
}

}  // namespace

Kinship kinship_of(GstPad* main, GstPad* side) {
  const Pads feeding_side = pads_feeding(side, false);
  const auto meets = [&](const Pads& pads) {
    return std::ranges::any_of(pads,
                               [&](const auto& pad) { return holds(feeding_side, pad.get()); });
  };
  if (!meets(pads_feeding(main, false))) return Kinship::kSeparate;
  return meets(pads_feeding(main, true)) ? Kinship::kSameThread : Kinship::kSameSource;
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
