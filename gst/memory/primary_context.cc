#include "memory/primary_context.h"

#include <dlfcn.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "memory/gpu_context.h"
#include "memory/gst_cuda.h"
#include "support/error.h"

namespace cudaops {
namespace {

/// For the calls that GStreamer 1.22 does not wrap. Null if the driver has no such call.
template <typename... Args>
auto find_call(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<CUresult (*)(Args...)>(dlsym(driver, name));
}

template <typename... Args>
void call_driver(const char* name, Args... args) {
  check(name, find_call<Args...>(name)(args...));
}

CUcontext driver_handle_of(GstCudaContext* context) {
  return static_cast<CUcontext>(gst_cuda_context_get_handle(context));
}

std::shared_ptr<CUevent_st> make_event(GstCudaContext* context, unsigned flags) {
  CUevent event = nullptr;
  call_driver("cuEventCreate", &event, flags | CU_EVENT_DISABLE_TIMING);
  return own(context, event, find_call<CUevent>("cuEventDestroy_v2"));
}

/// It is kept for good, as the frameworks keep it.
GstCudaContext* primary_context(int device_id) {
  static std::mutex mutex;
  static auto& contexts = *new std::map<int, GstCudaContext*>;
  const std::scoped_lock lock(mutex);
  GstCudaContext*& context = contexts[device_id];
  if (context != nullptr) return context;
  CUdevice device = 0;
  check("cuDeviceGet", CuDeviceGet(&device, device_id));
  CUcontext handle = nullptr;
  call_driver("cuDevicePrimaryCtxRetain", &handle, device);
  context = gst_cuda_context_new_wrapped(handle, device);
  if (context == nullptr) check({"gst_cuda_context_new_wrapped", "the driver refused"});
  return context;
}

/// On all streams, since a consumer may move on to others, and destroy the one that it named.
void await_queued_work(GstCudaContext* context) {
  const CurrentContext current(context);
  // It is there from CUDA 12.5, and lets this thread sleep where cuCtxSynchronize spins.
  const auto record = find_call<CUcontext, CUevent>("cuCtxRecordEvent");
  const auto done = make_event(context, CU_EVENT_BLOCKING_SYNC);
  if (record == nullptr || record(driver_handle_of(context), done.get()) != CUDA_SUCCESS)
    return call_driver("cuCtxSynchronize");
  call_driver("cuEventSynchronize", done.get());
}

/// A framework drops a tensor while its kernels are still queued, and from threads that must
/// neither wait nor call CUDA. So a thread of our own waits, and then frees the memory.
class DeferredRelease {
 public:
  /// Never destroyed, as a tensor may be dropped at any stage of the process's exit.
  static DeferredRelease& get() {
    static auto& only = *new DeferredRelease;
    return only;
  }

  void add(GstCudaContext* context, std::shared_ptr<void> memory) {
    const std::scoped_lock lock(mutex_);
    waiting_[context].push_back(std::move(memory));
    changed_.notify_all();
  }

 private:
  DeferredRelease() {
    std::thread([this] { work(); }).detach();
    // This runs before the driver's own handler, which was registered earlier.
    (void)std::atexit([] { get().stop(); });
  }

  void work() {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [&] { return !waiting_.empty() && !is_stopped_; });
      auto batch = std::exchange(waiting_, {});
      is_busy_ = true;
      lock.unlock();
      for (const auto& [context, memories] : batch) {
        try {
          await_queued_work(context);
        } catch (const Error& error) {
          // The framework reports a lost context itself.
          g_debug("cudaops: %s", error.what());
        }
      }
      batch.clear();
      lock.lock();
      is_busy_ = false;
      changed_.notify_all();
    }
  }

  /// A forked child has no such thread, so the wait has a limit.
  void stop() {
    std::unique_lock lock(mutex_);
    is_stopped_ = true;
    changed_.wait_for(lock, std::chrono::seconds(5), [&] { return !is_busy_; });
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<GstCudaContext*, std::vector<std::shared_ptr<void>>> waiting_;
  bool is_busy_ = false;
  bool is_stopped_ = false;
};

Block release_later(int device_id, std::uint8_t* data, std::shared_ptr<void> memory) {
  return {data, [&release = DeferredRelease::get(), context = primary_context(device_id),
                 memory = std::move(memory)](std::uint8_t*) mutable {
            release.add(context, std::move(memory));
          }};
}

/// The address outlasts the map, which uploads what the host has written.
std::uint8_t* device_address_of(GstBuffer* buffer) {
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, static_cast<GstMapFlags>(GST_MAP_READ | GST_MAP_CUDA)))
    throw Error(GST_LIBRARY_ERROR_FAILED, "A frame in CUDA memory could not be mapped.");
  std::uint8_t* address = map.data;
  gst_buffer_unmap(buffer, &map);
  return address;
}

void wait_until_written([[maybe_unused]] GstBuffer* buffer, [[maybe_unused]] void* stream) {
#if CUDAOPS_MEMORY_HAS_STREAM
  GstCudaMemory* memory = cuda_memory_of(buffer);
  GstCudaStream* writer = gst_cuda_memory_get_stream(memory);
  if (writer == nullptr) return;
  const CurrentContext current(memory->context);
  const auto written = make_event(memory->context, 0);
  call_driver("cuEventRecord", written.get(), gst_cuda_stream_get_handle(writer));
  call_driver("cuStreamWaitEvent", stream, written.get(), 0U);
#endif
}

}  // namespace

void share_primary_context(GstElement* element, int device_id) {
  require_device(device_id);
  GstCudaContext* primary = primary_context(device_id);
  load_kernels(primary);
  GstContext* context = gst_context_new_cuda_context(primary);
  gst_element_set_context(element, context);
  gst_context_unref(context);
}

int cuda_device_of(GstBuffer* buffer) {
  const GstCudaMemory* memory = cuda_memory_of(buffer);
  return memory != nullptr ? device_id_of(memory->context) : -1;
}

bool is_in_primary_context(GstBuffer* buffer) {
  return driver_handle_of(cuda_memory_of(buffer)->context) ==
         driver_handle_of(primary_context(cuda_device_of(buffer)));
}

Block share_with_stream(GstBuffer* buffer, std::optional<void*> stream) {
  std::uint8_t* address = device_address_of(buffer);
  if (stream) wait_until_written(buffer, *stream);
  return release_later(cuda_device_of(buffer), address, share(buffer));
}

Block pack_on_device(GstBuffer* buffer, std::span<const PlaneLayout> planes, std::size_t row_bytes,
                     int rows) {
  const std::uint8_t* source = device_address_of(buffer);
#if CUDAOPS_MEMORY_HAS_STREAM
  gst_cuda_memory_sync(cuda_memory_of(buffer));
#endif
  const int device_id = cuda_device_of(buffer);
  GstCudaContext* context = primary_context(device_id);
  const CurrentContext current(context);
  const auto height = static_cast<std::size_t>(rows);
  std::uint8_t* packed = nullptr;
  call_driver("cuMemAlloc_v2", &packed, planes.size() * height * row_bytes);
  auto memory = own(context, packed, find_call<std::uint8_t*>("cuMemFree_v2"));
  for (std::size_t p = 0; p < planes.size(); ++p) {
    const auto [offset, stride] = planes[p];
    const CUDA_MEMCPY3D_PEER copy{
        .srcMemoryType = CU_MEMORYTYPE_DEVICE,
        .srcDevice = reinterpret_cast<CUdeviceptr>(source + offset),
        .srcContext = driver_handle_of(cuda_memory_of(buffer)->context),
        .srcPitch = static_cast<std::size_t>(stride),
        .srcHeight = height,
        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
        .dstDevice = reinterpret_cast<CUdeviceptr>(packed + p * height * row_bytes),
        .dstContext = driver_handle_of(context),
        .dstPitch = row_bytes,
        .dstHeight = height,
        .WidthInBytes = row_bytes,
        .Height = height,
        .Depth = 1};
    call_driver("cuMemcpy3DPeer", &copy);
  }
  check("cuStreamSynchronize", CuStreamSynchronize(nullptr));
  return release_later(device_id, packed, std::move(memory));
}

}  // namespace cudaops
