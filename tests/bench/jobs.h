// Work for either back end that the C API does not reach.
#pragma once

#include "bench/rows.h"
#include "core/backend.h"

namespace bench {

/// Hands out the next piece of a memory that is larger than any cache.
class Arena {
 public:
  Arena(std::uint8_t* memory, std::size_t size) : memory_(memory), size_(size) {}

  template <typename T = std::uint8_t>
  T* take(std::size_t bytes) {
    bytes = (bytes + 4095) / 4096 * 4096;
    if (used_ + bytes > size_) used_ = 0;
    used_ += bytes;
    return reinterpret_cast<T*>(memory_ + used_ - bytes);
  }

 private:
  std::uint8_t* memory_;
  std::size_t size_;
  std::size_t used_ = 0;
};

struct Workbench {
  const cudaops::Backend* backend;
  cudaops::Context context;
  Arena* inputs;
  Arena* outputs;
};

struct Job {
  std::string name;
  double bytes_per_pixel;  ///< Of the frame: each input read once, and the output written once.
  std::function<void(const Workbench&, const Size&)> run;
};

const std::vector<Job>& jobs();

}  // namespace bench
