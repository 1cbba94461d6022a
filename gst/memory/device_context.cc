#include "memory/device_context.h"

#include <cstring>

#include "core/bands.h"
#include "support/error.h"

namespace cudaops {
namespace {

class CpuDevice final : public DeviceContext {
 public:
  CpuDevice(GstElement* element, Workers& workers) : DeviceContext(element), workers_(workers) {}

  const Backend& backend() const override { return cpu_backend(); }
  Context context() const override { return {.workers = &workers_}; }
  bool works_on_host() const override { return true; }
  GstMapFlags device_map_flag(GstBuffer* /*buffer*/) const override { return {}; }

  Block allocate(std::size_t bytes) override { return allocate_on_host(bytes); }
  Block allocate_results(std::size_t bytes) override { return allocate(bytes); }

  void copy(Direction /*direction*/, const Plane& to, const Plane& from, std::size_t row_bytes,
            int rows) override {
    copy_on_host(workers_, to, from, row_bytes, rows);
  }

  void upload(const Plane& to, const void* from, std::size_t row_bytes, int rows) override {
    for (int y = 0; y < rows; ++y)
      std::memcpy(to.row(y), static_cast<const std::uint8_t*>(from) + y * row_bytes, row_bytes);
  }

 private:
  Workers& workers_;
};

}  // namespace

std::unique_ptr<DeviceContext> make_cpu_device(GstElement* element, Workers& workers) {
  return std::make_unique<CpuDevice>(element, workers);
}

Block allocate_on_host(std::size_t bytes) {
  return {new std::uint8_t[bytes], std::default_delete<std::uint8_t[]>()};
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
