#include "base/video_filter.h"

namespace cudaops {
namespace {

/// Opaque, as the frame's own alpha could show a shape too.
Pass black_out(const VideoStream& video) {
  return {.items = {{solid_source(0, colour_space_of({}), 1), video.shape.bounds()}},
          .resampling = Resampling{}};
}

/// The children are the sink pads, so that gst-launch can set `layer_0::xpos`.
void init_child_proxy(void* g_interface, void* /*data*/) {
  auto* proxy = static_cast<GstChildProxyInterface*>(g_interface);
  proxy->get_children_count = [](GstChildProxy* self) {
    GST_OBJECT_LOCK(self);
    const guint count = GST_ELEMENT_CAST(self)->numsinkpads - 1;
    GST_OBJECT_UNLOCK(self);
    return count;
  };
  proxy->get_child_by_index = [](GstChildProxy* self, guint index) {
    GST_OBJECT_LOCK(self);
    auto* pad =
        static_cast<GObject*>(g_list_nth_data(GST_ELEMENT_CAST(self)->sinkpads->next, index));
    ObjectRef<GObject> child = share_object(pad);
    GST_OBJECT_UNLOCK(self);
    return child.release();
  };
}

}  // namespace

VideoFilter::VideoFilter(GstElement* element) : Filter(element), side_pads_(*this, *this) {
  g_signal_connect(element, "notify::latency", G_CALLBACK(announce_latency), nullptr);
}

GType VideoFilter::type() {
  return register_class({.name = "GstCudaOpsVideoFilter",
                         .parent = Filter::type(),
                         .init_class = init_class,
                         .implements = GST_TYPE_CHILD_PROXY,
                         .init_interface = init_child_proxy},
                        G_TYPE_FLAG_ABSTRACT);
}

void VideoFilter::init_class(void* klass) {
  const Properties<PadSourceSettings> add(
      klass, [](void* self) { return &of<VideoFilter>(self).side_pads_.settings(); });
  add.number(
      &PadSourceSettings::latency, "latency", "Latency",
      "When either side is live, the most that a late mask or layer may delay a frame, in "
      "nanoseconds. The default is 250 ms while a required pad's stream is live, and otherwise 0",
      0, G_MAXUINT64, GST_CLOCK_TIME_NONE);
  auto* element = GST_ELEMENT_CLASS(klass);
  element->request_new_pad = [](auto* self, GstPadTemplate* kind, const char* name, auto*) {
    return of<VideoFilter>(self).side_pads_.pads().request(kind, name);
  };
  element->release_pad = [](GstElement* self, GstPad* pad) {
    of<VideoFilter>(self).side_pads_.pads().release(pad);
  };
}

void add_request_pad(void* element_class, const char* name, GType pad_type, GstCaps* caps) {
  gst_element_class_add_pad_template(
      GST_ELEMENT_CLASS(element_class),
      gst_pad_template_new_with_gtype(name, GST_PAD_SINK, GST_PAD_REQUEST,
                                      caps != nullptr ? caps : video_caps().get(), pad_type));
}

GstStateChangeReturn VideoFilter::change_state(GstStateChange change) {
  // Before chaining up, which waits for the main stream's thread.
  side_pads_.pads().update_main_state([&](MainState& main) {
    main.playing = GST_STATE_TRANSITION_NEXT(change) == GST_STATE_PLAYING;
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY) main.flushing = true;
  });
  return Filter::change_state(change);
}

gboolean VideoFilter::src_event(GstEvent* event) {
  const bool seek = GST_EVENT_TYPE(event) == GST_EVENT_SEEK;
  const guint32 seqnum = gst_event_get_seqnum(event);
  if (seek) side_pads_.expect_seek(event);
  const gboolean handled = Filter::src_event(event);
  if (seek && !handled) side_pads_.cancel_seek(seqnum);
  return handled;
}

void VideoFilter::observe(GstEvent* event) {
  if (GST_EVENT_IS_SERIALIZED(event)) tags_.observe(sink_pad(), event);
  side_pads_.observe(event);
}

void VideoFilter::start() {
  tags_ = {};
  side_pads_.reset();
  // Now, so that side pads that negotiate before the main one can be offered pinned memory.
  choose_device(true);
}

void VideoFilter::configure(GstCaps* caps) { state_.emplace(caps, device()); }

BufferRef VideoFilter::process(BufferRef buffer) {
  const MainFrame frame{buffer.get(), state_->video, tags_.orientation()};
  if (is_empty_gap(frame.buffer)) {
    side_pads_.skip_gap(GST_BUFFER_PTS(frame.buffer),
                        frame_duration(frame.buffer, frame.video.info));
    return buffer;
  }
  check_frame(frame.buffer, frame.video, "sink");
  side_pads_.begin_frame(frame);
  std::vector<SideFrame> side_frames;
  const Verdict verdict = side_pads_.select(side_frames);
  if (verdict == Verdict::kDrop) return nullptr;
  const Drawing drawing = verdict == Verdict::kBlack ? drawing_of(black_out(frame.video), frame)
                                                     : prepare(frame, side_frames);
  if (drawing.damage.empty()) return buffer;
  state_->writer.set_must_complete(has_unsynced_consumer());
  return state_->writer.edit(std::move(buffer), frame.video, drawing);
}

Drawing VideoFilter::drawing_of(Pass pass, const MainFrame& frame) {
  std::vector<Rect> damage = damage_of(pass, frame.video.shape.bounds());
  return {std::move(damage), [this, pass = std::move(pass)](Job& job, const Target& target) {
            renderer().render(job, target, pass);
          }};
}

}  // namespace cudaops
