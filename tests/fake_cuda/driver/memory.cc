// Allocation and copies.
#include <cstring>

#include "fake_cuda/driver/state.h"

using namespace fake_cuda;

namespace {

CUdeviceptr allocate(std::size_t bytes) {
  std::size_t used = bytes;
  for (const auto& [handle, resource] : state().resources) {
    if (resource.kind == Kind::kDeviceMemory) used += resource.size;
  }
  if (used > state().machine.device_bytes) throw Refusal{CUDA_ERROR_OUT_OF_MEMORY};
  return make(Kind::kDeviceMemory, bytes);
}

/// One end of a copy.
struct Rows {
  std::uint8_t* data;
  std::size_t pitch;
  bool on_device;
  bool pageable;
};

Rows rows_at(CUmemorytype type, const void* host, CUdeviceptr device, std::size_t pitch,
             const CUDA_MEMCPY2D& copy, CUcontext context = current_context()) {
  const bool on_device = type == CU_MEMORYTYPE_DEVICE;
  const std::uintptr_t address = on_device ? device : reinterpret_cast<std::uintptr_t>(host);
  if (pitch < copy.WidthInBytes) throw Refusal{CUDA_ERROR_INVALID_VALUE, "rows overlap"};
  if (on_device != ((address & kDeviceBit) != 0)) {
    throw Refusal{CUDA_ERROR_INVALID_VALUE, "an address is not of its stated memory type"};
  }
  const Resource* holder = holder_of(address);
  if ((on_device && holder == nullptr) ||
      (holder != nullptr &&
       holder != holder_of(address + (copy.Height - 1) * pitch + copy.WidthInBytes - 1))) {
    throw Refusal{CUDA_ERROR_INVALID_VALUE, "it runs outside an allocation"};
  }
  if (on_device && holder->context != context) {
    throw Refusal{CUDA_ERROR_INVALID_VALUE, "the memory belongs to another context"};
  }
  return {reinterpret_cast<std::uint8_t*>(address & ~kDeviceBit), pitch, on_device,
          holder == nullptr};
}

void queue_copy(const CUDA_MEMCPY2D& copy, CUstream stream) {
  if (copy.WidthInBytes == 0 || copy.Height == 0) return;
  const Rows from = rows_at(copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcPitch, copy);
  const Rows to = rows_at(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstPitch, copy);
  enqueue(stream, [=] {
    for (std::size_t y = 0; y < copy.Height; ++y) {
      std::memcpy(to.data + y * to.pitch, from.data + y * from.pitch, copy.WidthInBytes);
    }
  });
  // NVIDIA does not promise that an upload has read pageable memory by the time that it returns.
  if (to.pageable) finish(current_context(), stream);
  if (!from.on_device) state().counts.bytes_uploaded += copy.WidthInBytes * copy.Height;
  if (!to.on_device) state().counts.bytes_downloaded += copy.WidthInBytes * copy.Height;
}

}  // namespace

extern "C" {

CUresult cuMemAllocPitch_v2(CUdeviceptr* address, std::size_t* pitch, std::size_t row_bytes,
                            std::size_t rows, unsigned /*element_bytes*/) {
  return call("cuMemAllocPitch", [&] {
    // Always wider than the row, so that nothing gets by on the stride in the caps.
    *pitch = (row_bytes / 512 + 1) * 512;
    *address = allocate(*pitch * rows);
  });
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, std::size_t bytes) {
  return call("cuMemAlloc", [&] { *address = allocate(bytes); });
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  return release("cuMemFree",
                 [&] { destroy(Kind::kDeviceMemory, reinterpret_cast<void*>(address)); });
}

CUresult cuMemAllocHost_v2(void** address, std::size_t bytes) {
  return call("cuMemAllocHost",
              [&] { *address = reinterpret_cast<void*>(make(Kind::kPinnedMemory, bytes)); });
}

CUresult cuMemFreeHost(void* address) {
  return release("cuMemFreeHost", [&] { destroy(Kind::kPinnedMemory, address); });
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D* copy) {
  return call("cuMemcpy2D", [&] { queue_copy(*copy, nullptr); });
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return call("cuMemcpy2DAsync", [&] { queue_copy(*copy, stream); });
}

/// Of one slice, on the device.
CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* copy) {
  return call("cuMemcpy3DPeer", [&] {
    const CUDA_MEMCPY2D size{.WidthInBytes = copy->WidthInBytes, .Height = copy->Height};
    const Rows from = rows_at(copy->srcMemoryType, nullptr, copy->srcDevice, copy->srcPitch, size,
                              copy->srcContext);
    const Rows to = rows_at(copy->dstMemoryType, nullptr, copy->dstDevice, copy->dstPitch, size,
                            copy->dstContext);
    for (std::size_t y = 0; y < size.Height; ++y)
      std::memcpy(to.data + y * to.pitch, from.data + y * from.pitch, size.WidthInBytes);
  });
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, std::size_t bytes,
                              CUstream stream) {
  return call("cuMemcpyHtoDAsync", [&] {
    queue_copy({.srcMemoryType = CU_MEMORYTYPE_HOST,
                .srcHost = from,
                .srcPitch = bytes,
                .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                .dstDevice = to,
                .dstPitch = bytes,
                .WidthInBytes = bytes,
                .Height = 1},
               stream);
  });
}

}  // extern "C"
