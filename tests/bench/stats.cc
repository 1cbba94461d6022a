// cudastats.
#include "bench/pipelines.h"
#include "support/error.h"

namespace bench {

using cudaops::text;

void add_cpu_stats() {
  add_row({"CPU statistics on one thread", "FFmpeg", ""}, k4k,
          "NV12; signalstats, blackdetect, freezedetect and scdet",
          time_pipeline({"in0. ! cudastats backend=cpu n-threads=1", {{"NV12", k4k}}, 60}),
          time_ffmpeg("yuv420p", "signalstats,blackdetect,freezedetect,scdet", 24));
}

void add_gpu_stats(const Device* device) {
  const auto timed = [&](const std::string& element, const char* format) {
    return time_pipeline(
        {"in0. ! " + element, {{format, k4k, Feed::Kind::kShared, true}}, 1000, 1, device});
  };
  for (const auto& [format, properties] : {std::pair{"NV12", ""},
                                           {"NV12", " zone-columns=16 zone-rows=16 bins=256"},
                                           {"P010_10LE", ""},
                                           {"RGBA", ""}}) {
    add_row({"GPU statistics", "cudasumln", ""}, k4k, text(format, properties),
            timed(text("cudastats", properties), format), timed("cudasumln", format));
  }
  // Each frame is then dark and frozen, which takes the most judging.
  add_row({"GPU statistics", "cudasumln", ""}, k4k, "NV12 dark-level=1 freeze-threshold=1",
          timed("cudastats dark-level=1 freeze-threshold=1", "NV12"), timed("cudasumln", "NV12"));
  const auto streams = [&](int count) {
    return time_pipeline({"in0. ! cudastats",
                          {{"NV12", k1080p, Feed::Kind::kShared, true}},
                          64000 / count,
                          count,
                          device});
  };
  add_row({"GPU statistics of many streams", "8 streams", ""}, k1080p, "32 streams of NV12",
          streams(32), streams(8));
}

}  // namespace bench
