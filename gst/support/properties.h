// GObject properties, as the fields of a plain struct of settings.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>

#include "support/gobject.h"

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
  auto update(Change change) {
    const std::scoped_lock lock(mutex_);
    return change(value_);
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

struct Property {
  std::function<void(GObject*, const GValue*)> set;
  std::function<void(GObject*, GValue*)> get;
  bool starts_unset;  ///< set_defaults() passes it over, so that being unset can mean something.
};

void install_property(void* klass, GParamSpec* spec, Property property);

/// For a base class's `constructed`, so that each default stands once, in its GParamSpec.
/// G_PARAM_CONSTRUCT would not do: given a value out of range, it sets none at all.
void set_defaults(GObject* object);

/// Adds properties to a class. Each has the type of its field, and one whose field is optional
/// reads as its default until it is set.
template <typename Settings>
class Properties {
 public:
  template <typename Field>
  using Value = typename decltype(std::optional(std::declval<Field>()))::value_type;

  Properties(void* klass, std::function<Guarded<Settings>*(void* object)> settings_of)
      : class_(klass), settings_of_(std::move(settings_of)) {}

  template <typename Field, typename Base>
  void flag(Field Base::*field, const char* name, const char* nick, const char* blurb,
            bool by_default, GParamFlags flags = kAnyTime) const {
    add(field, g_param_spec_boolean(name, nick, blurb, by_default, flags), g_value_get_boolean,
        g_value_set_boolean);
  }

  template <typename Field, typename Base>
  void number(Field Base::*field, const char* name, const char* nick, const char* blurb,
              Value<Field> least, Value<Field> most, Value<Field> by_default,
              GParamFlags flags = kAnyTime) const {
    const auto [make, read, write] = calls_for(least);
    add(field, make(name, nick, blurb, least, most, by_default, flags), read, write);
  }

  template <typename Enum, typename Base>
  void choice(Enum Base::*field, const char* name, const char* nick, const char* blurb, GType type,
              Enum by_default = {}, GParamFlags flags = kAnyTime) const {
    add(field, g_param_spec_enum(name, nick, blurb, type, static_cast<int>(by_default), flags),
        g_value_get_enum, g_value_set_enum);
  }

  /// An empty one reads as null.
  template <typename Base>
  void text(std::string Base::*field, const char* name, const char* nick, const char* blurb) const {
    custom(
        g_param_spec_string(name, nick, blurb, nullptr, kAnyTime),
        [=](Settings& settings, const GValue* value) {
          settings.*field = g_value_get_string(value) != nullptr ? g_value_get_string(value) : "";
        },
        [=](const Settings& settings, GValue* value) {
          g_value_set_string(value,
                             (settings.*field).empty() ? nullptr : (settings.*field).c_str());
        });
  }

  template <typename Set, typename Get>
  void custom(GParamSpec* spec, Set set, Get get, bool starts_unset = false) const {
    const auto locked = [&](auto access) {
      return [access, settings_of = settings_of_](GObject* object, auto* value) {
        settings_of(object)->update([&](Settings& settings) { access(settings, value); });
      };
    };
    install_property(class_, spec, {locked(set), locked(get), starts_unset});
  }

 private:
  static auto calls_for(int) {
    return std::make_tuple(g_param_spec_int, g_value_get_int, g_value_set_int);
  }
  static auto calls_for(guint) {
    return std::make_tuple(g_param_spec_uint, g_value_get_uint, g_value_set_uint);
  }
  static auto calls_for(guint64) {
    return std::make_tuple(g_param_spec_uint64, g_value_get_uint64, g_value_set_uint64);
  }
  static auto calls_for(double) {
    return std::make_tuple(g_param_spec_double, g_value_get_double, g_value_set_double);
  }

  template <typename Field, typename Base, typename Raw>
  void add(Field Base::*field, GParamSpec* spec, Raw (*read)(const GValue*),
           void (*write)(GValue*, Raw)) const {
    const auto set = [=](Settings& settings, const GValue* value) {
      settings.*field = static_cast<Value<Field>>(read(value));
    };
    const auto get = [=](const Settings& settings, GValue* value) {
      const std::optional<Value<Field>> held = settings.*field;
      held ? write(value, static_cast<Raw>(*held)) : g_param_value_set_default(spec, value);
    };
    custom(spec, set, get, !std::is_same_v<Field, Value<Field>>);
  }

  void* class_;
  std::function<Guarded<Settings>*(void*)> settings_of_;
};

}  // namespace cudaops
