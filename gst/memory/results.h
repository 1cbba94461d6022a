// Memory that kernels write and the host reads.
#pragma once

#include "memory/job.h"

namespace cudaops {

template <typename T>
class Results {
 public:
  /// What it held may be lost. Results that are `for_kernels` lie in the device's own memory.
  void reserve(DeviceContext& device, std::size_t count, bool for_kernels = false) {
    if (count <= capacity_) return;
    capacity_ = 0;
    block_ = for_kernels ? nullptr : device.allocate_results(count * sizeof(T));
    fetched_.resize(block_ ? 0 : count);
    if (!block_) block_ = device.allocate(count * sizeof(T));
    capacity_ = count;
  }

  T* on_device() const { return reinterpret_cast<T*>(block_.get()); }
  /// After fetch().
  T* on_host() { return fetched_.empty() ? on_device() : fetched_.data(); }

  /// Waits for the job.
  void fetch(Job& job, std::size_t count) {
    if (!fetched_.empty()) {
      const auto bytes = static_cast<std::ptrdiff_t>(count * sizeof(T));
      job.device().copy(Direction::kToHost,
                        {reinterpret_cast<std::uint8_t*>(fetched_.data()), bytes},
                        {block_.get(), bytes}, bytes, 1);
    }
    job.wait();
  }

 private:
  Block block_;
  std::size_t capacity_ = 0;
  std::vector<T> fetched_;  ///< Not empty if the host cannot read the block.
};

}  // namespace cudaops
