#include "kernels/memory.h"

#include <cstring>

#include "support/test.h"

#ifdef CUDAOPS_TEST_CUDA
#include <cuda_runtime_api.h>
#define ON_DEVICE(call) EXPECT_EQ(call, cudaSuccess)
bool test::gpu_is_usable() { return cudaFree(nullptr) == cudaSuccess; }
#else
#define ON_DEVICE(call) EXPECT(false, "this build has no CUDA")
bool test::gpu_is_usable() { return false; }
#endif

namespace test {
namespace {

std::uint8_t* allocate(std::size_t size) {
  void* data = nullptr;
  if (!on_cuda()) return new std::uint8_t[size];
  ON_DEVICE(cudaMalloc(&data, size));
  return static_cast<std::uint8_t*>(data);
}

void copy(void* to, const void* from, std::size_t size) {
  if (on_cuda()) {
    ON_DEVICE(cudaMemcpy(to, from, size, cudaMemcpyDefault));
  } else {
    std::memcpy(to, from, size);
  }
}

}  // namespace

CudaopsContext context() {
  return {on_cuda() ? CUDAOPS_BACKEND_CUDA : CUDAOPS_BACKEND_CPU, nullptr};
}

Memory::Memory(const void* bytes, std::size_t size) : data_(allocate(size)), size_(size) {
  copy(data_, bytes, size);
}

Memory::Memory(std::size_t size, std::uint8_t value) : data_(allocate(size)), size_(size) {
  if (on_cuda()) {
    ON_DEVICE(cudaMemset(data_, value, size));
  } else {
    std::memset(data_, value, size);
  }
}

Memory::~Memory() {
  if (on_cuda()) {
    ON_DEVICE(cudaFree(data_));
  } else {
    delete[] data_;
  }
}

std::vector<std::uint8_t> Memory::read() const {
  std::vector<std::uint8_t> bytes(size_);
  copy(bytes.data(), data_, size_);
  return bytes;
}

}  // namespace test
