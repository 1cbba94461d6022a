// The GObject side of Filter.
#include <utility>

#include "base/filter.h"
#include "memory/pools.h"
#include "support/error.h"

G_DEFINE_ABSTRACT_TYPE(GstCudaOpsFilter, gst_cuda_ops_filter, GST_TYPE_BASE_TRANSFORM)

namespace cudaops {
namespace {

GstBaseTransformClass* parent() {
  return GST_BASE_TRANSFORM_CLASS(gst_cuda_ops_filter_parent_class);
}

template <typename Body>
gboolean within_boundary(GstBaseTransform* self, Body body) {
  Filter& filter = Filter::of(self);
  return filter.error_boundary().run(GST_ELEMENT_CAST(self), [&] { body(filter); });
}

GstFlowReturn generate_output(GstBaseTransform* self, GstBuffer** output) {
  BufferRef input(std::exchange(self->queued_buf, nullptr));
  if (!input) return GST_FLOW_OK;
  Filter& filter = Filter::of(self);
  return filter.flow_of([&] {
    *output = filter.handle_buffer(std::move(input)).release();
    return *output != nullptr ? GST_FLOW_OK : GST_BASE_TRANSFORM_FLOW_DROPPED;
  });
}

GstFlowReturn sink_event(GstPad* /*pad*/, GstObject* element, GstEvent* event) {
  GstBaseTransform* self = GST_BASE_TRANSFORM_CAST(element);
  const GstEventType type = GST_EVENT_TYPE(event);
  within_boundary(self, [&](Filter& filter) {
    filter.observe(event);
    if (type == GST_EVENT_EOS || type == GST_EVENT_FLUSH_STOP) filter.drain();
  });
  if (type == GST_EVENT_FLUSH_STOP) Filter::of(self).error_boundary().rearm();
  if (parent()->sink_event(self, event)) return GST_FLOW_OK;

  // The base class can only say no, which upstream takes for an error even in a flush or a stop.
  GST_OBJECT_LOCK(self->srcpad);
  const bool flushing = GST_PAD_IS_FLUSHING(self->srcpad);
  const bool has_ended = GST_PAD_IS_EOS(self->srcpad);
  GST_OBJECT_UNLOCK(self->srcpad);
  if (flushing) return GST_FLOW_FLUSHING;
  if (has_ended) return GST_FLOW_OK;
  return type == GST_EVENT_CAPS ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
}

/// A pad opens before the element is started. An upstream that is already running must wait.
gboolean activate_sink(GstPad* pad, GstObject* /*element*/) {
  GST_PAD_STREAM_LOCK(pad);
  const gboolean is_active = gst_pad_activate_mode(pad, GST_PAD_MODE_PUSH, TRUE);
  GST_PAD_STREAM_UNLOCK(pad);
  return is_active;
}

gboolean src_event(GstBaseTransform* self, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_RECONFIGURE) Filter::of(self).note_reconfigure();
  return parent()->src_event(self, event);
}

gboolean query(GstBaseTransform* self, GstPadDirection direction, GstQuery* query) {
  // Unlike events, these reach a pad that has stopped, and would use the device as it goes.
  if (GST_QUERY_IS_SERIALIZED(query) && !gst_pad_is_active(self->sinkpad)) return FALSE;
  if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT && Filter::of(self).gpu_context().answer(query)) {
    return TRUE;
  }
  if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN)
    within_boundary(self, [](Filter& filter) { filter.drain(); });
  return parent()->query(self, direction, query);
}

gboolean propose_allocation(GstBaseTransform* self, GstQuery* decided, GstQuery* query) {
  const bool answered = parent()->propose_allocation(self, decided, query);
  Filter& filter = Filter::of(self);
  const ObjectRef<GstAllocator> allocator = filter.host_allocator();
  const guint held = filter.held_inputs();
  propose_input_pool(self->sinkpad, query, allocator.get(), held, filter.reads_crop_meta());
  return answered || allocator || held > 0;
}

void set_context(GstElement* self, GstContext* context) {
  Filter& filter = Filter::of(self);
  filter.gpu_context().set_context(context, filter.filter_settings().get().device_id);
  GST_ELEMENT_CLASS(parent())->set_context(self, context);
}

GstStateChangeReturn change_state(GstElement* self, GstStateChange change) {
  const GstStateChangeReturn result = GST_ELEMENT_CLASS(parent())->change_state(self, change);
  if (change == GST_STATE_CHANGE_READY_TO_NULL) Filter::of(self).gpu_context().close();
  return result;
}

Guarded<FilterSettings>& settings_of(GObject* self) { return Filter::of(self).filter_settings(); }

void install_filter_properties(void* klass) {
  const GType backend = register_enum("GstCudaOpsBackend",
                                      {{"auto", "CUDA for video if a GPU is usable, else the CPU"},
                                       {"cuda", "CUDA; an error if no GPU is usable"},
                                       {"cpu", "The CPU"}});
  using S = FilterSettings;
  install_properties<S, settings_of>(
      klass,
      {{&S::backend,
        g_param_spec_enum("backend", "Back end", "Where the work runs", backend, 0, kWhileStopped)},
       {&S::active_backend,
        g_param_spec_enum("active-backend", "Active back end",
                          "Where the work is running: cuda or cpu once negotiated, auto until then",
                          backend, 0, kReadOnly)},
       {&S::device_id, g_param_spec_int("cuda-device-id", "CUDA device ID",
                                        "The GPU to use; -1 follows the pipeline's CUDA context",
                                        -1, G_MAXINT, -1, kWhileStopped)},
       {&S::threads,
        g_param_spec_uint(
            "n-threads", "Threads",
            "CPU threads to use, 0 for one a core up to 8. Results do not depend on it", 0,
            G_MAXINT, 0, kAnyTime)}});
}

}  // namespace

void announce_latency(GstElement* element) {
  gst_element_post_message(element, gst_message_new_latency(GST_OBJECT_CAST(element)));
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

static void gst_cuda_ops_filter_class_init(GstCudaOpsFilterClass* klass) {
  using cudaops::Filter;
  using cudaops::within_boundary;
  cudaops::install_filter_properties(klass);
  G_OBJECT_CLASS(klass)->constructed = [](GObject* self) {
    G_OBJECT_CLASS(gst_cuda_ops_filter_parent_class)->constructed(self);
    cudaops::set_defaults(self);
  };
  G_OBJECT_CLASS(klass)->finalize = [](GObject* self) {
    delete &Filter::of(self);
    G_OBJECT_CLASS(gst_cuda_ops_filter_parent_class)->finalize(self);
  };
  GST_ELEMENT_CLASS(klass)->set_context = cudaops::set_context;
  GST_ELEMENT_CLASS(klass)->change_state = cudaops::change_state;

  // With no transform function the base class negotiates as for a pass-through: it forwards
  // allocation queries and makes no pool. generate_output does the rest.
  klass->start = [](GstBaseTransform* self) {
    Filter::of(self).error_boundary().rearm();
    return within_boundary(self, [](Filter& filter) { filter.handle_start(); });
  };
  klass->stop = [](GstBaseTransform* self) {
    return within_boundary(self, [](Filter& filter) { filter.handle_stop(); });
  };
  klass->set_caps = [](GstBaseTransform* self, GstCaps* caps, GstCaps* output) {
    return within_boundary(self, [&](Filter& filter) { filter.handle_caps(caps, output); });
  };
  klass->generate_output = cudaops::generate_output;
  klass->src_event = cudaops::src_event;
  klass->query = cudaops::query;
  klass->propose_allocation = cudaops::propose_allocation;
}

static void gst_cuda_ops_filter_init(GstCudaOpsFilter* self) {
  gst_pad_set_event_full_function(GST_BASE_TRANSFORM_SINK_PAD(self), cudaops::sink_event);
  gst_pad_set_activate_function(GST_BASE_TRANSFORM_SINK_PAD(self), cudaops::activate_sink);
}
