#include "memory/gpu_context.h"

#include <set>

#include "memory/gst_cuda.h"
#include "support/debug.h"
#include "support/properties.h"

namespace cudaops {
namespace {

void require(const char* call, CUresult result) {
  if (const Status status = cuda_status(call, result); !status.ok())
    throw NoGpu(text(call, " failed: ", status.cause), status.fault == Fault::kNoDevice);
}

// The order matters: GStreamer's wrappers abort without a driver, and 1.22 hangs when asked for a
// second context on a machine that has a driver and no GPU. A failure is not remembered, since a
// service may start before the driver is ready.
int start_driver_and_count_devices() {
  // Before 1.24 the loader has no lock of its own.
  static std::mutex loading;
  const std::scoped_lock lock(loading);
  if (!gst_cuda_load_library()) {
    throw NoGpu("the NVIDIA driver (libcuda.so.1) is not installed", true);
  }
  require("cuInit", CuInit(0));
  int count = 0;
  require("cuDeviceGetCount", CuDeviceGetCount(&count));
  if (count == 0) throw NoGpu("the NVIDIA driver finds no GPU", true);
  int version = 0;
  require("cuDriverGetVersion", CuDriverGetVersion(&version));
  if (version < 12000) {
    throw NoGpu(text("the NVIDIA driver is for CUDA ", version / 1000, ".", version % 1000 / 10,
                     "; 12.0 is the least"));
  }
  gst_cuda_memory_init_once();
  return count;
}

bool allows(int device_id, GstCudaContext* context) {
  return device_id < 0 || device_id == device_id_of(context);
}

int compute_capability_of(GstCudaContext* context) {
  CUdevice device = 0;
  check("cuDeviceGet", CuDeviceGet(&device, device_id_of(context)));
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check("cuDeviceGetAttribute", CuDeviceGetAttribute(&value, which, device));
    return value;
  };
  return 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

/// The driver compiles once for the process, so one element says it for all.
void warn_of_compiling(GstElement* element, GstCudaContext* context) {
  const int capability = compute_capability_of(context);
  if (!cuda_kernels_need_compiling(capability)) return;
  static auto& told = *new Guarded<std::set<int>>;
  if (!told.update([&](std::set<int>& all) { return all.insert(capability).second; })) return;
  post_warning(element, "This build has only PTX for a GPU of compute capability ", capability / 10,
               ".", capability % 10,
               ". The driver compiles that, which can stall the first frames for many seconds. "
               "Build with -Dgpu_architectures=",
               capability, " to avoid it.");
}

}  // namespace

int device_id_of(void* context) {
  guint id = 0;
  g_object_get(context, "cuda-device-id", &id, nullptr);
  return static_cast<int>(id);
}

void require_device(int device_id) {
  if (const int count = start_driver_and_count_devices(); device_id >= count) {
    throw Error(GST_RESOURCE_ERROR_NOT_FOUND, "There is no CUDA device ", device_id,
                ": cuda-device-id must be below ", count, ".");
  }
}

void load_kernels(GstCudaContext* context) {
  const CurrentContext current(context);
  const Status status = load_cuda_kernels();
  if (status.fault == Fault::kNoCodeForDevice) {
    throw NoGpu(text("this build has no code for the compute capability of CUDA device ",
                     device_id_of(context), "; 7.5 is the least"));
  }
  if (status.fault == Fault::kCodeTooNewForDriver) {
    throw NoGpu(text("the NVIDIA driver cannot read this build's code (", status.cause,
                     "); it must be as new as the toolkit"));
  }
  check(status);
}

bool cuda_is_built_in() { return true; }

GstObject* cuda_context_of(GstBuffer* buffer) {
  const GstCudaMemory* memory = cuda_memory_of(buffer);
  return memory != nullptr ? GST_OBJECT_CAST(memory->context) : nullptr;
}

bool upload_host_writes(GstBuffer* buffer) {
  bool uploaded = false;
  for (guint i = 0; i < gst_buffer_n_memory(buffer); ++i) {
    GstMemory* memory = gst_buffer_peek_memory(buffer, i);
    if (!gst_is_cuda_memory(memory)) continue;
    GstMapInfo map;
    if (!gst_memory_map(memory, &map, static_cast<GstMapFlags>(GST_MAP_READ | GST_MAP_CUDA))) {
      throw Error(GST_LIBRARY_ERROR_FAILED,
                  "A frame could not be written back to CUDA memory: cuMemcpy2DAsync failed in "
                  "GStreamer's allocator.");
    }
    gst_memory_unmap(memory, &map);
#if CUDAOPS_MEMORY_HAS_STREAM
    gst_cuda_memory_sync(GST_CUDA_MEMORY_CAST(memory));
#endif
    uploaded = true;
  }
  return uploaded;
}

ObjectRef<GstBufferPool> make_cuda_pool(GstObject* cuda_context) {
  gst_cuda_memory_init_once();
  return ObjectRef<GstBufferPool>(gst_cuda_buffer_pool_new(GST_CUDA_CONTEXT(cuda_context)));
}

/// Asks the neighbours and the application for a context, and else makes one.
void GpuContext::search(int device_id) {
  std::unique_lock lock(mutex_);
  searcher_ = std::this_thread::get_id();
  // The neighbours may be asking this element at the same time.
  lock.unlock();
  gst_cuda_ensure_element_context(element_, device_id, &found_);
  lock.lock();
  searcher_ = {};
  if (context_ == nullptr) std::swap(context_, found_);
  gst_clear_object(&found_);
}

void GpuContext::set_context(GstContext* context, int device_id) {
  const std::scoped_lock lock(mutex_);
  gst_cuda_handle_set_context(element_, context, device_id, &context_);
  if (searcher_ == std::this_thread::get_id()) {
    gst_cuda_handle_set_context(element_, context, device_id, &found_);
  }
}

bool GpuContext::answer(GstQuery* context_query) {
  return gst_cuda_handle_context_query(element_, context_query, get().get());
}

std::unique_ptr<DeviceContext> GpuContext::open(int device_id, Workers& workers) {
  require_device(device_id);
  if (const auto held = get(); held && !allows(device_id, held.get())) close();
  if (GstContext* given = gst_element_get_context(element_, GST_CUDA_CONTEXT_TYPE)) {
    set_context(given, device_id);
    gst_context_unref(given);
  }
  const bool was_given = get() != nullptr;
  if (!was_given) search(device_id);
  const auto context = get();
  if (!context) {
    throw Error(GST_LIBRARY_ERROR_FAILED, "cuCtxCreate failed on CUDA device ",
                std::max(device_id, 0),
                "; it may be out of memory, or reserved for another process.");
  }
  CUDAOPS_DEBUG(element_, "CUDA context ", GST_OBJECT_NAME(context.get()), " on device ",
                device_id_of(context.get()), ": ",
                was_given ? "the element was given it" : "a neighbour's, or else a new one");
  warn_of_compiling(element_, context.get());
  load_kernels(context.get());
  return make_cuda_device(element_, context.get(), workers);
}

bool GpuContext::adopt(GstBuffer* buffer, int device_id) {
  const GstCudaMemory* memory = cuda_memory_of(buffer);
  if (memory == nullptr || memory->context == get().get() || !allows(device_id, memory->context)) {
    return false;
  }
  CUDAOPS_DEBUG(element_, "moving to CUDA context ", GST_OBJECT_NAME(memory->context),
                ": the main stream's frames are in it");
  set(memory->context);
  return true;
}

}  // namespace cudaops
