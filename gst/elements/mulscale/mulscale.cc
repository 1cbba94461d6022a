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

  static void init_class(void* klass);

 private:
  void start() override {
    checker_ = {};
    VideoFilter::start();
  }

  bool misses_released_pads() const override { return true; }

  const char* indispensable_pad() const override {
    return settings_.get().require_mask ? "mask" : nullptr;
  }

  Drawing prepare(const MainFrame& frame, std::span<const SideFrame> shown) override {
    const MulScaleSettings settings = settings_.get();
    if (shown.empty() && settings.gain == 1) return {};
    const MultiplyOptions options{settings.gain, settings.multiply_alpha,
                                  settings.rounding == Rounding::kTruncate};
    const Image& main = frame.video.shape;
    const Item mask{shown.empty() ? nullptr : mask_of(shown[0], frame, options), main.bounds()};
    return {
        {main.bounds()}, [=, this](Job& job, const Target& target) {
          const Layer layer = mask.source ? renderer().layer_of(job, target.src, mask) : Layer{};
          const MultiplyArgs args = make_multiply(target, mask.source ? &layer : nullptr, options);
          const std::optional<SampleProductArgs> samples = as_sample_product(args);
          samples ? job.run(&Backend::multiply_samples, *samples)
                  : job.run(&Backend::multiply, args);
        }};
  }

  std::shared_ptr<const Source> mask_of(const SideFrame& mask, const MainFrame& frame,
                                        const MultiplyOptions& options) {
    const SideSettings wanted = input_of(mask.pad).settings().get();
    const bool uses_alpha = options.multiply_alpha && frame.video.shape.format.has_alpha;
    const Channel channel = checker_.channel_of(device(), *mask.frame, wanted.channel, uses_alpha);
    return mask_source(
        mask.frame, channel,
        MaskChecker::rotation_of(*mask.frame, frame.video, frame.orientation, wanted.upright));
  }

  Guarded<MulScaleSettings> settings_;
  MaskChecker checker_;
};

void MulScale::init_class(void* klass) {
  describe_element(klass, "cudamulscale", "Multiply by a mask and a gain",
                   "Filter/Effect/Video/Hardware",
                   "Multiplies video by a mask and a gain, on CUDA or the "
                   "CPU: privacy masks, vignettes, flat fields");
  add_main_pads(klass, video_caps().get());
  add_request_pad(klass, "mask", mask_pad_type());

  const GType rounding = register_enum("GstCudaOpsRounding", {{"nearest", "To the nearest code"},
                                                              {"truncate", "Down, as NPP does"}});
  using S = MulScaleSettings;
  const auto add = properties_of(klass, &MulScale::settings_);
  add.number(&S::gain, "gain", "Gain",
             "Multiplies each colour channel, after the mask; results saturate", 0, 64, 1,
             kControllable);
  add.flag(&S::multiply_alpha, "multiply-alpha", "Multiply alpha",
           "Multiply the frame's alpha too: by the mask's alpha, or by a grey mask's value", false);
  add.choice(&S::rounding, "rounding", "Rounding", "How a product becomes a code", rounding);
  add.flag(&S::require_mask, "require-mask", "Require mask",
           "Let no frame through without a mask. Having no mask pad is an error at the first "
           "frame, and later counts as a missing mask",
           false);
}

}  // namespace

GType mul_scale_type() {
  return Filter::type_for<MulScale>("GstCudaOpsMulScale", VideoFilter::type());
}

}  // namespace cudaops
