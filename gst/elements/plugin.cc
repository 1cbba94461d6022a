#include "elements/elements.h"

// All are registered whether or not there is a GPU: the registry caches what it finds here.
static gboolean register_elements(GstPlugin* plugin) {
  using namespace cudaops;
  const auto add = [&](const char* name, GType type) {
    return gst_element_register(plugin, name, GST_RANK_NONE, type);
  };
#ifdef CUDAOPS_PANGO
  if (!add("cudaannotate", annotate_type())) return FALSE;
#endif
  return add("cudamulscale", mul_scale_type()) && add("cudaalphacomp", alpha_comp_type()) &&
         add("cudaredact", redact_type()) && add("cudaresize", resize_type()) &&
         add("cudatonemap", tone_map_type()) && add("cudastats", stats_type()) &&
         add("cudasumln", sum_ln_type()) && add("cudazerocrossing", zero_crossing_type());
}

#define PACKAGE "gst-cudaops"

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudaops,
                  "Mask, redact, composite, tone-map and meter video on CUDA or the CPU",
                  register_elements, CUDAOPS_VERSION, "MIT/X11", PACKAGE, PACKAGE)
