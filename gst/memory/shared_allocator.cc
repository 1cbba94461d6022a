#include "memory/shared_allocator.h"

#include <fcntl.h>
#include <gst/allocators/gstfdmemory.h>
#include <sys/mman.h>
#include <unistd.h>

using GstCudaOpsSharedAllocator = GstFdAllocator;
using GstCudaOpsSharedAllocatorClass = GstFdAllocatorClass;
G_DEFINE_TYPE(GstCudaOpsSharedAllocator, gst_cuda_ops_shared_allocator, GST_TYPE_FD_ALLOCATOR)

static void gst_cuda_ops_shared_allocator_class_init(GstCudaOpsSharedAllocatorClass* klass) {
  // A mapping starts on a page, which is all the alignment that an output pool asks for.
  GST_ALLOCATOR_CLASS(klass)->alloc = [](GstAllocator* self, gsize size,
                                         GstAllocationParams*) -> GstMemory* {
    const int file = memfd_create("cudaops-frame", MFD_CLOEXEC);
    if (file < 0) return nullptr;
    // Now, as a page that cannot be had when it is first written is a SIGBUS.
    if (posix_fallocate(file, 0, static_cast<off_t>(size)) != 0) {
      close(file);
      return nullptr;
    }
    return gst_fd_allocator_alloc(self, file, size, GST_FD_MEMORY_FLAG_KEEP_MAPPED);
  };
}

static void gst_cuda_ops_shared_allocator_init(GstCudaOpsSharedAllocator* self) {
  GST_ALLOCATOR_CAST(self)->mem_type = "shm";
  GST_OBJECT_FLAG_UNSET(self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}

cudaops::ObjectRef<GstAllocator> cudaops::make_shared_allocator() {
  return ObjectRef<GstAllocator>(GST_ALLOCATOR(
      gst_object_ref_sink(g_object_new(gst_cuda_ops_shared_allocator_get_type(), nullptr))));
}
