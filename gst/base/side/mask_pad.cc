#include "base/side/mask_pad.h"

#include "base/geometry.h"
#include "memory/reducer.h"

namespace cudaops {
namespace {

bool is_opaque(DeviceContext& device, const SourceFrame& frame) {
  const Image& shape = frame.stream->shape;
  Scratch staging;
  Reducer reducer(device);
  Job job(device, frame.buffer.get());
  reducer.reduce(job,
                 job.read(frame.buffer.get(), *frame.stream, shape.bounds(), 1U << kAlpha, staging),
                 {.component = kAlpha}, {shape.bounds()},
                 {.has_floor = true, .floor = Limit::lower(shape.format.sample.max_code())});
  return reducer.await(job)[0].floored == 0;
}

void init_mask_pad_class(void* klass) {
  add_debug_category(klass, "cudamulscalepad", "What arrives on the mask pad of cudamulscale");
  const GType channel =
      register_enum("GstCudaOpsMaskChannel",
                    {{"color", "Its colour, from black to white"},
                     {"alpha", "Its alpha: opaque counts as white"},
                     {"inverse-alpha", "Its alpha: clear counts as white"},
                     {"auto", "Its colour; an error if it has an alpha that goes unused"}});

  add_required(klass, true);
  add_max_repeat(klass,
                 "Nanoseconds that a frame may serve past its end, or with sync=false after it "
                 "arrives. While this is unset, a still or a frame with sync=false lasts until the "
                 "next, and a frame of a clip to its own end",
                 0);
  side_properties(klass).choice(&SideSettings::channel, "channel", "Channel",
                                "Which part of the mask holds its shape", channel,
                                ChannelChoice::kAuto);
  add_upright(
      klass,
      "The mask is drawn on the picture as a viewer sees it, rather than on the stored frame");
}

}  // namespace

GType mask_pad_type() {
  return register_side_pad("GstCudaOpsMaskPad", Role::kMask, init_mask_pad_class);
}

Channel MaskChecker::channel_of(DeviceContext& device, const SourceFrame& mask,
                                ChannelChoice choice, bool uses_alpha) {
  const bool has_alpha = mask.stream->shape.format.has_alpha;
  if (choice == ChannelChoice::kColor) return Channel::kColor;
  if (choice != ChannelChoice::kAuto) {
    if (has_alpha)
      return choice == ChannelChoice::kAlpha ? Channel::kAlpha : Channel::kInverseAlpha;
    throw Error(GST_STREAM_ERROR_FORMAT, "mask::channel asks for alpha, which the mask's format, ",
                GST_VIDEO_INFO_NAME(&mask.stream->info), ", lacks.");
  }
  if (!has_alpha || uses_alpha || mask.stream == opaque_stream_) return Channel::kColor;
  if (!is_opaque(device, mask)) {
    throw Error(GST_STREAM_ERROR_FORMAT,
                "The mask is not opaque, so its shape may be in its transparency. Say where it is: "
                "mask::channel=alpha, inverse-alpha or color.");
  }
  opaque_stream_ = mask.stream;
  return Channel::kColor;
}

Orientation MaskChecker::rotation_of(const SourceFrame& mask, const VideoStream& main,
                                     Orientation main_orientation, std::optional<bool> upright) {
  if (!upright.value_or(true)) return {};
  const double own = frame_shape_of(*mask.stream).aspect(mask.orientation);
  if (!upright && is_same_shape(own, frame_shape_of(main).aspect()) &&
      !is_same_shape(own, frame_shape_of(main).aspect(main_orientation))) {
    throw Error(GST_STREAM_ERROR_FORMAT,
                "The video is tagged to be turned, and the mask has the shape of its stored frame. "
                "Set mask::upright=false if it was drawn on that, or mask::upright=true to stretch "
                "it over the picture as a viewer sees it.");
  }
  return mask.orientation.then(main_orientation.inverse());
}

}  // namespace cudaops
