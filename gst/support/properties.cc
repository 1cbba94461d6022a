#include "support/properties.h"

namespace cudaops {

GType register_enum(const char* name, const std::vector<Choice>& choices, int first) {
  // GLib keeps the table for good, and finds its end by a zeroed entry.
  auto* values = g_new0(GEnumValue, choices.size() + 1);
  for (std::size_t i = 0; i < choices.size(); ++i) {
    values[i] = {first + static_cast<int>(i), choices[i].description, choices[i].nick};
  }
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc)
  return g_enum_register_static(name, values);
}

}  // namespace cudaops
