// The functions of Filter that GStreamer calls.
#include <utility>

#include "base/filter.h"
#include "memory/pools.h"

namespace cudaops {
namespace {

struct FilterInstance {
  GstBaseTransform parent;
  Filter* filter;  ///< Made by the final class's init; deleted by this one.
};

GstBaseTransformClass* base() {
  static void* const klass = g_type_class_ref(GST_TYPE_BASE_TRANSFORM);
  return static_cast<GstBaseTransformClass*>(klass);
}

template <auto kMethod>
constexpr auto kForward =
    [](auto* self, auto... args) { return (Filter::of(self).*kMethod)(args...); };

template <auto kMethod>
constexpr auto kForwardFromPad =
    [](GstPad*, GstObject* self, auto* data) { return (Filter::of(self).*kMethod)(data); };

/// A pad opens before the element is started. An upstream that is already running must wait.
gboolean activate_sink(GstPad* pad, GstObject* /*element*/) {
  GST_PAD_STREAM_LOCK(pad);
  const gboolean is_active = gst_pad_activate_mode(pad, GST_PAD_MODE_PUSH, TRUE);
  GST_PAD_STREAM_UNLOCK(pad);
  return is_active;
}

}  // namespace

Filter::Filter(GstElement* element)
    : transform_(GST_BASE_TRANSFORM_CAST(element)),
      base_chain_(GST_PAD_CHAINFUNC(sink_pad())),
      gpu_context_(element) {
  gst_pad_set_chain_function(sink_pad(), kForwardFromPad<&Filter::chain>);
  gst_pad_set_event_full_function(sink_pad(), kForwardFromPad<&Filter::sink_event>);
  gst_pad_set_activate_function(sink_pad(), activate_sink);
}

GType Filter::type() {
  return register_class({.name = "GstCudaOpsFilter",
                         .parent = GST_TYPE_BASE_TRANSFORM,
                         .init_class = init_class,
                         .instance_size = sizeof(FilterInstance)},
                        G_TYPE_FLAG_ABSTRACT);
}

Filter*& Filter::slot_of(void* element) { return static_cast<FilterInstance*>(element)->filter; }

GstStateChangeReturn Filter::change_state(GstStateChange change) {
  const GstStateChangeReturn result = GST_ELEMENT_CLASS(base())->change_state(element(), change);
  if (change == GST_STATE_CHANGE_READY_TO_NULL) gpu_context_.close();
  return result;
}

GstFlowReturn Filter::chain(GstBuffer* buffer) {
  return base_chain_(sink_pad(), GST_OBJECT_CAST(transform_), buffer);
}

GstFlowReturn Filter::sink_event(GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  error_boundary_.run(element(), [&] {
    observe(event);
    if (type == GST_EVENT_EOS || type == GST_EVENT_FLUSH_STOP) drain();
  });
  if (type == GST_EVENT_FLUSH_STOP) error_boundary_.rearm();
  if (base()->sink_event(transform_, event)) return GST_FLOW_OK;

  // The base class can only say no, which upstream takes for an error even in a flush or a stop.
  GST_OBJECT_LOCK(src_pad());
  const bool flushing = GST_PAD_IS_FLUSHING(src_pad());
  const bool has_ended = GST_PAD_IS_EOS(src_pad());
  GST_OBJECT_UNLOCK(src_pad());
  if (flushing) return GST_FLOW_FLUSHING;
  if (has_ended) return GST_FLOW_OK;
  return type == GST_EVENT_CAPS ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
}

gboolean Filter::src_event(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_RECONFIGURE) reader_may_have_changed_ = true;
  return base()->src_event(transform_, event);
}

gboolean Filter::query(GstPadDirection direction, GstQuery* query) {
  // Unlike events, these reach a pad that has stopped, and would use the device as it goes.
  if (GST_QUERY_IS_SERIALIZED(query) && !gst_pad_is_active(sink_pad())) return FALSE;
  if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT && gpu_context_.answer(query)) return TRUE;
  if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) error_boundary_.run(element(), [&] { drain(); });
  if (!base()->query(transform_, direction, query)) return FALSE;
  if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY && direction == GST_PAD_SRC)
    add_own_latency(query);
  return TRUE;
}

gboolean Filter::propose_allocation(GstQuery* decided, GstQuery* query) {
  const bool answered = base()->propose_allocation(transform_, decided, query);
  const ObjectRef<GstAllocator> allocator = host_allocator();
  const guint held = held_inputs();
  propose_input_pool(sink_pad(), query, allocator.get(), held, reads_crop_meta());
  return answered || allocator || held > 0;
}

CapsRef Filter::transform_caps(GstPadDirection /*direction*/, GstCaps* caps,
                               GstCaps* /*filter*/) const {
  return CapsRef(gst_caps_ref(caps));
}

GstCaps* Filter::fixate_caps(GstPadDirection direction, GstCaps* caps, GstCaps* other) {
  return base()->fixate_caps(transform_, direction, caps, other);
}

GstFlowReturn Filter::submit_input_buffer(gboolean is_discont, GstBuffer* buffer) {
  return base()->submit_input_buffer(transform_, is_discont, buffer);
}

GstFlowReturn Filter::generate_output(GstBuffer** output) {
  BufferRef input(std::exchange(queued_buffer(), nullptr));
  if (!input) return GST_FLOW_OK;
  return flow_of([&] {
    *output = handle_buffer(std::move(input)).release();
    return *output != nullptr ? GST_FLOW_OK : GST_BASE_TRANSFORM_FLOW_DROPPED;
  });
}

void Filter::init_class(void* klass) {
  G_OBJECT_CLASS(klass)->constructed = [](GObject* self) {
    G_OBJECT_CLASS(base())->constructed(self);
    set_defaults(self);
  };
  G_OBJECT_CLASS(klass)->finalize = [](GObject* self) {
    delete &of(self);
    G_OBJECT_CLASS(base())->finalize(self);
  };
  GST_ELEMENT_CLASS(klass)->change_state = kForward<&Filter::change_state>;
  GST_ELEMENT_CLASS(klass)->set_context = [](GstElement* self, GstContext* context) {
    of(self).gpu_context_.set_context(context, of(self).settings_.get().device_id);
    GST_ELEMENT_CLASS(base())->set_context(self, context);
  };

  // With no transform function the base class negotiates as for a pass-through: it forwards
  // allocation queries and makes no pool. generate_output does the rest.
  auto* calls = GST_BASE_TRANSFORM_CLASS(klass);
  calls->start = [](GstBaseTransform* self) -> gboolean {
    of(self).error_boundary_.rearm();
    return of(self).error_boundary_.run(&self->element, [&] { of(self).handle_start(); });
  };
  calls->stop = [](GstBaseTransform* self) -> gboolean {
    return of(self).error_boundary_.run(&self->element, [&] { of(self).handle_stop(); });
  };
  calls->set_caps = [](GstBaseTransform* self, GstCaps* in, GstCaps* out) -> gboolean {
    return of(self).error_boundary_.run(&self->element, [&] { of(self).handle_caps(in, out); });
  };
  calls->transform_caps = [](auto* self, GstPadDirection direction, GstCaps* caps,
                             GstCaps* filter) {
    CapsRef other = of(self).transform_caps(direction, caps, filter);
    if (filter == nullptr) return other.release();
    return gst_caps_intersect_full(filter, other.get(), GST_CAPS_INTERSECT_FIRST);
  };
  calls->fixate_caps = kForward<&Filter::fixate_caps>;
  calls->src_event = kForward<&Filter::src_event>;
  calls->query = kForward<&Filter::query>;
  calls->propose_allocation = kForward<&Filter::propose_allocation>;
  calls->submit_input_buffer = kForward<&Filter::submit_input_buffer>;
  calls->generate_output = kForward<&Filter::generate_output>;

  const GType backend = register_enum("GstCudaOpsBackend",
                                      {{"auto", "CUDA for video if a GPU is usable, else the CPU"},
                                       {"cuda", "CUDA; an error if no GPU is usable"},
                                       {"cpu", "The CPU"}});
  using S = FilterSettings;
  const auto add = properties_of(klass, &Filter::settings_);
  add.choice(&S::backend, "backend", "Back end", "Where the work runs", backend, {}, kWhileStopped);
  add.choice(&S::active_backend, "active-backend", "Active back end",
             "Where the work is running: cuda or cpu once negotiated, auto until then", backend, {},
             kReadOnly);
  add.number(&S::device_id, "cuda-device-id", "CUDA device ID",
             "The GPU to use; -1 follows the pipeline's CUDA context", -1, G_MAXINT, -1,
             kWhileStopped);
  add.number(&S::threads, "n-threads", "Threads",
             "CPU threads to use, 0 for one a core up to 8. Results do not depend on it", 0,
             G_MAXINT, 0);
}

void announce_latency(GstElement* element) {
  gst_element_post_message(element, gst_message_new_latency(GST_OBJECT_CAST(element)));
}

void add_latency(GstQuery* query, GstClockTime own) {
  gboolean live = FALSE;
  GstClockTime least = 0;
  GstClockTime most = 0;
  gst_query_parse_latency(query, &live, &least, &most);
  gst_query_set_latency(query, live, least + own,
                        GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
}

void describe_element(void* element_class, const char* name, const char* long_name,
                      const char* classification, const char* description) {
  gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(element_class), long_name, classification,
                                        description, "The gst-cudaops authors");
  add_debug_category(element_class, name, long_name);
}

void add_main_pads(void* element_class, GstCaps* caps, GstCaps* other_sink_caps) {
  const auto add = [&](const char* name, GstPadDirection direction, GstCaps* own) {
    gst_element_class_add_pad_template(GST_ELEMENT_CLASS(element_class),
                                       gst_pad_template_new(name, direction, GST_PAD_ALWAYS, own));
  };
  add("sink", GST_PAD_SINK, other_sink_caps != nullptr ? other_sink_caps : caps);
  add("src", GST_PAD_SRC, caps);
}

}  // namespace cudaops
