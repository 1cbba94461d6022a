#include "elements/redact/held_input.h"

#include <utility>

#include "base/filter.h"

namespace cudaops {
namespace {

/// No frame follows it for a while, or ever.
bool ends_a_stretch(GstEventType type) {
  return type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE ||
         type == GST_EVENT_STREAM_GROUP_DONE;
}

/// Whatever it is called, since a private tag may hold a picture too.
bool holds_data(const char* tag) {
  const GType type = gst_tag_get_type(tag);
  return type == GST_TYPE_SAMPLE || type == GST_TYPE_BUFFER;
}

/// The same event, but for any cover art, previews and attachments in its tags. A file's cover
/// picture may be a frame of it, from before anything was hidden.
EventRef without_pictures(EventRef event) {
  if (GST_EVENT_TYPE(event.get()) != GST_EVENT_TAG) return event;
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event.get(), &tags);
  GstTagList* kept = gst_tag_list_copy(tags);
  for (int i = 0; i < gst_tag_list_n_tags(tags); ++i) {
    const char* name = gst_tag_list_nth_tag_name(tags, i);
    if (holds_data(name)) gst_tag_list_remove_tag(kept, name);
  }
  EventRef cleaned(gst_event_new_tag(kept));
  gst_event_set_seqnum(cleaned.get(), gst_event_get_seqnum(event.get()));
  return cleaned;
}

Time look_ahead_for(const RedactSettings& settings, bool has_pad) {
  return has_pad || !settings.require_source ? static_cast<Time>(settings.look_ahead) : 0;
}

}  // namespace

HeldInput::HeldInput(GstElement* element, PadSource& side_pads, Guarded<RedactSettings>& settings)
    : element_(element),
      pad_(GST_BASE_TRANSFORM_SINK_PAD(element)),
      side_pads_(side_pads),
      settings_(settings),
      base_chain_(GST_PAD_CHAINFUNC(pad_)),
      base_event_(GST_PAD_EVENTFULLFUNC(pad_)) {
  const auto chain = [](GstPad* pad, GstObject* parent, GstBuffer* buffer) {
    auto& self = *static_cast<HeldInput*>(pad->chaindata);
    return Filter::of(parent).flow_of([&] { return self.receive(BufferRef(buffer)); });
  };
  const auto event = [](GstPad* pad, GstObject* parent, GstEvent* one) {
    auto& self = *static_cast<HeldInput*>(pad->chaindata);
    return Filter::of(parent).flow_of([&] { return self.receive(EventRef(one)); });
  };
  gst_pad_set_chain_function_full(pad_, chain, this, nullptr);
  gst_pad_set_event_full_function(pad_, event);
  reset();
}

void HeldInput::reset() {
  held_ = {};
  record_.emplace(element_, side_pads_);
  findings_.reset();
  owes_allocation_ = false;
}

/// One that gst-launch will link late counts too.
ObjectRef<GstPad> HeldInput::detections_pad() const {
  for (auto& pad : side_pads_.pads().all()) {
    if (input_of(pad.get()).role() == Role::kReports) return std::move(pad);
  }
  return nullptr;
}

Time HeldInput::look_ahead() const {
  return look_ahead_for(settings_.get(), detections_pad() != nullptr);
}

guint HeldInput::most_frames(const GstVideoInfo& info) const {
  // A pool makes all that it is asked for at once, and others as they are needed.
  constexpr guint64 kMostAskedFor = 60;
  constexpr guint kSpare = 5;
  const Time span = DetectionRecord::capacity(look_ahead(), detections_pad().get());
  if (span == 0) return 0;
  const guint64 frames = info.fps_n > 0
                             ? gst_util_uint64_scale_ceil(span, info.fps_n, info.fps_d * GST_SECOND)
                             : gst_util_uint64_scale_ceil(span, 30, GST_SECOND);
  return std::min(frames, kMostAskedFor) + kSpare;
}

const DetectionRecord::Findings& HeldInput::findings() const {
  if (findings_) return *findings_;
  throw Error(GST_CORE_ERROR_PAD,
              "Frames cannot be pulled through this element. Put a queue after it.");
}

bool HeldInput::admits(GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) held_.copy_frames();
  // Downstream cannot answer for caps that it has not had. Upstream is told to ask again.
  const bool is_early = GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION && holds_caps();
  owes_allocation_ = owes_allocation_ || is_early;
  return !is_early;
}

GstFlowReturn HeldInput::receive(BufferRef buffer) {
  const RedactSettings settings = settings_.get();
  const HeldFrame& frame = held_.push(std::move(buffer), static_cast<Time>(settings.hold));
  record_->set(settings, 0, nullptr);
  record_->read_metas(frame);
  const GstFlowReturn flow = release(false);
  held_.spare_bounded_pool();
  return flow;
}

GstFlowReturn HeldInput::receive(EventRef event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  const auto send = [&] { return base_event_(pad_, GST_OBJECT_CAST(element_), event.release()); };
  if (!GST_EVENT_IS_SERIALIZED(event.get())) return send();
  if (type == GST_EVENT_FLUSH_STOP) {
    record_->flush();
    const GstFlowReturn flow = send();
    pass_on(held_.flush());
    return flow;
  }
  if (ends_a_stretch(type)) {
    // No frame is left to tell upstream of a failure, and the end must not go on as if there were
    // none.
    const GstFlowReturn flow = Filter::of(element_).flow_of([&] { return release(true); });
    if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
      GST_ELEMENT_FLOW_ERROR(element_, flow);
    if (flow != GST_FLOW_OK) pass_on(held_.flush());
    return send();
  }
  held_.observe(pad_, event.get());
  held_.hold(without_pictures(std::move(event)));
  if (type == GST_EVENT_GAP) {
    held_.push(nullptr, static_cast<Time>(settings_.get().hold));
    const GstFlowReturn flow = release(false);
    return flow == GST_FLOW_EOS ? GST_FLOW_OK : flow;
  }
  return held_.frames().empty() ? pass_on(held_.take_events()) : GST_FLOW_OK;
}

GstFlowReturn HeldInput::release(bool draining) {
  std::deque<HeldFrame>& frames = held_.frames();
  while (!frames.empty()) {
    HeldFrame& oldest = frames.front();
    GstFlowReturn flow = pass_on(std::exchange(oldest.events, {}));
    if (flow == GST_FLOW_FLUSHING || flow == GST_FLOW_NOT_NEGOTIATED) return flow;
    now_ = settings_.get();
    const ObjectRef<GstPad> detections = detections_pad();
    record_->set(now_, look_ahead_for(now_, detections != nullptr), detections.get());
    findings_ = record_->find(frames, draining);
    if (!findings_) return GST_FLOW_OK;
    BufferRef buffer = held_.pop().buffer;
    flow = buffer ? base_chain_(pad_, GST_OBJECT_CAST(element_), buffer.release()) : GST_FLOW_OK;
    findings_.reset();
    if (flow != GST_FLOW_OK) return flow;
  }
  pass_on(held_.take_events());
  return GST_FLOW_OK;
}

/// Returns the first failure.
GstFlowReturn HeldInput::pass_on(std::vector<EventRef> events) {
  GstFlowReturn flow = GST_FLOW_OK;
  for (EventRef& event : events) {
    const GstFlowReturn own = base_event_(pad_, GST_OBJECT_CAST(element_), event.release());
    if (flow == GST_FLOW_OK) flow = own;
  }
  if (owes_allocation_ && !holds_caps()) {
    owes_allocation_ = false;
    gst_pad_push_event(pad_, gst_event_new_reconfigure());
  }
  return flow;
}

}  // namespace cudaops
