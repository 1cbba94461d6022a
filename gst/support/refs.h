// Owning references to GStreamer's and GLib's objects.
#pragma once

#include <gst/gst.h>

#include <memory>
#include <string>

namespace cudaops {

struct MiniObjectUnref {
  void operator()(void* object) const {
    gst_mini_object_unref(static_cast<GstMiniObject*>(object));
  }
};

struct ObjectUnref {
  void operator()(void* object) const { g_object_unref(object); }
};

struct StructureFree {
  void operator()(GstStructure* structure) const { gst_structure_free(structure); }
};

using BufferRef = std::unique_ptr<GstBuffer, MiniObjectUnref>;
using CapsRef = std::unique_ptr<GstCaps, MiniObjectUnref>;
using EventRef = std::unique_ptr<GstEvent, MiniObjectUnref>;
using QueryRef = std::unique_ptr<GstQuery, MiniObjectUnref>;
using StructurePtr = std::unique_ptr<GstStructure, StructureFree>;

template <typename T>
using ObjectRef = std::unique_ptr<T, ObjectUnref>;

/// Takes over a string that GLib has allocated.
inline std::string take_string(char* owned) {
  const std::unique_ptr<char, decltype(&g_free)> freed(owned, g_free);
  return owned != nullptr ? owned : "";
}

/// What a gst_*_parse_*() gives in its first result, for a function that may leave out the others.
template <typename Object, typename T, typename... Others>
T parsed(void (*parse)(Object*, T*, Others*...), Object* object) {
  T value{};
  parse(object, &value, static_cast<Others*>(nullptr)...);
  return value;
}

inline BufferRef share(GstBuffer* buffer) { return BufferRef(gst_buffer_ref(buffer)); }

template <typename T>
ObjectRef<T> share_object(T* object) {
  return ObjectRef<T>(object != nullptr ? static_cast<T*>(gst_object_ref(object)) : nullptr);
}

}  // namespace cudaops
