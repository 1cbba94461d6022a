#include "elements/alphacomp/settings.h"

#include "support/error.h"

namespace cudaops::alphacomp {
namespace {

bool is_straight(ModeChoice choice, bool by_default) {
  return choice == ModeChoice::kAuto ? by_default : choice == ModeChoice::kStraight;
}

/// A size of 0 stands for the layer's own, but not on the way from or to another.
bool is_animated_to_nothing(GstPad* pad, const LayerGeometry& placing) {
  GstObject* object = GST_OBJECT_CAST(pad);
  if (!gst_object_has_active_control_bindings(object)) return false;
  const auto is_controlled = [&](const char* name) {
    const ObjectRef<GstControlBinding> binding(gst_object_get_control_binding(object, name));
    return binding && !gst_control_binding_is_disabled(binding.get());
  };
  const auto is_nothing = [&](double share, const char* share_name, int size, const char* name) {
    return share == 0 && (is_controlled(share_name) || (size == 0 && is_controlled(name)));
  };
  return is_nothing(placing.relative_width, "relative-width", placing.width, "width") ||
         is_nothing(placing.relative_height, "relative-height", placing.height, "height");
}

AlphaMode alpha_mode_of(ModeChoice choice, const NamedOperator& named) {
  if (choice == ModeChoice::kMatte) return AlphaMode::kMatte;
  return is_straight(choice, !named.premultiplied_inputs) ? AlphaMode::kStraight
                                                          : AlphaMode::kPremultiplied;
}

bool converts_colour(const LayerSettings& layer, const ColourSpace& from, const ColourSpace& to) {
  if (layer.mode == ModeChoice::kMatte || layer.convert_color == ConvertColor::kNever) return false;
  return layer.convert_color == ConvertColor::kAlways ? from != to : from.transfer != to.transfer;
}

bool is_top_field_first(GstBuffer* buffer, const GstVideoInfo& info) {
  const GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER(&info);
  return order == GST_VIDEO_FIELD_ORDER_UNKNOWN
             ? GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF)
             : order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
}

}  // namespace

FrameAlpha frame_alpha(const Settings& settings, const Format& format) {
  if (!format.has_alpha) return {};
  const bool in =
      is_straight(settings.input_mode, !operators::kAll[settings.op].premultiplied_inputs);
  return {in, is_straight(settings.output_mode, in && settings.op != operators::kPremulIndex)};
}

std::optional<Item> item_of(const Settings& settings, const LayerSettings& layer,
                            const SideFrame& shown, const MainFrame& frame) {
  const std::optional<Placement> placement =
      place(layer, frame_shape_of(*shown.frame->stream, shown.frame->orientation),
            frame_shape_of(frame.video, frame.orientation));
  if (!placement || is_animated_to_nothing(shown.pad, layer)) return std::nullopt;
  const auto& [crop, orientation, whole, area] = *placement;
  if (whole.width() > kMaxSide || whole.height() > kMaxSide) {
    throw Error(GST_STREAM_ERROR_FORMAT, GST_PAD_NAME(shown.pad), " would be scaled to ",
                whole.width(), "x", whole.height(), "; the limit is ", kMaxSide, " pixels a side.");
  }
  const NamedOperator& named = operators::kAll[layer.op == kInherit ? settings.op : layer.op];
  const double alpha = layer.alpha * shown.fade;
  if (area.empty() || (alpha == 0 && named.op.method != Method::kPorterDuff)) return std::nullopt;

  const std::shared_ptr<Source> source = frame_source(shown.frame);
  source->crop = crop;
  source->orientation = orientation;
  source->method = layer.method;
  source->alpha_mode = alpha_mode_of(layer.mode, named);
  source->swaps_fields = source->image.interlaced &&
                         is_top_field_first(shown.frame->buffer.get(), shown.frame->stream->info) !=
                             is_top_field_first(frame.buffer, frame.video.info);
  if (layer.mode == ModeChoice::kChromaKey) {
    source->key =
        make_chroma_key(layer.key_color, layer.key_similarity, layer.key_blend, layer.key_spill);
  }
  const VideoStream& own = *shown.frame->stream;
  if (converts_colour(layer, own.space, frame.video.space))
    source->colour = {own.space, frame.video.space, settings.graphics_white, own.pq_peak};
  return Item{source, whole.as<int>(), Opacity::of(alpha), named.op, area};
}

}  // namespace cudaops::alphacomp
