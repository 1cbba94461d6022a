// Timing whole pipelines, which appsrc feeds with frames that are ready.
#pragma once

#include <gst/gst.h>

#include "bench/rows.h"

namespace bench {

struct Feed {
  enum class Kind {
    kShared,    ///< A new frame each time, not writable.
    kWritable,  ///< The same, from a pool.
    kStill,
  };

  std::string format;
  Size size;
  Kind kind = Kind::kShared;
  bool in_cuda_memory = false;
  std::function<void(GstBuffer*, int number)> dress;  ///< Is given each frame, if set.
  std::string more_caps;                              ///< Each field begins with a comma.
};

/// What the benchmarks need of a GPU.
struct Device {
  GstContext* context = nullptr;
  std::function<GstBufferPool*(GstCaps*)> make_pool;
  std::function<void()> wait;
  std::function<double()> bytes_in_use;
  std::function<Timing(std::size_t bytes)> time_copy;
};

struct Scene {
  /// As for gst-launch. It takes feed i from "in<i>.", and ends in an element that a sink follows.
  std::string description;
  std::vector<Feed> feeds;
  int frames;
  int copies = 1;  ///< Pipelines that run side by side.
  const Device* device = nullptr;
};

/// Seconds a frame, over all copies. Null if an element of the pipeline is not installed.
Timing time_pipeline(const Scene& scene);

/// Bytes of device memory that the pipeline holds after its last frame, its inputs left out.
Timing weigh_pipeline(const Scene& scene);

/// Seconds a frame on one thread, less those of making the frames. Null if it is not installed.
Timing time_ffmpeg(const std::string& format, const std::string& filters, int frames,
                   Size size = k4k);

/// A description that links each input to one `element`, with `between` before each of its pads.
std::string mixer(const std::string& element, int inputs, const std::string& between = "");

/// A table of fixed scenes, and one of those that CUDAOPS_BENCH_SEED draws.
/// With a device, all frames are in its memory.
void add_scenes(Table table, const std::string& ours, const std::string& peer,
                const Device* device);

/// Rows for keys and overlay rectangles, each beside the plainest work of its kind.
void add_graphics(const Table& table, const std::string& element, const Device* device);

/// The same for SDR graphics on HDR video.
void add_hdr_graphics(const Table& table, const std::string& element, const Device* device);
void add_cpu_tone_mapping();
void add_gpu_tone_mapping(const Device* device);
void add_cpu_resizing();
void add_gpu_resizing(const Device* device);
void add_cpu_redaction();
void add_gpu_redaction(const Device* device);
void add_gpu_annotation(const Device* device);
void add_cpu_stats();
void add_gpu_stats(const Device* device);

}  // namespace bench
