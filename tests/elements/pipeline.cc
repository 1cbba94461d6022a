#include "elements/pipeline.h"

#include "elements/counter_source.h"

namespace test {
namespace {

/// Only a hang takes this long.
constexpr GstClockTime kPatience = 60 * GST_SECOND;

void choose_backend(const GValue* value, void* /*data*/) {
  GObject* element = G_OBJECT(g_value_get_object(value));
  if (g_str_has_prefix(G_OBJECT_TYPE_NAME(element), "GstCudaOps"))
    gst_util_set_object_arg(element, "backend", backend());
}

}  // namespace

Pipeline::Pipeline(const std::string& description) {
  register_counter_source();
  GError* error = nullptr;
  GstElement* pipeline = gst_parse_launch(description.c_str(), &error);
  EXPECT(error == nullptr, error->message);
  pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(pipeline)));
  GstIterator* elements = gst_bin_iterate_recurse(GST_BIN(pipeline));
  gst_iterator_foreach(elements, choose_backend, nullptr);
  gst_iterator_free(elements);
  share_cuda_context(pipeline);
}

Pipeline::~Pipeline() { gst_element_set_state(get(), GST_STATE_NULL); }

GstElement* Pipeline::operator[](const char* name) const {
  return ObjectRef<GstElement>(gst_bin_get_by_name(GST_BIN(get()), name)).get();
}

void Pipeline::watch(const char* element, const char* pad, int types, void* data,
                     GstPadProbeCallback callback) const {
  const ObjectRef<GstPad> watched(gst_element_get_static_pad((*this)[element], pad));
  gst_pad_add_probe(watched.get(), static_cast<GstPadProbeType>(types), callback, data, nullptr);
}

Pipeline& Pipeline::play() {
  gst_element_set_state(get(), GST_STATE_PLAYING);
  return *this;
}

Pipeline& Pipeline::pause() {
  gst_element_set_state(get(), GST_STATE_PAUSED);
  const GstStateChangeReturn result = gst_element_get_state(get(), nullptr, nullptr, kPatience);
  EXPECT(result == GST_STATE_CHANGE_SUCCESS || result == GST_STATE_CHANGE_NO_PREROLL,
         messages().errors);
  return *this;
}

void Pipeline::seek(double seconds, int flags, double rate, double stop_seconds) const {
  const auto time = [](double value) { return value < 0 ? -1 : std::llround(value * GST_SECOND); };
  EXPECT(gst_element_seek(get(), rate, GST_FORMAT_TIME, static_cast<GstSeekFlags>(flags),
                          GST_SEEK_TYPE_SET, time(seconds), GST_SEEK_TYPE_SET, time(stop_seconds)));
}

void Pipeline::push(const char* appsrc, const Picture& picture, GstClockTime timestamp,
                    GstClockTime duration) const {
  GstAppSrc* source = GST_APP_SRC((*this)[appsrc]);
  gst_app_src_set_caps(source,
                       cudaops::CapsRef(gst_caps_from_string(caps_of(picture).c_str())).get());
  EXPECT_EQ(
      gst_app_src_push_buffer(source, timed(to_buffer(picture), timestamp, duration).release()),
      GST_FLOW_OK);
}

std::vector<Pipeline::Frame> Pipeline::frames(std::size_t most, const char* appsink) {
  GstAppSink* sink = GST_APP_SINK((*this)[appsink]);
  std::vector<Frame> frames;
  while (frames.size() < most) {
    GstSample* sample = gst_app_sink_try_pull_sample(sink, kPatience);
    if (sample == nullptr) {
      EXPECT(gst_app_sink_is_eos(sink), "stuck after ", frames.size(),
             " frames: ", messages().errors, messages().warnings);
      break;
    }
    GstBuffer* buffer = gst_sample_get_buffer(sample);
    guint8 first = 0;
    gst_buffer_extract(buffer, 0, &first, 1);
    frames.push_back({first, GST_BUFFER_PTS(buffer), gst_buffer_get_size(buffer)});
    gst_sample_unref(sample);
  }
  return frames;
}

std::vector<int> Pipeline::values(std::size_t most, const char* appsink) {
  std::vector<int> values;
  for (const Frame& frame : frames(most, appsink)) values.push_back(frame.value);
  return values;
}

Messages& Pipeline::wait_for(int types) {
  for (bool found = false; !found;) {
    GstMessage* message = gst_bus_timed_pop(GST_ELEMENT_BUS(get()), kPatience);
    EXPECT(message != nullptr, "no message came: ", messages_.errors, messages_.warnings);
    found = (GST_MESSAGE_TYPE(message) & types) != 0;
    messages_.add(message);
  }
  return messages_;
}

Messages& Pipeline::messages() {
  messages_.collect(GST_ELEMENT_BUS(get()));
  return messages_;
}

std::string all_in_a_row(int frames, const char* size) {
  return text("videotestsrc pattern=black num-buffers=", frames, " ! video/x-raw,format=NV12,",
              size,
              " ! cudamulscale name=m ! cudaalphacomp name=c layer_0::width=30"
              " ! cudaredact regions=<<0.5,0.5,0.2,0.2>> style=pixelate ! cudastats"
              " ! cudatonemap auto-exposure=true ! cudasumln domain=linear ! cudazerocrossing"
              " ! appsink name=out sync=false max-buffers=2"
              " countersrc frames=1 ! m.mask countersrc ! c.layer_0");
}

std::vector<int> counting(int first, int count, int step) {
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) values[i] = first + i * step;
  return values;
}

}  // namespace test
