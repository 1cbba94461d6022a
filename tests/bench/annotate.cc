// cudaannotate.
#include <gst/video/video.h>

#include "bench/pipelines.h"

namespace bench {
namespace {

const Size kDetector{"", 960, 540};

/// Each moves, and has a new score, on each frame.
void attach_detections(GstBuffer* frame, int number) {
  constexpr std::array kLabels{"person", "car", "bicycle", "truck", "dog"};
  for (int i = 0; i < 200; ++i) {
    GstVideoRegionOfInterestMeta* region = gst_buffer_add_video_region_of_interest_meta(
        frame, kLabels[i % kLabels.size()], (i * 977 + number * 3) % (kDetector.width - 50),
        (i * 613 + number) % (kDetector.height - 50), 50, 50);
    const double score = (i * 7 + number) % 100 / 100.0;
    gst_video_region_of_interest_meta_add_param(
        region, gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, score, nullptr));
  }
}

}  // namespace

void add_gpu_annotation(const Device* device) {
  const auto time = [&](const std::string& description, int frames) {
    // The boxes have a stream of their own, as a detector's have.
    return time_pipeline({"in1. ! a.detections in0. ! " + description,
                          {{"NV12", k4k, Feed::Kind::kWritable, true},
                           {"GRAY8", kDetector, Feed::Kind::kWritable, false, attach_detections}},
                          frames,
                          1,
                          device});
  };
  const Table table{"GPU annotation of NV12", "By way of the host", ""};
  const Timing ours = time("cudaannotate name=a", 1500);
  for (const std::string threads : {"1", "8"}) {
    add_row(
        table, k4k, "200 moving boxes with labels and changing scores; n-threads=" + threads, ours,
        time("cudadownload ! video/x-raw ! cudaannotate name=a backend=cpu n-threads=" + threads +
                 " ! cudaupload ! video/x-raw(memory:CUDAMemory)",
             100));
  }
}

}  // namespace bench
