// An element's part in sharing a CUDA context. gpu_context_absent.cc stands in for a build without
// CUDA.
#pragma once

#include <mutex>
#include <stdexcept>
#include <thread>

#include "memory/device_context.h"

using GstCudaContext = struct _GstCudaContext;

namespace cudaops {

bool cuda_is_built_in();

/// The CUDA context of a buffer that is one CUDA memory; else null.
GstObject* cuda_context_of(GstBuffer* buffer);

/// The host writes CUDA memory by way of a staging copy, which a reader that does not map the
/// memory never sees. This sends it to the device, and says if there was any. Throws Error.
bool upload_host_writes(GstBuffer* buffer);

/// A pool of memory:CUDAMemory, still to be configured.
ObjectRef<GstBufferPool> make_cuda_pool(GstObject* cuda_context);

/// The machine cannot run the CUDA back end. The text completes "... needs a GPU, but".
struct NoGpu : std::runtime_error {
  explicit NoGpu(const std::string& why, bool absent = false)
      : runtime_error(why), is_absent(absent) {}

  bool is_absent;  ///< It has no GPU, rather than one that cannot be used.
};

class GpuContext {
 public:
  explicit GpuContext(GstElement* element) : element_(element) {}
  ~GpuContext() { close(); }

  // From any thread.
  void set_context(GstContext* context, int device_id);
  bool answer(GstQuery* context_query);

  /// Finds the pipeline's context, or makes one. Throws Error or NoGpu.
  std::unique_ptr<DeviceContext> open(int device_id, Workers& workers);
  /// Moves to the context of a buffer, if that is another one and device_id allows it.
  bool adopt(GstBuffer* buffer, int device_id);
  void close() { set(nullptr); }

 private:
  ObjectRef<GstCudaContext> get() {
    const std::scoped_lock lock(mutex_);
    return share_object(context_);
  }

  void set(GstCudaContext* context) {
    const std::scoped_lock lock(mutex_);
    gst_object_replace(reinterpret_cast<GstObject**>(&context_), GST_OBJECT_CAST(context));
  }

  void search(int device_id);

  GstElement* element_;
  std::mutex mutex_;
  GstCudaContext* context_ = nullptr;
  /// GStreamer's search reads and writes `found_` with no lock, and expects the set_context() calls
  /// that it causes to fill it. Only the searching thread may touch it.
  std::thread::id searcher_;
  GstCudaContext* found_ = nullptr;
};

}  // namespace cudaops
