// The pad classes of cudaredact.
#pragma once

#include "base/side/mask_pad.h"

namespace cudaops {

/// How near a report must be to a frame, unless max-last-buffer-repeat is set.
inline constexpr Time kUsualReportDistance = 250'000'000;

GType redact_mask_pad_type();
GType detections_pad_type();

// cudaannotate's detections pad shares these.
void add_fit_and_upright(void* pad_class);
void add_detections_pad(void* element_class, GType pad_type);

}  // namespace cudaops
