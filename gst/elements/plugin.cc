#include <utility>

#include "elements/elements.h"

// All are registered whether or not there is a GPU: the registry caches what it finds here.
static gboolean register_elements(GstPlugin* plugin) {
  for (const auto& [name, type] : {std::pair{"cudamulscale", gst_cuda_ops_mul_scale_get_type()},
                                   {"cudaalphacomp", gst_cuda_ops_alpha_comp_get_type()},
                                   {"cudaredact", gst_cuda_ops_redact_get_type()},
                                   {"cudaresize", gst_cuda_ops_resize_get_type()},
                                   {"cudatonemap", gst_cuda_ops_tone_map_get_type()},
                                   {"cudastats", gst_cuda_ops_stats_get_type()},
                                   {"cudasumln", gst_cuda_ops_sum_ln_get_type()},
                                   {"cudazerocrossing", gst_cuda_ops_zero_crossing_get_type()}}) {
    if (!gst_element_register(plugin, name, GST_RANK_NONE, type)) return FALSE;
  }
#ifdef CUDAOPS_PANGO
  if (!gst_element_register(plugin, "cudaannotate", GST_RANK_NONE,
                            gst_cuda_ops_annotate_get_type()))
    return FALSE;
#endif
  return TRUE;
}

#define PACKAGE "gst-cudaops"

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudaops,
                  "Mask, redact, composite, tone-map and meter video on CUDA or the CPU",
                  register_elements, CUDAOPS_VERSION, "MIT/X11", PACKAGE, PACKAGE)
