// Memory of the back end under test.
#pragma once

#include <cudaops/cudaops.h>

#include <cstdint>
#include <vector>

namespace test {

CudaopsContext context();

/// A copy of some bytes, in an allocation of just their size, so that sanitizers see any overrun.
class Memory {
 public:
  Memory(const void* bytes, std::size_t size);
  template <typename T>
  explicit Memory(const std::vector<T>& values)
      : Memory(values.data(), values.size() * sizeof(T)) {}
  /// `size` bytes of one value.
  Memory(std::size_t size, std::uint8_t value);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  template <typename T>
  T* at(std::size_t byte = 0) const {
    return reinterpret_cast<T*>(data_ + byte);
  }

  /// Waits for the device.
  std::vector<std::uint8_t> read() const;

  template <typename T>
  T first() const {
    return *reinterpret_cast<const T*>(read().data());
  }

 private:
  std::uint8_t* data_;
  std::size_t size_;
};

}  // namespace test
