#include "base/converter.h"

#include "base/side/running_time.h"

G_DEFINE_ABSTRACT_TYPE(GstCudaOpsConverter, gst_cuda_ops_converter, gst_cuda_ops_filter_get_type())

namespace cudaops {
namespace {

bool takes_cuda_memory(const GstCaps* caps) {
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    if (has_cuda_feature(caps, i)) return true;
  }
  return false;
}

/// Why one structure of downstream's caps fits none of ours.
std::string clash(const GstCaps* ours, const GstCaps* theirs) {
  if (gst_caps_is_empty(theirs)) return "takes nothing";
  for (guint i = 0; i < gst_caps_get_size(theirs); ++i) {
    if (!gst_caps_features_is_equal(gst_caps_get_features(ours, 0),
                                    gst_caps_get_features(theirs, i)))
      continue;
    const GstStructure* own = gst_caps_get_structure(ours, 0);
    for (int n = 0; n < gst_structure_n_fields(own); ++n) {
      const char* name = gst_structure_nth_field_name(own, n);
      const GValue* wanted = gst_structure_get_value(gst_caps_get_structure(theirs, i), name);
      const GValue* value = gst_structure_get_value(own, name);
      if (wanted == nullptr || gst_value_can_intersect(value, wanted) == FALSE ||
          gst_value_intersect(nullptr, value, wanted))
        continue;
      return text("wants ", name, "=", take_string(gst_value_serialize(wanted)),
                  ", and this element can give only ", take_string(gst_value_serialize(value)));
    }
  }
  return text("does not take raw video in ", has_cuda_feature(ours) ? "CUDA" : "system",
              " memory, and this element keeps the kind of memory");
}

}  // namespace

/// GStreamer would say no more than "not negotiated".
void Converter::observe(GstEvent* event) {
  if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return;
  GstCaps* input = nullptr;
  gst_event_parse_caps(event, &input);
  GstPad* src = GST_BASE_TRANSFORM_SRC_PAD(element());
  const CapsRef ours(gst_caps_intersect(counterpart(GST_PAD_SINK, input).get(),
                                        CapsRef(gst_pad_get_pad_template_caps(src)).get()));
  const CapsRef theirs(gst_pad_peer_query_caps(src, nullptr));
  if (gst_caps_is_empty(ours.get()) || gst_caps_can_intersect(ours.get(), theirs.get())) return;
  // NVDEC in a decodebin offers CUDA memory before it is linked, and system memory if that is
  // refused.
  const std::string why = text("Downstream ", clash(ours.get(), theirs.get()), ".");
  if (has_cuda_feature(input) && !takes_cuda_memory(theirs.get())) {
    CUDAOPS_DEBUG(element(), why);
    return;
  }
  throw Error(GST_CORE_ERROR_NEGOTIATION, why);
}

Converter::State::State(GstCaps* input, GstCaps* output, DeviceContext& device)
    : from(parse_video_caps(input, "sink")),
      to(parse_video_caps(output, "src")),
      same_codes(from.shape.format == to.shape.format && from.shape.coding == to.shape.coding),
      writer(device) {}

void Converter::configure(GstCaps* caps) {
  state_.emplace(caps, output_caps(), device());
  prepare(state_->from, state_->to);
}

BufferRef Converter::process(BufferRef buffer) {
  if (is_empty_gap(buffer.get())) return buffer;
  if (const auto position = stream_time(segment(), GST_BUFFER_PTS(buffer.get())); position >= 0) {
    gst_object_sync_values(GST_OBJECT_CAST(element()), *position);
  }
  check_frame(buffer.get(), state_->from, "sink");
  if (state_->same_codes && changes_nothing()) {
    const bool is_readable = !has_offered_video_meta_ ||
                             has_default_layout(buffer.get(), state_->from.info) ||
                             !reader_needs_default_layout();
    return is_readable ? std::move(buffer) : state_->writer.repack(buffer.get(), state_->from);
  }
  state_->writer.set_needs_default_layout(cuda_context_of(buffer.get()) != nullptr &&
                                          reader_needs_default_layout());
  state_->writer.set_must_complete(has_unsynced_consumer());
  return state_->writer.convert(
      buffer.get(), state_->from, state_->to,
      [&](Job& job, const Image& src, const Image& dst) { convert(job, buffer.get(), src, dst); });
}

}  // namespace cudaops

static void gst_cuda_ops_converter_class_init(GstCudaOpsConverterClass* klass) {
  using namespace cudaops;
  GstBaseTransformClass* transform = GST_BASE_TRANSFORM_CLASS(klass);
  transform->transform_caps = [](GstBaseTransform* self, GstPadDirection direction, GstCaps* caps,
                                 GstCaps* filter) {
    CapsRef other = Converter::of(self).counterpart(direction, caps);
    return filter != nullptr
               ? gst_caps_intersect_full(filter, other.get(), GST_CAPS_INTERSECT_FIRST)
               : other.release();
  };
  transform->fixate_caps = [](GstBaseTransform* self, GstPadDirection, GstCaps* input,
                              GstCaps* possible) {
    return Converter::of(self).choose(input, CapsRef(possible)).release();
  };
  transform->propose_allocation = [](GstBaseTransform* self, GstQuery* decided, GstQuery* query) {
    GstCaps* input = nullptr;
    gst_query_parse_allocation(query, &input, nullptr);
    const CapsRef output(gst_pad_get_current_caps(self->srcpad));
    if (input == nullptr || !output || gst_caps_is_equal(input, output.get())) {
      return GST_BASE_TRANSFORM_CLASS(gst_cuda_ops_converter_parent_class)
          ->propose_allocation(self, decided, query);
    }
    // What downstream offers is for other frames.
    Converter& filter = Converter::of(self);
    filter.note_video_meta_offer();
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    propose_input_pool(self->sinkpad, query, filter.host_allocator().get(), filter.held_inputs());
    return gboolean{TRUE};
  };
}

static void gst_cuda_ops_converter_init(GstCudaOpsConverter* /*self*/) {}
