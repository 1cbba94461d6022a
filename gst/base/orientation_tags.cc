#include "base/orientation_tags.h"

namespace cudaops {

Orientation orientation_of(GstVideoOrientationMethod method) {
  // In the order of GStreamer's values: identity, 90r, 180, 90l, horiz, vert, ul-lr and ur-ll.
  constexpr std::array<Orientation, 8> kAll{{{},
                                             {true, true, false},
                                             {false, true, true},
                                             {true, false, true},
                                             {false, true, false},
                                             {false, false, true},
                                             {true, false, false},
                                             {true, true, true}}};
  return method <= GST_VIDEO_ORIENTATION_UR_LL ? kAll[method] : Orientation();
}

EventRef with_orientation(EventRef tags, Orientation orientation) {
  GstTagList* list = parsed(gst_event_parse_tag, tags.get());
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

std::optional<GstVideoOrientationMethod> direction_at(GstPad* pad) {
  const ObjectRef<GstElement> flip = owner_of_type(pad, "GstVideoDirection");
  if (!flip || owner_of_type(pad, "GstCudaOpsResize")) return std::nullopt;
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
  g_object_get(flip.get(), "video-direction", &direction, nullptr);
  return direction;
}

void OrientationTags::observe(GstPad* pad, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) of_stream_.reset();
  if (GST_EVENT_TYPE(event) != GST_EVENT_TAG) return;
  GstTagList* tags = parsed(gst_event_parse_tag, event);
  if (gst_tag_list_get_tag_size(tags, GST_TAG_IMAGE_ORIENTATION) == 0) return;
  GstVideoOrientationMethod method = GST_VIDEO_ORIENTATION_IDENTITY;
  gst_video_orientation_from_tag(tags, &method);
  // cudaconvertscale leaves the tag on the frames that it has rotated by it, as videoflip does
  // in 1.22.
  const auto has_rotated = [&](const auto& earlier) {
    return direction_at(earlier.get()) == GST_VIDEO_ORIENTATION_AUTO &&
           take_string(gst_pad_get_stream_id(earlier.get())) ==
               take_string(gst_pad_get_stream_id(pad));
  };
  const bool rotates = method != GST_VIDEO_ORIENTATION_IDENTITY &&
                       std::ranges::none_of(pads_feeding(pad), has_rotated);
  auto& tag = gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_GLOBAL ? global_ : of_stream_;
  tag = rotates ? orientation_of(method) : Orientation();
}

}  // namespace cudaops
