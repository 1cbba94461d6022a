#include "memory/device_context.h"

#include <cstring>

#include "core/bands.h"
#include "support/error.h"

namespace cudaops {

void DeviceContext::upload(const Plane& to, const void* from, std::size_t row_bytes, int rows) {
  for (int y = 0; y < rows; ++y)
    std::memcpy(to.row(y), static_cast<const std::uint8_t*>(from) + y * row_bytes, row_bytes);
}

void copy_on_host(Workers& workers, const Plane& to, const Plane& from, std::size_t row_bytes,
                  int rows) {
  for_each_band({.workers = &workers}, rows, static_cast<std::int64_t>(row_bytes) * rows / 4,
                [&](int begin, int end) {
                  for (int y = begin; y < end; ++y) std::memcpy(to.row(y), from.row(y), row_bytes);
                });
}

void check(Status status) {
  if (status.ok()) return;
  const std::string what = text(status.call, " failed: ", status.cause, ".");
  if (status.fault == Fault::kOutOfMemory) {
    throw Error(GST_RESOURCE_ERROR_NO_SPACE_LEFT, "Out of device memory. " + what);
  }
  throw Error(GST_LIBRARY_ERROR_FAILED, what);
}

}  // namespace cudaops
