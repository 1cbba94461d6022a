// Marks a function that both the host and a CUDA kernel call, and that cannot be constexpr.
#pragma once

#ifdef __CUDACC__
#define CUDAOPS_SHARED __host__ __device__
#else
#define CUDAOPS_SHARED
#endif
