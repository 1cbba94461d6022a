// The pad class of cudaalphacomp's layers.
#include "base/side/side_pad.h"
#include "elements/alphacomp/settings.h"

namespace cudaops::alphacomp {
namespace {

void add_schedule_properties(const Properties<SideSettings>& add) {
  add.number(&Schedule::start_time, "start-time", "Start time",
             "The main stream's stream time, in nanoseconds, at which the first frame shows. A "
             "live layer is only hidden until then. By default, timestamps decide",
             0, G_MAXUINT64, GST_CLOCK_TIME_NONE);
  add.number(&Schedule::end_time, "end-time", "End time",
             "The main stream's stream time, in nanoseconds, from which the layer is hidden. The "
             "default sets none",
             0, G_MAXUINT64, GST_CLOCK_TIME_NONE);
  add.number(&Schedule::fade_in, "fade-in", "Fade in",
             "Nanoseconds over which opacity rises, from start-time or else from when the layer "
             "first shows",
             0, G_MAXUINT64, 0);
  add.number(&Schedule::fade_out, "fade-out", "Fade out",
             "Nanoseconds over which opacity falls, up to end-time or else the end of a clip", 0,
             G_MAXUINT64, 0);
  add.flag(&Schedule::loop, "loop", "Loop",
           "Repeat a clip with no gap. One of over 512 MiB decoded needs a source that can seek",
           false);
}

void init_layer_pad_class(void* klass) {
  add_schedule_properties(side_properties(klass));
  add_debug_category(klass, "cudaalphacomppad", "What arrives on the layer pads of cudaalphacomp");
  std::vector<Choice> choices{{"inherit", "The element's operator"}};
  for (const NamedOperator& named : operators::kAll)
    choices.push_back({named.name, named.description});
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

  using S = LayerSettings;
  constexpr double kMostPictures = 1000;
  constexpr const char* kCrop = "Stored pixels cut from that side of the layer, before all else";
  const Properties<S> add(klass, [](void* pad) { return &layer_settings_of(pad); });
  add.number(&S::x, "xpos", "X position",
             "Pixels to the right of the anchor, or inwards from a right edge; may be negative or "
             "off the frame",
             G_MININT, G_MAXINT, 0, kControllable);
  add.number(
      &S::y, "ypos", "Y position",
      "Pixels below the anchor, or inwards from a bottom edge; may be negative or off the frame",
      G_MININT, G_MAXINT, 0, kControllable);
  add.number(&S::width, "width", "Width",
             "The width to scale the layer to; 0 is its own, or keeps its shape if height is set. "
             "A controlled (animated) size of 0 hides the layer",
             0, kMaxSide, 0, kControllable);
  add.number(&S::height, "height", "Height",
             "The height to scale the layer to; 0 is its own, or keeps its shape if width is set. "
             "A controlled (animated) size of 0 hides the layer",
             0, kMaxSide, 0, kControllable);
  add.choice(
      &S::anchor, "anchor", "Anchor",
      "The point of the layer's box that sits on the same point of the picture as a viewer sees it",
      anchor);
  add.number(&S::relative_x, "relative-x", "Relative X",
             "A fraction of the picture's width, added to xpos", -kMostPictures, kMostPictures, 0,
             kControllable);
  add.number(&S::relative_y, "relative-y", "Relative Y",
             "A fraction of the picture's height, added to ypos", -kMostPictures, kMostPictures, 0,
             kControllable);
  add.number(&S::relative_width, "relative-width", "Relative width",
             "A fraction of the picture's width; above 0 it replaces width. A controlled "
             "(animated) size of 0 hides the layer",
             0, kMostPictures, 0, kControllable);
  add.number(&S::relative_height, "relative-height", "Relative height",
             "A fraction of the picture's height; above 0 it replaces height. A controlled "
             "(animated) size of 0 hides the layer",
             0, kMostPictures, 0, kControllable);
  add.choice(&S::policy, "sizing-policy", "Sizing policy",
             "How the layer goes into a box of another shape", sizing_policy_type());
  add.choice(&S::method, "method", "Method", "The filter that scales the layer",
             register_enum("GstCudaOpsScaleMethod", kScaleFilters), ScaleMethod::kTriangle);
  add.number(&S::crop_left, "crop-left", "Crop left", kCrop, 0, G_MAXINT, 0, kControllable);
  add.number(&S::crop_right, "crop-right", "Crop right", kCrop, 0, G_MAXINT, 0, kControllable);
  add.number(&S::crop_top, "crop-top", "Crop top", kCrop, 0, G_MAXINT, 0, kControllable);
  add.number(&S::crop_bottom, "crop-bottom", "Crop bottom", kCrop, 0, G_MAXINT, 0, kControllable);
  add.number(&S::alpha, "alpha", "Alpha", "The layer's opacity", 0, 1, 1, kControllable);
  add.number(&S::zorder, "zorder", "Z order",
             "Layers apply in rising order, ties by pad number. Starts as the pad's number", 0,
             G_MAXUINT, 0, kControllable);
  add.choice(&S::op, "operator", "Operator",
             "How the layer combines with what lies below it, inside its rectangle", op, kInherit);
  add.choice(&S::mode, "alpha-mode", "Alpha mode", "How to read the layer's colour and alpha",
             mode);
  add.choice(&S::convert_color, "convert-color", "Convert colour",
             "When to convert the layer to the main stream's transfer function and primaries",
             convert);
  add.number(&S::key_color, "key-color", "Key colour",
             "The colour of the screen for alpha-mode=chroma-key, as 0xRRGGBB. Pure green and pure "
             "blue stand for any screen of that hue",
             0, 0xFFFFFF, 0x00FF00, kControllable);
  add.number(&S::key_similarity, "key-similarity", "Key similarity",
             "A pixel within this distance of the screen's colour is clear. Grey is 0.4 from a "
             "green or blue screen",
             0, 1, 0.15, kControllable);
  add.number(&S::key_blend, "key-blend", "Key blend",
             "The further distance over which a pixel becomes opaque", 0, 1, 0.15, kControllable);
  add.number(&S::key_spill, "key-spill", "Key spill",
             "The share of the screen's tint that is taken out of what remains", 0, 1, 1,
             kControllable);
}

}  // namespace

GType layer_pad_type() {
  return register_side_pad("GstCudaOpsLayerPad", Role::kLayer, init_layer_pad_class);
}

}  // namespace cudaops::alphacomp
