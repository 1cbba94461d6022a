// Chroma keys, and the rectangles of a detector's labels.
#include <gst/video/video.h>

#include <random>

#include "bench/pipelines.h"
#include "support/error.h"
#include "support/refs.h"

namespace bench {
namespace {

using cudaops::text;
using Labels = std::shared_ptr<GstVideoOverlayComposition>;

/// Labels of 120x32 that differ from each other, and are somewhere else on each frame.
std::function<void(GstBuffer*, int)> labels(int count) {
  constexpr int kWidth = 120;
  constexpr int kHeight = 32;
  constexpr std::size_t kBytes = std::size_t{4} * kWidth * kHeight;
  std::vector<Labels> places(16);
  for (Labels& place : places)
    place = Labels(gst_video_overlay_composition_new(nullptr), cudaops::MiniObjectUnref());
  std::mt19937 random(count);
  std::vector<std::uint8_t> noise(kBytes + count);
  fill_with_noise(noise.data(), noise.size());
  for (int i = 0; i < count; ++i) {
    const cudaops::BufferRef pixels(gst_buffer_new_memdup(&noise[i], kBytes));
    gst_buffer_add_video_meta(pixels.get(), GST_VIDEO_FRAME_FLAG_NONE,
                              GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, kWidth, kHeight);
    for (const Labels& place : places) {
      const auto x = static_cast<int>(random() % (k4k.width - kWidth));
      const auto y = static_cast<int>(random() % (k4k.height - kHeight));
      GstVideoOverlayRectangle* rectangle = gst_video_overlay_rectangle_new_raw(
          pixels.get(), x, y, kWidth, kHeight, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
      gst_video_overlay_composition_add_rectangle(place.get(), rectangle);
      gst_video_overlay_rectangle_unref(rectangle);
    }
  }
  return [places](GstBuffer* frame, int number) {
    gst_buffer_add_video_overlay_composition_meta(frame, places[number % places.size()].get());
  };
}

}  // namespace

void add_graphics(const Table& table, const std::string& element, const Device* device) {
  const bool on_gpu = device != nullptr;
  const auto labelled = [&](int count) {
    return time_pipeline({"in0. ! " + element + " draw-overlays=always",
                          {{"NV12", k4k, Feed::Kind::kWritable, on_gpu, labels(count)}},
                          on_gpu ? 3000 : 100,
                          1,
                          device});
  };
  add_row(table, {""}, "200 labels in new rectangles on NV12 4K; one", labelled(200), labelled(1));

  const auto layered = [&](const char* format, const char* properties) {
    return time_pipeline({mixer(element + properties, 2),
                          std::vector<Feed>(2, {format, k1080p, Feed::Kind::kShared, on_gpu}),
                          on_gpu ? 1500 : 24, 1, device});
  };
  for (const char* format : {"NV12", "I420"}) {
    add_row(table, {""}, text("A chroma key on ", format, " 1080p; half alpha"),
            layered(format, " layer_1::alpha-mode=chroma-key"),
            layered(format, " layer_1::alpha=0.5"));
  }
  add_row(table, {""}, "The same on NV12, scaled to 1280x720",
          layered("NV12", " layer_1::width=1280 layer_1::alpha-mode=chroma-key"),
          layered("NV12", " layer_1::width=1280 layer_1::alpha=0.5"));
  add_hdr_graphics(table, element, device);
}

}  // namespace bench
