// A frame as a DLPack tensor of bytes.
#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <optional>

namespace cudaops {

/// DLPack's DLManagedTensor, with its nested structs spelt out.
struct ManagedTensor {
  void* data;
  std::int32_t device_type;
  std::int32_t device_id;
  std::int32_t dimensions;
  std::uint8_t type_code = 1;  ///< Unsigned.
  std::uint8_t bits = 8;
  std::uint16_t lanes = 1;
  std::int64_t* shape;
  std::int64_t* strides;
  std::uint64_t byte_offset;
  void* owner;
  void (*deleter)(ManagedTensor*);  ///< From any thread, at any time. It does not wait.
};

/// It shares the frame's memory, unless that would stall a pool, is in a context that frameworks
/// cannot use, or has planes that no strides describe, or it `copies`. A copy has no padding.
/// `stream` is the consumer's, which is to wait for the frame. Throws Error.
ManagedTensor* make_tensor(GstSample* sample, bool on_host, bool copies,
                           std::optional<void*> stream);

}  // namespace cudaops
