// A back end, together with the memory that it works in.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/backend.h"
#include "support/refs.h"

namespace cudaops {

/// Memory that frees itself, in the context that it came from.
using Block = std::shared_ptr<std::uint8_t>;

enum class Direction { kToDevice, kToHost, kWithinHost, kWithinDevice };

inline Block allocate_on_host(std::size_t bytes) {
  return {new std::uint8_t[bytes], std::default_delete<std::uint8_t[]>()};
}

void copy_on_host(Workers& workers, const Plane& to, const Plane& from, std::size_t row_bytes,
                  int rows);

/// Throws unless a kernel call has succeeded.
void check(Status status);

/// The CPU's; cuda_device.cc overrides it for a GPU. Used by one thread at a time, through a Job.
/// Failures throw Error.
class DeviceContext {
 public:
  DeviceContext(GstElement* element, Workers& workers) : element_(element), workers_(workers) {}
  virtual ~DeviceContext() = default;

  /// Whose work this is, for messages and debug output.
  GstElement* element() const { return element_; }

  virtual const Backend& backend() const { return cpu_backend(); }
  virtual Context context() { return {.workers = &workers_}; }

  /// Whether kernels can read and write ordinary memory.
  bool works_on_host() const { return cuda_context() == nullptr; }
  const char* name() const { return works_on_host() ? "cpu" : "cuda"; }
  /// The flag that maps a buffer in the device's own memory, or 0 if that is not where it is.
  virtual GstMapFlags device_map_flag(GstBuffer* /*buffer*/) const { return {}; }

  virtual Block allocate(std::size_t bytes) { return allocate_on_host(bytes); }
  /// Memory that kernels write and the host reads. Null if there is none to be had.
  virtual Block allocate_results(std::size_t bytes) { return allocate(bytes); }
  /// Memory for the current job alone. Each call gives other memory.
  virtual Block allocate_for_job(std::size_t bytes) { return allocate(bytes); }
  /// Queues a copy. Both ends must last, unchanged, until the job is done.
  virtual void copy(Direction /*direction*/, const Plane& to, const Plane& from,
                    std::size_t row_bytes, int rows) {
    copy_on_host(workers_, to, from, row_bytes, rows);
  }

  /// Queues a copy of rows that lie end to end on the host, and need not outlive the call.
  virtual void upload(const Plane& to, const void* from, std::size_t row_bytes, int rows);
  void upload(std::uint8_t* to, const void* from, std::size_t bytes) {
    if (bytes != 0) upload({to, static_cast<std::ptrdiff_t>(bytes)}, from, bytes, 1);
  }

  /// Starts a job. Its work is queued behind whatever `lead`, if not null, is waiting for.
  virtual void enter(GstBuffer* /*lead*/) {}
  virtual void leave() noexcept {}
  /// Orders the job after pending writes to memory that has been mapped on the device.
  virtual void follow(GstMemory* /*mapped*/) {}
  /// Waits for everything queued.
  virtual void wait() {}
  /// Lets the job run on unattended, if `output` can tell its readers to wait. Holds the inputs.
  virtual bool detach(GstBuffer* /*output*/, std::vector<BufferRef>& /*inputs*/) { return false; }
  /// From any thread: waits for a job that runs on, and lets go of its inputs. The next job, which
  /// may have taken its inputs already, will not run on.
  virtual void release_inputs() {}

  /// The GstCudaContext that it works in, or null.
  virtual GstObject* cuda_context() const { return nullptr; }
  /// Configures a pool of CUDA memory so that its buffers need no wait after a job.
  virtual void share_stream(GstBufferPool* /*pool*/, GstStructure* /*config*/) const {}
  /// For system memory that the device copies fastest; null if any will do.
  virtual ObjectRef<GstAllocator> host_allocator() const { return nullptr; }

 private:
  GstElement* element_;
  Workers& workers_;
};

/// A device's memory that grows when it must. What it held is then lost.
class Scratch {
 public:
  std::uint8_t* reserve(DeviceContext& device, std::size_t bytes) {
    if (bytes > size_) {
      // Headroom, so that a layer that grows a little each frame does not allocate each frame.
      const std::size_t size = std::max(bytes, size_ + size_ / 2);
      *this = {};
      block_ = device.allocate(size);
      size_ = size;
    }
    return block_.get();
  }

  std::size_t size() const { return size_; }

  void clear(DeviceContext& device) {
    device.upload(block_.get(), std::vector<std::uint8_t>(size_).data(), size_);
    is_cleared_ = true;
  }

  /// Unless that has been done since it last grew.
  void clear_once(DeviceContext& device) {
    if (!is_cleared_) clear(device);
  }

  /// Queues a copy of some values, which need not outlive the call.
  template <typename T>
  const T* hold(DeviceContext& device, std::span<const T> values) {
    std::uint8_t* copy = reserve(device, values.size_bytes());
    device.upload(copy, values.data(), values.size_bytes());
    return reinterpret_cast<const T*>(copy);
  }

 private:
  Block block_;
  std::size_t size_ = 0;
  bool is_cleared_ = false;
};

/// A value that is made again only when its key changes, or when making it has failed.
template <typename Key, typename Value>
class Memo {
 public:
  Value& get(const Key& key, auto make) {
    if (key == key_) return value_;
    key_.reset();
    value_ = make();
    key_ = key;
    return value_;
  }

 private:
  std::optional<Key> key_;
  Value value_{};
};

}  // namespace cudaops
