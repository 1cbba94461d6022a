#pragma once

#include <gst/gst.h>

namespace cudaops {

GType mul_scale_type();
GType alpha_comp_type();
GType redact_type();
GType resize_type();
GType tone_map_type();
GType annotate_type();
GType stats_type();
GType sum_ln_type();
GType zero_crossing_type();

}  // namespace cudaops
