// GObject's classes and enums. Each is registered the first time that it is asked for.
#pragma once

#include <gst/gst.h>

#include <initializer_list>
#include <typeinfo>

namespace cudaops {

struct ClassInfo {
  const char* name;
  GType parent;
  void (*init_class)(void* klass);
  void (*init)(void* self) = nullptr;
  GType implements = 0;
  GInterfaceInitFunc init_interface = nullptr;
  guint instance_size = 0;  ///< 0 for the parent's.
};

GType register_class(const ClassInfo& info, GTypeFlags flags = {});

struct Choice {
  const char* name;
  const char* description;
};

/// Its values count up from `first`. Each choice has the fields of a Choice.
template <typename Choices = std::initializer_list<Choice>>
GType register_enum(const char* name, const Choices& choices, int first = 0) {
  if (const GType known = g_type_from_name(name)) return known;
  // GLib keeps the table for good, and finds its end by a zeroed entry.
  auto* values = g_new0(GEnumValue, choices.size() + 1);
  for (GEnumValue* next = values; const auto& choice : choices)
    *next++ = {first++, choice.description, choice.name};
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc)
  return g_enum_register_static(name, values);
}

/// The value of this type that an object holds. It is made when it is first asked for.
template <typename T>
T& data_of(void* object) {
  static const GQuark key = g_quark_from_static_string(typeid(T).name());
  if (void* data = g_object_get_qdata(G_OBJECT(object), key)) return *static_cast<T*>(data);
  auto* made = new T;
  g_object_set_qdata_full(G_OBJECT(object), key, made,
                          [](void* data) { delete static_cast<T*>(data); });
  return *made;
}

}  // namespace cudaops
