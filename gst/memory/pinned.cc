#include "memory/pinned.h"

#include <map>
#include <mutex>

#include "support/error.h"

struct GstCudaOpsPinnedAllocator {
  GstAllocator parent;
  GstCudaContext* context;
};

struct GstCudaOpsPinnedAllocatorClass {
  GstAllocatorClass parent;
};

G_DEFINE_TYPE(GstCudaOpsPinnedAllocator, gst_cuda_ops_pinned_allocator, GST_TYPE_ALLOCATOR)

namespace cudaops {
namespace {

/// GStreamer's CUDA library has no call that says whether memory is pinned, so it is listed here.
struct PinnedRanges {
  std::mutex mutex;
  std::map<const void*, const void*, std::less<>> begin_by_end;
};

PinnedRanges& pinned_ranges() {
  // Never destroyed: buffers may outlive static destructors.
  static auto& ranges = *new PinnedRanges;
  return ranges;
}

GstCudaContext*& context_of(void* allocator) {
  return static_cast<GstCudaOpsPinnedAllocator*>(allocator)->context;
}

GstMemory* allocate_memory(GstAllocator* allocator, gsize size, GstAllocationParams* params) {
  const gsize whole = params->prefix + size + params->padding;
  try {
    auto* block = new Block(allocate_pinned(context_of(allocator), whole));
    return gst_memory_new_wrapped({}, block->get(), whole, params->prefix, size, block,
                                  [](void* owner) { delete static_cast<Block*>(owner); });
  } catch (const std::exception&) {
    return nullptr;
  }
}

}  // namespace

Block allocate_pinned(GstCudaContext* context, std::size_t bytes) {
  const CurrentContext current(context);
  void* address = nullptr;
  check("cuMemAllocHost", CuMemAllocHost(&address, static_cast<unsigned>(bytes)));
  auto* begin = static_cast<std::uint8_t*>(address);
  const std::scoped_lock lock(pinned_ranges().mutex);
  pinned_ranges().begin_by_end[begin + bytes] = begin;
  return own(context, begin, [bytes](std::uint8_t* owned) {
    {
      const std::scoped_lock erasing(pinned_ranges().mutex);
      pinned_ranges().begin_by_end.erase(owned + bytes);
    }
    CuMemFreeHost(owned);
  });
}

bool is_pinned(const void* address) {
  PinnedRanges& ranges = pinned_ranges();
  const std::scoped_lock lock(ranges.mutex);
  const auto range = ranges.begin_by_end.upper_bound(address);
  return range != ranges.begin_by_end.end() && range->second <= address;
}

ObjectRef<GstAllocator> make_pinned_allocator(GstCudaContext* context) {
  void* allocator =
      gst_object_ref_sink(g_object_new(gst_cuda_ops_pinned_allocator_get_type(), nullptr));
  context_of(allocator) = share_object(context).release();
  return ObjectRef<GstAllocator>(GST_ALLOCATOR(allocator));
}

}  // namespace cudaops

static void gst_cuda_ops_pinned_allocator_class_init(GstCudaOpsPinnedAllocatorClass* klass) {
  GST_ALLOCATOR_CLASS(klass)->alloc = cudaops::allocate_memory;
  G_OBJECT_CLASS(klass)->finalize = [](GObject* object) {
    gst_object_unref(cudaops::context_of(object));
    G_OBJECT_CLASS(gst_cuda_ops_pinned_allocator_parent_class)->finalize(object);
  };
}

static void gst_cuda_ops_pinned_allocator_init(GstCudaOpsPinnedAllocator* /*self*/) {}
