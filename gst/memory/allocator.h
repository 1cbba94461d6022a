// GstAllocators of host memory.
#pragma once

#include <functional>

#include "memory/device_context.h"

namespace cudaops {

using BlockSource = std::function<Block(std::size_t bytes)>;

/// `source` is called from any thread. If it throws, the allocator returns null, where GStreamer's
/// own would abort.
ObjectRef<GstAllocator> make_allocator(BlockSource source);

/// Of memory that another process can be handed, as a file descriptor: what GstShmAllocator is from
/// GStreamer 1.24.
ObjectRef<GstAllocator> make_shared_allocator();

}  // namespace cudaops
