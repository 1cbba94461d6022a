#include "base/orientation_tags.h"

#include "base/side/topology.h"

namespace cudaops {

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

EventRef with_orientation(EventRef tags, Orientation orientation) {
  GstTagList* list = nullptr;
  gst_event_parse_tag(tags.get(), &list);
  if (gst_tag_list_get_tag_size(list, GST_TAG_IMAGE_ORIENTATION) == 0) return tags;
  list = gst_tag_list_copy(list);
  for (const char* name : {"rotate-0", "rotate-90", "rotate-180", "rotate-270", "flip-rotate-0",
                           "flip-rotate-90", "flip-rotate-180", "flip-rotate-270"}) {
    gst_tag_list_add(list, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, name, nullptr);
    GstVideoOrientationMethod method = GST_VIDEO_ORIENTATION_IDENTITY;
    if (gst_video_orientation_from_tag(list, &method) && orientation_of(method) == orientation)
      break;
  }
  return EventRef(gst_event_new_tag(list));
}

namespace {

/// cudaresize says what it has done, in its tags and its meta.
ObjectRef<GstElement> flip_at(GstPad* pad) {
  return owner_of_type(pad, "GstCudaOpsResize") ? nullptr : owner_of_type(pad, "GstVideoDirection");
}

GstVideoOrientationMethod direction_at(GstPad* pad) {
  const ObjectRef<GstElement> flip = flip_at(pad);
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
  if (flip) g_object_get(flip.get(), "video-direction", &direction, nullptr);
  return direction;
}

/// cudaconvertscale leaves the tag on the frames that it has rotated by it, as videoflip does
/// in 1.22.
bool is_turned_upstream(GstPad* sink) {
  const std::string stream = take_string(gst_pad_get_stream_id(sink));
  return std::ranges::any_of(pads_feeding(sink), [&](const auto& pad) {
    return direction_at(pad.get()) == GST_VIDEO_ORIENTATION_AUTO &&
           take_string(gst_pad_get_stream_id(pad.get())) == stream;
  });
}

}  // namespace

std::optional<Pads> path_since_fork(GstPad* pad, GstPad* other) {
  const Pads shared = path_to(other);
  Pads own;
  for (auto& one : path_to(pad)) {
    if (holds(shared, one.get())) return own;
    own.push_back(std::move(one));
  }
  return std::nullopt;
}

Pads flips_since_fork(GstPad* pad, GstPad* other) {
  Pads flips = path_since_fork(pad, other).value_or(Pads());
  std::erase_if(flips, [](const auto& one) { return !flip_at(one.get()); });
  return flips;
}

Orientation fixed_rotation_of(const Pads& flips) {
  Orientation rotation;
  for (const auto& pad : flips) rotation = orientation_of(direction_at(pad.get())).then(rotation);
  return rotation;
}

void OrientationTags::observe(GstPad* pad, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) of_stream_.reset();
  if (GST_EVENT_TYPE(event) != GST_EVENT_TAG) return;
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event, &tags);
  if (gst_tag_list_get_tag_size(tags, GST_TAG_IMAGE_ORIENTATION) == 0) return;
  GstVideoOrientationMethod method = GST_VIDEO_ORIENTATION_IDENTITY;
  gst_video_orientation_from_tag(tags, &method);
  const bool rotates = method != GST_VIDEO_ORIENTATION_IDENTITY && !is_turned_upstream(pad);
  auto& tag = gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_GLOBAL ? global_ : of_stream_;
  tag = rotates ? orientation_of(method) : Orientation();
}

}  // namespace cudaops
