#include "memory/gpu_context.h"
#include "memory/primary_context.h"

// These stand in for members that do use their object.
// NOLINTBEGIN(readability-convert-member-functions-to-static)
namespace cudaops {

bool cuda_is_built_in() { return false; }

GstObject* cuda_context_of(GstBuffer* /*buffer*/) { return nullptr; }
bool upload_host_writes(GstBuffer* /*buffer*/) { return false; }
ObjectRef<GstBufferPool> make_cuda_pool(GstObject* /*cuda_context*/) { return nullptr; }

void share_primary_context(GstElement* /*element*/, int /*device_id*/) {
  throw NoGpu("the plugin was built without CUDA", true);
}
int cuda_device_of(GstBuffer* /*buffer*/) { return -1; }
bool is_in_primary_context(GstBuffer* /*buffer*/) { return false; }
Block share_with_stream(GstBuffer* /*buffer*/, std::optional<void*> /*stream*/) { return nullptr; }
Block pack_on_device(GstBuffer* /*buffer*/, std::span<const PlaneLayout> /*planes*/,
                     std::size_t /*row_bytes*/, int /*rows*/) {
  return nullptr;
}

void GpuContext::set_context(GstContext* /*context*/, int /*device_id*/) {}
bool GpuContext::answer(GstQuery* /*context_query*/) { return false; }
bool GpuContext::adopt(GstBuffer* /*buffer*/, int /*device_id*/) { return false; }

std::unique_ptr<DeviceContext> GpuContext::open(int /*device_id*/, Workers& /*workers*/) {
  throw NoGpu("the plugin was built without CUDA", true);
}

}  // namespace cudaops
// NOLINTEND(readability-convert-member-functions-to-static)
