#include "base/converter.h"

#include "base/side/running_time.h"

G_DEFINE_ABSTRACT_TYPE(GstCudaOpsConverter, gst_cuda_ops_converter, gst_cuda_ops_filter_get_type())

namespace cudaops {

Converter::State::State(GstCaps* input, GstCaps* output, Engine& engine)
    : from(parse_video_caps(input, "sink")),
      to(parse_video_caps(output, "src")),
      same_caps(gst_caps_is_equal(input, output)),
      writer(engine) {}

void Converter::configure(GstCaps* caps) {
  state_.emplace(caps, output_caps(), engine());
  prepare(state_->from, state_->to);
}

BufferRef Converter::process(BufferRef buffer) {
  if (is_empty_gap(buffer.get())) return buffer;
  if (const auto position = stream_time(segment(), GST_BUFFER_PTS(buffer.get())); position >= 0) {
    gst_object_sync_values(GST_OBJECT_CAST(element()), *position);
  }
  if (state_->same_caps && changes_nothing()) return buffer;
  check_frame(buffer.get(), state_->from, "sink");
  state_->writer.set_must_complete(has_impatient_reader());
  return state_->writer.convert(
      buffer.get(), state_->from, state_->to,
      [&](Job& job, const Image& src, const Image& dst) { convert(job, src, dst); });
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
  transform->propose_allocation = [](GstBaseTransform* self, GstQuery* decided, GstQuery* query) {
    GstCaps* input = nullptr;
    gst_query_parse_allocation(query, &input, nullptr);
    const CapsRef output(gst_pad_get_current_caps(self->srcpad));
    if (input == nullptr || !output || gst_caps_is_equal(input, output.get())) {
      return GST_BASE_TRANSFORM_CLASS(gst_cuda_ops_converter_parent_class)
          ->propose_allocation(self, decided, query);
    }
    // What downstream offers is for other frames.
    Filter& filter = Filter::of(self);
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    propose_input_pool(self->sinkpad, query, filter.host_allocator().get(), filter.held_inputs());
    return gboolean{TRUE};
  };
}

static void gst_cuda_ops_converter_init(GstCudaOpsConverter* /*self*/) {}
