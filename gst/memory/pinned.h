// Page-locked host memory, which the GPU copies to and from by itself.
#pragma once

#include "memory/gst_cuda.h"

namespace cudaops {

Block allocate_pinned(GstCudaContext* context, std::size_t bytes);

/// Makes ordinary system memory for buffers, page-locked.
ObjectRef<GstAllocator> make_pinned_allocator(GstCudaContext* context);

/// Whether an address lies in memory from allocate_pinned() or from that allocator.
bool is_pinned(const void* address);

}  // namespace cudaops
