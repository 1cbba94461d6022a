// The base class of the side pads.
#pragma once

#include "base/side/side_input.h"

namespace cudaops {

/// `parent` is another such class, or 0.
GType register_side_pad(const char* name, Role role, void (*init_class)(void*), GType parent = 0);

bool is_side_pad(GstPad* pad);
SideInput& input_of(void* pad);

inline Properties<SideSettings> side_properties(void* pad_class) {
  return {pad_class, [](void* pad) { return &input_of(pad).settings(); }};
}

// Properties whose default or description differs from class to class.
void add_required(void* pad_class, bool by_default);
/// Its default is what reading it gives while it is unset.
void add_max_repeat(void* pad_class, const char* blurb, guint64 by_default);
void add_upright(void* pad_class, const char* blurb);

}  // namespace cudaops
