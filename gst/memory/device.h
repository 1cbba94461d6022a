// An element's part in sharing a CUDA context. device_absent.cc stands in for a build without CUDA.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "memory/engine.h"

namespace cudaops {

bool cuda_is_built_in();

/// Why no GPU can be used in this process; nothing if one can. Probes the driver once.
const std::optional<std::string>& why_no_gpu();

/// The CUDA context of a buffer that is one CUDA memory; else null.
GstObject* cuda_context_of(GstBuffer* buffer);

/// A pool of memory:CUDAMemory, still to be configured.
ObjectRef<GstBufferPool> make_cuda_pool(GstObject* cuda_context);

/// The card's compute capability is one that the build has no code for.
class UnsupportedCard : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Device {
 public:
  explicit Device(GstElement* element);
  ~Device();

  // From any thread.
  void set_context(GstContext* context, int device_id);
  bool answer(GstQuery* context_query);

  /// Finds the pipeline's context, or makes one. Needs a GPU. Throws Error or UnsupportedCard.
  std::unique_ptr<Engine> open(int device_id, Workers& workers);
  /// Moves to the context of a buffer, if that is another one and device_id allows it.
  bool adopt(GstBuffer* buffer, int device_id);
  void close();

 private:
  struct Slot;

  GstElement* element_;
  std::unique_ptr<Slot> slot_;
};

}  // namespace cudaops
