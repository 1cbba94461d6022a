#include "base/side/request_pads.h"

#include <charconv>
#include <utility>

#include "core/composite_args.h"
#include "support/error.h"

namespace cudaops {

std::optional<unsigned> pad_number(std::string_view name) {
  name.remove_prefix(name.find('_') + 1);
  unsigned number = 0;
  const auto [end, error] = std::from_chars(name.begin(), name.end(), number);
  return error == std::errc() && end == name.end() ? std::optional(number) : std::nullopt;
}

GstPad* RequestPads::request(GstPadTemplate* pad_template, const char* name) {
  ObjectRef<GstPad> pad;
  try {
    pad = take_pad(pad_template, name);
  } catch (const Error& refusal) {
    refusal.post(element_, GST_MESSAGE_WARNING);
    return nullptr;
  }
  // This activates the pad if the element is running.
  if (!gst_element_add_pad(element_, pad.get())) return nullptr;
  gst_child_proxy_child_added(GST_CHILD_PROXY(element_), G_OBJECT(pad.get()),
                              GST_PAD_NAME(pad.get()));
  return pad.get();
}

ObjectRef<GstPad> RequestPads::take_pad(GstPadTemplate* pad_template, const char* name) {
  const std::scoped_lock lock(mutex_);
  const std::string chosen = choose_name(pad_template, name);
  if (const auto entry = find(chosen); entry != entries_.end()) {
    if (!entry->remembered) throw Error(GST_CORE_ERROR_PAD, "Pad ", chosen, " is already in use.");
    entry->remembered = false;
    return share_object(entry->pad.get());
  }
  if (entries_.size() >= kMaxLayers) {
    throw Error(GST_CORE_ERROR_PAD, "No pad ", chosen, ": the limit is ", kMaxLayers, " layers.");
  }
  auto* pad = GST_PAD(gst_object_ref_sink(g_object_new(GST_PAD_TEMPLATE_GTYPE(pad_template), "name",
                                                       chosen.c_str(), "direction", GST_PAD_SINK,
                                                       "template", pad_template, nullptr)));
  if (const auto number = pad_number(chosen)) g_object_set(pad, "zorder", *number, nullptr);
  input_of(pad).set_element(element_);
  input_of(pad).set_main_state(main_);
  entries_.push_back({share_object(pad)});
  return ObjectRef<GstPad>(pad);
}

std::string RequestPads::choose_name(GstPadTemplate* pad_template, const char* name) {
  std::string pattern = GST_PAD_TEMPLATE_NAME_TEMPLATE(pad_template);
  if (!pattern.ends_with("%u")) return pattern;
  const std::string prefix = pattern.substr(0, pattern.size() - 2);
  if (name != nullptr && name != pattern) {
    if (std::string_view(name).starts_with(prefix) && pad_number(name)) return name;
    throw Error(GST_CORE_ERROR_PAD, "There is no pad ", name, "; names look like ", prefix, "0.");
  }
  // A new layer goes on top of the others.
  unsigned next = 0;
  for (const Entry& entry : entries_) {
    if (entry.remembered) return GST_PAD_NAME(entry.pad.get());
    next = std::max(next, pad_number(GST_PAD_NAME(entry.pad.get())).value_or(0) + 1);
  }
  // Only once the numbers have wrapped round can that one be taken.
  while (find(prefix + std::to_string(next)) != entries_.end()) ++next;
  return prefix + std::to_string(next);
}

void RequestPads::release(GstPad* pad) {
  GST_OBJECT_LOCK(element_);
  const bool stopped = GST_STATE(element_) == GST_STATE_NULL;
  const bool running = std::max(GST_STATE(element_), GST_STATE_NEXT(element_)) >= GST_STATE_PAUSED;
  GST_OBJECT_UNLOCK(element_);
  if (!holds(all(), pad)) return;
  const ObjectRef<GstPad> kept = share_object(pad);
  const bool remembered = stopped && !input_of(pad).was_ever_linked();
  input_of(pad).set_expected(remembered);
  gst_child_proxy_child_removed(GST_CHILD_PROXY(element_), G_OBJECT(pad), GST_PAD_NAME(pad));
  gst_pad_set_active(pad, FALSE);
  gst_element_remove_pad(element_, pad);

  // Only now is the name free for another thread to take.
  const std::scoped_lock lock(mutex_);
  const auto entry = find(GST_PAD_NAME(pad));
  if (entry == entries_.end()) return;
  entry->remembered = remembered;
  if (remembered) return;
  if (running) {
    std::erase_if(released_,
                  [&](const auto& one) { return find(GST_PAD_NAME(one.get())) == entry; });
    if (input_of(pad).is_required()) released_.push_back(share_object(pad));
  }
  entries_.erase(entry);
}

Pads RequestPads::take_released() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(released_, {});
}

Pads RequestPads::all() {
  const std::scoped_lock lock(mutex_);
  Pads pads;
  pads.reserve(entries_.size());
  for (const Entry& entry : entries_) pads.push_back(share_object(entry.pad.get()));
  return pads;
}

std::vector<RequestPads::Entry>::iterator RequestPads::find(std::string_view name) {
  return std::ranges::find_if(
      entries_, [&](const Entry& entry) { return GST_PAD_NAME(entry.pad.get()) == name; });
}

}  // namespace cudaops
