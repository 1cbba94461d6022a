// Nothing that arrives on these pads is passed on.
#include "base/side/side_pad.h"

#include "base/filter.h"
#include "base/side/side_receiver.h"
#include "memory/pools.h"

namespace cudaops {
namespace {

struct SidePad {
  SideInput input;
  SideReceiver receiver{input};
};

struct SidePadInstance {
  GstPad parent;
  SidePad* own;
};

SidePad*& side_pad_of(void* pad) { return static_cast<SidePadInstance*>(pad)->own; }

GQuark role_key() { return g_quark_from_static_string("cudaops-role"); }

GstFlowReturn chain(GstPad* pad, GstObject* /*parent*/, GstBuffer* buffer) {
  GstFlowReturn flow = GST_FLOW_ERROR;
  input_of(pad).run([&] { flow = side_pad_of(pad)->receiver.receive(BufferRef(buffer)); });
  return flow;
}

gboolean handle_event(GstPad* pad, GstObject* /*parent*/, GstEvent* event) {
  bool handled = false;
  input_of(pad).run([&] { handled = side_pad_of(pad)->receiver.receive(EventRef(event).get()); });
  return handled;
}

gboolean handle_query(GstPad* pad, GstObject* parent, GstQuery* query) {
  SideInput& input = input_of(pad);
  switch (GST_QUERY_TYPE(query)) {
    case GST_QUERY_CAPS:
    case GST_QUERY_ACCEPT_CAPS:
      return gst_pad_query_default(pad, parent, query);
    case GST_QUERY_CONTEXT:
      return Filter::of(parent).gpu_context().answer(query);
    case GST_QUERY_ALLOCATION:
      gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
      if (input.role() == Role::kReports) return TRUE;
      input.run([&] {
        propose_input_pool(pad, query, Filter::of(parent).host_allocator().get(),
                           input.promise_room());
      });
      return TRUE;
    case GST_QUERY_DRAIN:
      input.run([&] {
        input.drain();
        Filter::of(parent).release_inputs();
      });
      return TRUE;
    default:
      return FALSE;
  }
}

gboolean activate_mode(GstPad* pad, GstObject* /*parent*/, GstPadMode mode, gboolean active) {
  SidePad& own = *side_pad_of(pad);
  active ? own.input.activate() : own.input.deactivate([&] { own.receiver.reset(); });
  return mode == GST_PAD_MODE_PUSH;
}

void init_side_pad(void* self) {
  GstPad* pad = GST_PAD_CAST(self);
  // The setters below check this before the construct property can have set it.
  GST_PAD_DIRECTION(pad) = GST_PAD_SINK;
  gst_pad_set_chain_function(pad, chain);
  gst_pad_set_event_function(pad, handle_event);
  gst_pad_set_query_function(pad, handle_query);
  gst_pad_set_activatemode_function(pad, activate_mode);
  gst_pad_set_link_function(pad, [](GstPad* linked, GstObject*, GstPad*) {
    input_of(linked).note_link();
    return GST_PAD_LINK_OK;
  });
  GST_PAD_SET_ACCEPT_TEMPLATE(pad);
}

void init_side_pad_class(void* klass) {
  static auto* const parent = G_OBJECT_CLASS(g_type_class_peek_parent(klass));
  G_OBJECT_CLASS(klass)->constructed = [](GObject* self) {
    parent->constructed(self);
    const int role = GPOINTER_TO_INT(g_type_get_qdata(G_OBJECT_TYPE(self), role_key()));
    side_pad_of(self) = new SidePad{{GST_PAD_CAST(self), static_cast<Role>(role)}};
    set_defaults(self);
  };
  G_OBJECT_CLASS(klass)->finalize = [](GObject* self) {
    delete side_pad_of(self);
    parent->finalize(self);
  };
  const GType on_missing =
      register_enum("GstCudaOpsOnMissing",
                    {{"drop", "Drop the frame"},
                     {"black", "Send it on all black, so that recorders and sound carry on"},
                     {"auto", "With nothing live, stop with an error; otherwise drop the frame"}});
  const auto add = side_properties(klass);
  add.flag(&SideSettings::repeat_after_eos, "repeat-after-eos", "Repeat after EOS",
           "Hold the last frame after this pad's stream ends", true);
  add.flag(&SideSettings::sync, "sync", "Sync",
           "Follow timestamps. If false, show the newest frame at once and never wait for one: for "
           "graphics that are pushed now and then",
           true);
  add_required(klass, false);
  add.choice(&SideSettings::on_missing, "on-missing", "On missing",
             "What becomes of a main frame for which a required pad has nothing", on_missing,
             OnMissing::kAuto);
  add_max_repeat(klass,
                 "Nanoseconds that a frame may show past its end, or with sync=false after it "
                 "arrives; then the pad has nothing. The default sets no limit",
                 GST_CLOCK_TIME_NONE);
  add.number(&SideSettings::missed, "missed", "Missed",
             "Main frames for which this pad had nothing", 0, G_MAXUINT64, 0, kReadOnly);
}

GType side_pad_type() {
  static const GType type = register_class({.name = "GstCudaOpsSidePad",
                                            .parent = GST_TYPE_PAD,
                                            .init_class = init_side_pad_class,
                                            .init = init_side_pad,
                                            .instance_size = sizeof(SidePadInstance)},
                                           G_TYPE_FLAG_ABSTRACT);
  return type;
}

}  // namespace

GType register_side_pad(const char* name, Role role, void (*init_class)(void*), GType parent) {
  const GType type = register_class({name, parent != 0 ? parent : side_pad_type(), init_class});
  g_type_set_qdata(type, role_key(), GINT_TO_POINTER(static_cast<int>(role)));
  return type;
}

bool is_side_pad(GstPad* pad) { return G_TYPE_CHECK_INSTANCE_TYPE(pad, side_pad_type()); }

SideInput& input_of(void* pad) { return side_pad_of(pad)->input; }

void add_required(void* pad_class, bool by_default) {
  side_properties(pad_class).flag(
      &SideSettings::required, "required", "Required",
      "Withhold a main frame for which this pad has nothing, rather than let it through bare; a "
      "stream with no frame at all is an error",
      by_default);
}

void add_max_repeat(void* pad_class, const char* blurb, guint64 by_default) {
  side_properties(pad_class).number(&SideSettings::max_repeat, "max-last-buffer-repeat",
                                    "Max last buffer repeat", blurb, 0, G_MAXUINT64, by_default);
}

void add_upright(void* pad_class, const char* blurb) {
  side_properties(pad_class).flag(&SideSettings::upright, "upright", "Upright", blurb, true);
}

}  // namespace cudaops
