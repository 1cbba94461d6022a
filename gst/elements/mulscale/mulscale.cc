// cudamulscale: main x mask x gain.
#include "base/side/mask_pad.h"
#include "base/video_filter.h"
#include "elements/elements.h"

namespace cudaops {
namespace {

enum class Rounding { kNearest, kTruncate };

struct MulScaleSettings {
  double gain;
  bool multiply_alpha;
  Rounding rounding;
  bool require_mask;
};

class MulScale final : public VideoFilter {
 public:
  using VideoFilter::VideoFilter;

  static Guarded<MulScaleSettings>& settings_of(GObject* self) {
    return static_cast<MulScale&>(of(self)).settings_;
  }

 private:
  void start() override {
    checker_ = {};
    VideoFilter::start();
  }

  bool misses_released_pads() const override { return true; }

  const char* indispensable_pad() const override {
    return settings_.get().require_mask ? "mask" : nullptr;
  }

  void begin_plan(Plan& plan, const MainFrame& frame) override {
    const MulScaleSettings settings = settings_.get();
    plan.work = MultiplyOptions{settings.gain, settings.multiply_alpha,
                                settings.rounding == Rounding::kTruncate};
    if (settings.gain != 1) plan.changed = {frame.video.shape.bounds()};
  }

  void place(std::span<const SideFrame> shown, const MainFrame& frame, Plan& plan) override {
    if (shown.empty()) return;
    const Image& main = frame.video.shape;
    const std::shared_ptr<const LayerFrame>& mask = shown[0].frame;
    const SideSettings wanted = input_of(shown[0].pad).settings().get();
    const bool uses_alpha =
        std::get<MultiplyOptions>(plan.work).multiply_alpha && main.format.has_alpha;
    plan.changed = {main.bounds()};
    plan.layers.push_back(
        {mask,
         {.width = main.width,
          .height = main.height,
          .window = main.bounds(),
          .is_mask = true,
          .channel = checker_.channel_of(device(), *mask, wanted.channel, uses_alpha),
          .turn =
              MaskChecker::rotation_of(*mask, frame.video, frame.orientation, wanted.upright)}});
  }

  Guarded<MulScaleSettings> settings_;
  MaskChecker checker_;
};

}  // namespace
}  // namespace cudaops

using GstCudaOpsMulScale = GstCudaOpsVideoFilter;
using GstCudaOpsMulScaleClass = GstCudaOpsVideoFilterClass;
G_DEFINE_TYPE(GstCudaOpsMulScale, gst_cuda_ops_mul_scale, gst_cuda_ops_video_filter_get_type())

static void gst_cuda_ops_mul_scale_class_init(GstCudaOpsMulScaleClass* klass) {
  using namespace cudaops;
  describe_element(klass, "cudamulscale", "Multiply by a mask and a gain",
                   "Filter/Effect/Video/Hardware",
                   "Multiplies video by a mask and a gain, on CUDA or the "
                   "CPU: privacy masks, vignettes, flat fields");
  add_video_filter_pads(klass, "mask", gst_cuda_ops_mask_pad_get_type());

  const GType rounding = register_enum("GstCudaOpsRounding", {{"nearest", "To the nearest code"},
                                                              {"truncate", "Down, as NPP does"}});
  install_properties<MulScaleSettings, MulScale::settings_of>(
      klass,
      {{&MulScaleSettings::gain,
        g_param_spec_double("gain", "Gain",
                            "Multiplies each colour channel, after the mask; results saturate", 0,
                            64, 1, kControllable)},
       {&MulScaleSettings::multiply_alpha,
        g_param_spec_boolean(
            "multiply-alpha", "Multiply alpha",
            "Multiply the frame's alpha too: by the mask's alpha, or by a grey mask's value", FALSE,
            kAnyTime)},
       {&MulScaleSettings::rounding,
        g_param_spec_enum("rounding", "Rounding", "How a product becomes a code", rounding, 0,
                          kAnyTime)},
       {&MulScaleSettings::require_mask,
        g_param_spec_boolean(
            "require-mask", "Require mask",
            "Let no frame through without a mask. Having no mask pad is an error at the "
            "first frame, and later counts as a missing mask",
            FALSE, kAnyTime)}});
}

static void gst_cuda_ops_mul_scale_init(GstCudaOpsMulScale* self) {
  self->parent.filter = new cudaops::MulScale(GST_ELEMENT_CAST(self));
}
