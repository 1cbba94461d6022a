#include "base/meter/meter.h"

#include <utility>

#include "base/meter/audio_samples.h"
#include "memory/video_buffer.h"
#include "support/error.h"

namespace cudaops {
namespace {

bool is_known(GstClockTime time) { return GST_CLOCK_TIME_IS_VALID(time); }

std::string utc_text(gint64 microseconds) {
  GDateTime* whole = g_date_time_new_from_unix_utc(microseconds / G_USEC_PER_SEC);
  GDateTime* time = g_date_time_add(whole, microseconds % G_USEC_PER_SEC);
  std::string words = take_string(g_date_time_format(time, "%Y-%m-%dT%H:%M:%S.%fZ"));
  g_date_time_unref(time);
  g_date_time_unref(whole);
  return words;
}

}  // namespace

// Deprecated, but it is what `level` posts, and the one kind of array that Python reads unaided.
G_GNUC_BEGIN_IGNORE_DEPRECATIONS
void set_array(GstStructure* message, const char* name, std::size_t count,
               const std::function<double(std::size_t)>& item) {
  GValueArray* array = g_value_array_new(static_cast<guint>(count));
  // The room is there. Appending would spend most of its time in checks of types.
  array->n_values = static_cast<guint>(count);
  for (std::size_t i = 0; i < count; ++i)
    array->values[i] = {G_TYPE_DOUBLE, {{.v_double = item(i)}}};
  GValue field = G_VALUE_INIT;
  g_value_take_boxed(g_value_init(&field, g_value_array_get_type()), array);
  gst_structure_take_value(message, name, &field);
}
G_GNUC_END_IGNORE_DEPRECATIONS

Meter::Meter(GstElement* element, const char* message_name, const char* meta_name)
    : Filter(element),
      message_name_(message_name),
      meta_name_(meta_name),
      log_(element, "notify::location") {}

void Meter::configure(GstCaps* caps) {
  caps_video_ = parse_video_caps(caps, "sink");
  durations_hold_.reset();
}

void Meter::restart() {
  open_ = {};
  last_end_ = GST_CLOCK_TIME_NONE;
}

void Meter::observe(GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_EOS) log_.begin(settings_.get());
  if (type == GST_EVENT_FLUSH_STOP) restart();

  // A window's times must be read by the segment that it began in.
  if (type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT || type == GST_EVENT_SEGMENT_DONE ||
      (type == GST_EVENT_CAPS && !has_caps(parsed(gst_event_parse_caps, event)))) {
    close_window();
  }
}

BufferRef Meter::process(BufferRef buffer) {
  const MeterSettings settings = settings_.get();
  if (std::exchange(scope_, settings) != settings) close_window();
  const Window own = measure(buffer.get(), settings);
  // A new location may have been set by whoever took the buffer's message.
  log_.begin(settings_.get());
  if (!settings.attach_meta || own.empty()) return buffer;

  // This shares the memory of a buffer that is not ours to change; it does not copy it.
  buffer.reset(gst_buffer_make_writable(buffer.release()));
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer.get(), meta_name_);
  if (meta == nullptr) meta = gst_buffer_add_custom_meta(buffer.get(), meta_name_);
  GstStructure* figures = gst_custom_meta_get_structure(meta);
  gst_structure_remove_all_fields(figures);
  fill(figures, own, settings.stamp);
  return buffer;
}

Window Meter::measure(GstBuffer* buffer, const MeterSettings& settings) {
  if (is_empty_gap(buffer)) return {};
  follow_crop(buffer);
  check_frame(buffer, video_, "sink");
  const ZoneGrid grid = zone_grid(settings, picture_);
  Window frame{GST_BUFFER_PTS(buffer), frame_duration(buffer, video_.info),
               std::vector<Totals>(grid.count())};
  measure_frame(buffer, settings, grid, frame);
  add_to_window(frame, settings.interval);
  return frame;
}

/// The caps may give the size before the crop or after it, so the video meta gives that of the
/// frame.
void Meter::follow_crop(GstBuffer* buffer) {
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer);
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  video_ = caps_video_;
  picture_ = video_.shape.bounds();
  if (crop == nullptr) return;
  if (meta != nullptr && std::max(meta->width, meta->height) <= kMaxSide) {
    video_.shape.width = video_.info.width = std::max<int>(meta->width, picture_.right);
    video_.shape.height = video_.info.height = std::max<int>(meta->height, picture_.bottom);
  }
  if (guint64{crop->x} + crop->width > static_cast<guint>(video_.shape.width) ||
      guint64{crop->y} + crop->height > static_cast<guint>(video_.shape.height)) {
    throw Error(GST_STREAM_ERROR_FORMAT, "A buffer's crop meta, ", crop->width, "x", crop->height,
                " at ", crop->x, ",", crop->y, ", reaches outside its ", video_.shape.width, "x",
                video_.shape.height, " frame.");
  }
  picture_ = Rect{0, 0, static_cast<int>(crop->width), static_cast<int>(crop->height)}.moved(
      static_cast<int>(crop->x), static_cast<int>(crop->y));
}

void Meter::add_to_window(const Window& frame, GstClockTime interval) {
  // Frame times are rounded, and three thirds must make a whole.
  const GstClockTime limit = interval - std::min<GstClockTime>(interval, GST_USECOND);
  judge_durations(frame);
  if (is_known(frame.timestamp) && is_known(open_.timestamp) &&
      (frame.timestamp < open_.timestamp || frame.timestamp - open_.timestamp >= limit)) {
    close_window();
  }

  const bool timed = is_known(frame.timestamp) && (open_.empty() || is_known(open_.timestamp));
  // A frame with no timestamp starts where the one before it ended.
  GstClockTime start = is_known(open_.duration) ? open_.duration : 0;
  if (timed && !open_.empty()) start = frame.timestamp - open_.timestamp;
  const GstClockTime end =
      is_known(frame.duration) ? start + std::min(frame.duration, G_MAXUINT64 - 1 - start) : start;
  const bool is_first = open_.empty();
  open_.extend(frame);
  if (!is_first) open_.duration = end;

  // Only the next frame can prove a window full, but waiting for it delays the message.
  const bool full = end >= limit && (!timed || limit == 0 || durations_hold_.value_or(false));
  if (full || (!timed && !is_known(frame.duration))) close_window();
}

void Meter::judge_durations(const Window& frame) {
  if (is_known(frame.timestamp) && is_known(last_end_) && durations_hold_.value_or(true)) {
    durations_hold_ = last_end_ <= frame.timestamp || last_end_ - frame.timestamp <= GST_USECOND;
  }
  const bool ends = is_known(frame.timestamp) && is_known(frame.duration);
  last_end_ = ends ? frame.timestamp + frame.duration : GST_CLOCK_TIME_NONE;
}

void Meter::fill(GstStructure* message, const Window& window, bool stamp) const {
  set_times(message, Times::in(segment(), window.timestamp), window.duration);
  describe(window, message);
  if (stamp) add_stamp(message, window.measured_at);
}

void Meter::set_times(GstStructure* message, const Times& times, GstClockTime duration) {
  gst_structure_set(message, "timestamp", G_TYPE_UINT64, times.timestamp,  //
                    "stream-time", G_TYPE_UINT64, times.stream,            //
                    "running-time", G_TYPE_UINT64, times.running,          //
                    "duration", G_TYPE_UINT64, duration, nullptr);
}

void Meter::add_stamp(GstStructure* message, gint64 microseconds) const {
  const std::string name = take_string(gst_object_get_name(GST_OBJECT_CAST(element())));
  gst_structure_set(message, "element", G_TYPE_STRING,
                    take_string(g_utf8_make_valid(name.c_str(), -1)).c_str(),  //
                    "utc", G_TYPE_STRING, utc_text(microseconds).c_str(), nullptr);
}

void Meter::close_window() {
  if (open_.empty()) return;
  const MeterSettings settings = settings_.get();
  StructurePtr message(gst_structure_new_empty(message_name_));
  fill(message.get(), std::exchange(open_, {}), settings.stamp);
  CUDAOPS_LOG(element(), take_string(gst_structure_to_string(message.get())));
  log_.write(settings, message.get());
  if (!settings.post_messages) return;
  gst_element_post_message(element(),
                           gst_message_new_element(GST_OBJECT_CAST(element()), message.release()));
}

GType Meter::type() {
  return register_class({"GstCudaOpsMeter", Filter::type(), init_class}, G_TYPE_FLAG_ABSTRACT);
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
