// Pictures to and from GStreamer's buffers, in system or CUDA memory.
#pragma once

#include "reference/picture.h"
#include "support/refs.h"

namespace test {

using cudaops::BufferRef;
using cudaops::ObjectRef;
using reference::Picture;

enum class Where { kSystem, kCuda };

/// The name of an element to try the GPU with. A program that holds its own says otherwise.
const char* any_element();

/// "cpu" or "cuda".
const char* backend();

std::string caps_of(const Picture& picture, Where where = Where::kSystem);

/// In system memory the buffer has the picture's own strides and offsets, and not a byte to spare.
BufferRef to_buffer(const Picture& picture, Where where = Where::kSystem);

void write_into(GstBuffer* buffer, const Picture& picture);

/// The pixels of `buffer`, laid out like `shape`, whose bytes fill the gaps.
Picture to_picture(GstBuffer* buffer, Picture shape);

/// Whether tests run on CUDA and the elements take this picture in CUDA memory.
bool fits_cuda_memory(const Picture& picture);

/// Gives an element or pipeline the context of the CUDA buffers. Does nothing on the CPU, or on the
/// stand-in driver, whose tests count contexts.
void share_cuda_context(GstElement* element);

}  // namespace test
