#include "memory/device.h"

#include <mutex>

#include "memory/gst_cuda.h"
#include "support/error.h"

namespace cudaops {
namespace {

int count_devices() {
  int count = 0;
  check("cuDeviceGetCount", CuDeviceGetCount(&count));
  return count;
}

// The order matters: GStreamer's wrappers abort without a driver, and 1.22 hangs when asked for a
// second context on a machine that has a driver and no GPU.
std::optional<std::string> probe_driver() {
  if (!gst_cuda_load_library()) return "the NVIDIA driver (libcuda.so.1) is not installed";
  if (const Status status = status_of("cuInit", CuInit(0)); !status.ok()) {
    return text("cuInit failed: ", status.cause);
  }
  int count = 0;
  if (const Status status = status_of("cuDeviceGetCount", CuDeviceGetCount(&count)); !status.ok()) {
    return text("cuDeviceGetCount failed: ", status.cause);
  }
  if (count == 0) return "the NVIDIA driver finds no GPU";
  gst_cuda_memory_init_once();
  return std::nullopt;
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
  if (!status.ok() && std::string_view(status.cause) == "CUDA_ERROR_NO_BINARY_FOR_GPU") {
    throw UnsupportedCard(text("this build has no code for the compute capability of CUDA device ",
                               device_id_of(context), "; 7.5 is the least"));
  }
  check(status);
}

}  // namespace

bool cuda_is_built_in() { return true; }

const std::optional<std::string>& why_no_gpu() {
  static const std::optional<std::string> why = probe_driver();
  return why;
}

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
  GstCudaContext* context = nullptr;  ///< The search for a context watches this very pointer.

  ObjectRef<GstCudaContext> get() {
    const std::scoped_lock lock(mutex);
    return share_object(context);
  }

  void set(GstCudaContext* replacement) {
    const std::scoped_lock lock(mutex);
    gst_object_replace(reinterpret_cast<GstObject**>(&context), GST_OBJECT_CAST(replacement));
  }
};

Device::Device(GstElement* element) : element_(element), slot_(std::make_unique<Slot>()) {}

Device::~Device() { close(); }

void Device::set_context(GstContext* context, int device_id) {
  const std::scoped_lock lock(slot_->mutex);
  gst_cuda_handle_set_context(element_, context, device_id, &slot_->context);
}

bool Device::answer(GstQuery* context_query) {
  return gst_cuda_handle_context_query(element_, context_query, slot_->get().get());
}

std::unique_ptr<Engine> Device::open(int device_id, Workers& workers) {
  if (const int count = count_devices(); device_id >= count) {
    throw Error(GST_RESOURCE_ERROR_NOT_FOUND, text("There is no CUDA device ", device_id,
                                                   ": cuda-device-id must be below ", count, "."));
  }
  if (const auto held = slot_->get(); held && !allows(device_id, held.get())) close();
  if (GstContext* given = gst_element_get_context(element_, GST_CUDA_CONTEXT_TYPE)) {
    set_context(given, device_id);
    gst_context_unref(given);
  }
  // Unlocked: the search asks the neighbours, who may be asking this element at the same time.
  if (!slot_->get() && !gst_cuda_ensure_element_context(element_, device_id, &slot_->context)) {
    throw Error(GST_LIBRARY_ERROR_FAILED,
                text("cuCtxCreate failed on CUDA device ", std::max(device_id, 0),
                     "; it may be out of memory, or reserved for another process."));
  }
  const auto context = slot_->get();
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
