#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

#include "bench/pipelines.h"
#include "support/error.h"

namespace bench {
namespace {

using cudaops::text;
using Kind = Feed::Kind;

Device make_device() {
  if (!gst_cuda_load_library() || CuInit(0) != CUDA_SUCCESS)
    give_up("GStreamer cannot use the GPU");
  gst_cuda_memory_init_once();
  GstCudaContext* context = gst_cuda_context_new(0);
  const auto make_pool = [context](GstCaps* caps) {
    GstBufferPool* pool = gst_cuda_buffer_pool_new(context);
    GstStructure* config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_set_params(config, caps, 0, 0, 0);
#if GST_CHECK_VERSION(1, 24, 0)
    // As the frames of a decoder have.
    GstCudaStream* stream = gst_cuda_stream_new(context);
    gst_buffer_pool_config_set_cuda_stream(config, stream);
    gst_cuda_stream_unref(stream);
#endif
    gst_buffer_pool_set_config(pool, config);
    return pool;
  };
  const auto wait = [context] {
    gst_cuda_context_push(context);
    // The default stream waits for all of GStreamer's.
    CuStreamSynchronize(nullptr);
    gst_cuda_context_pop(nullptr);
  };
  return {gst_context_new_cuda_context(context), make_pool, wait, device_bytes_in_use, time_copy};
}

const Device* device() {
  static const Device only = make_device();
  return &only;
}

Timing timed(const std::string& description, const std::vector<Feed>& feeds, int frames,
             int copies = 1) {
  return time_pipeline({description, feeds, frames, copies, device()});
}

const Feed kLogo{"RGBA", {"", 256, 256}, Kind::kStill};

/// A camera's pipeline: a mask, a logo and a meter.
Scene camera(const Size& size, int frames, int copies = 1) {
  return {
      "in0. ! cudamulscale name=m ! cudaalphacomp name=c in1. ! m.mask in2. ! c.layer_0 "
      "c. ! cudasumln",
      {{"NV12", size, Kind::kShared, true}, {"GRAY8", size, Kind::kStill}, kLogo},
      frames,
      copies,
      device()};
}

/// The caps keep cudacompositor from choosing a cheaper format for its output.
std::string peer_on_device(const std::string& properties, int inputs, const char* format) {
  return mixer("cudacompositor" + properties, inputs) +
         " ! video/x-raw(memory:CUDAMemory),format=" + format;
}

std::string peer_on_host() {
  return mixer("cudacompositor", 2, "cudaupload ! ") + " ! cudadownload ! video/x-raw,format=RGBA";
}

void add_compositing(const Size& size) {
  const Table table{"GPU compositing", "cudacompositor", ""};
  for (const auto& [format, inputs] : {std::pair{"RGBA", 2}, {"RGBA", 4}, {"NV12", 2}}) {
    const std::vector<Feed> feeds(inputs, {format, size, Kind::kShared, true});
    const bool fades = format[0] == 'N';
    add_row(table, size, text(format, ", ", inputs, " inputs", fades ? ", alpha=0.5" : ""),
            timed(mixer(fades ? "cudaalphacomp layer_1::alpha=0.5" : "cudaalphacomp", inputs),
                  feeds, 600),
            timed(peer_on_device(fades ? " sink_1::alpha=0.5" : "", inputs, format), feeds, 600));
  }
  const std::vector<Feed> on_host(2, {"RGBA", size});
  const int frames = static_cast<int>(6 * k8k.pixels() / size.pixels());
  add_row(table, size, "RGBA, 2 inputs, system memory in and out",
          timed(mixer("cudaalphacomp", 2), on_host, frames),
          timed(peer_on_host(), on_host, frames));
  add_row(table, size, "256x256 logo on writable NV12",
          timed(mixer("cudaalphacomp", 2), {{"NV12", size, Kind::kWritable, true}, kLogo}, 3000),
          nullptr);
}

void add_analysers(const Size& size) {
  for (const char* element : {"cudasumln", "cudazerocrossing"}) {
    for (const bool zones : {false, true}) {
      add_row({"GPU analysers on NV12", "", "Launch and wait"}, size,
              text(element, zones ? ", 16x16 zones" : ""),
              timed(text("in0. ! ", element, zones ? " zone-columns=16 zone-rows=16" : ""),
                    {{"NV12", size, Kind::kShared, true}}, 1500),
              nullptr, time_empty_launch_with_wait);
    }
  }
}

void add_relative_costs() {
  const Table table{"GPU work beside its plainest kind", "Plain", ""};
  const auto frames_of = [](const char* format) { return Feed{format, k4k, Kind::kShared, true}; };
  for (const char* format : {"RGBA", "NV12"}) {
    const std::vector<Feed> feeds{frames_of("NV12"), {format, {"", 512, 288}, Kind::kShared, true}};
    add_row(table, {""}, text("A 512x288 ", format, " mask on NV12 4K; gain alone"),
            timed("in0. ! cudamulscale name=m mask::channel=color in1. ! m.mask m.", feeds, 1500),
            timed("in0. ! cudamulscale gain=0.5", {frames_of("NV12")}, 1500));
  }
  for (const char* format : {"NV12", "P010_10LE", "RGBA"}) {
    add_row(table, {""}, text("cudasumln on ", format, " 4K: linear; raw"),
            timed("in0. ! cudasumln domain=linear", {frames_of(format)}, 1500),
            timed("in0. ! cudasumln domain=raw", {frames_of(format)}, 1500));
  }
  add_graphics(table, "cudaalphacomp", device());
}

void add_text() {
  const std::vector<Feed> feeds{{"NV12", k4k, Kind::kWritable, true}};
  for (const std::string overlay : {"textoverlay text=Breaking-news", "clockoverlay", "timeoverlay",
                                    "timeoverlay draw-outline=false"}) {
    add_row({"GPU text on NV12", "By way of the host", "Setting the type"}, k4k,
            overlay.substr(0, overlay.find(" text=")),
            timed("in0. ! " + overlay + " ! cudaalphacomp", feeds, 300),
            timed("in0. ! cudadownload ! video/x-raw ! " + overlay +
                      " ! cudaupload ! video/x-raw(memory:CUDAMemory)",
                  feeds, 60),
            // Off the frame, nothing is uploaded or drawn.
            timed("in0. ! " + overlay + " deltay=8000 ! cudaalphacomp", feeds, 300));
  }
}

/// The CPU has its default number of threads.
void add_choice_of_backend(const Size& size) {
  const auto compare = [&](const char* name, const std::vector<Feed>& feeds, const auto& describe) {
    const int frames = static_cast<int>(4 * k8k.pixels() / size.pixels());
    add_row({"GPU on NV12 in system memory", "backend=cpu", ""}, size, name,
            timed(describe(" backend=cuda"), feeds, frames),
            timed(describe(" backend=cpu"), feeds, frames));
  };
  const Feed frame{"NV12", size, Kind::kWritable};
  const auto layer = [](const char* backend) { return mixer(text("cudaalphacomp", backend), 2); };
  compare("cudasumln", {frame},
          [](const char* backend) { return text("in0. ! cudasumln", backend); });
  compare("A still logo", {frame, kLogo}, layer);
  compare("A full RGBA layer", {frame, {"RGBA", size}}, layer);
  compare("A still mask", {frame, {"GRAY8", size, Kind::kStill}}, [](const char* backend) {
    return text("in0. ! cudamulscale name=m", backend, " in1. ! m.mask m.");
  });
}

void add_memory() {
  const Table table{"GPU memory", "cudacompositor", "", kMebibytes};
  const auto weighed = [](const std::string& description, const std::vector<Feed>& feeds) {
    return weigh_pipeline({description, feeds, 20, 1, device()});
  };
  const std::vector<Feed> pair(2, {"RGBA", k4k, Kind::kShared, true});
  add_row(table, k4k, "RGBA, 2 inputs", weighed(mixer("cudaalphacomp", 2), pair),
          weighed(peer_on_device("", 2, "RGBA"), pair));
  const std::vector<Feed> on_host(2, {"RGBA", k4k});
  add_row(table, k4k, "RGBA, 2 inputs, system memory in and out",
          weighed(mixer("cudaalphacomp", 2), on_host), weighed(peer_on_host(), on_host));
  for (const int frames : {20, 5000}) {
    add_row(table, k4k, text("Mask, logo and meter on NV12, after ", frames, " frames"),
            weigh_pipeline(camera(k4k, frames)), nullptr);
  }
  add_row(table, k4k, "The same, 8 pipelines", weigh_pipeline(camera(k4k, 20, 8)), nullptr);
}

}  // namespace

void add_gpu_pipelines() {
  add_scenes({"GPU scenes", "cudacompositor", ""}, "cudaalphacomp", "cudacompositor", device());
  add_relative_costs();
  add_text();
  add_gpu_tone_mapping(device());
  add_gpu_resizing(device());
  add_gpu_redaction(device());
  add_gpu_annotation(device());
  add_gpu_stats(device());
  for (const Size& size : {k1080p, k4k}) add_choice_of_backend(size);
  for (const Size& size : kSizes) add_compositing(size);
  for (const Size& size : kSizes) add_analysers(size);
  for (const int streams : {1, 8, 32}) {
    add_row({"GPU streams: mask, logo and meter on NV12", "", ""}, k1080p,
            text(streams, " at once"),
            time_pipeline(camera(k1080p, 9600 / std::max(streams, 4), streams)), nullptr);
  }
  add_memory();
}

}  // namespace bench
