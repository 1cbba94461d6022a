#include "memory/device.h"

#include <mutex>
#include <thread>

#include "memory/gst_cuda.h"
#include "support/error.h"

namespace cudaops {
namespace {

using enum NoGpu::Kind;

void require(const char* call, CUresult result) {
  if (const Status status = status_of(call, result); !status.ok()) {
    throw NoGpu(result == CUDA_ERROR_NO_DEVICE ? kAbsent : kUnusable,
                text(call, " failed: ", status.cause));
  }
}

// The order matters: GStreamer's wrappers abort without a driver, and 1.22 hangs when asked for a
// second context on a machine that has a driver and no GPU. A failure is not remembered, since a
// service may start before the driver is ready.
int start_driver_and_count_devices() {
  // Before 1.24 the loader has no lock of its own.
  static std::mutex loading;
  const std::scoped_lock lock(loading);
  if (!gst_cuda_load_library()) {
    throw NoGpu(kAbsent, "the NVIDIA driver (libcuda.so.1) is not installed");
  }
  require("cuInit", CuInit(0));
  int count = 0;
  require("cuDeviceGetCount", CuDeviceGetCount(&count));
  if (count == 0) throw NoGpu(kAbsent, "the NVIDIA driver finds no GPU");
  int version = 0;
  require("cuDriverGetVersion", CuDriverGetVersion(&version));
  if (version < 12000) {
    throw NoGpu(kUnusable, text("the NVIDIA driver is for CUDA ", version / 1000, ".",
                                version % 1000 / 10, "; 12.0 is the least"));
  }
  gst_cuda_memory_init_once();
  return count;
}

int device_id_of(void* context) {
  guint id = 0;
  g_object_get(context, "cuda-device-id", &id, nullptr);
  return static_cast<int>(id);
}

bool allows(int device_id, GstCudaContext* context) {
  return device_id < 0 || device_id == device_id_of(context);
}

void load_kernels(GstCudaContext* context) {
  const CurrentContext current(context);
  const Status status = load_cuda_kernels();
  const std::string_view cause = status.ok() ? "" : status.cause;
  if (cause == "CUDA_ERROR_NO_BINARY_FOR_GPU") {
    throw NoGpu(kUnusable, text("this build has no code for the compute capability of CUDA device ",
                                device_id_of(context), "; 7.5 is the least"));
  }
  if (cause == "CUDA_ERROR_UNSUPPORTED_PTX_VERSION" || cause == "CUDA_ERROR_INVALID_IMAGE") {
    throw NoGpu(kUnusable, text("the NVIDIA driver cannot read this build's code (", cause,
                                "); it must be as new as the toolkit"));
  }
  check(status);
}

}  // namespace

bool cuda_is_built_in() { return true; }

GstObject* cuda_context_of(GstBuffer* buffer) {
  const GstCudaMemory* memory = cuda_memory_of(buffer);
  return memory != nullptr ? GST_OBJECT_CAST(memory->context) : nullptr;
}

ObjectRef<GstBufferPool> make_cuda_pool(GstObject* cuda_context) {
  gst_cuda_memory_init_once();
  return ObjectRef<GstBufferPool>(gst_cuda_buffer_pool_new(GST_CUDA_CONTEXT(cuda_context)));
}

struct Device::Slot {
  std::mutex mutex;
  GstCudaContext* context = nullptr;
  /// GStreamer's search reads and writes `found` with no lock, and expects the set_context() calls
  /// that it causes to fill it. Only the searching thread may touch it.
  std::thread::id searcher;
  GstCudaContext* found = nullptr;

  ObjectRef<GstCudaContext> get() {
    const std::scoped_lock lock(mutex);
    return share_object(context);
  }

  void set(GstCudaContext* replacement) {
    const std::scoped_lock lock(mutex);
    gst_object_replace(reinterpret_cast<GstObject**>(&context), GST_OBJECT_CAST(replacement));
  }

  /// Asks the neighbours and the application for a context, and else makes one.
  void search(GstElement* element, int device_id) {
    std::unique_lock lock(mutex);
    searcher = std::this_thread::get_id();
    // The neighbours may be asking this element at the same time.
    lock.unlock();
    gst_cuda_ensure_element_context(element, device_id, &found);
    lock.lock();
    searcher = {};
    if (context == nullptr) std::swap(context, found);
    gst_clear_object(&found);
  }
};

Device::Device(GstElement* element) : element_(element), slot_(std::make_unique<Slot>()) {}

Device::~Device() { close(); }

void Device::set_context(GstContext* context, int device_id) {
  const std::scoped_lock lock(slot_->mutex);
  gst_cuda_handle_set_context(element_, context, device_id, &slot_->context);
  if (slot_->searcher == std::this_thread::get_id()) {
    gst_cuda_handle_set_context(element_, context, device_id, &slot_->found);
  }
}

bool Device::answer(GstQuery* context_query) {
  return gst_cuda_handle_context_query(element_, context_query, slot_->get().get());
}

std::unique_ptr<Engine> Device::open(int device_id, Workers& workers) {
  if (const int count = start_driver_and_count_devices(); device_id >= count) {
    throw Error(GST_RESOURCE_ERROR_NOT_FOUND, text("There is no CUDA device ", device_id,
                                                   ": cuda-device-id must be below ", count, "."));
  }
  if (const auto held = slot_->get(); held && !allows(device_id, held.get())) close();
  if (GstContext* given = gst_element_get_context(element_, GST_CUDA_CONTEXT_TYPE)) {
    set_context(given, device_id);
    gst_context_unref(given);
  }
  if (!slot_->get()) slot_->search(element_, device_id);
  const auto context = slot_->get();
  if (!context) {
    throw Error(GST_LIBRARY_ERROR_FAILED,
                text("cuCtxCreate failed on CUDA device ", std::max(device_id, 0),
                     "; it may be out of memory, or reserved for another process."));
  }
  load_kernels(context.get());
  return make_cuda_engine(context.get(), workers);
}

bool Device::adopt(GstBuffer* buffer, int device_id) {
  const GstCudaMemory* memory = cuda_memory_of(buffer);
  if (memory == nullptr || memory->context == slot_->get().get() ||
      !allows(device_id, memory->context)) {
    return false;
  }
  slot_->set(memory->context);
  return true;
}

void Device::close() { slot_->set(nullptr); }

}  // namespace cudaops
