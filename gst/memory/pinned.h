// Page-locked host memory, which the GPU copies to and from by itself.
#pragma once

#include <exception>

#include "memory/gst_cuda.h"
#include "support/properties.h"

namespace cudaops {

Block allocate_pinned(GstCudaContext* context, std::size_t bytes);

/// Makes system memory for buffers, page-locked.
class PinnedAllocator {
 public:
  explicit PinnedAllocator(GstCudaContext* context);

  ObjectRef<GstAllocator> get() const { return share_object(allocator_.get()); }
  /// Throws if an allocation has failed since the last call. Few elements survive a null from an
  /// allocator, so whoever asked was given ordinary memory, and the error is left for here.
  void check();

 private:
  std::shared_ptr<Guarded<std::exception_ptr>> failure_ =
      std::make_shared<Guarded<std::exception_ptr>>();
  ObjectRef<GstAllocator> allocator_;
};

/// Whether an address lies in memory from allocate_pinned() or from that allocator.
bool is_pinned(const void* address);

}  // namespace cudaops
