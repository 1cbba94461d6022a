#include "base/orientation_tags.h"

#include <gst/video/video.h>

#include "base/side/topology.h"

namespace cudaops {
namespace {

Orientation orientation_of(GstVideoOrientationMethod method) {
  switch (method) {
    case GST_VIDEO_ORIENTATION_90R:
      return {true, true, false};
    case GST_VIDEO_ORIENTATION_180:
      return {false, true, true};
    case GST_VIDEO_ORIENTATION_90L:
      return {true, false, true};
    case GST_VIDEO_ORIENTATION_HORIZ:
      return {false, true, false};
    case GST_VIDEO_ORIENTATION_VERT:
      return {false, false, true};
    case GST_VIDEO_ORIENTATION_UL_LR:
      return {true, false, false};
    case GST_VIDEO_ORIENTATION_UR_LL:
      return {true, true, true};
    default:
      return {};
  }
}

GstVideoOrientationMethod direction_at(GstPad* pad) {
  const ObjectRef<GstElement> flip = owner_of_type(pad, "GstVideoDirection");
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
  if (flip) g_object_get(flip.get(), "video-direction", &direction, nullptr);
  return direction;
}

/// cudaconvertscale leaves the tag on the frames that it has turned by it, as videoflip does
/// in 1.22.
bool is_turned_upstream(GstPad* sink) {
  const std::string stream = take_string(gst_pad_get_stream_id(sink));
  return std::ranges::any_of(pads_feeding(sink), [&](const auto& pad) {
    return direction_at(pad.get()) == GST_VIDEO_ORIENTATION_AUTO &&
           take_string(gst_pad_get_stream_id(pad.get())) == stream;
  });
}

}  // namespace

Pads flips_since_fork(GstPad* pad, GstPad* other) {
  const Pads shared = path_to(other);
  Pads flips;
  for (auto& one : path_to(pad)) {
    if (holds(shared, one.get())) return flips;
    if (owner_of_type(one.get(), "GstVideoDirection")) flips.push_back(std::move(one));
  }
  return {};
}

Orientation fixed_rotation_of(const Pads& flips) {
  Orientation turn;
  for (const auto& pad : flips) turn = orientation_of(direction_at(pad.get())).then(turn);
  return turn;
}

void OrientationTags::observe(GstPad* pad, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) of_stream_ = {};
  if (GST_EVENT_TYPE(event) != GST_EVENT_TAG) return;
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event, &tags);
  char* name = nullptr;
  if (!gst_tag_list_get_string(tags, GST_TAG_IMAGE_ORIENTATION, &name)) return;
  Tag& tag = gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_GLOBAL ? global_ : of_stream_;
  tag = {take_string(name)};
  GstVideoOrientationMethod method = GST_VIDEO_ORIENTATION_IDENTITY;
  gst_video_orientation_from_tag(tags, &method);
  if (method != GST_VIDEO_ORIENTATION_IDENTITY && !is_turned_upstream(pad))
    tag.orientation = orientation_of(method);
}

}  // namespace cudaops
