#include "support/properties.h"

#include <span>

namespace cudaops {

namespace {

GQuark unset_key() { return g_quark_from_static_string("cudaops-unset-by-default"); }

}  // namespace

GParamSpec* unset_by_default(GParamSpec* spec) {
  g_param_spec_set_qdata(spec, unset_key(), spec);
  return spec;
}

void set_defaults(GObject* object) {
  guint count = 0;
  GParamSpec** specs = g_object_class_list_properties(G_OBJECT_GET_CLASS(object), &count);
  for (GParamSpec* spec : std::span(specs, count)) {
    if ((spec->flags & G_PARAM_WRITABLE) != 0 &&
        g_param_spec_get_qdata(spec, unset_key()) == nullptr &&
        g_str_has_prefix(g_type_name(spec->owner_type), "GstCudaOps")) {
      g_object_set_property(object, spec->name, g_param_spec_get_default_value(spec));
    }
  }
  g_free(specs);
}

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
