// The GObject side of VideoFilter.
#include "base/video_filter.h"

namespace cudaops {
namespace {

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
}  // namespace cudaops

G_DEFINE_ABSTRACT_TYPE_WITH_CODE(GstCudaOpsVideoFilter, gst_cuda_ops_video_filter,
                                 gst_cuda_ops_filter_get_type(),
                                 G_IMPLEMENT_INTERFACE(GST_TYPE_CHILD_PROXY,
                                                       cudaops::init_child_proxy))

namespace cudaops {
namespace {

GstBaseTransformClass* filter_class() {
  return GST_BASE_TRANSFORM_CLASS(gst_cuda_ops_video_filter_parent_class);
}

GstStateChangeReturn tell_pads_of_state(GstElement* self, GstStateChange change) {
  // Before chaining up, which waits for the main stream's thread.
  VideoFilter::of(self).side_pads().pads().update_main_state([&](MainState& main) {
    main.playing = GST_STATE_TRANSITION_NEXT(change) == GST_STATE_PLAYING;
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY) main.flushing = true;
  });
  return GST_ELEMENT_CLASS(filter_class())->change_state(self, change);
}

gboolean note_seek(GstBaseTransform* self, GstEvent* event) {
  const bool seek = GST_EVENT_TYPE(event) == GST_EVENT_SEEK;
  const guint32 seqnum = gst_event_get_seqnum(event);
  if (seek) VideoFilter::of(self).side_pads().expect_seek(event);
  const gboolean handled = filter_class()->src_event(self, event);
  if (seek && !handled) VideoFilter::of(self).side_pads().cancel_seek(seqnum);
  return handled;
}

gboolean add_own_latency(GstBaseTransform* self, GstPadDirection direction, GstQuery* query) {
  if (!filter_class()->query(self, direction, query)) return FALSE;
  if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY && direction == GST_PAD_SRC) {
    VideoFilter::of(self).side_pads().add_latency(query);
  }
  return TRUE;
}

Guarded<PadSourceSettings>& pad_source_settings_of(GObject* self) {
  return VideoFilter::of(self).side_pads().settings();
}

}  // namespace

void add_video_filter_pads(void* element_class, const char* name_template, GType pad_type,
                           GstCaps* other_sink_caps) {
  const CapsRef caps = video_caps();
  add_main_pads(element_class, caps.get(), other_sink_caps);
  gst_element_class_add_pad_template(
      GST_ELEMENT_CLASS(element_class),
      gst_pad_template_new_with_gtype(name_template, GST_PAD_SINK, GST_PAD_REQUEST, caps.get(),
                                      pad_type));
}

}  // namespace cudaops

static void gst_cuda_ops_video_filter_class_init(GstCudaOpsVideoFilterClass* klass) {
  using namespace cudaops;
  install_properties<PadSourceSettings, pad_source_settings_of>(
      klass,
      {{&PadSourceSettings::latency,
        g_param_spec_uint64("latency", "Latency",
                            "When either side is live, the most that a late mask or layer may "
                            "delay a frame, in nanoseconds. The default is 250 ms while a required "
                            "pad's stream is live, and otherwise 0",
                            0, G_MAXUINT64, GST_CLOCK_TIME_NONE, kAnyTime)}});

  auto* element = GST_ELEMENT_CLASS(klass);
  element->change_state = tell_pads_of_state;
  element->request_new_pad = [](GstElement* self, GstPadTemplate* pad_template, const gchar* name,
                                const GstCaps*) {
    return VideoFilter::of(self).side_pads().pads().request(pad_template, name);
  };
  element->release_pad = [](GstElement* self, GstPad* pad) {
    VideoFilter::of(self).side_pads().pads().release(pad);
  };
  klass->src_event = note_seek;
  klass->query = add_own_latency;
}

static void gst_cuda_ops_video_filter_init(GstCudaOpsVideoFilter* self) {
  g_signal_connect(self, "notify::latency", G_CALLBACK(cudaops::announce_latency), nullptr);
}
