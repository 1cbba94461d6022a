// The base of the pad classes of masks and layers.
#pragma once

#include "base/side/side_input.h"

struct GstCudaOpsSidePad {
  GstPad parent;
  cudaops::SideInput* input;
};

struct GstCudaOpsSidePadClass {
  GstPadClass parent;
};

GType gst_cuda_ops_side_pad_get_type();
/// The same, with `required` true by default.
GType gst_cuda_ops_required_pad_get_type();

namespace cudaops {

inline SideInput& input_of(void* pad) { return *static_cast<GstCudaOpsSidePad*>(pad)->input; }

inline bool is_side_pad(GstPad* pad) {
  return G_TYPE_CHECK_INSTANCE_TYPE(pad, gst_cuda_ops_side_pad_get_type());
}

}  // namespace cudaops
