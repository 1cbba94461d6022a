// Reading a meter's meta on each frame, and steering another element by it: here cudasumln's
// log-average sets the gain of a cudamulscale. To expose video, use cudatonemap auto-exposure=true.
//
//   auto_exposure [VIDEO-FILE]
//
// With no file it films a dim scene in which a lamp is suddenly switched on.
#include <gst/gst.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

namespace {

constexpr double kMidGrey = 0.18;
/// Gain multiplies R'G'B', so the light goes with about this power of it.
constexpr double kGamma = 2.2;
/// The time in which the error falls to 1/e.
constexpr double kResponseSeconds = 0.3;
constexpr double kMaxStopsPerSecond = 6;
/// Keeps a black or white scene from winding the gain up without end.
constexpr double kMaxGain = 8;

constexpr const char* kFileSource = "filesrc name=source ! decodebin ! videoconvert ! cudatonemap";
constexpr const char* kSceneSource =
    "videotestsrc name=source num-buffers=150 pattern=gradient "
    "foreground-color=0xff504840 background-color=0xff202028 "
    "! video/x-raw,format=RGBx,width=320,height=180,framerate=30/1";
constexpr guint64 kFramesBeforeLamp = 75;
constexpr const char* kExposure =
    " ! cudamulscale name=exposure"
    " ! cudasumln name=meter domain=linear attach-meta=true post-messages=false ! fakesink";

double next_gain(double gain, double key, double seconds) {
  const double error_stops = std::log2(kMidGrey / key);
  const double limit = kMaxStopsPerSecond * seconds;
  const double stops =
      std::clamp(error_stops * -std::expm1(-seconds / kResponseSeconds), -limit, limit);
  return std::clamp(gain * std::exp2(stops / kGamma), 1 / kMaxGain, kMaxGain);
}

/// Runs in the streaming thread, so the new gain always applies to the very next frame.
GstPadProbeReturn steer(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer exposure) {
  GstBuffer* frame = gst_pad_probe_info_get_buffer(info);
  GstCustomMeta* meta = gst_buffer_get_custom_meta(frame, "GstCudaOpsSumLnMeta");
  if (meta == nullptr) return GST_PAD_PROBE_OK;

  double key = 0;
  guint64 timestamp = 0;
  guint64 duration = 0;
  gst_structure_get(gst_custom_meta_get_structure(meta), "geometric-mean", G_TYPE_DOUBLE, &key,
                    "timestamp", G_TYPE_UINT64, &timestamp, "duration", G_TYPE_UINT64, &duration,
                    nullptr);
  const auto to_seconds = [](guint64 time, double if_unknown) {
    return GST_CLOCK_TIME_IS_VALID(time) ? static_cast<double>(time) / GST_SECOND : if_unknown;
  };

  double gain = 1;
  g_object_get(exposure, "gain", &gain, nullptr);
  std::printf("time %7.3f  gain %.4f  key %.4f\n", to_seconds(timestamp, NAN), gain, key);
  g_object_set(exposure, "gain", next_gain(gain, key, to_seconds(duration, 1.0 / 30)), nullptr);
  return GST_PAD_PROBE_OK;
}

GstPadProbeReturn switch_lamp_on(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer scene) {
  const guint64 frames = GST_BUFFER_OFFSET_END(gst_pad_probe_info_get_buffer(info));
  if (frames < kFramesBeforeLamp) return GST_PAD_PROBE_OK;
  g_object_set(scene, "foreground-color", 0xfff0d8c0U, "background-color", 0xff606078U, nullptr);
  return GST_PAD_PROBE_REMOVE;
}

void watch_output(GstElement* element, GstPadProbeCallback callback, gpointer data) {
  g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "src");
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, callback, data, nullptr);
}

bool play_to_end(GstElement* pipeline, GError** error) {
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(
      bus, GST_CLOCK_TIME_NONE, static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  gst_element_set_state(pipeline, GST_STATE_NULL);
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_EOS) return true;
  gst_message_parse_error(end, error, nullptr);
  return false;
}

/// A null `file` is the built-in scene.
bool expose(const char* file, GError** error) {
  const std::string description =
      std::string(file != nullptr ? kFileSource : kSceneSource) + kExposure;
  g_autoptr(GstElement) pipeline =
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (pipeline == nullptr) return false;

  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
  g_autoptr(GstElement) exposure = gst_bin_get_by_name(GST_BIN(pipeline), "exposure");
  g_autoptr(GstElement) meter = gst_bin_get_by_name(GST_BIN(pipeline), "meter");
  if (file != nullptr) {
    g_object_set(source, "location", file, nullptr);
  } else {
    watch_output(source, switch_lamp_on, source);
  }
  watch_output(meter, steer, exposure);
  return play_to_end(pipeline, error);
}

}  // namespace

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  if (argc > 2) {
    std::fprintf(stderr, "usage: %s [VIDEO-FILE]\n", argv[0]);
    return 2;
  }
  const char* file = argc == 2 ? argv[1] : nullptr;
  g_autoptr(GError) error = nullptr;
  if (expose(file, &error)) return 0;
  std::fprintf(stderr, "%s: %s\n", file != nullptr ? file : argv[0], error->message);
  return 1;
}
