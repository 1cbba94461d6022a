// Device memory for frameworks such as PyTorch, which work in a device's primary context.
// gpu_context_absent.cc stands in for a build without CUDA. All may throw Error.
#pragma once

#include <span>

#include "memory/device_context.h"
#include "memory/video_buffer.h"

namespace cudaops {

/// Has an element, or all those of a bin, use it. Throws NoGpu too.
void share_primary_context(GstElement* element, int device_id);

/// The device of a buffer that is one CUDA memory; else -1.
int cuda_device_of(GstBuffer* buffer);

bool is_in_primary_context(GstBuffer* buffer);

/// The device address of such a buffer. `stream`, if there is one, waits until it is written. The
/// buffer is kept until the work that is queued when the block is dropped has been done.
Block share_with_stream(GstBuffer* buffer, std::optional<void*> stream);

/// Planes of a buffer in any context, copied to the primary one with no padding. It waits.
Block pack_on_device(GstBuffer* buffer, std::span<const PlaneLayout> planes, std::size_t row_bytes,
                     int rows);

}  // namespace cudaops
