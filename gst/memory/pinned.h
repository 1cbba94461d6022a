// Page-locked host memory, which the GPU copies to and from by itself.
#pragma once

#include <atomic>
#include <exception>

#include "memory/gst_cuda.h"
#include "support/properties.h"

namespace cudaops {

/// A device's source of it. It only makes copies faster, so running out is no error.
class PinnedMemory {
 public:
  explicit PinnedMemory(GstCudaContext* context);

  /// Null if there is none left.
  Block allocate(std::size_t bytes) const { return shared_->allocate(bytes); }
  /// Makes system memory for buffers: page-locked, or else ordinary.
  ObjectRef<GstAllocator> allocator() const { return share_object(allocator_.get()); }

  /// Warns, once, of having run out. Throws if the driver has failed the allocator in another way:
  /// few elements survive a null from an allocator, so that error is left for here.
  void report(GstElement* element);

 private:
  /// With the allocator, which may outlive the device.
  struct Shared {
    Block allocate(std::size_t bytes);

    ObjectRef<GstCudaContext> context;
    std::atomic<bool> ran_out = false;
    Guarded<std::exception_ptr> failure;
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  ObjectRef<GstAllocator> allocator_;
  bool warned_ = false;
};

/// Whether an address lies in page-locked memory from any PinnedMemory.
bool is_pinned(const void* address);

}  // namespace cudaops
