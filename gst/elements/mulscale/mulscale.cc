// cudamulscale: main x mask x gain.
#include "base/painter/painter.h"
#include "elements/elements.h"

namespace cudaops {
namespace {

enum class Rounding { kNearest, kTruncate };

struct Settings {
  double gain;
  bool multiply_alpha;
  Rounding rounding;
};

class MulScale final : public Painter {
 public:
  using Painter::Painter;

  static Guarded<Settings>& settings_of(GObject* self) {
    return static_cast<MulScale&>(of(self)).settings_;
  }

 private:
  Rect plan(const Image& shape, const std::vector<Shown>& shown) override {
    const Settings settings = settings_.get();
    options_ = {settings.gain, settings.multiply_alpha, settings.rounding == Rounding::kTruncate};
    mask_ = shown.empty() ? nullptr : shown.data();
    return mask_ == nullptr && settings.gain == 1 ? Rect{} : shape.bounds();
  }

  void paint(Job& job, const Canvas& canvas) override {
    if (mask_ == nullptr)
      return job.run(&Backend::multiply, make_multiply(canvas, nullptr, options_));
    const View stretched{canvas.src.width, canvas.src.height, canvas.src.bounds(),
                         AlphaMode::kPremultiplied,
                         mask_->frame->stream->shape.format.model == Model::kGrey};
    const Image mask = mask_->preparation->prepare(job, *mask_->frame, stretched).image;
    job.run(&Backend::multiply, make_multiply(canvas, &mask, options_));
  }

  Guarded<Settings> settings_;
  // From plan() to paint().
  MultiplyOptions options_;
  const Shown* mask_ = nullptr;
};

}  // namespace
}  // namespace cudaops

using GstCudaOpsMaskPad = GstCudaOpsSidePad;
using GstCudaOpsMaskPadClass = GstCudaOpsSidePadClass;
G_DEFINE_TYPE(GstCudaOpsMaskPad, gst_cuda_ops_mask_pad, gst_cuda_ops_side_pad_get_type())

static void gst_cuda_ops_mask_pad_class_init(GstCudaOpsMaskPadClass* klass) {
  cudaops::make_required_by_default(klass);
}

static void gst_cuda_ops_mask_pad_init(GstCudaOpsMaskPad* /*self*/) {}

using GstCudaOpsMulScale = GstCudaOpsPainter;
using GstCudaOpsMulScaleClass = GstCudaOpsPainterClass;
G_DEFINE_TYPE(GstCudaOpsMulScale, gst_cuda_ops_mul_scale, gst_cuda_ops_painter_get_type())

static void gst_cuda_ops_mul_scale_class_init(GstCudaOpsMulScaleClass* klass) {
  using namespace cudaops;
  gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), "Multiply by a mask and a gain",
                                        "Filter/Effect/Video/Hardware",
                                        "Multiplies video by a mask and a gain, on CUDA or the "
                                        "CPU: privacy masks, vignettes, flat fields",
                                        kAuthors);
  add_painter_pads(klass, "mask", gst_cuda_ops_mask_pad_get_type());

  const GType rounding = register_enum("GstCudaOpsRounding", {{"nearest", "To the nearest code"},
                                                              {"truncate", "Down, as NPP does"}});
  install_properties<Settings, MulScale::settings_of>(
      klass,
      {{&Settings::gain,
        g_param_spec_double("gain", "Gain",
                            "Multiplies each colour channel, after the mask; results saturate", 0,
                            64, 1, kControllable)},
       {&Settings::multiply_alpha,
        g_param_spec_boolean(
            "multiply-alpha", "Multiply alpha",
            "Multiply the frame's alpha too: by the mask's alpha, or by a grey mask's value", FALSE,
            kAnyTime)},
       {&Settings::rounding,
        g_param_spec_enum("rounding", "Rounding", "How a product becomes a code", rounding, 0,
                          kAnyTime)}});
}

static void gst_cuda_ops_mul_scale_init(GstCudaOpsMulScale* self) {
  self->parent.filter = new cudaops::MulScale(GST_ELEMENT_CAST(self));
}
