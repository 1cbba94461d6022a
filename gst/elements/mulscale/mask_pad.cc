#include "elements/mulscale/mask_pad.h"

#include "base/mask_channel.h"

struct GstCudaOpsMaskPad {
  GstCudaOpsSidePad parent;
  cudaops::Guarded<cudaops::MaskSettings>* settings;
};

using GstCudaOpsMaskPadClass = GstCudaOpsSidePadClass;
G_DEFINE_TYPE(GstCudaOpsMaskPad, gst_cuda_ops_mask_pad, gst_cuda_ops_required_pad_get_type())

cudaops::Guarded<cudaops::MaskSettings>& cudaops::mask_settings_of(GObject* pad) {
  return *reinterpret_cast<GstCudaOpsMaskPad*>(pad)->settings;
}

static void gst_cuda_ops_mask_pad_class_init(GstCudaOpsMaskPadClass* klass) {
  using namespace cudaops;
  add_debug_category(klass, "cudamulscalepad", "What arrives on the mask pad of cudamulscale");
  install_properties<MaskSettings, mask_settings_of>(
      klass, {{&MaskSettings::channel, mask_channel_spec()},
              {&MaskSettings::upright,
               g_param_spec_boolean("upright", "Upright",
                                    "The mask is drawn on the picture as a viewer sees it, and is "
                                    "turned by the video's image-orientation tag to match",
                                    FALSE, kAnyTime)}});
  G_OBJECT_CLASS(klass)->finalize = [](GObject* self) {
    delete &mask_settings_of(self);
    G_OBJECT_CLASS(gst_cuda_ops_mask_pad_parent_class)->finalize(self);
  };
}

static void gst_cuda_ops_mask_pad_init(GstCudaOpsMaskPad* self) {
  self->settings = new cudaops::Guarded<cudaops::MaskSettings>;
}
