#include "elements/alphacomp/layer_pad.h"

#include "base/render/scale_method.h"

struct GstCudaOpsLayerPad {
  GstCudaOpsSidePad parent;
  cudaops::Guarded<cudaops::alphacomp::LayerSettings>* settings;
};

using GstCudaOpsLayerPadClass = GstCudaOpsSidePadClass;
G_DEFINE_TYPE(GstCudaOpsLayerPad, gst_cuda_ops_layer_pad, gst_cuda_ops_scheduled_pad_get_type())

namespace cudaops::alphacomp {

Guarded<LayerSettings>& layer_settings_of(GObject* pad) {
  return *reinterpret_cast<GstCudaOpsLayerPad*>(pad)->settings;
}

GType sizing_policy_get_type() {
  static const GType type =
      register_enum("GstCudaOpsSizingPolicy",
                    {{"none", "Stretch the picture to the box"},
                     {"keep-aspect-ratio", "Fit it inside the box, and centre it"},
                     {"keep-aspect-ratio-with-crop", "Fill the box, and cut the overhang evenly"}});
  return type;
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
                     {"matte", "Luma is the alpha and the colour is black; with dest-in, a key"},
                     {"chroma-key", "Straight, and clear where the colour is near key-color"}});
  const GType anchor = register_enum(
      "GstCudaOpsAnchor",
      {{"none",
        "The top left corner of the stored frame, whatever its pixel shape and orientation"},
       {"top-left", "The top left corner"},
       {"top", "The middle of the top edge"},
       {"top-right", "The top right corner"},
       {"left", "The middle of the left edge"},
       {"center", "The middle of the picture"},
       {"right", "The middle of the right edge"},
       {"bottom-left", "The bottom left corner"},
       {"bottom", "The middle of the bottom edge"},
       {"bottom-right", "The bottom right corner"}});

  const GType convert =
      register_enum("GstCudaOpsConvertColor",
                    {{"auto", "When the transfer functions differ, and one is PQ or HLG"},
                     {"always", "Whenever the primaries differ too"},
                     {"never", "Lay its codes as they are"}});

  constexpr double kMostPictures = 1000;
  const auto fraction = [](const char* name, const char* nick, const char* blurb, double least) {
    return g_param_spec_double(name, nick, blurb, least, kMostPictures, 0, kControllable);
  };
  const auto cut = [](const char* name, const char* nick) {
    return g_param_spec_int(name, nick,
                            "Stored pixels cut from that side of the layer, before all else", 0,
                            G_MAXINT, 0, kControllable);
  };

  using S = LayerSettings;
  install_properties<S, layer_settings_of>(
      klass,
      {{&S::x, g_param_spec_int("xpos", "X position",
                                "Pixels to the right of the anchor, or inwards from a right edge; "
                                "may be negative or off the frame",
                                G_MININT, G_MAXINT, 0, kControllable)},
       {&S::y, g_param_spec_int("ypos", "Y position",
                                "Pixels below the anchor, or inwards from a bottom edge; may be "
                                "negative or off the frame",
                                G_MININT, G_MAXINT, 0, kControllable)},
       {&S::width,
        g_param_spec_int(
            "width", "Width",
            "The width to scale the layer to; 0 is its own, or keeps its shape if height is set. "
            "A controlled (animated) size of 0 hides the layer",
            0, kMaxSide, 0, kControllable)},
       {&S::height,
        g_param_spec_int(
            "height", "Height",
            "The height to scale the layer to; 0 is its own, or keeps its shape if width is set. "
            "A controlled (animated) size of 0 hides the layer",
            0, kMaxSide, 0, kControllable)},
       {&S::anchor, g_param_spec_enum("anchor", "Anchor",
                                      "The point of the layer's box that sits on the same point of "
                                      "the picture as a viewer sees it",
                                      anchor, 0, kAnyTime)},
       {&S::relative_x,
        fraction("relative-x", "Relative X", "A fraction of the picture's width, added to xpos",
                 -kMostPictures)},
       {&S::relative_y,
        fraction("relative-y", "Relative Y", "A fraction of the picture's height, added to ypos",
                 -kMostPictures)},
       {&S::relative_width, fraction("relative-width", "Relative width",
                                     "A fraction of the picture's width; above 0 it replaces "
                                     "width. A controlled (animated) size of 0 hides the layer",
                                     0)},
       {&S::relative_height, fraction("relative-height", "Relative height",
                                      "A fraction of the picture's height; above 0 it replaces "
                                      "height. A controlled (animated) size of 0 hides the layer",
                                      0)},
       {&S::policy, g_param_spec_enum("sizing-policy", "Sizing policy",
                                      "How the layer goes into a box of another shape",
                                      sizing_policy_get_type(), 0, kAnyTime)},
       {&S::method, g_param_spec_enum("method", "Method", "The filter that scales the layer",
                                      scale_method_get_type(),
                                      static_cast<int>(ScaleMethod::kTriangle), kAnyTime)},
       {&S::crop_left, cut("crop-left", "Crop left")},
       {&S::crop_right, cut("crop-right", "Crop right")},
       {&S::crop_top, cut("crop-top", "Crop top")},
       {&S::crop_bottom, cut("crop-bottom", "Crop bottom")},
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
       {&S::mode, g_param_spec_enum("alpha-mode", "Alpha mode",
                                    "How to read the layer's colour and alpha", mode, 0, kAnyTime)},
       {&S::convert_color,
        g_param_spec_enum(
            "convert-color", "Convert colour",
            "When to convert the layer to the main stream's transfer function and primaries",
            convert, 0, kAnyTime)},
       {&S::key_color,
        g_param_spec_uint("key-color", "Key colour",
                          "The colour of the screen for alpha-mode=chroma-key, as 0xRRGGBB. Pure "
                          "green and pure blue stand for any screen of that hue",
                          0, 0xFFFFFF, 0x00FF00, kControllable)},
       {&S::key_similarity,
        g_param_spec_double("key-similarity", "Key similarity",
                            "A pixel within this distance of the screen's colour is clear. Grey is "
                            "0.4 from a green or blue screen",
                            0, 1, 0.15, kControllable)},
       {&S::key_blend, g_param_spec_double("key-blend", "Key blend",
                                           "The further distance over which a pixel becomes opaque",
                                           0, 1, 0.15, kControllable)},
       {&S::key_spill,
        g_param_spec_double("key-spill", "Key spill",
                            "The share of the screen's tint that is taken out of what remains", 0,
                            1, 1, kControllable)}});
  G_OBJECT_CLASS(klass)->finalize = [](GObject* self) {
    delete &layer_settings_of(self);
    G_OBJECT_CLASS(gst_cuda_ops_layer_pad_parent_class)->finalize(self);
  };
}

static void gst_cuda_ops_layer_pad_init(GstCudaOpsLayerPad* self) {
  self->settings = new cudaops::Guarded<cudaops::alphacomp::LayerSettings>;
}
