#include "memory/allocator.h"

#include <fcntl.h>
#include <gst/allocators/gstfdmemory.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "support/gobject.h"

namespace cudaops {
namespace {

GstMemory* allocate_memory(GstAllocator* allocator, gsize size, GstAllocationParams* params) {
  const gsize whole = params->prefix + size + params->padding;
  Block* block = nullptr;
  try {
    block = new Block(data_of<BlockSource>(allocator)(whole + params->align));
  } catch (const std::exception&) {
    return nullptr;
  }
  std::uint8_t* data =
      block->get() + (-reinterpret_cast<std::uintptr_t>(block->get()) & params->align);
  if ((params->flags & GST_MEMORY_FLAG_ZERO_PREFIXED) != 0) std::memset(data, 0, params->prefix);
  if ((params->flags & GST_MEMORY_FLAG_ZERO_PADDED) != 0) {
    std::memset(data + params->prefix + size, 0, params->padding);
  }
  return gst_memory_new_wrapped(params->flags, data, whole, params->prefix, size, block,
                                [](void* owner) { delete static_cast<Block*>(owner); });
}

/// A mapping starts on a page, which is all the alignment that an output pool asks for.
GstMemory* allocate_file(GstAllocator* self, gsize size, GstAllocationParams* /*params*/) {
  const int file = memfd_create("cudaops-frame", MFD_CLOEXEC);
  if (file < 0) return nullptr;
  // Now, as a page that cannot be had when it is first written is a SIGBUS.
  if (posix_fallocate(file, 0, static_cast<off_t>(size)) != 0) {
    close(file);
    return nullptr;
  }
  return gst_fd_allocator_alloc(self, file, size, GST_FD_MEMORY_FLAG_KEEP_MAPPED);
}

template <auto kAllocate>
ObjectRef<GstAllocator> new_allocator(const char* name, GType parent) {
  const auto init_class = [](void* klass) { GST_ALLOCATOR_CLASS(klass)->alloc = kAllocate; };
  static const GType type = register_class({name, parent, init_class});
  return ObjectRef<GstAllocator>(GST_ALLOCATOR(gst_object_ref_sink(g_object_new(type, nullptr))));
}

}  // namespace

ObjectRef<GstAllocator> make_allocator(BlockSource source) {
  auto allocator = new_allocator<allocate_memory>("GstCudaOpsAllocator", GST_TYPE_ALLOCATOR);
  data_of<BlockSource>(allocator.get()) = std::move(source);
  return allocator;
}

ObjectRef<GstAllocator> make_shared_allocator() {
  auto allocator = new_allocator<allocate_file>("GstCudaOpsSharedAllocator", GST_TYPE_FD_ALLOCATOR);
  allocator->mem_type = "shm";
  GST_OBJECT_FLAG_UNSET(allocator.get(), GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
  return allocator;
}

}  // namespace cudaops
