// An application that owns a CUDA context, lends it to a pipeline, and reads the bus messages.
// It exits with 77 on a machine that has no GPU.
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>
#include <gst/gst.h>

#include <cstdio>

namespace {

constexpr const char* kPipeline =
    "videotestsrc num-buffers=5 pattern=white ! video/x-raw,format=RGBx,width=1280,height=720"
    " ! cudamulscale name=dimmer backend=cuda gain=0.4"
    " ! cudasumln name=meter backend=cuda ! fakesink";

void print_measurement(GstMessage* message) {
  GstClockTime time = 0;
  double mean = 0;
  gst_structure_get(gst_message_get_structure(message), "stream-time", G_TYPE_UINT64, &time,
                    "geometric-mean", G_TYPE_DOUBLE, &mean, nullptr);
  std::printf("%" GST_TIME_FORMAT "  geometric mean %.2f\n", GST_TIME_ARGS(time), mean);
}

/// Returns false after an error, or if an element makes a context of its own.
bool read_bus(GstElement* pipeline) {
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  for (;;) {
    g_autoptr(GstMessage) message = gst_bus_timed_pop(bus, GST_CLOCK_TIME_NONE);
    switch (GST_MESSAGE_TYPE(message)) {
      case GST_MESSAGE_ELEMENT:
        if (gst_message_has_name(message, "cudasumln")) print_measurement(message);
        break;
      case GST_MESSAGE_HAVE_CONTEXT:
        std::fprintf(stderr, "%s made a context of its own\n", GST_MESSAGE_SRC_NAME(message));
        return false;
      case GST_MESSAGE_ERROR: {
        g_autoptr(GError) error = nullptr;
        gst_message_parse_error(message, &error, nullptr);
        std::fprintf(stderr, "%s: %s\n", GST_MESSAGE_SRC_NAME(message), error->message);
        return false;
      }
      case GST_MESSAGE_EOS:
        return true;
      default:
        break;
    }
  }
}

/// Asks an element which context it works in, as its neighbours do.
bool uses_context(GstElement* pipeline, const char* name, const GstCudaContext* ours) {
  g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), name);
  g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "src");
  g_autoptr(GstQuery) query = gst_query_new_context(GST_CUDA_CONTEXT_TYPE);
  g_autoptr(GstObject) used = nullptr;
  if (gst_pad_query(pad, query)) {
    GstContext* answer = nullptr;
    gst_query_parse_context(query, &answer);
    gst_structure_get(gst_context_get_structure(answer), GST_CUDA_CONTEXT_TYPE,
                      GST_TYPE_CUDA_CONTEXT, &used, nullptr);
  }
  const bool shared = used == GST_OBJECT_CAST(ours);
  std::printf("%s %s the application's context\n", name, shared ? "used" : "did NOT use");
  return shared;
}

bool run_in(GstCudaContext* cuda) {
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstElement) pipeline =
      gst_parse_launch_full(kPipeline, nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline == nullptr) {
    std::fprintf(stderr, "%s\n", error->message);
    return false;
  }

  // The pipeline hands it to every element, those added later included.
  g_autoptr(GstContext) context = gst_context_new_cuda_context(cuda);
  gst_element_set_context(pipeline, context);

  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  const bool shared = read_bus(pipeline) && uses_context(pipeline, "dimmer", cuda) &&
                      uses_context(pipeline, "meter", cuda);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return shared;
}

}  // namespace

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  // In this order: GStreamer's CUDA calls abort if the driver is not loaded.
  if (!gst_cuda_load_library() || CuInit(0) != CUDA_SUCCESS) {
    std::fprintf(stderr, "This example needs an NVIDIA GPU and its driver.\n");
    return 77;
  }
  GstCudaContext* cuda = gst_cuda_context_new(0);
  if (cuda == nullptr) {
    std::fprintf(stderr, "Could not make a CUDA context on device 0.\n");
    return 1;
  }
  const bool shared = run_in(cuda);
  gst_object_unref(cuda);
  return shared ? 0 : 1;
}
