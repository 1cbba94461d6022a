#include "memory/device.h"

// These stand in for members that do use their object.
// NOLINTBEGIN(readability-convert-member-functions-to-static)
namespace cudaops {

bool cuda_is_built_in() { return false; }

GstObject* cuda_context_of(GstBuffer* /*buffer*/) { return nullptr; }
bool upload_host_writes(GstBuffer* /*buffer*/) { return false; }
ObjectRef<GstBufferPool> make_cuda_pool(GstObject* /*cuda_context*/) { return nullptr; }

struct Device::Slot {};

Device::Device(GstElement* element) : element_(element) {}
Device::~Device() = default;

void Device::set_context(GstContext* /*context*/, int /*device_id*/) {}
bool Device::answer(GstQuery* /*context_query*/) { return false; }
bool Device::adopt(GstBuffer* /*buffer*/, int /*device_id*/) { return false; }
void Device::close() {}

std::unique_ptr<Engine> Device::open(int /*device_id*/, Workers& /*workers*/) {
  throw NoGpu(NoGpu::Kind::kAbsent, "the plugin was built without CUDA");
}

}  // namespace cudaops
// NOLINTEND(readability-convert-member-functions-to-static)
