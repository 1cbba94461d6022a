#include "elements/redact/pads.h"

#include "base/mask_channel.h"

namespace cudaops {
namespace {

struct RedactMaskSettings {
  Channel channel;
};

}  // namespace
}  // namespace cudaops

struct GstCudaOpsRedactMaskPad {
  GstCudaOpsSidePad parent;
  void* settings;
};

using GstCudaOpsRedactMaskPadClass = GstCudaOpsSidePadClass;
G_DEFINE_TYPE(GstCudaOpsRedactMaskPad, gst_cuda_ops_redact_mask_pad,
              gst_cuda_ops_required_pad_get_type())

namespace cudaops {
namespace {

Guarded<RedactMaskSettings>& redact_mask_settings_of(GObject* pad) {
  return *static_cast<Guarded<RedactMaskSettings>*>(
      reinterpret_cast<GstCudaOpsRedactMaskPad*>(pad)->settings);
}

}  // namespace

Channel channel_of_mask(GstPad* pad) {
  return redact_mask_settings_of(G_OBJECT(pad)).get().channel;
}

}  // namespace cudaops

static void gst_cuda_ops_redact_mask_pad_class_init(GstCudaOpsRedactMaskPadClass* klass) {
  using namespace cudaops;
  add_debug_category(klass, "cudaredactpad", "What arrives on the side pads of cudaredact");
  install_properties<RedactMaskSettings, redact_mask_settings_of>(
      klass, {{&RedactMaskSettings::channel, mask_channel_spec()}});
  G_OBJECT_CLASS(klass)->finalize = [](GObject* self) {
    delete &redact_mask_settings_of(self);
    G_OBJECT_CLASS(gst_cuda_ops_redact_mask_pad_parent_class)->finalize(self);
  };
}

static void gst_cuda_ops_redact_mask_pad_init(GstCudaOpsRedactMaskPad* self) {
  self->settings = new cudaops::Guarded<cudaops::RedactMaskSettings>;
}

using GstCudaOpsDetectionsPad = GstCudaOpsSidePad;
using GstCudaOpsDetectionsPadClass = GstCudaOpsSidePadClass;
G_DEFINE_TYPE(GstCudaOpsDetectionsPad, gst_cuda_ops_detections_pad,
              gst_cuda_ops_required_pad_get_type())

static void gst_cuda_ops_detections_pad_class_init(GstCudaOpsDetectionsPadClass* klass) {
  cudaops::add_debug_category(klass, "cudaredactpad",
                              "What arrives on the side pads of cudaredact");
}

static void gst_cuda_ops_detections_pad_init(GstCudaOpsDetectionsPad* self) {
  self->input->ignore_pixels();
}
