#include "support/properties.h"

#include <algorithm>
#include <atomic>
#include <span>

namespace cudaops {
namespace {

GQuark property_key() { return g_quark_from_static_string("cudaops-property"); }

const Property* property_of(GParamSpec* spec) {
  static const GQuark key = property_key();
  return static_cast<const Property*>(g_param_spec_get_qdata(spec, key));
}

}  // namespace

GType register_class(const ClassInfo& info, GTypeFlags flags) {
  if (const GType known = g_type_from_name(info.name)) return known;
  GTypeQuery parent;
  g_type_query(info.parent, &parent);
  // GLib calls both with a second argument, as it does those of G_DEFINE_TYPE.
  const GType type = g_type_register_static_simple(
      info.parent, info.name, parent.class_size,
      reinterpret_cast<GClassInitFunc>(G_CALLBACK(info.init_class)),
      std::max(info.instance_size, parent.instance_size),
      reinterpret_cast<GInstanceInitFunc>(G_CALLBACK(info.init)), flags);
  const GInterfaceInfo implementation{info.init_interface};
  if (info.implements != 0) g_type_add_interface_static(type, info.implements, &implementation);
  return type;
}

void install_property(void* klass, GParamSpec* spec, Property property) {
  static std::atomic<guint> last_id;
  auto* object_class = G_OBJECT_CLASS(klass);
  object_class->set_property = [](GObject* object, guint, const GValue* value, GParamSpec* one) {
    property_of(one)->set(object, value);
  };
  object_class->get_property = [](GObject* object, guint, GValue* value, GParamSpec* one) {
    property_of(one)->get(object, value);
  };
  // It lasts as long as the class does.
  g_param_spec_set_qdata(spec, property_key(), new Property(std::move(property)));
  g_object_class_install_property(object_class, ++last_id, spec);
}

void set_defaults(GObject* object) {
  guint count = 0;
  GParamSpec** specs = g_object_class_list_properties(G_OBJECT_GET_CLASS(object), &count);
  for (GParamSpec* spec : std::span(specs, count)) {
    const Property* ours = property_of(spec);
    if (ours != nullptr && !ours->starts_unset && (spec->flags & G_PARAM_WRITABLE) != 0)
      g_object_set_property(object, spec->name, g_param_spec_get_default_value(spec));
  }
  g_free(specs);
}

}  // namespace cudaops
