// The caps, tags and events of a Converter. frames.cc has its frames.
#include "elements/resize/converter.h"

#include "elements/resize/output_caps.h"

namespace cudaops::resize {
namespace {

/// From the caps themselves, since GStreamer guesses by the height from 1.26.
ChromaSite site_of(const GstCaps* caps, const Format& format) {
  const char* name = gst_structure_get_string(gst_caps_get_structure(caps, 0), "chroma-site");
  int site =
      name != nullptr ? gst_video_chroma_site_from_string(name) : GST_VIDEO_CHROMA_SITE_UNKNOWN;
  if (site == GST_VIDEO_CHROMA_SITE_UNKNOWN) site = GST_VIDEO_CHROMA_SITE_H_COSITED;
  return {format.chroma.x > 0 && (site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0,
          format.chroma.y > 0 && (site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0};
}

bool takes_cuda_memory(const GstCaps* caps) {
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    if (has_cuda_feature(caps, i)) return true;
  }
  return false;
}

}  // namespace

Converter::State::State(GstCaps* input, GstCaps* output, DeviceContext& device, bool heeds_sites)
    : from(parse_video_caps(input, "sink")),
      to(parse_video_caps(output, "src")),
      from_site(heeds_sites ? std::optional(site_of(input, from.shape.format)) : std::nullopt),
      to_site(heeds_sites ? site_of(output, to.shape.format) : ChromaSite()),
      from_cuda(has_cuda_feature(input)),
      to_cuda(has_cuda_feature(output)),
      same_codes(from.shape.format == to.shape.format && from.shape.coding == to.shape.coding &&
                 from.space == to.space && from_site.value_or(to_site) == to_site),
      writer(device) {}

CapsRef Converter::transform_caps(GstPadDirection direction, GstCaps* caps,
                                  GstCaps* /*filter*/) const {
  return resizes_ ? with_any_size(caps, direction, settings_.get().frames())
                  : with_any_colour(caps);
}

/// The caps' light levels are true only without an exposure.
bool Converter::keeps_light(const Settings& settings) const {
  return !settings.exposes() && !gst_object_has_active_control_bindings(GST_OBJECT_CAST(element()));
}

GstCaps* Converter::fixate_caps(GstPadDirection /*direction*/, GstCaps* input, GstCaps* possible) {
  const bool light = keeps_light(request_.settings);
  negotiated_ = {choose_output(input, CapsRef(possible).get(), light, resizes_, doubles_rate()),
                 request_.cutout, request_.settings.frames(), doubles_rate(), light};
  GstCaps* output = gst_caps_copy(negotiated_.open.get());
  if (gst_caps_is_empty(output)) return output;
  const auto [width, height] = size_within(gst_caps_get_structure(output, 0), request_.cutout);
  gst_caps_set_simple(output, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, nullptr);
  state_implied_matrix(input, output);
  return gst_caps_fixate(output);
}

gboolean Converter::propose_allocation(GstQuery* decided, GstQuery* query) {
  GstCaps* input = parsed(gst_query_parse_allocation, query);
  const CapsRef output(gst_pad_get_current_caps(src_pad()));
  if (input == nullptr || !output || gst_caps_is_equal(input, output.get())) {
    const gboolean answered = Filter::propose_allocation(decided, query);
    if (!resizes_) return answered;
  } else {
    // What downstream offers is for other frames.
    propose_input_pool(sink_pad(), query, host_allocator().get(), held_inputs());
  }
  if (!gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr)) {
    has_offered_video_meta_ = true;
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  }
  if (resizes_) gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, nullptr);
  return TRUE;
}

/// A pan or a zoom into a fixed size must not negotiate for each frame.
bool Converter::needs_other_caps() {
  if (request_.settings.frames() != negotiated_.frames || doubles_rate() != negotiated_.doubles ||
      keeps_light(request_.settings) != negotiated_.keeps_light)
    return true;
  if (std::exchange(negotiated_.cutout, request_.cutout) == request_.cutout) return false;
  return gst_caps_is_empty(negotiated_.open.get()) ||
         size_within(gst_caps_get_structure(negotiated_.open.get(), 0), request_.cutout) !=
             Size{state_->to.shape.width, state_->to.shape.height};
}

/// GStreamer would say no more than "not negotiated".
void Converter::check_downstream(GstCaps* input) const {
  const CapsRef ours(gst_caps_intersect_full(
      transform_caps(GST_PAD_SINK, input, nullptr).get(),
      CapsRef(gst_pad_get_pad_template_caps(src_pad())).get(), GST_CAPS_INTERSECT_FIRST));
  const CapsRef theirs(gst_pad_peer_query_caps(src_pad(), nullptr));
  if (gst_caps_is_empty(ours.get()) || gst_caps_can_intersect(ours.get(), theirs.get())) return;
  // NVDEC in a decodebin offers CUDA memory before it is linked, and system memory if that is
  // refused.
  const std::string why = text("Downstream ", clash(ours.get(), theirs.get()), ".");
  if (!resizes_ && has_cuda_feature(input) && !takes_cuda_memory(theirs.get())) {
    CUDAOPS_DEBUG(element(), why);
    return;
  }
  throw Error(GST_CORE_ERROR_NEGOTIATION, why);
}

void Converter::configure(GstCaps* caps) {
  const State& state = state_.emplace(caps, output_caps(), device(), resizes_);
  if (!on_device_) on_device_.emplace(device());
  CUDAOPS_DEBUG(element(), "giving ", take_string(gst_caps_to_string(output_caps())),
                state.from.space.transfer == Transfer::kPq
                    ? text("; by its caps the source's peak is ", state.from.pq_peak, " cd/m2")
                    : "");
  constexpr GstClockTime kUsualFrame = 40 * GST_MSECOND;
  const GstVideoInfo& info = state.from.info;
  const GstClockTime frame =
      info.fps_n > 0 ? gst_util_uint64_scale_int_ceil(GST_SECOND, info.fps_d, info.fps_n)
                     : kUsualFrame;
  const GstClockTime latency =
      state.from.shape.interlaced && !state.to.shape.interlaced ? frame : 0;
  if (latency_.exchange(latency) != latency) announce_latency(element());
}

void Converter::conclude() {
  if (gst_pad_is_active(src_pad())) push_waiting();
}

void Converter::release_device() {
  waiting_.reset();
  second_field_.reset();
  on_device_.reset();
}

void Converter::stop() {
  negotiated_ = {};
  tags_ = {};
  sent_orientation_ = {};
  metas_ = {};
  latency_ = 0;
  set_has_unstated_geometry(element(), false);
}

/// Without a frame, a crop that leaves nothing is let pass: a crop meta may yet make room for it.
Request Converter::request_for(const VideoStream& stream, GstBuffer* frame) const {
  const Settings settings = settings_.get();
  const Orientation tag = tags_.orientation();
  FrameShape stored = frame_shape_of(stream, tag);
  Rect shown = stream.shape.bounds();
  if (resizes_ && frame != nullptr) {
    const CroppedFrame cropped = cropped_frame_of(frame, stream, "sink");
    stored.width = cropped.width;
    stored.height = cropped.height;
    shown = cropped.shown;
  }
  Rect crop{shown.left + settings.crop_left, shown.top + settings.crop_top,
            shown.right - settings.crop_right, shown.bottom - settings.crop_bottom};
  if (crop.empty() && frame != nullptr) {
    throw Error(GST_LIBRARY_ERROR_SETTINGS, "The crop leaves nothing of the ", shown.width(), "x",
                shown.height(), " picture: crop-left=", settings.crop_left,
                " crop-right=", settings.crop_right, " crop-top=", settings.crop_top,
                " crop-bottom=", settings.crop_bottom, ".");
  }
  const Orientation rotation =
      settings.direction == GST_VIDEO_ORIENTATION_AUTO ? tag : orientation_of(settings.direction);
  // A tag that undid a rotation which was asked for would be of use to no one.
  return {settings,
          stored,
          {crop.empty() ? shown : crop, rotation, stored.pixel_aspect},
          tag.rotates() ? rotation.inverse().then(tag) : tag};
}

GstFlowReturn Converter::sink_event(GstEvent* raw) {
  EventRef event(raw);
  if (GST_EVENT_IS_SERIALIZED(raw)) {
    const bool is_end = GST_EVENT_TYPE(raw) == GST_EVENT_EOS;
    const GstFlowReturn flow = flow_of([&] { return receive(event); });
    // No frame is left to tell upstream of it.
    if (is_end && flow == GST_FLOW_NOT_NEGOTIATED) GST_ELEMENT_FLOW_ERROR(element(), flow);
  }
  return Filter::sink_event(event.release());
}

/// It may replace the event. Returns what downstream has said to a frame that was waiting.
GstFlowReturn Converter::receive(EventRef& event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  if (type == GST_EVENT_FLUSH_STOP) {
    waiting_.reset();
    second_field_.reset();
    if (on_device_) on_device_->exposure.forget();
  }
  const Orientation before = tags_.orientation();
  tags_.observe(sink_pad(), event.get());
  // The event holds even if the frame that waits is refused, as a tee goes on feeding a branch that
  // fails.
  const GstFlowReturn flow = flow_of([&] {
    // Parsers send bit rates at any time, and a frame is better made with the next one.
    if (type != GST_EVENT_TAG || tags_.orientation() != before) push_waiting();
    return GST_FLOW_OK;
  });
  const bool follows_on = type == GST_EVENT_TAG || type == GST_EVENT_CUSTOM_DOWNSTREAM;
  if (on_device_ && !follows_on) on_device_->deinterlacer.forget();

  if (type == GST_EVENT_TAG && resizes_) {
    if (!waiting_) sent_orientation_ = request_for({}, nullptr).remaining;
    event = with_orientation(std::move(event), sent_orientation_);
  }
  if (type != GST_EVENT_CAPS) return flow;
  GstCaps* input = parsed(gst_event_parse_caps, event.get());
  feeds_detections_.reset();
  has_had_fields_ =
      g_strcmp0(gst_structure_get_string(gst_caps_get_structure(input, 0), "interlace-mode"),
                "interleaved") == 0;
  request_ = request_for(parse_video_size(input, "sink"), nullptr);
  check_downstream(input);
  return flow;
}

void Converter::send_tags() {
  sent_orientation_ = request_.remaining;
  for (guint i = 0; GstEvent* tags = gst_pad_get_sticky_event(sink_pad(), GST_EVENT_TAG, i); ++i)
    gst_pad_push_event(src_pad(), with_orientation(EventRef(tags), sent_orientation_).release());
}

GstFlowReturn Converter::submit_input_buffer(gboolean is_discont, GstBuffer* buffer) {
  BufferRef frame(buffer);
  return flow_of([&] {
    receive(buffer);
    return Filter::submit_input_buffer(is_discont, frame.release());
  });
}

/// It asks for new caps if the frame needs them.
void Converter::receive(GstBuffer* frame) {
  if (!state_ || is_empty_gap(frame)) return;
  if (const auto position = stream_time(segment(), GST_BUFFER_PTS(frame)); position >= 0)
    gst_object_sync_values(GST_OBJECT_CAST(element()), *position);
  request_ = request_for(state_->from, frame);
  has_had_fields_ = has_had_fields_ || shape_of(frame, state_->from).interlaced;
  if (resizes_ && request_.remaining != sent_orientation_) {
    push_waiting();
    send_tags();
  }
  if (needs_other_caps()) gst_pad_mark_reconfigure(src_pad());
  if (!gst_pad_needs_reconfigure(src_pad())) return;
  push_waiting();
  feeds_detections_.reset();
}

bool Converter::feeds_detections() {
  const auto takes_detections = [](const auto& pad) {
    const ObjectRef<GstElement> owner(gst_pad_get_parent_element(pad.get()));
    return owner && gst_element_get_pad_template(owner.get(), "detections") != nullptr;
  };
  if (!feeds_detections_)
    feeds_detections_ = std::ranges::any_of(pads_fed_by(src_pad()), takes_detections);
  return *feeds_detections_;
}

}  // namespace cudaops::resize
