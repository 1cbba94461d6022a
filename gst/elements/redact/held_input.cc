#include "elements/redact/held_input.h"

#include <utility>

namespace cudaops {
namespace {

/// The same event, but for any cover art, previews and attachments in its tags. A file's cover
/// picture may be a frame of it, from before anything was hidden.
EventRef without_pictures(EventRef event) {
  if (GST_EVENT_TYPE(event.get()) != GST_EVENT_TAG) return event;
  GstTagList* tags = parsed(gst_event_parse_tag, event.get());
  GstTagList* kept = gst_tag_list_copy(tags);
  for (int i = 0; i < gst_tag_list_n_tags(tags); ++i) {
    const char* name = gst_tag_list_nth_tag_name(tags, i);
    // Whatever it is called, since a private tag may hold a picture too.
    const GType type = gst_tag_get_type(name);
    if (type == GST_TYPE_SAMPLE || type == GST_TYPE_BUFFER) gst_tag_list_remove_tag(kept, name);
  }
  EventRef cleaned(gst_event_new_tag(kept));
  gst_event_set_seqnum(cleaned.get(), gst_event_get_seqnum(event.get()));
  return cleaned;
}

/// Gives upstream its buffer back.
void hold_copy(HeldFrame& frame) {
  if (BufferRef copy = frame.buffer ? copy_of(frame.buffer.get()) : nullptr)
    frame.buffer = std::move(copy);
}

Time look_ahead_for(const RedactSettings& settings, bool has_pad) {
  return has_pad || !settings.require_source ? static_cast<Time>(settings.look_ahead) : 0;
}

}  // namespace

void HeldInput::reset() {
  clock_ = {};
  frames_.clear();
  events_.clear();
  record_.emplace(filter_.element(), side_pads_, now_);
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

bool HeldInput::holds_caps() const {
  const auto has_caps = [](const std::vector<EventRef>& events) {
    return std::ranges::any_of(events, [](const EventRef& event) {
      return GST_EVENT_TYPE(event.get()) == GST_EVENT_CAPS;
    });
  };
  return has_caps(events_) || std::ranges::any_of(frames_, has_caps, &HeldFrame::events);
}

bool HeldInput::admits(GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) std::ranges::for_each(frames_, hold_copy);
  // Downstream cannot answer for caps that it has not had. Upstream is told to ask again.
  const bool is_early = GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION && holds_caps();
  owes_allocation_ = owes_allocation_ || is_early;
  return !is_early;
}

const HeldFrame& HeldInput::hold(BufferRef buffer) {
  now_ = settings_.get();
  return frames_.emplace_back(
      clock_.next(std::move(events_), std::move(buffer), static_cast<Time>(now_.hold)));
}

GstFlowReturn HeldInput::receive(BufferRef buffer) {
  record_->read_metas(hold(std::move(buffer)));
  const GstFlowReturn flow = release(false);
  // Its pool might otherwise have no buffer for the frames that it awaits.
  if (!frames_.empty() && frames_.back().buffer && holds_bounded_pool(frames_.back().buffer.get()))
    hold_copy(frames_.back());
  return flow;
}

GstFlowReturn HeldInput::receive(EventRef event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  const auto send = [&] { return filter_.Filter::sink_event(event.release()); };
  if (!GST_EVENT_IS_SERIALIZED(event.get())) return send();
  if (type == GST_EVENT_FLUSH_STOP) {
    record_->flush();
    const GstFlowReturn flow = send();
    drop_frames();
    return flow;
  }
  if (type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE ||
      type == GST_EVENT_STREAM_GROUP_DONE) {
    // No frame follows for a while, or ever, to tell upstream of a failure. The end must not go on
    // as if there were none.
    const GstFlowReturn flow = filter_.flow_of([&] { return release(true); });
    if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
      GST_ELEMENT_FLOW_ERROR(filter_.element(), flow);
    if (flow != GST_FLOW_OK) drop_frames();
    return send();
  }
  clock_.observe(filter_.sink_pad(), event.get());
  events_.push_back(without_pictures(std::move(event)));
  if (type != GST_EVENT_GAP) return frames_.empty() ? pass_on(std::move(events_)) : GST_FLOW_OK;
  hold(nullptr);
  const GstFlowReturn flow = release(false);
  return flow == GST_FLOW_EOS ? GST_FLOW_OK : flow;
}

GstFlowReturn HeldInput::release(bool draining) {
  while (!frames_.empty()) {
    GstFlowReturn flow = pass_on(std::move(frames_.front().events));
    if (flow == GST_FLOW_FLUSHING || flow == GST_FLOW_NOT_NEGOTIATED) return flow;
    now_ = settings_.get();
    const ObjectRef<GstPad> pad = detections_pad();
    findings_ = record_->find(frames_, draining, look_ahead_for(now_, pad != nullptr), pad.get());
    if (!findings_) return GST_FLOW_OK;
    clock_.note_leaving(frames_.front());
    BufferRef buffer = std::move(frames_.front().buffer);
    frames_.pop_front();
    flow = buffer ? filter_.Filter::chain(buffer.release()) : GST_FLOW_OK;
    findings_.reset();
    if (flow != GST_FLOW_OK) return flow;
  }
  pass_on(std::move(events_));
  return GST_FLOW_OK;
}

/// Passes on the events that must outlast a flush.
void HeldInput::drop_frames() {
  std::vector<EventRef> kept;
  frames_.push_back({std::move(events_)});
  for (HeldFrame& frame : std::exchange(frames_, {})) {
    for (EventRef& event : frame.events) {
      if (GST_EVENT_IS_STICKY(event.get()) && GST_EVENT_TYPE(event.get()) != GST_EVENT_SEGMENT)
        kept.push_back(std::move(event));
    }
  }
  clock_.flush();
  pass_on(std::move(kept));
}

/// Returns the first failure.
GstFlowReturn HeldInput::pass_on(std::vector<EventRef> events) {
  GstFlowReturn flow = GST_FLOW_OK;
  for (EventRef& event : events) {
    const GstFlowReturn own = filter_.Filter::sink_event(event.release());
    if (flow == GST_FLOW_OK) flow = own;
  }
  if (owes_allocation_ && !holds_caps()) {
    owes_allocation_ = false;
    gst_pad_push_event(filter_.sink_pad(), gst_event_new_reconfigure());
  }
  return flow;
}

}  // namespace cudaops
