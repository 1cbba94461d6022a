#include "streaming.h"

namespace bench {
namespace {

constexpr unsigned kThreads = 256;

__device__ unsigned sink;

__device__ std::size_t thread_index() { return std::size_t{blockIdx.x} * kThreads + threadIdx.x; }
__device__ uint4 mix(uint4 a, uint4 b) { return {a.x ^ b.x, a.y ^ b.y, a.z ^ b.z, a.w ^ b.w}; }
unsigned blocks_for(std::size_t count) {
  return static_cast<unsigned>((count + kThreads - 1) / kThreads);
}

__global__ void through(const uint4* a, const uint4* b, const uint4* c, uint4* dst,
                        std::size_t count) {
  const std::size_t i = thread_index();
  if (i >= count) return;
  const uint4 third = c != nullptr ? c[i] : uint4{};
  dst[i] = mix(mix(a[i], b[i]), third);
}

__global__ void in(const uint4* __restrict__ src, std::size_t count) {
  uint4 sum{};
#pragma unroll 4
  for (std::size_t i = thread_index(); i < count; i += gridDim.x * kThreads) sum = mix(sum, src[i]);
  // Hardly ever true, but it keeps the loads.
  if ((sum.x ^ sum.y ^ sum.z ^ sum.w) == 0x12345678) sink = sum.x;
}

__global__ void nothing() {}

__global__ void fill(unsigned* dst, std::size_t count, unsigned keep, unsigned set) {
  const std::size_t i = thread_index();
  std::size_t hash = (i + 1) * 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9;
  if (i < count) dst[i] = (static_cast<unsigned>(hash >> 32) & keep) | set;
}

}  // namespace

void stream_through(const void* a, const void* b, const void* c, void* dst, std::size_t bytes,
                    cudaStream_t stream) {
  through<<<blocks_for(bytes / 16), kThreads, 0, stream>>>(
      static_cast<const uint4*>(a), static_cast<const uint4*>(b), static_cast<const uint4*>(c),
      static_cast<uint4*>(dst), bytes / 16);
}

void stream_in(const void* src, std::size_t bytes, cudaStream_t stream) {
  static const unsigned resident_blocks = [] {
    cudaDeviceProp device{};
    cudaGetDeviceProperties(&device, 0);
    return device.multiProcessorCount * device.maxThreadsPerMultiProcessor / kThreads;
  }();
  in<<<resident_blocks, kThreads, 0, stream>>>(static_cast<const uint4*>(src), bytes / 16);
}

void launch_nothing(cudaStream_t stream) { nothing<<<1, 1, 0, stream>>>(); }

void fill_on_device(void* dst, std::size_t bytes, unsigned keep, unsigned set) {
  fill<<<blocks_for(bytes / 4), kThreads>>>(static_cast<unsigned*>(dst), bytes / 4, keep, set);
}

}  // namespace bench
