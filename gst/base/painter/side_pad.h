// The pad class of masks, and the base of the layers'.
#pragma once

#include "base/painter/side_input.h"

struct GstCudaOpsSidePad {
  GstPad parent;
  cudaops::SideInput* input;
};

struct GstCudaOpsSidePadClass {
  GstPadClass parent;
};

GType gst_cuda_ops_side_pad_get_type();

namespace cudaops {

inline SideInput& input_of(void* pad) { return *static_cast<GstCudaOpsSidePad*>(pad)->input; }

/// Declares `required` again for a subclass, with a default of true.
void make_required_by_default(void* pad_class);

}  // namespace cudaops
