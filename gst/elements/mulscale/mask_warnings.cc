#include "elements/mulscale/mask_warnings.h"

#include <gst/base/gstbasetransform.h>

#include <utility>

#include "memory/reducer.h"
#include "support/error.h"
#include "support/pad_graph.h"

namespace cudaops {
namespace {

bool is_opaque(Engine& engine, const LayerFrame& frame) {
  const Image& shape = frame.stream->shape;
  const Accumulator below_opaque{
      {.component = kAlpha},
      {.has_floor = true, .floor = Limit::lower(shape.format.sample.max_code())},
      {shape.bounds()}};
  Reducer reducer(engine);
  Job job(engine, frame.buffer.get());
  reducer.reduce(job, frame.buffer.get(), *frame.stream, {&below_opaque, 1});
  return reducer.await(job)[0].floored == 0;
}

/// Before GStreamer 1.24, videoflip leaves the tag on the frames that it has turned by it.
bool is_turned_upstream(GstElement* element) {
  return std::ranges::any_of(
      pads_feeding(GST_BASE_TRANSFORM_SINK_PAD(element)), [](const auto& pad) {
        const ObjectRef<GstElement> flip = owner_of_type(pad.get(), "GstVideoFlip");
        GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
        if (flip) g_object_get(flip.get(), "video-direction", &direction, nullptr);
        return direction == GST_VIDEO_ORIENTATION_AUTO;
      });
}

}  // namespace

void MaskWarnings::observe(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) stream_orientation_.clear();
  if (GST_EVENT_TYPE(event) != GST_EVENT_TAG) return;
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event, &tags);
  char* orientation = nullptr;
  if (!gst_tag_list_get_string(tags, GST_TAG_IMAGE_ORIENTATION, &orientation)) return;
  const bool global = gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_GLOBAL;
  (global ? global_orientation_ : stream_orientation_) = take_string(orientation);
  orientation_is_checked_ = false;
}

void MaskWarnings::check(Engine& engine, const LayerFrame& mask, Channel channel, bool uses_alpha) {
  if (!warned_of_orientation_ && !std::exchange(orientation_is_checked_, true)) check_orientation();
  if (warned_of_alpha_ || (channel == Channel::kColor && uses_alpha)) return;
  if (mask.stream == checked_stream_ && channel == checked_channel_) return;
  checked_stream_ = mask.stream;
  checked_channel_ = channel;
  check_alpha(engine, mask, channel);
}

void MaskWarnings::check_orientation() {
  const std::string& tag = stream_orientation_.empty() ? global_orientation_ : stream_orientation_;
  if (tag.empty() || tag == "rotate-0" || is_turned_upstream(element_)) return;
  warned_of_orientation_ = true;
  post_warning(element_,
               text("The video is tagged image-orientation=", tag,
                    ", and the mask is laid on the frame as it is stored, not as it is seen. "
                    "Put videoflip video-direction=auto before this element."));
}

void MaskWarnings::check_alpha(Engine& engine, const LayerFrame& mask, Channel channel) {
  const bool has_alpha = mask.stream->shape.format.has_alpha;
  if (channel == Channel::kColor && has_alpha && !is_opaque(engine, mask)) {
    warned_of_alpha_ = true;
    post_warning(element_,
                 "The mask is not opaque, and its alpha is ignored. If its shape is in its "
                 "transparency, set mask::channel=alpha or mask::channel=inverse-alpha.");
  } else if (channel != Channel::kColor && !has_alpha) {
    warned_of_alpha_ = true;
    post_warning(element_, text("mask::channel asks for alpha, which the mask's format, ",
                                GST_VIDEO_INFO_NAME(&mask.stream->info),
                                ", lacks. It counts as opaque, and so hides ",
                                channel == Channel::kAlpha ? "nothing." : "everything."));
  }
}

}  // namespace cudaops
