// A side pad with the properties of a Schedule.
#include "base/side/side_pad.h"

using GstCudaOpsScheduledPad = GstCudaOpsSidePad;
using GstCudaOpsScheduledPadClass = GstCudaOpsSidePadClass;
G_DEFINE_ABSTRACT_TYPE(GstCudaOpsScheduledPad, gst_cuda_ops_scheduled_pad,
                       gst_cuda_ops_side_pad_get_type())

static void gst_cuda_ops_scheduled_pad_class_init(GstCudaOpsScheduledPadClass* klass) {
  using namespace cudaops;
  const auto time = [](const char* name, const char* nick, const char* blurb, guint64 by_default) {
    return g_param_spec_uint64(name, nick, blurb, 0, G_MAXUINT64, by_default, kAnyTime);
  };
  install_properties<SideSettings, side_settings_of>(
      klass,
      {{&Schedule::start_time,
        time("start-time", "Start time",
             "The main stream's stream time, in nanoseconds, at which the first frame shows. A "
             "live layer is only hidden until then. By default, timestamps decide",
             GST_CLOCK_TIME_NONE)},
       {&Schedule::end_time, time("end-time", "End time",
                                  "The main stream's stream time, in nanoseconds, from which the "
                                  "layer is hidden. The default sets none",
                                  GST_CLOCK_TIME_NONE)},
       {&Schedule::fade_in, time("fade-in", "Fade in",
                                 "Nanoseconds over which opacity rises, from start-time or else "
                                 "from when the layer first shows",
                                 0)},
       {&Schedule::fade_out,
        time("fade-out", "Fade out",
             "Nanoseconds over which opacity falls, up to end-time or else the end of a clip", 0)},
       {&Schedule::loop,
        g_param_spec_boolean(
            "loop", "Loop",
            "Repeat a clip with no gap. One of over 512 MiB decoded needs a source that can seek",
            FALSE, kAnyTime)}});
}

static void gst_cuda_ops_scheduled_pad_init(GstCudaOpsScheduledPad* /*self*/) {}
