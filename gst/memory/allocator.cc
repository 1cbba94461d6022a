#include "memory/allocator.h"

#include <cstring>

struct GstCudaOpsAllocator {
  GstAllocator parent;
  std::function<cudaops::Block(std::size_t)>* source;
};

struct GstCudaOpsAllocatorClass {
  GstAllocatorClass parent;
};

G_DEFINE_TYPE(GstCudaOpsAllocator, gst_cuda_ops_allocator, GST_TYPE_ALLOCATOR)

namespace cudaops {
namespace {

auto*& source_of(void* allocator) { return static_cast<GstCudaOpsAllocator*>(allocator)->source; }

GstMemory* allocate_memory(GstAllocator* allocator, gsize size, GstAllocationParams* params) {
  const gsize whole = params->prefix + size + params->padding;
  Block* block = nullptr;
  try {
    block = new Block((*source_of(allocator))(whole + params->align));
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

}  // namespace

ObjectRef<GstAllocator> make_allocator(std::function<Block(std::size_t bytes)> source) {
  ObjectRef<GstAllocator> allocator(
      GST_ALLOCATOR(gst_object_ref_sink(g_object_new(gst_cuda_ops_allocator_get_type(), nullptr))));
  source_of(allocator.get()) = new auto(std::move(source));
  return allocator;
}

}  // namespace cudaops

static void gst_cuda_ops_allocator_class_init(GstCudaOpsAllocatorClass* klass) {
  GST_ALLOCATOR_CLASS(klass)->alloc = cudaops::allocate_memory;
  G_OBJECT_CLASS(klass)->finalize = [](GObject* object) {
    delete cudaops::source_of(object);
    G_OBJECT_CLASS(gst_cuda_ops_allocator_parent_class)->finalize(object);
  };
}

static void gst_cuda_ops_allocator_init(GstCudaOpsAllocator* /*self*/) {}
