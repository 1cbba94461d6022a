// The pad classes of cudaredact.
#pragma once

#include "base/side/side_pad.h"

GType gst_cuda_ops_redact_mask_pad_get_type();
GType gst_cuda_ops_detections_pad_get_type();

namespace cudaops {

/// How near a report must be to a frame, unless max-last-buffer-repeat is set.
inline constexpr Time kUsualReportDistance = 250'000'000;

// cudaannotate's detections pad shares these.
Property<SideSettings> fit_property();
Property<SideSettings> upright_boxes_property();
void add_detections_pad(void* element_class, GType pad_type);

}  // namespace cudaops
