#include "support/pad_graph.h"

#include <algorithm>

namespace cudaops {
namespace {

void add_once(Pads& pads, GstPad* pad) {
  if (pad != nullptr && !holds(pads, pad)) pads.push_back(share_object(pad));
}

void add_peer(Pads& pads, GstPad* pad) {
  add_once(pads, ObjectRef<GstPad>(gst_pad_get_peer(pad)).get());
}

}  // namespace

Pads pads_feeding(GstPad* sink_pad, Passable passable) {
  Pads pads;
  add_once(pads, sink_pad);
  for (std::size_t i = 0; i < pads.size(); ++i) {
    if (passable != nullptr && !passable(pads[i].get())) continue;
    const ObjectRef<GstPad> peer(gst_pad_get_peer(pads[i].get()));
    if (!peer) continue;
    for (const auto& input : pads_across(peer.get())) add_once(pads, input.get());
  }
  return pads;
}

Pads pads_fed_by(GstPad* pad, Passable passable) {
  Pads pads;
  GST_PAD_IS_SINK(pad) ? add_once(pads, pad) : add_peer(pads, pad);
  for (std::size_t i = 0; i < pads.size(); ++i) {
    if (passable != nullptr && !passable(pads[i].get())) continue;
    for (const auto& output : pads_across(pads[i].get())) add_peer(pads, output.get());
  }
  return pads;
}

Pads pads_across(GstPad* pad) {
  Pads pads;
  GstIterator* links = gst_pad_iterate_internal_links(pad);
  if (links == nullptr) return pads;
  const auto add = [](const GValue* value, void* found) {
    add_once(*static_cast<Pads*>(found), static_cast<GstPad*>(g_value_get_object(value)));
  };
  while (gst_iterator_foreach(links, add, &pads) == GST_ITERATOR_RESYNC) gst_iterator_resync(links);
  gst_iterator_free(links);
  return pads;
}

bool holds(const Pads& pads, const GstPad* pad) {
  return std::ranges::any_of(pads, [&](const auto& held) { return held.get() == pad; });
}

ObjectRef<GstElement> owner_of_type(GstPad* pad, const char* type_name) {
  const GType type = g_type_from_name(type_name);
  ObjectRef<GstElement> owner(gst_pad_get_parent_element(pad));
  if (type == 0 || !G_TYPE_CHECK_INSTANCE_TYPE(owner.get(), type)) owner.reset();
  return owner;
}

}  // namespace cudaops
