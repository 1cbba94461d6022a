#include "elements/redact/pads.h"

#include "base/video_filter.h"

namespace cudaops {
namespace {

void add_fit(void* klass) {
  const GType fit =
      register_enum("GstCudaOpsFit",
                    {{"auto", "Stretched, if its shape is within 2% of the video's; else an error"},
                     {"stretch", "Stretched"},
                     {"letterbox", "Centred, with borders"},
                     {"crop", "Cut from the centre; all that lies outside it is hidden"}});
  side_properties(klass).choice(&SideSettings::fit, "fit", "Fit",
                                "How this pad's picture was made of the video's", fit);
}

void add_pad_category(void* klass) {
  add_debug_category(klass, "cudaredactpad", "What arrives on the side pads of cudaredact");
}

}  // namespace

GType redact_mask_pad_type() {
  const auto init_class = [](void* klass) {
    add_pad_category(klass);
    add_fit(klass);
  };
  return register_side_pad("GstCudaOpsRedactMaskPad", Role::kMask, init_class, mask_pad_type());
}

GType detections_pad_type() {
  return register_side_pad("GstCudaOpsDetectionsPad", Role::kReports, [](void* klass) {
    add_pad_category(klass);
    add_required(klass, true);
    add_fit_and_upright(klass);
    add_max_repeat(klass,
                   "A report vouches for the frames this many nanoseconds before and after it; "
                   "with 0, for its own alone",
                   kUsualReportDistance);
  });
}

void add_fit_and_upright(void* pad_class) {
  add_fit(pad_class);
  add_upright(pad_class,
              "Turn the boxes by the two streams' image-orientation tags. If false, the detector's "
              "frames are stored as the video's are");
}

void add_detections_pad(void* element_class, GType pad_type) {
  add_request_pad(element_class, "detections", pad_type,
                  CapsRef(gst_caps_from_string("video/x-raw(ANY)")).get());
}

}  // namespace cudaops
