// cudaalphacomp: layers on a main stream, all in one pass.
#include "base/painter.h"
#include "elements/alphacomp/layer_pad.h"
#include "elements/elements.h"
#include "support/error.h"

namespace cudaops::alphacomp {
namespace {

class AlphaComp final : public Painter {
 public:
  using Painter::Painter;

  static Guarded<Settings>& settings_of(GObject* self) {
    return static_cast<AlphaComp&>(of(self)).settings_;
  }

 private:
  void begin_plan(Plan& plan, const MainFrame& frame) override {
    frame_settings_ = settings_.get();
    const FrameAlpha alpha = frame_alpha(frame_settings_, frame.video.shape.format);
    plan.work = alpha;
    if (alpha.converts()) plan.changed.push_back(frame.video.shape.bounds());
  }

  void place(std::span<const Shown> shown, const MainFrame& frame, Plan& plan) override {
    std::vector<std::tuple<unsigned, unsigned, const Shown*, LayerSettings>> stack;
    for (const Shown& one : shown) {
      const LayerSettings wanted = layer_settings_of(G_OBJECT(one.pad)).get();
      stack.emplace_back(wanted.zorder, pad_number(GST_PAD_NAME(one.pad)).value_or(0), &one,
                         wanted);
    }
    std::ranges::sort(stack, {}, [](const auto& layer) {
      return std::tie(std::get<0>(layer), std::get<1>(layer), std::get<2>(layer));
    });
    for (const auto& [zorder, number, one, wanted] : stack) {
      place_one(*one, wanted, frame.video.shape.bounds(), plan);
    }
  }

  void place_one(const Shown& shown, const LayerSettings& wanted, const Rect& frame,
                 Plan& plan) const {
    const Image& own = shown.frame->stream->shape;
    const Size size = drawn_size(wanted, own.width, own.height);
    if (size.width > kMaxSide || size.height > kMaxSide) {
      throw Error(
          GST_STREAM_ERROR_FORMAT,
          text("Keeping its shape, ", GST_PAD_NAME(shown.pad), " would be scaled to ", size.width,
               "x", size.height, "; the limit is ", kMaxSide, " pixels a side."));
    }
    const std::optional<Layer> layer = alphacomp::place(frame_settings_, wanted, size, frame);
    if (!layer) return;
    const Rect& covered = layer->area;
    const View view{static_cast<int>(size.width), static_cast<int>(size.height),
                    covered.moved(-layer->x, -layer->y), layer->alpha_mode};
    plan.layers.push_back({shown.frame, view, *layer});
    plan.changed.push_back(covered);
  }

  Guarded<Settings> settings_;
  Settings frame_settings_{};  ///< As they were when the current frame began.
};

}  // namespace
}  // namespace cudaops::alphacomp

using GstCudaOpsAlphaComp = GstCudaOpsPainter;
using GstCudaOpsAlphaCompClass = GstCudaOpsPainterClass;
G_DEFINE_TYPE(GstCudaOpsAlphaComp, gst_cuda_ops_alpha_comp, gst_cuda_ops_painter_get_type())

static void gst_cuda_ops_alpha_comp_class_init(GstCudaOpsAlphaCompClass* klass) {
  using namespace cudaops;
  using namespace cudaops::alphacomp;
  describe_element(
      klass, "cudaalphacomp", "Composite layers on video",
      "Filter/Editor/Video/Compositor/Hardware",
      "Lays stills, clips and live graphics on a main stream with Porter-Duff operators and blend "
      "modes, on CUDA or the CPU");
  add_painter_pads(klass, "layer_%u", gst_cuda_ops_layer_pad_get_type());

  const GType op = register_enum("GstCudaOpsOperator", operator_choices());
  const GType mode =
      register_enum("GstCudaOpsAlphaMode", {{"auto", "As the property describes"},
                                            {"straight", "Colour is not multiplied by alpha"},
                                            {"premultiplied", "Colour is multiplied by alpha"}});
  install_properties<Settings, AlphaComp::settings_of>(
      klass,
      {{&Settings::op,
        g_param_spec_enum("operator", "Operator",
                          "The operator of every layer that has none of its own", op, 0, kAnyTime)},
       {&Settings::input_mode,
        g_param_spec_enum("input-alpha-mode", "Input alpha mode",
                          "How to read the main stream; auto is premultiplied under a -premul "
                          "operator, else straight",
                          mode, 0, kAnyTime)},
       {&Settings::output_mode,
        g_param_spec_enum("output-alpha-mode", "Output alpha mode",
                          "How to write the result; auto is the input's mode, or premultiplied "
                          "under the operator premul",
                          mode, 0, kAnyTime)}});
}

static void gst_cuda_ops_alpha_comp_init(GstCudaOpsAlphaComp* self) {
  self->parent.filter = new cudaops::alphacomp::AlphaComp(GST_ELEMENT_CAST(self));
}
