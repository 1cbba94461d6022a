#pragma once

#include <gst/gst.h>

GType gst_cuda_ops_mul_scale_get_type();
GType gst_cuda_ops_alpha_comp_get_type();
GType gst_cuda_ops_redact_get_type();
GType gst_cuda_ops_resize_get_type();
GType gst_cuda_ops_tone_map_get_type();
GType gst_cuda_ops_annotate_get_type();
GType gst_cuda_ops_stats_get_type();
GType gst_cuda_ops_sum_ln_get_type();
GType gst_cuda_ops_zero_crossing_get_type();
