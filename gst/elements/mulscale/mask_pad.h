// The pad class of cudamulscale's mask.
#pragma once

#include "base/side/side_pad.h"

GType gst_cuda_ops_mask_pad_get_type();

namespace cudaops {

struct MaskSettings {
  Channel channel;
  bool upright;
};

Guarded<MaskSettings>& mask_settings_of(GObject* pad);

}  // namespace cudaops
