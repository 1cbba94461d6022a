#include "support/debug.h"

#include <array>

namespace cudaops {
namespace {

GQuark category_key() { return g_quark_from_static_string("cudaops-debug-category"); }

}  // namespace

void add_debug_category(void* g_class, const char* name, const char* description) {
  GstDebugCategory* category = nullptr;
  GST_DEBUG_CATEGORY_INIT(category, name, 0, description);
  g_type_set_qdata(G_TYPE_FROM_CLASS(g_class), category_key(), category);
}

GstDebugCategory* debug_category_of(void* object) {
  void* category = g_type_get_qdata(G_OBJECT_TYPE(object), category_key());
  return category != nullptr ? static_cast<GstDebugCategory*>(category) : GST_CAT_DEFAULT;
}

std::string time_text(std::optional<std::int64_t> nanoseconds) {
  if (!nanoseconds) return "none";
  std::array<char, 40> digits{};
  const GstClockTime size = ABS(*nanoseconds);
  g_snprintf(digits.data(), digits.size(), "%s%" GST_TIME_FORMAT, *nanoseconds < 0 ? "-" : "",
             GST_TIME_ARGS(size));
  return digits.data();
}

}  // namespace cudaops
