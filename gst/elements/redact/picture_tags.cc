#include "elements/redact/picture_tags.h"

namespace cudaops {
namespace {

/// Whatever it is called, since a private tag may hold a picture too.
bool holds_data(const char* tag) {
  const GType type = gst_tag_get_type(tag);
  return type == GST_TYPE_SAMPLE || type == GST_TYPE_BUFFER;
}

}  // namespace

EventRef without_pictures(EventRef event) {
  if (GST_EVENT_TYPE(event.get()) != GST_EVENT_TAG) return event;
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event.get(), &tags);
  GstTagList* kept = gst_tag_list_copy(tags);
  for (int i = 0; i < gst_tag_list_n_tags(tags); ++i) {
    const char* name = gst_tag_list_nth_tag_name(tags, i);
    if (holds_data(name)) gst_tag_list_remove_tag(kept, name);
  }
  EventRef cleaned(gst_event_new_tag(kept));
  gst_event_set_seqnum(cleaned.get(), gst_event_get_seqnum(event.get()));
  return cleaned;
}

}  // namespace cudaops
