// An element's part in sharing a CUDA context. gpu_context_absent.cc stands in for a build without
// CUDA.
#pragma once

#include <stdexcept>
#include <string>

#include "memory/device_context.h"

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
class NoGpu : public std::runtime_error {
 public:
  enum class Kind { kAbsent, kUnusable };

  NoGpu(Kind kind, const std::string& why) : std::runtime_error(why), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

class GpuContext {
 public:
  explicit GpuContext(GstElement* element);
  ~GpuContext();

  // From any thread.
  void set_context(GstContext* context, int device_id);
  bool answer(GstQuery* context_query);

  /// Finds the pipeline's context, or makes one. Throws Error or NoGpu.
  std::unique_ptr<DeviceContext> open(int device_id, Workers& workers);
  /// Moves to the context of a buffer, if that is another one and device_id allows it.
  bool adopt(GstBuffer* buffer, int device_id);
  void close();

 private:
  struct Slot;

  GstElement* element_;
  std::unique_ptr<Slot> slot_;
};

}  // namespace cudaops
