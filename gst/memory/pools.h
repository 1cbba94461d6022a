// Buffer pools: the element's own for output, and what it offers upstream.
#pragma once

#include "memory/engine.h"
#include "memory/video_caps.h"

namespace cudaops {

class OutputPool {
 public:
  OutputPool() = default;
  OutputPool(const OutputPool&) = delete;
  OutputPool& operator=(const OutputPool&) = delete;
  ~OutputPool() { close(); }

  /// A frame in the same kind of memory as `input`, with its flags, times and metas.
  BufferRef acquire_like(GstBuffer* input, const VideoStream& stream, const Engine& engine);

 private:
  void open(GstObject* cuda_context, const VideoStream& stream, const Engine& engine);
  void close();

  ObjectRef<GstBufferPool> pool_;
  GstObject* cuda_context_ = nullptr;  ///< The pool's; null for system memory.
};

/// Whether a buffer's pixels can be changed without anyone else seeing it.
bool is_writable_in_place(GstBuffer* buffer);

/// Amends an allocation query for an input of which `held` buffers may be kept at a time.
/// With a `host_allocator`, video in system memory is offered a pool of that.
void propose_input_pool(GstQuery* query, GstAllocator* host_allocator, guint held);

}  // namespace cudaops
