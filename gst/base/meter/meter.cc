#include "base/meter/meter.h"

#include "support/error.h"

namespace cudaops {
namespace {

// Deprecated, but it is what `level` posts, and the one kind of array that Python reads unaided.
G_GNUC_BEGIN_IGNORE_DEPRECATIONS
template <typename Figure>
void set_array(GstStructure* message, const char* name, const std::vector<Totals>& cells,
               Figure figure) {
  GValueArray* array = g_value_array_new(static_cast<guint>(cells.size()));
  GValue item = G_VALUE_INIT;
  g_value_init(&item, G_TYPE_DOUBLE);
  for (const Totals& cell : cells) {
    g_value_set_double(&item, figure(cell));
    // A double's GValue owns nothing. Copying it spares the type checks of each append.
    g_value_array_append(array, nullptr);
    array->values[array->n_values - 1] = item;
  }
  GValue field = G_VALUE_INIT;
  g_value_take_boxed(g_value_init(&field, g_value_array_get_type()), array);
  gst_structure_take_value(message, name, &field);
}
G_GNUC_END_IGNORE_DEPRECATIONS

}  // namespace

void Meter::start() {
  if (const std::string location = settings_.get().location; !location.empty())
    log_.emplace(location);
}

void Meter::configure(GstCaps* caps) {
  const bool audio = gst_structure_has_name(gst_caps_get_structure(caps, 0), "audio/x-raw");
  reader_ = (audio ? make_audio_reader : make_video_reader)(
      caps, engine(), [this](const Window& window) { report(window); });
}

void Meter::observe(GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  if (!GST_EVENT_IS_SERIALIZED(event) || !reader_) return;
  if (type == GST_EVENT_FLUSH_STOP) reader_->restart();

  GstCaps* caps = nullptr;
  if (type == GST_EVENT_CAPS) gst_event_parse_caps(event, &caps);
  // A window's times must be read by the segment that it began in.
  if (type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT || (caps != nullptr && !has_caps(caps))) {
    reader_->close_window();
  }
}

BufferRef Meter::process(BufferRef buffer) {
  const MeterSettings settings = settings_.get();
  const Window own =
      reader_->read(buffer.get(), settings, [this](const Gauge& gauge) { return ask(gauge); });
  if (!settings.attach_meta || own.empty()) return buffer;

  // This shares the memory of a buffer that is not ours to change; it does not copy it.
  buffer.reset(gst_buffer_make_writable(buffer.release()));
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer.get(), meta_name_);
  if (meta == nullptr) meta = gst_buffer_add_custom_meta(buffer.get(), meta_name_);
  GstStructure* figures = gst_custom_meta_get_structure(meta);
  gst_structure_remove_all_fields(figures);
  fill(figures, own);
  return buffer;
}

void Meter::fill(GstStructure* message, const Window& window) const {
  const auto convert = [&](auto function) -> guint64 {
    return segment().format == GST_FORMAT_TIME
               ? function(&segment(), GST_FORMAT_TIME, window.timestamp)
               : GST_CLOCK_TIME_NONE;
  };
  gst_structure_set(message, "timestamp", G_TYPE_UINT64, window.timestamp,  //
                    "stream-time", G_TYPE_UINT64, convert(gst_segment_to_stream_time),
                    "running-time", G_TYPE_UINT64, convert(gst_segment_to_running_time), "duration",
                    G_TYPE_UINT64, window.duration, nullptr);
  describe(window.overall(), window.sample_rate, message);
  const bool audio = window.sample_rate != 0;
  if (audio || window.cells.size() > 1) {
    set_array(message, audio ? "channels" : "zones", window.cells,
              [this](const Totals& cell) { return headline(cell); });
  }
}

void Meter::report(const Window& window) {
  StructurePtr message(gst_structure_new_empty(message_name_));
  fill(message.get(), window);
  if (const char* field = log_ ? log_->write(message.get()) : nullptr) {
    post_warning(element(), text("The CSV file was begun without a column for \"", field,
                                 "\", which is left out. JSON Lines has no such limit."));
  }
  if (!settings_.get().post_messages) return;
  gst_element_post_message(element(),
                           gst_message_new_element(GST_OBJECT_CAST(element()), message.release()));
}

}  // namespace cudaops
