// GST_DEBUG output. Each class of element and pad has a category, found from the object.
#pragma once

#include <gst/gst.h>

#include <optional>

#include "support/error.h"

namespace cudaops {

/// `name` and `description` must be static.
void add_debug_category(void* g_class, const char* name, const char* description);
GstDebugCategory* debug_category_of(void* object);

inline bool is_debugging(void* object, GstDebugLevel level) {
  return level <= _gst_debug_min &&
         level <= gst_debug_category_get_threshold(debug_category_of(object));
}

/// "0:00:01.040000000", or "none".
std::string time_text(std::optional<std::int64_t> nanoseconds);

}  // namespace cudaops

#define CUDAOPS_TELL(level, object, ...)                                       \
  do {                                                                         \
    if (G_LIKELY((level) > _gst_debug_min)) break;                             \
    GST_CAT_LEVEL_LOG(cudaops::debug_category_of(object), level, object, "%s", \
                      cudaops::text(__VA_ARGS__).c_str());                     \
  } while (false)

/// Level 5: a decision that holds for many frames, with its reason.
#define CUDAOPS_DEBUG(object, ...) CUDAOPS_TELL(GST_LEVEL_DEBUG, object, __VA_ARGS__)
/// Level 6: what happens to one frame.
#define CUDAOPS_LOG(object, ...) CUDAOPS_TELL(GST_LEVEL_LOG, object, __VA_ARGS__)
