#include "elements/redact/pads.h"

#include "base/side/mask_pad.h"

namespace cudaops {

Property<SideSettings> fit_property() {
  static const GType fit =
      register_enum("GstCudaOpsFit",
                    {{"auto", "Stretched, if its shape is within 2% of the video's; else an error"},
                     {"stretch", "Stretched"},
                     {"letterbox", "Centred, with borders"},
                     {"crop", "Cut from the centre; all that lies outside it is hidden"}});
  return {&SideSettings::fit,
          g_param_spec_enum("fit", "Fit", "How this pad's picture was made of the video's", fit, 0,
                            kAnyTime)};
}

Property<SideSettings> upright_boxes_property() {
  return upright_property(
      "Turn the boxes by the two streams' image-orientation tags. If false, the detector's frames "
      "are stored as the video's are");
}

void add_detections_pad(void* element_class, GType pad_type) {
  gst_element_class_add_pad_template(
      GST_ELEMENT_CLASS(element_class),
      gst_pad_template_new_with_gtype("detections", GST_PAD_SINK, GST_PAD_REQUEST,
                                      CapsRef(gst_caps_from_string("video/x-raw(ANY)")).get(),
                                      pad_type));
}

namespace {

void add_pad_category(void* klass) {
  add_debug_category(klass, "cudaredactpad", "What arrives on the side pads of cudaredact");
}

}  // namespace
}  // namespace cudaops

using GstCudaOpsRedactMaskPad = GstCudaOpsSidePad;
using GstCudaOpsRedactMaskPadClass = GstCudaOpsSidePadClass;
G_DEFINE_TYPE(GstCudaOpsRedactMaskPad, gst_cuda_ops_redact_mask_pad,
              gst_cuda_ops_mask_pad_get_type())

static void gst_cuda_ops_redact_mask_pad_class_init(GstCudaOpsRedactMaskPadClass* klass) {
  using namespace cudaops;
  add_pad_category(klass);
  install_properties<SideSettings, side_settings_of>(klass, {fit_property()});
}

static void gst_cuda_ops_redact_mask_pad_init(GstCudaOpsRedactMaskPad* /*self*/) {}

using GstCudaOpsDetectionsPad = GstCudaOpsSidePad;
using GstCudaOpsDetectionsPadClass = GstCudaOpsSidePadClass;
G_DEFINE_TYPE(GstCudaOpsDetectionsPad, gst_cuda_ops_detections_pad,
              gst_cuda_ops_side_pad_get_type())

static void gst_cuda_ops_detections_pad_class_init(GstCudaOpsDetectionsPadClass* klass) {
  using namespace cudaops;
  klass->role = Role::kReports;
  add_pad_category(klass);
  install_properties<SideSettings, side_settings_of>(
      klass,
      {required_property(true), fit_property(), upright_boxes_property(),
       max_repeat_property("A report vouches for the frames this many nanoseconds before and after "
                           "it; with 0, for its own alone",
                           kUsualReportDistance)});
}

static void gst_cuda_ops_detections_pad_init(GstCudaOpsDetectionsPad* /*self*/) {}
