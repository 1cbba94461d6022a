#include "cuda/prologue.cuh"
#include "cuda/tuning.h"
#include "streaming.h"

namespace bench {
namespace {

using cudaops::cuda::await_previous_kernel;
using cudaops::cuda::PrefetchPlan;

constexpr unsigned kThreads = 256;

__device__ unsigned sink;

__device__ std::size_t thread_index() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ uint4 mix(uint4 a, uint4 b) { return {a.x ^ b.x, a.y ^ b.y, a.z ^ b.z, a.w ^ b.w}; }
unsigned blocks_for(std::size_t count, unsigned threads = kThreads) {
  return static_cast<unsigned>((count + threads - 1) / threads);
}

__global__ void through(const __grid_constant__ PrefetchPlan ahead, const uint4* a, const uint4* b,
                        const uint4* c, uint4* dst, std::size_t count) {
  prefetch(ahead);
  await_previous_kernel();
  const std::size_t i = thread_index();
  if (i >= count) return;
  const uint4 second = b != nullptr ? b[i] : uint4{};
  const uint4 third = c != nullptr ? c[i] : uint4{};
  dst[i] = mix(mix(a[i], second), third);
}

__global__ void in(const uint4* __restrict__ src, std::size_t count) {
  await_previous_kernel();
  uint4 sum{};
#pragma unroll 4
  for (std::size_t i = thread_index(); i < count; i += gridDim.x * kThreads) sum = mix(sum, src[i]);
  // Hardly ever true, but it keeps the loads.
  if ((sum.x ^ sum.y ^ sum.z ^ sum.w) == 0x12345678) sink = sum.x;
}

__global__ void nothing() { await_previous_kernel(); }

__global__ void fill(unsigned* dst, std::size_t count, unsigned keep, unsigned set) {
  const std::size_t i = thread_index();
  std::size_t hash = (i + 1) * 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9;
  if (i < count) dst[i] = (static_cast<unsigned>(hash >> 32) & keep) | set;
}

const cudaDeviceProp& device() {
  static const cudaDeviceProp properties = [] {
    cudaDeviceProp found{};
    cudaGetDeviceProperties(&found, 0);
    return found;
  }();
  return properties;
}

/// As our own kernels are launched: it may start before the last has ended.
template <typename... Parameters, typename... Arguments>
void launch_early(void (*kernel)(Parameters...), unsigned blocks, unsigned threads,
                  cudaStream_t stream, Arguments... arguments) {
  static const bool awaits_previous_kernel = [] {
    cudaFuncAttributes built{};
    cudaFuncGetAttributes(&built, nothing);
    return built.ptxVersion >= 90;
  }();
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{blocks, threads, 0,
                                  stream, &early,  awaits_previous_kernel ? 1U : 0U};
  cudaLaunchKernelEx(&config, kernel, arguments...);
}

}  // namespace

void stream_through(const void* a, const void* b, const void* c, void* dst, std::size_t bytes,
                    unsigned threads, bool prefetches, cudaStream_t stream) {
  PrefetchPlan ahead{blocks_for(bytes / 16, threads),
                     1U * device().multiProcessorCount * cudaops::cuda::kBlocksAheadPerProcessor};
  for (const void* input : {a, b, c}) {
    if (input == nullptr || !prefetches) continue;
    ahead.sweeps[ahead.count++] = {static_cast<const std::uint8_t*>(input),
                                   static_cast<unsigned>(bytes / 16 * 16), threads * 16};
  }
  launch_early(through, ahead.blocks, threads, stream, ahead, static_cast<const uint4*>(a),
               static_cast<const uint4*>(b), static_cast<const uint4*>(c), static_cast<uint4*>(dst),
               bytes / 16);
}

void stream_in(const void* src, std::size_t bytes, cudaStream_t stream) {
  const unsigned resident_blocks =
      device().multiProcessorCount * device().maxThreadsPerMultiProcessor / kThreads;
  launch_early(in, resident_blocks, kThreads, stream, static_cast<const uint4*>(src), bytes / 16);
}

void launch_nothing(cudaStream_t stream) { launch_early(nothing, 1, 1, stream); }

void fill_on_device(void* dst, std::size_t bytes, unsigned keep, unsigned set) {
  fill<<<blocks_for(bytes / 4), kThreads>>>(static_cast<unsigned*>(dst), bytes / 4, keep, set);
}

}  // namespace bench
