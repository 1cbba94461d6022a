// Memory that another process can be handed, as a file descriptor.
#pragma once

#include "support/refs.h"

namespace cudaops {

/// What GstShmAllocator is from GStreamer 1.24.
ObjectRef<GstAllocator> make_shared_allocator();

}  // namespace cudaops
