// Buffer pools: the element's own for output, and what it offers upstream.
#pragma once

#include "memory/device_context.h"
#include "memory/video_buffer.h"

namespace cudaops {

struct MemoryKind {
  GstObject* cuda_context = nullptr;  ///< Null for the host's memory.
  bool has_descriptor = false;

  bool operator==(const MemoryKind&) const = default;
};

/// The buffer's own, whatever its caps say, as far as that can hold a frame of `stream`.
MemoryKind memory_kind_of(GstBuffer* buffer, const VideoStream& stream);

class OutputPool {
 public:
  /// A frame of `stream`, with the flags, times and metas of `input`. In the host's memory it has
  /// the default layout.
  BufferRef acquire_like(GstBuffer* input, const VideoStream& stream, const DeviceContext& device,
                         MemoryKind kind);

 private:
  void open(MemoryKind kind, const VideoStream& stream, const DeviceContext& device);

  std::shared_ptr<GstBufferPool> pool_;
  MemoryKind kind_;
};

/// Null if a buffer's pixels can be changed, and just its next reader will see that. Else the
/// reason.
const char* why_not_writable(GstBuffer* buffer);

/// Asks whether what follows a source pad reads a frame by its GstVideoMeta.
bool reader_takes_video_meta(GstPad* src_pad, GstCaps* caps);

/// Amends an allocation query for an input of which `held` buffers may be kept at a time.
/// With a `host_allocator`, video in system memory is offered a pool of that, unless downstream
/// wants memory of its own.
void propose_input_pool(GstPad* pad, GstQuery* query, GstAllocator* host_allocator, guint held,
                        bool reads_crop_meta = false);

}  // namespace cudaops
