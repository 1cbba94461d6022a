// Frames that carry a detector's boxes.
#pragma once

#include <gst/video/video.h>

#include "elements/rig.h"

namespace test {

struct Detection {
  gint64 x;
  gint64 y;
  gint64 width;
  gint64 height;
  const char* label = "face";
  double confidence = -1;  ///< Negative for none.
};

using Detections = std::vector<Detection>;

inline void attach(GstBuffer* frame, const Detections& detections) {
  for (const Detection& one : detections) {
    GstVideoRegionOfInterestMeta* meta = gst_buffer_add_video_region_of_interest_meta(
        frame, one.label, one.x, one.y, one.width, one.height);
    if (one.confidence < 0) continue;
    gst_video_region_of_interest_meta_add_param(
        meta, gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, one.confidence, nullptr));
  }
}

}  // namespace test
