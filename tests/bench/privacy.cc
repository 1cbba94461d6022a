// cudaredact.
#include <gst/video/video.h>

#include <random>

#include "bench/pipelines.h"
#include "support/error.h"

#ifdef CUDAOPS_BENCH_OPENCV
#include <opencv2/imgproc.hpp>
#endif

namespace bench {
namespace {

using cudaops::text;

constexpr int kBoxSide = 200;

std::vector<std::pair<int, int>> corners_of_boxes(int count, const Size& size) {
  std::mt19937 random(count);
  std::vector<std::pair<int, int>> corners(count);
  for (auto& [x, y] : corners) {
    x = static_cast<int>(random() % (size.width - kBoxSide - 64));
    y = static_cast<int>(random() % (size.height - kBoxSide));
  }
  return corners;
}

enum class Boxes { kStill, kMoving, kAttachedAnew };

/// With the default margin, hold and look-ahead. Attaching metas is a detector's work, and they
/// stay on the pool's frames unless that is to be timed too.
Timing time_boxes(const std::string& element, int count, const Size& size, const Device* device,
                  Boxes boxes = Boxes::kStill) {
  const auto dress = [corners = corners_of_boxes(count, size), boxes,
                      face = g_quark_from_static_string("face")](GstBuffer* frame, int number) {
    if (gst_buffer_get_video_region_of_interest_meta(frame) != nullptr) return;
    for (const auto& [x, y] : corners) {
      GstVideoRegionOfInterestMeta* region = gst_buffer_add_video_region_of_interest_meta_id(
          frame, face, x + (boxes == Boxes::kMoving ? number % 64 : 0), y, kBoxSide, kBoxSide);
      if (boxes == Boxes::kStill) region->meta.flags = GST_META_FLAG_POOLED;
    }
  };
  // Feeds whose caps differ do not share a pool.
  const std::string tag = text(",boxes=", boxes == Boxes::kStill ? count : 0);
  return time_pipeline({"in0. ! " + element,
                        {{"NV12", size, Feed::Kind::kWritable, device != nullptr, dress, tag}},
                        device != nullptr ? 2000 : 60,
                        1,
                        device});
}

/// Luma and chroma of the same boxes with their margins, at the deviation of blocks and spline.
Timing time_gaussian_blur([[maybe_unused]] int block) {
#ifdef CUDAOPS_BENCH_OPENCV
  return [block] {
    cv::setNumThreads(1);
    cv::Mat luma(k4k.height, k4k.width, CV_8UC1);
    cv::Mat chroma(k4k.height / 2, k4k.width / 2, CV_8UC2);
    for (cv::Mat* plane : {&luma, &chroma})
      fill_with_noise(plane->data, plane->total() * plane->elemSize());
    const double deviation = block * std::sqrt(1.0 / 12 + 1.0 / 3);
    return time_calls(1, [&](int) {
      for (const auto& [x, y] : corners_of_boxes(20, k4k)) {
        const cv::Rect box = cv::Rect(x - 30, y - 30, 260, 260) & cv::Rect({}, luma.size());
        const cv::Rect half(box.tl() / 2, box.size() / 2);
        cv::GaussianBlur(luma(box), luma(box), {}, deviation);
        cv::GaussianBlur(chroma(half), chroma(half), {}, deviation / 2);
      }
    });
  };
#else
  return nullptr;
#endif
}

}  // namespace

void add_cpu_redaction() {
  for (const int block : {136, 16}) {
    add_row(
        {"CPU redaction of NV12 on one thread", "OpenCV", ""}, k4k,
        text("20 boxes blurred, block-size=", block, "; GaussianBlur"),
        time_boxes(
            text("cudaredact require-source=false backend=cpu n-threads=1 style=blur block-size=",
                 block),
            20, k4k, nullptr),
        time_gaussian_blur(block));
  }
}

void add_gpu_redaction(const Device* device) {
  const Table table{"GPU redaction of NV12", "Plain", ""};
  const Feed writable{"NV12", k4k, Feed::Kind::kWritable, true};
  const Timing logo = time_pipeline({mixer("cudaalphacomp", 2),
                                     {writable, {"RGBA", {"", 256, 256}, Feed::Kind::kStill}},
                                     2000,
                                     1,
                                     device});
  for (const std::string style : {"fill", "pixelate", "blur"}) {
    const std::string element = "cudaredact require-source=false style=" + style;
    const Timing few = time_boxes(element, 20, k4k, device);
    add_row(table, k4k, style + ", 20 boxes; a still logo", few, logo);
    add_row(table, k4k, style + ", 20 boxes; the same at 1080p", few,
            time_boxes(element, 20, k1080p, device));
    add_row(table, k4k, style + ", 500 boxes; 20", time_boxes(element, 500, k4k, device), few);
  }
  add_row(table, k4k, "blur, 20 boxes that move; a still logo",
          time_boxes("cudaredact require-source=false style=blur", 20, k4k, device, Boxes::kMoving),
          logo);
  add_row(table, k4k, "blur, 500 boxes attached anew; attaching alone",
          time_boxes("cudaredact require-source=false style=blur", 500, k4k, device,
                     Boxes::kAttachedAnew),
          time_boxes("identity", 500, k4k, device, Boxes::kAttachedAnew));
  for (const int block : {4, 16, 136, 2160}) {
    add_row(table, k4k, text("All blurred, block-size=", block, "; a copy"),
            time_pipeline(
                {text("in0. ! cudaredact regions=<> invert=true style=blur block-size=", block),
                 {writable},
                 1500,
                 1,
                 device}),
            device->time_copy(3 * k4k.pixels() / 2));
  }
}

}  // namespace bench
