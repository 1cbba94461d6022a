// The pad classes of cudaredact.
#pragma once

#include "base/side/side_pad.h"

GType gst_cuda_ops_redact_mask_pad_get_type();
GType gst_cuda_ops_detections_pad_get_type();

namespace cudaops {

Channel channel_of_mask(GstPad* pad);

}  // namespace cudaops
