// A GstAllocator over any source of host memory.
#pragma once

#include <functional>

#include "memory/device_context.h"

namespace cudaops {

/// `source` is called from any thread. If it throws, the allocator returns null, where GStreamer's
/// own would abort.
ObjectRef<GstAllocator> make_allocator(std::function<Block(std::size_t bytes)> source);

}  // namespace cudaops
