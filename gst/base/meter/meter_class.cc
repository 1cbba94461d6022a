// The class and properties of Meter.
#include "base/meter/meter.h"

namespace cudaops {

Meter::Meter(GstElement* element, const char* message_name, const char* meta_name)
    : Filter(element), message_name_(message_name), meta_name_(meta_name), log_(element) {
  const auto note = +[](GObject* self) { of<Meter>(self).log_.note_location_set(); };
  g_signal_connect(element, "notify::location", G_CALLBACK(note), nullptr);
}

GType Meter::type() {
  return register_class({"GstCudaOpsMeter", Filter::type(), init_class, nullptr, true});
}

void Meter::init_class(void* klass) {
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
  const auto add = properties_of(klass, &Meter::settings_);
  add.flag(&S::post_messages, "post-messages", "Post messages", "Post each measurement on the bus",
           true);
  add.number(&S::interval, "interval", "Interval",
             "Nanoseconds that a measurement covers; 0 is each buffer. Audio is cut at the exact "
             "sample, video at whole frames",
             0, G_MAXUINT64, 0);
  add.choice(&S::component, "component", "Component", "Video: what to measure of each pixel",
             component);
  add.choice(&S::domain, "domain", "Domain",
             "The units of samples, and of the properties that are compared with them", domain);
  add.number(&S::roi_x, "roi-x", "Region X", "Video: the left edge of the region to measure",
             G_MININT, G_MAXINT, 0);
  add.number(&S::roi_y, "roi-y", "Region Y", "Video: the top edge of the region to measure",
             G_MININT, G_MAXINT, 0);
  add.number(&S::roi_width, "roi-width", "Region width",
             "Video: the region's width; 0 reaches the frame's edge", 0, G_MAXINT, 0);
  add.number(&S::roi_height, "roi-height", "Region height",
             "Video: the region's height; 0 reaches the frame's edge", 0, G_MAXINT, 0);
  add.number(&S::zone_columns, "zone-columns", "Zone columns",
             "Video: the columns of a grid over the region, reported in the field zones", 1,
             kMaxZonesPerSide, 1);
  add.number(&S::zone_rows, "zone-rows", "Zone rows", "Video: the rows of that grid", 1,
             kMaxZonesPerSide, 1);
  add.text(&S::location, "location", "Location",
           "A file to write each measurement to, as a row: CSV, or JSON Lines if the name ends in "
           ".jsonl, .ndjson or .json");
  add.flag(&S::append, "append", "Append",
           "Keep the log's rows and add to them, rather than replace it", false);
  add.flag(&S::stamp, "stamp", "Stamp",
           "Add the fields element (this one's name) and utc (when measured)", false);
  add.choice(&S::errors, "log-errors", "Log errors",
             "What comes of a row that cannot be written, as on a full disk", log_errors);
  add.flag(&S::attach_meta, "attach-meta", "Attach meta",
           "Put each buffer's own figures on it, as a GstCustomMeta", false);
}

void add_meter_pads(void* element_class, const char* meta_name, bool takes_audio) {
  CapsRef caps = video_caps();
  if (takes_audio) caps.reset(gst_caps_merge(caps.release(), audio_caps().release()));
  add_main_pads(element_class, caps.get());
  // With no tags, the meta survives the elements downstream that copy a buffer.
  std::array<const char*, 1> no_tags{};
  gst_meta_register_custom(meta_name, no_tags.data(), nullptr, nullptr, nullptr);
}

}  // namespace cudaops
