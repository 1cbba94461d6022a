// GObject properties as a table over a plain struct of settings.
#pragma once

#include <gst/gst.h>

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace cudaops {

/// A value that any thread may change, and that the streaming thread copies once a buffer.
template <typename T>
class Guarded {
 public:
  T get() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

  template <typename Change>
  void update(Change change) {
    const std::scoped_lock lock(mutex_);
    change(value_);
  }

 private:
  mutable std::mutex mutex_;
  T value_{};
};

inline constexpr auto kReadOnly =
    static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
inline constexpr auto kWhileStopped =
    static_cast<GParamFlags>(kReadOnly | G_PARAM_WRITABLE | GST_PARAM_MUTABLE_READY);
inline constexpr auto kAnyTime =
    static_cast<GParamFlags>(kReadOnly | G_PARAM_WRITABLE | GST_PARAM_MUTABLE_PLAYING);
inline constexpr auto kControllable = static_cast<GParamFlags>(kAnyTime | GST_PARAM_CONTROLLABLE);

namespace detail {

inline GQuark property_key() {
  static const GQuark key = g_quark_from_static_string("cudaops-property");
  return key;
}

inline void read(const GValue* from, bool& to) { to = g_value_get_boolean(from) != FALSE; }
inline void read(const GValue* from, unsigned& to) { to = g_value_get_uint(from); }
inline void read(const GValue* from, guint64& to) { to = g_value_get_uint64(from); }
inline void read(const GValue* from, double& to) { to = g_value_get_double(from); }
inline void read(const GValue* from, int& to) {
  to = G_VALUE_HOLDS_ENUM(from) ? g_value_get_enum(from) : g_value_get_int(from);
}
inline void read(const GValue* from, std::string& to) {
  to = g_value_get_string(from) != nullptr ? g_value_get_string(from) : "";
}
template <typename Enum>
void read(const GValue* from, Enum& to) {
  to = static_cast<Enum>(g_value_get_enum(from));
}

inline void write(bool from, GValue* to) { g_value_set_boolean(to, from ? TRUE : FALSE); }
inline void write(unsigned from, GValue* to) { g_value_set_uint(to, from); }
inline void write(guint64 from, GValue* to) { g_value_set_uint64(to, from); }
inline void write(double from, GValue* to) { g_value_set_double(to, from); }
inline void write(int from, GValue* to) {
  (G_VALUE_HOLDS_ENUM(to) ? g_value_set_enum : g_value_set_int)(to, from);
}
inline void write(const std::string& from, GValue* to) {
  g_value_set_string(to, from.empty() ? nullptr : from.c_str());
}
template <typename Enum>
void write(Enum from, GValue* to) {
  g_value_set_enum(to, static_cast<int>(from));
}

}  // namespace detail

/// Has set_defaults() pass a property over, so that being unset can mean something. Returns `spec`.
GParamSpec* unset_by_default(GParamSpec* spec);

template <typename Settings>
struct Property {
  /// It reads as its default until it is set.
  template <typename T, typename SettingsOrBase>
  Property(std::optional<T> SettingsOrBase::*field, GParamSpec* param_spec)
      : spec(unset_by_default(param_spec)),
        set([field](Settings& settings, const GValue* value) {
          detail::read(value, (settings.*field).emplace());
        }),
        get([field, param_spec](Settings& settings, GValue* value) {
          settings.*field ? detail::write(*(settings.*field), value)
                          : g_param_value_set_default(param_spec, value);
        }) {}

  template <typename T, typename SettingsOrBase>
  Property(T SettingsOrBase::*field, GParamSpec* param_spec)
      : spec(param_spec),
        set([field](Settings& settings, const GValue* value) {
          detail::read(value, settings.*field);
        }),
        get([field](Settings& settings, GValue* value) { detail::write(settings.*field, value); }) {
  }

  /// For a value that is parsed as it is set.
  Property(GParamSpec* param_spec, void (*setter)(Settings&, const GValue*),
           void (*getter)(Settings&, GValue*))
      : spec(param_spec), set(setter), get(getter) {}

  /// Once it has been installed.
  static const Property& of(GParamSpec* installed) {
    return *static_cast<const Property*>(g_param_spec_get_qdata(installed, detail::property_key()));
  }

  GParamSpec* spec;
  std::function<void(Settings&, const GValue*)> set;
  std::function<void(Settings&, GValue*)> get;
};

/// Gives a class its properties. kSettingsOf finds an instance's settings.
template <typename Settings, Guarded<Settings>& (*kSettingsOf)(GObject*)>
void install_properties(void* g_class, std::initializer_list<Property<Settings>> properties) {
  auto* object_class = G_OBJECT_CLASS(g_class);
  object_class->set_property = [](GObject* object, guint, const GValue* value, GParamSpec* spec) {
    kSettingsOf(object).update(
        [&](Settings& settings) { Property<Settings>::of(spec).set(settings, value); });
  };
  object_class->get_property = [](GObject* object, guint, GValue* value, GParamSpec* spec) {
    kSettingsOf(object).update(
        [&](Settings& settings) { Property<Settings>::of(spec).get(settings, value); });
  };
  for (guint id = 1; const Property<Settings>& property : properties) {
    // It lasts as long as the class does.
    g_param_spec_set_qdata(property.spec, detail::property_key(), new Property<Settings>(property));
    g_object_class_install_property(object_class, id++, property.spec);
  }
}

/// For a base class's `constructed`, so that each default stands once, in its GParamSpec.
/// G_PARAM_CONSTRUCT would not do: given a value out of range, it sets none at all.
void set_defaults(GObject* object);

struct Choice {
  const char* nick;
  const char* description;
};

/// Registers an enum whose values count up from `first`.
GType register_enum(const char* name, const std::vector<Choice>& choices, int first = 0);

}  // namespace cudaops
