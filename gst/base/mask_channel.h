// The property that every mask pad has.
#pragma once

#include <glib-object.h>

namespace cudaops {

/// For a field of the type Channel.
GParamSpec* mask_channel_spec();

}  // namespace cudaops
