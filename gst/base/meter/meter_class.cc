// The GObject side of Meter.
#include "base/meter/meter.h"

G_DEFINE_ABSTRACT_TYPE(GstCudaOpsMeter, gst_cuda_ops_meter, gst_cuda_ops_filter_get_type())

namespace cudaops {
namespace {

Guarded<MeterSettings>& meter_settings_of(GObject* self) {
  return Meter::of(self).meter_settings();
}

}  // namespace

void add_meter_pads(void* element_class, const char* meta_name, bool takes_audio) {
  CapsRef caps = video_caps();
  if (takes_audio) caps.reset(gst_caps_merge(caps.release(), audio_caps().release()));
  add_main_pads(element_class, caps.get());
  // With no tags, the meta survives the elements downstream that copy a buffer.
  std::array<const char*, 1> no_tags{};
  gst_meta_register_custom(meta_name, no_tags.data(), nullptr, nullptr, nullptr);
}

}  // namespace cudaops

static void gst_cuda_ops_meter_class_init(GstCudaOpsMeterClass* klass) {
  using namespace cudaops;
  const GType component =
      register_enum("GstCudaOpsComponent", {{"luma", "Y, or the weighted sum of R, G and B"},
                                            {"red", "Red"},
                                            {"green", "Green"},
                                            {"blue", "Blue"},
                                            {"alpha", "Alpha; opaque if the format has none"}});
  const GType domain = register_enum(
      "GstCudaOpsDomain",
      {{"raw", "Codes, at the format's depth"},
       {"normalized", "Black 0 and white 1; audio from -1 to 1"},
       {"linear", "Linear light, by the caps' transfer function; alpha and audio as normalized"}});
  const GType log_errors = register_enum(
      "GstCudaOpsLogErrors", {{"fatal", "Stop the stream with an error"},
                              {"warn", "Warn once, and write rows again when that works"}});
  using S = MeterSettings;
  install_properties<S, meter_settings_of>(
      klass,
      {{&S::post_messages,
        g_param_spec_boolean("post-messages", "Post messages", "Post each measurement on the bus",
                             TRUE, kAnyTime)},
       {&S::interval,
        g_param_spec_uint64("interval", "Interval",
                            "Nanoseconds that a measurement covers; 0 is each buffer. Audio is cut "
                            "at the exact sample, video at whole frames",
                            0, G_MAXUINT64, 0, kAnyTime)},
       {&S::component,
        g_param_spec_enum("component", "Component", "Video: what to measure of each pixel",
                          component, 0, kAnyTime)},
       {&S::domain,
        g_param_spec_enum("domain", "Domain",
                          "The units of samples, and of the properties that are compared with them",
                          domain, 0, kAnyTime)},
       {&S::roi_x,
        g_param_spec_int("roi-x", "Region X", "Video: the left edge of the region to measure",
                         G_MININT, G_MAXINT, 0, kAnyTime)},
       {&S::roi_y,
        g_param_spec_int("roi-y", "Region Y", "Video: the top edge of the region to measure",
                         G_MININT, G_MAXINT, 0, kAnyTime)},
       {&S::roi_width, g_param_spec_int("roi-width", "Region width",
                                        "Video: the region's width; 0 reaches the frame's edge", 0,
                                        G_MAXINT, 0, kAnyTime)},
       {&S::roi_height, g_param_spec_int("roi-height", "Region height",
                                         "Video: the region's height; 0 reaches the frame's edge",
                                         0, G_MAXINT, 0, kAnyTime)},
       {&S::zone_columns,
        g_param_spec_int(
            "zone-columns", "Zone columns",
            "Video: the columns of a grid over the region, reported in the field zones", 1,
            kMaxZonesPerSide, 1, kAnyTime)},
       {&S::zone_rows, g_param_spec_int("zone-rows", "Zone rows", "Video: the rows of that grid", 1,
                                        kMaxZonesPerSide, 1, kAnyTime)},
       {&S::location, g_param_spec_string("location", "Location",
                                          "A file to write each measurement to, as a row: CSV, or "
                                          "JSON Lines if the name ends in .jsonl, .ndjson or .json",
                                          nullptr, kAnyTime)},
       {&S::append,
        g_param_spec_boolean("append", "Append",
                             "Keep the log's rows and add to them, rather than replace it", FALSE,
                             kAnyTime)},
       {&S::stamp,
        g_param_spec_boolean("stamp", "Stamp",
                             "Add the fields element (this one's name) and utc (when measured)",
                             FALSE, kAnyTime)},
       {&S::errors,
        g_param_spec_enum("log-errors", "Log errors",
                          "What comes of a row that cannot be written, as on a full disk",
                          log_errors, 0, kAnyTime)},
       {&S::attach_meta,
        g_param_spec_boolean("attach-meta", "Attach meta",
                             "Put each buffer's own figures on it, as a GstCustomMeta", FALSE,
                             kAnyTime)}});
}

static void gst_cuda_ops_meter_init(GstCudaOpsMeter* self) {
  const auto note = +[](GObject* meter, GParamSpec*, void*) {
    cudaops::Meter::of(meter).log().note_location_set();
  };
  g_signal_connect(self, "notify::location", G_CALLBACK(note), nullptr);
}
