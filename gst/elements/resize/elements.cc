// cudatonemap and cudaresize: the GObject side of Converter.
#include "elements/elements.h"
#include "base/render/scale_method.h"
#include "elements/alphacomp/layer_pad.h"
#include "elements/resize/converter.h"

using GstCudaOpsConverter = GstCudaOpsFilter;
using GstCudaOpsConverterClass = GstCudaOpsFilterClass;
G_DEFINE_ABSTRACT_TYPE(GstCudaOpsConverter, gst_cuda_ops_converter, gst_cuda_ops_filter_get_type())

namespace cudaops::resize {
namespace {

GstBaseTransformClass* converter_parent() {
  return GST_BASE_TRANSFORM_CLASS(gst_cuda_ops_converter_parent_class);
}

Guarded<Settings>& converter_settings_of(GObject* self) { return Converter::of(self).settings(); }

/// The pad's data is the function that this one has replaced.
GstFlowReturn receive_event(GstPad* pad, GstObject* self, GstEvent* raw) {
  EventRef event(raw);
  if (GST_EVENT_IS_SERIALIZED(raw)) {
    const bool is_end = GST_EVENT_TYPE(raw) == GST_EVENT_EOS;
    Converter& converter = Converter::of(self);
    const GstFlowReturn flow = converter.flow_of([&] { return converter.receive(event); });
    // No frame is left to tell upstream of it.
    if (is_end && flow == GST_FLOW_NOT_NEGOTIATED) GST_ELEMENT_FLOW_ERROR(self, flow);
  }
  return reinterpret_cast<GstPadEventFullFunction>(pad->chaindata)(pad, self, event.release());
}

GstFlowReturn receive_frame(GstBaseTransform* self, gboolean is_discont, GstBuffer* raw) {
  BufferRef frame(raw);
  return Converter::of(self).flow_of([&] {
    Converter::of(self).receive(raw);
    return converter_parent()->submit_input_buffer(self, is_discont, frame.release());
  });
}

/// A frame that waits for the next is not dropped.
GstFlowReturn give_frame(GstBaseTransform* self, GstBuffer** output) {
  if (self->queued_buf == nullptr) {
    *output = Converter::of(self).take_second_field().release();
    return GST_FLOW_OK;
  }
  const GstFlowReturn flow = converter_parent()->generate_output(self, output);
  return flow == GST_BASE_TRANSFORM_FLOW_DROPPED ? GST_FLOW_OK : flow;
}

gboolean add_field_latency(GstBaseTransform* self, GstPadDirection direction, GstQuery* query) {
  if (!converter_parent()->query(self, direction, query)) return FALSE;
  if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY || direction != GST_PAD_SRC) return TRUE;
  gboolean live = FALSE;
  GstClockTime least = 0;
  GstClockTime most = 0;
  gst_query_parse_latency(query, &live, &least, &most);
  const GstClockTime own = Converter::of(self).latency();
  gst_query_set_latency(query, live, least + own,
                        GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
  return TRUE;
}

gboolean propose_for_input(GstBaseTransform* self, GstQuery* decided, GstQuery* query) {
  Converter& converter = Converter::of(self);
  GstCaps* input = nullptr;
  gst_query_parse_allocation(query, &input, nullptr);
  const CapsRef output(gst_pad_get_current_caps(self->srcpad));
  if (input == nullptr || !output || gst_caps_is_equal(input, output.get())) {
    const gboolean answered = converter_parent()->propose_allocation(self, decided, query);
    if (!converter.resizes()) return answered;
  } else {
    // What downstream offers is for other frames.
    propose_input_pool(self->sinkpad, query, converter.host_allocator().get(),
                       converter.held_inputs());
  }
  if (!gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr)) {
    converter.note_video_meta_offer();
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  }
  if (converter.resizes())
    gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, nullptr);
  return TRUE;
}

}  // namespace
}  // namespace cudaops::resize

static void gst_cuda_ops_converter_class_init(GstCudaOpsConverterClass* klass) {
  using namespace cudaops;
  using namespace cudaops::resize;
  using S = resize::Settings;
  klass->transform_caps = [](GstBaseTransform* self, GstPadDirection direction, GstCaps* caps,
                             GstCaps* filter) {
    CapsRef other = Converter::of(self).counterpart(direction, caps);
    return filter != nullptr
               ? gst_caps_intersect_full(filter, other.get(), GST_CAPS_INTERSECT_FIRST)
               : other.release();
  };
  klass->fixate_caps = [](GstBaseTransform* self, GstPadDirection, GstCaps* input,
                          GstCaps* possible) {
    return Converter::of(self).choose(input, CapsRef(possible).get()).release();
  };
  klass->propose_allocation = propose_for_input;
  klass->submit_input_buffer = receive_frame;
  klass->generate_output = give_frame;
  klass->query = add_field_latency;
  install_properties<S, converter_settings_of>(
      klass,
      {{&S::white, g_param_spec_double("sdr-white", "SDR white",
                                       "The light that SDR's white stands for, in cd/m2", 50, 1000,
                                       203, kAnyTime)},
       {&S::source_peak,
        g_param_spec_double(
            "source-peak", "Source peak",
            "The brightest light of an HDR stream, in cd/m2; 0 goes by its caps, or else 1000", 0,
            kPqPeak, 0, kAnyTime)},
       {&S::exposure, g_param_spec_double("exposure", "Exposure",
                                          "Stops by which the light is raised before it is mapped",
                                          -kMostStops, kMostStops, 0, kControllable)},
       {&S::auto_exposure,
        g_param_spec_boolean(
            "auto-exposure", "Auto exposure",
            "Add the stops that bring the log-average light of what is not black to key times "
            "sdr-white",
            FALSE, kAnyTime)},
       {&S::key,
        g_param_spec_double("key", "Key", "The aim of auto-exposure, as a share of sdr-white",
                            0.001, 1, 0.18, kAnyTime)},
       {&S::most_stops, g_param_spec_double("max-auto-exposure", "Max auto exposure",
                                            "The most stops that auto-exposure adds or takes", 0,
                                            kMostStops, 4, kAnyTime)},
       {&S::adaptation_time,
        g_param_spec_uint64("adaptation-time", "Adaptation time",
                            "Nanoseconds in which auto-exposure goes 63% of the way to a new aim",
                            0, G_MAXUINT64, GST_SECOND, kAnyTime)},
       {&S::dither, g_param_spec_boolean(
                        "dither", "Dither",
                        "Add a fixed ordered pattern before rounding, against bands in gradients",
                        FALSE, kAnyTime)}});
}

static void gst_cuda_ops_converter_init(GstCudaOpsConverter* self) {
  GstPad* sink = GST_BASE_TRANSFORM_SINK_PAD(self);
  sink->chaindata = reinterpret_cast<void*>(GST_PAD_EVENTFULLFUNC(sink));
  gst_pad_set_event_full_function(sink, cudaops::resize::receive_event);
}

using GstCudaOpsToneMap = GstCudaOpsConverter;
using GstCudaOpsToneMapClass = GstCudaOpsConverterClass;
G_DEFINE_TYPE(GstCudaOpsToneMap, gst_cuda_ops_tone_map, gst_cuda_ops_converter_get_type())

static void gst_cuda_ops_tone_map_class_init(GstCudaOpsToneMapClass* klass) {
  using namespace cudaops;
  describe_element(klass, "cudatonemap", "Convert between HDR and SDR",
                   "Filter/Converter/Video/Colorspace/Hardware",
                   "Turns PQ and HLG video into SDR, or any of the three into another, and exposes "
                   "it, on CUDA or the CPU");
  add_main_pads(klass, video_caps().get());
}

static void gst_cuda_ops_tone_map_init(GstCudaOpsToneMap* self) {
  self->filter = new cudaops::resize::Converter(GST_ELEMENT_CAST(self), false);
}

using GstCudaOpsResize = GstCudaOpsConverter;
using GstCudaOpsResizeClass = GstCudaOpsConverterClass;
G_DEFINE_TYPE_WITH_CODE(GstCudaOpsResize, gst_cuda_ops_resize, gst_cuda_ops_converter_get_type(),
                        G_IMPLEMENT_INTERFACE(GST_TYPE_VIDEO_DIRECTION, nullptr))

static void gst_cuda_ops_resize_class_init(GstCudaOpsResizeClass* klass) {
  using namespace cudaops;
  using S = resize::Settings;
  describe_element(
      klass, "cudaresize", "Resize and convert",
      "Filter/Converter/Video/Scaler/Colorspace/Deinterlace/Hardware",
      "Scales, crops, pads, turns, deinterlaces, converts and tone-maps video, on CUDA or the CPU");
  add_main_pads(klass, video_caps().get());
  register_source_meta();
  const GType deinterlace = register_enum(
      "GstCudaOpsDeinterlace",
      {{"auto", "Interlaced frames become progressive, unless downstream insists otherwise"},
       {"never", "Each field is scaled apart"}});
  const GType fields = register_enum(
      "GstCudaOpsFields",
      {{"first", "A frame for each frame"}, {"all", "A frame for each field, at twice the rate"}});
  const auto crop = [](const char* name, const char* nick) {
    return g_param_spec_int(name, nick, "Stored pixels to cut off, after any crop meta", 0,
                            kMaxSide, 0, kControllable);
  };
  install_properties<S, resize::converter_settings_of>(
      klass, {{&S::method, g_param_spec_enum("method", "Method", "The filter that scales",
                                             scale_method_get_type(),
                                             static_cast<int>(ScaleMethod::kCatrom), kAnyTime)},
              {&S::policy, g_param_spec_enum("sizing-policy", "Sizing policy",
                                             "How the picture goes into a frame of another shape",
                                             alphacomp::sizing_policy_get_type(),
                                             static_cast<int>(SizingPolicy::kFit), kAnyTime)},
              {&S::border, g_param_spec_uint("border-color", "Border color", "SDR 0xRRGGBB, opaque",
                                             0, G_MAXUINT, 0, kAnyTime)},
              {&S::crop_left, crop("crop-left", "Crop left")},
              {&S::crop_right, crop("crop-right", "Crop right")},
              {&S::crop_top, crop("crop-top", "Crop top")},
              {&S::crop_bottom, crop("crop-bottom", "Crop bottom")},
              {&S::direction,
               g_param_spec_enum(
                   "video-direction", "Video direction",
                   "How to turn or mirror the picture; auto follows the image-orientation tag",
                   GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_AUTO, kControllable)},
              {&S::deinterlace,
               g_param_spec_enum("deinterlace", "Deinterlace", "What becomes of interlaced frames",
                                 deinterlace, 0, kAnyTime)},
              {&S::fields, g_param_spec_enum("fields", "Fields", "Which fields become frames",
                                             fields, 0, kAnyTime)}});
}

static void gst_cuda_ops_resize_init(GstCudaOpsResize* self) {
  self->filter = new cudaops::resize::Converter(GST_ELEMENT_CAST(self), true);
  // Or a camera before a tee would be asked for the size of its smallest branch.
  gst_base_transform_set_prefer_passthrough(GST_BASE_TRANSFORM_CAST(self), FALSE);
}
