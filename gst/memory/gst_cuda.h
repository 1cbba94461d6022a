// GStreamer's CUDA library, and the small helpers that its users here share.
#pragma once

#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

#include "memory/device_context.h"

/// From 1.24, CUDA memory names the stream that its contents are ordered on.
#define CUDAOPS_MEMORY_HAS_STREAM GST_CHECK_VERSION(1, 24, 0)

namespace cudaops {

inline void check(const char* call, CUresult result) { check(cuda_status(call, result)); }

inline void push_context(GstCudaContext* context) {
  check("cuCtxPushCurrent",
        CuCtxPushCurrent(static_cast<CUcontext>(gst_cuda_context_get_handle(context))));
}

inline void pop_context() noexcept { gst_cuda_context_pop(nullptr); }

class CurrentContext {
 public:
  explicit CurrentContext(GstCudaContext* context) { push_context(context); }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() { pop_context(); }
};

/// Owns a driver handle, and keeps its context alive until `release` has run in that context.
template <typename T, typename Release>
std::shared_ptr<T> own(GstCudaContext* context, T* handle, Release release) {
  gst_object_ref(context);
  return {handle, [context, release](T* owned) {
            const bool pushed = gst_cuda_context_push(context);
            release(owned);
            if (pushed) pop_context();
            gst_object_unref(context);
          }};
}

inline GstCudaMemory* cuda_memory_of(GstBuffer* buffer) {
  if (buffer == nullptr || gst_buffer_n_memory(buffer) != 1) return nullptr;
  GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
  return gst_is_cuda_memory(memory) ? GST_CUDA_MEMORY_CAST(memory) : nullptr;
}

int device_id_of(void* context);
/// Starts the driver. -1 is any device. These two throw Error or NoGpu.
void require_device(int device_id);
void load_kernels(GstCudaContext* context);

std::unique_ptr<DeviceContext> make_cuda_device(GstElement* element, GstCudaContext* context,
                                                Workers& workers);

}  // namespace cudaops
