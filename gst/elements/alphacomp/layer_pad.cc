#include "elements/alphacomp/layer_pad.h"

struct GstCudaOpsLayerPad {
  GstCudaOpsSidePad parent;
  cudaops::Guarded<cudaops::alphacomp::LayerSettings>* settings;
};

using GstCudaOpsLayerPadClass = GstCudaOpsSidePadClass;
G_DEFINE_TYPE(GstCudaOpsLayerPad, gst_cuda_ops_layer_pad, gst_cuda_ops_side_pad_get_type())

namespace cudaops::alphacomp {

Guarded<LayerSettings>& layer_settings_of(GObject* pad) {
  return *reinterpret_cast<GstCudaOpsLayerPad*>(pad)->settings;
}

std::vector<Choice> operator_choices() {
  std::vector<Choice> choices;
  choices.reserve(operators::kAll.size());
  for (const NamedOperator& op : operators::kAll) choices.push_back({op.name, op.description});
  return choices;
}

}  // namespace cudaops::alphacomp

static void gst_cuda_ops_layer_pad_class_init(GstCudaOpsLayerPadClass* klass) {
  using namespace cudaops;
  using namespace cudaops::alphacomp;
  add_debug_category(klass, "cudaalphacomppad", "What arrives on the layer pads of cudaalphacomp");
  std::vector<Choice> choices = operator_choices();
  choices.insert(choices.begin(), {"inherit", "The element's operator"});
  const GType op = register_enum("GstCudaOpsLayerOperator", choices, kInherit);
  const GType mode =
      register_enum("GstCudaOpsLayerAlphaMode",
                    {{"auto", "Premultiplied under a -premul operator, else straight"},
                     {"straight", "Colour is not multiplied by alpha"},
                     {"premultiplied", "Colour is already multiplied by alpha"},
                     {"matte", "Luma is the alpha and the colour is black; with dest-in, a key"}});

  using S = LayerSettings;
  install_properties<S, layer_settings_of>(
      klass,
      {{&S::x,
        g_param_spec_int("xpos", "X position",
                         "The layer's left edge in the frame; may be negative or off the frame",
                         G_MININT, G_MAXINT, 0, kControllable)},
       {&S::y,
        g_param_spec_int("ypos", "Y position",
                         "The layer's top edge in the frame; may be negative or off the frame",
                         G_MININT, G_MAXINT, 0, kControllable)},
       {&S::width,
        g_param_spec_int(
            "width", "Width",
            "The width to scale the layer to; 0 is its own, or keeps its shape if height is set", 0,
            kMaxSide, 0, kControllable)},
       {&S::height,
        g_param_spec_int(
            "height", "Height",
            "The height to scale the layer to; 0 is its own, or keeps its shape if width is set", 0,
            kMaxSide, 0, kControllable)},
       {&S::alpha,
        g_param_spec_double("alpha", "Alpha", "The layer's opacity", 0, 1, 1, kControllable)},
       {&S::zorder,
        g_param_spec_uint(
            "zorder", "Z order",
            "Layers apply in rising order, ties by pad number. Starts as the pad's number", 0,
            G_MAXUINT, 0, kControllable)},
       {&S::op,
        g_param_spec_enum("operator", "Operator",
                          "How the layer combines with what lies below it, inside its rectangle",
                          op, kInherit, kAnyTime)},
       {&S::mode,
        g_param_spec_enum("alpha-mode", "Alpha mode", "How to read the layer's colour and alpha",
                          mode, 0, kAnyTime)}});
  G_OBJECT_CLASS(klass)->finalize = [](GObject* self) {
    delete &layer_settings_of(self);
    G_OBJECT_CLASS(gst_cuda_ops_layer_pad_parent_class)->finalize(self);
  };
}

static void gst_cuda_ops_layer_pad_init(GstCudaOpsLayerPad* self) {
  self->settings = new cudaops::Guarded<cudaops::alphacomp::LayerSettings>;
}
