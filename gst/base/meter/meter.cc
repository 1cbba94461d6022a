#include "base/meter/meter.h"

#include "support/error.h"

namespace cudaops {
namespace {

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

void Meter::configure(GstCaps* caps) {
  reader_ = make_reader(caps, [this](const Window& window) { report(window); });
}

void Meter::observe(GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_EOS) log_.begin(settings_.get());
  if (!GST_EVENT_IS_SERIALIZED(event) || !reader_) return;
  if (type == GST_EVENT_FLUSH_STOP) reader_->restart();

  GstCaps* caps = nullptr;
  if (type == GST_EVENT_CAPS) gst_event_parse_caps(event, &caps);
  // A window's times must be read by the segment that it began in.
  if (type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT || type == GST_EVENT_SEGMENT_DONE ||
      (caps != nullptr && !has_caps(caps))) {
    reader_->close_window();
  }
}

BufferRef Meter::process(BufferRef buffer) {
  const MeterSettings settings = settings_.get();
  const Window own = reader_->read(buffer.get(), settings);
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

void Meter::report(const Window& window) {
  const MeterSettings settings = settings_.get();
  StructurePtr message(gst_structure_new_empty(message_name_));
  fill(message.get(), window, settings.stamp);
  CUDAOPS_LOG(element(), take_string(gst_structure_to_string(message.get())));
  log_.write(settings, message.get());
  if (!settings.post_messages) return;
  gst_element_post_message(element(),
                           gst_message_new_element(GST_OBJECT_CAST(element()), message.release()));
}

std::unique_ptr<Reader> ReducingMeter::make_reader(GstCaps* caps, Report report) {
  const bool audio = gst_structure_has_name(gst_caps_get_structure(caps, 0), "audio/x-raw");
  return (audio ? make_audio_reader : make_video_reader)(
      caps, device(), std::move(report),
      [this](const Sampling& sampling) { return reduction_for(sampling); });
}

void ReducingMeter::describe(const Window& window, GstStructure* message) const {
  describe_totals(window.overall(), window.sample_rate, message);
  const bool audio = window.sample_rate != 0;
  if (!audio && window.cells.size() == 1) return;
  set_array(message, audio ? "channels" : "zones", window.cells.size(),
            [&](std::size_t i) { return headline(window.cells[i]); });
}

}  // namespace cudaops
