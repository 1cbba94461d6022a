// Kernels that only move bytes, 16 at a time: what the memory allows.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace bench {

/// Reads `bytes` of each source that is not null, and writes as many.
void stream_through(const void* a, const void* b, const void* c, void* dst, std::size_t bytes,
                    unsigned threads, bool prefetches, cudaStream_t stream);
void stream_in(const void* src, std::size_t bytes, cudaStream_t stream);
void launch_nothing(cudaStream_t stream);

/// Writes (noise & keep) | set to each 32-bit word.
void fill_on_device(void* dst, std::size_t bytes, unsigned keep, unsigned set);

}  // namespace bench
