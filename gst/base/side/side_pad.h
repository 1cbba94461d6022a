// The classes of the side pads.
#pragma once

#include "base/side/side_receiver.h"

struct GstCudaOpsSidePad {
  GstPad parent;
  cudaops::SideInput* input;
  cudaops::SideReceiver* receiver;
};

struct GstCudaOpsSidePadClass {
  GstPadClass parent;
  cudaops::Role role;
};

GType gst_cuda_ops_side_pad_get_type();
GType gst_cuda_ops_scheduled_pad_get_type();

namespace cudaops {

inline SideInput& input_of(void* pad) { return *static_cast<GstCudaOpsSidePad*>(pad)->input; }

inline bool is_side_pad(GstPad* pad) {
  return G_TYPE_CHECK_INSTANCE_TYPE(pad, gst_cuda_ops_side_pad_get_type());
}

inline Guarded<SideSettings>& side_settings_of(GObject* pad) { return input_of(pad).settings(); }

Property<SideSettings> required_property(bool by_default);
/// Its default is what reading it gives while it is unset.
Property<SideSettings> max_repeat_property(const char* blurb, guint64 by_default);

}  // namespace cudaops
