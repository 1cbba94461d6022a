// cudaalphacomp: layers on a main stream, all in one pass.
#include "base/painter/painter.h"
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
  struct Planned {
    std::pair<unsigned, unsigned> order;
    const Shown* shown;
    View view;
    Layer layer;
  };

  Rect plan(const Image& shape, const std::vector<Shown>& shown) override {
    const Settings settings = settings_.get();
    alpha_ = frame_alpha(settings, shape.format);
    planned_.clear();
    Rect area;
    for (const Shown& one : shown) {
      const char* name = GST_PAD_NAME(one.pad);
      const LayerSettings wanted = layer_settings_of(G_OBJECT(one.pad)).get();
      const Image& own = one.frame->stream->shape;
      const Size size = drawn_size(wanted, own.width, own.height);
      if (size.width > kMaxSide || size.height > kMaxSide) {
        throw Error(GST_STREAM_ERROR_FORMAT,
                    text("Keeping its shape, ", name, " would be scaled to ", size.width, "x",
                         size.height, "; the limit is ", kMaxSide, " pixels a side."));
      }
      const std::optional<Layer> layer = place(settings, wanted, size, shape.bounds());
      if (!layer) continue;
      const Rect& covered = layer->area;
      const View view{static_cast<int>(size.width),
                      static_cast<int>(size.height),
                      {covered.left - layer->x, covered.top - layer->y, covered.right - layer->x,
                       covered.bottom - layer->y},
                      layer->alpha_mode,
                      false};
      planned_.push_back({{wanted.zorder, pad_number(name).value_or(0)}, &one, view, *layer});
      area = area.hull(covered);
    }
    std::ranges::sort(planned_, {}, &Planned::order);
    return alpha_.converts() ? shape.bounds() : area;
  }

  void paint(Job& job, const Canvas& canvas) override {
    layers_.clear();
    for (const Planned& planned : planned_) {
      const auto prepared =
          planned.shown->preparation->prepare(job, *planned.shown->frame, planned.view);
      Layer& layer = layers_.emplace_back(planned.layer);
      layer.image = prepared.image;
      layer.alpha_mode = prepared.alpha_mode;
      layer.x += prepared.left;
      layer.y += prepared.top;
    }
    void* table =
        layers_.size() > 1 ? scratch().reserve(job.engine(), kCompositeScratchBytes) : nullptr;
    job.run(&Backend::composite, CompositeArgs{canvas, alpha_, layers_, table});
  }

  Guarded<Settings> settings_;
  // From plan() to paint().
  FrameAlpha alpha_;
  std::vector<Planned> planned_;
  std::vector<Layer> layers_;
};

}  // namespace
}  // namespace cudaops::alphacomp

using GstCudaOpsAlphaComp = GstCudaOpsPainter;
using GstCudaOpsAlphaCompClass = GstCudaOpsPainterClass;
G_DEFINE_TYPE(GstCudaOpsAlphaComp, gst_cuda_ops_alpha_comp, gst_cuda_ops_painter_get_type())

static void gst_cuda_ops_alpha_comp_class_init(GstCudaOpsAlphaCompClass* klass) {
  using namespace cudaops;
  using namespace cudaops::alphacomp;
  gst_element_class_set_static_metadata(
      GST_ELEMENT_CLASS(klass), "Composite layers on video",
      "Filter/Editor/Video/Compositor/Hardware",
      "Lays stills, clips and live graphics on a main stream with Porter-Duff operators and blend "
      "modes, on CUDA or the CPU",
      kAuthors);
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
