// Nothing that arrives on these pads is passed on.
#include "base/side/side_pad.h"

#include "base/filter.h"
#include "memory/pools.h"
#include "support/error.h"

G_DEFINE_ABSTRACT_TYPE(GstCudaOpsSidePad, gst_cuda_ops_side_pad, GST_TYPE_PAD)

namespace cudaops {
namespace {

SideReceiver& receiver_of(void* pad) { return *static_cast<GstCudaOpsSidePad*>(pad)->receiver; }

template <typename Body>
void within_boundary(GstPad* pad, GstObject* parent, Body body) {
  SideInput& input = input_of(pad);
  GstElement* element = GST_ELEMENT_CAST(parent);
  if (!input.error_boundary().run(element, [&] { body(input, element); })) input.fail();
}

GstFlowReturn chain(GstPad* pad, GstObject* parent, GstBuffer* buffer) {
  GstFlowReturn flow = GST_FLOW_ERROR;
  within_boundary(pad, parent, [&](SideInput&, GstElement* element) {
    flow = receiver_of(pad).receive(element, BufferRef(buffer));
  });
  return flow;
}

gboolean handle_event(GstPad* pad, GstObject* parent, GstEvent* event) {
  const EventRef owned(event);
  bool handled = false;
  within_boundary(pad, parent, [&](SideInput&, GstElement* element) {
    handled = receiver_of(pad).receive(element, event);
  });
  return handled;
}

gboolean handle_query(GstPad* pad, GstObject* parent, GstQuery* query) {
  switch (GST_QUERY_TYPE(query)) {
    case GST_QUERY_CAPS:
    case GST_QUERY_ACCEPT_CAPS:
      return gst_pad_query_default(pad, parent, query);
    case GST_QUERY_CONTEXT:
      return Filter::of(parent).gpu_context().answer(query);
    case GST_QUERY_ALLOCATION:
      gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
      if (input_of(pad).role() == Role::kReports) return TRUE;
      within_boundary(pad, parent, [&](SideInput& input, GstElement* element) {
        propose_input_pool(pad, query, Filter::of(parent).host_allocator().get(),
                           input.promise_room(element));
      });
      return TRUE;
    case GST_QUERY_DRAIN:
      within_boundary(pad, parent, [](SideInput& input, GstElement* element) {
        input.drain();
        Filter::of(element).release_inputs();
      });
      return TRUE;
    default:
      return FALSE;
  }
}

gboolean activate_mode(GstPad* pad, GstObject* /*parent*/, GstPadMode mode, gboolean active) {
  if (active) {
    input_of(pad).activate();
  } else {
    input_of(pad).deactivate([&] { receiver_of(pad).reset(); });
  }
  return mode == GST_PAD_MODE_PUSH;
}

GstPadLinkReturn link(GstPad* pad, GstObject* /*parent*/, GstPad* /*peer*/) {
  input_of(pad).note_link();
  return GST_PAD_LINK_OK;
}

}  // namespace

Property<SideSettings> required_property(bool by_default) {
  return {
      &SideSettings::required,
      g_param_spec_boolean("required", "Required",
                           "Withhold a main frame for which this pad has nothing, rather than let "
                           "it through bare; a stream with no frame at all is an error",
                           by_default, kAnyTime)};
}

Property<SideSettings> max_repeat_property(const char* blurb, guint64 by_default) {
  return {&SideSettings::max_repeat,
          g_param_spec_uint64("max-last-buffer-repeat", "Max last buffer repeat", blurb, 0,
                              G_MAXUINT64, by_default, kAnyTime)};
}

}  // namespace cudaops

static void gst_cuda_ops_side_pad_class_init(GstCudaOpsSidePadClass* klass) {
  using namespace cudaops;
  const GType on_missing =
      register_enum("GstCudaOpsOnMissing",
                    {{"drop", "Drop the frame"},
                     {"black", "Send it on all black, so that recorders and sound carry on"},
                     {"auto", "With nothing live, stop with an error; otherwise drop the frame"}});
  install_properties<SideSettings, side_settings_of>(
      klass,
      {{&SideSettings::repeat_after_eos,
        g_param_spec_boolean("repeat-after-eos", "Repeat after EOS",
                             "Hold the last frame after this pad's stream ends", TRUE, kAnyTime)},
       {&SideSettings::sync,
        g_param_spec_boolean("sync", "Sync",
                             "Follow timestamps. If false, show the newest frame at once and never "
                             "wait for one: for graphics that are pushed now and then",
                             TRUE, kAnyTime)},
       required_property(false),
       {&SideSettings::on_missing,
        g_param_spec_enum("on-missing", "On missing",
                          "What becomes of a main frame for which a required pad has nothing",
                          on_missing, static_cast<int>(OnMissing::kAuto), kAnyTime)},
       max_repeat_property(
           "Nanoseconds that a frame may show past its end, or with sync=false after it "
           "arrives; then the pad has nothing. The default sets no limit",
           GST_CLOCK_TIME_NONE),
       {&SideSettings::missed,
        g_param_spec_uint64("missed", "Missed", "Main frames for which this pad had nothing", 0,
                            G_MAXUINT64, 0, kReadOnly)}});
  G_OBJECT_CLASS(klass)->constructed = [](GObject* self) {
    G_OBJECT_CLASS(gst_cuda_ops_side_pad_parent_class)->constructed(self);
    auto* pad = reinterpret_cast<GstCudaOpsSidePad*>(self);
    const Role role = reinterpret_cast<GstCudaOpsSidePadClass*>(G_OBJECT_GET_CLASS(self))->role;
    pad->input = new SideInput(&pad->parent, role);
    pad->receiver = new SideReceiver(&pad->parent, *pad->input);
    set_defaults(self);
  };
  G_OBJECT_CLASS(klass)->finalize = [](GObject* self) {
    delete &receiver_of(self);
    delete &input_of(self);
    G_OBJECT_CLASS(gst_cuda_ops_side_pad_parent_class)->finalize(self);
  };
}

static void gst_cuda_ops_side_pad_init(GstCudaOpsSidePad* self) {
  GstPad* pad = &self->parent;
  // The setters below check this before the construct property can have set it.
  GST_PAD_DIRECTION(pad) = GST_PAD_SINK;
  gst_pad_set_chain_function(pad, cudaops::chain);
  gst_pad_set_event_function(pad, cudaops::handle_event);
  gst_pad_set_query_function(pad, cudaops::handle_query);
  gst_pad_set_activatemode_function(pad, cudaops::activate_mode);
  gst_pad_set_link_function(pad, cudaops::link);
  GST_PAD_SET_ACCEPT_TEMPLATE(pad);
}
