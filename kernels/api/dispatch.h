// From the C API's context and statuses to a back end's.
#pragma once

#include <cudaops/cudaops.h>

#include <cstdint>

#include "core/backend.h"

namespace cudaops::api {

/// Null for a back end that does not exist, or not in this build.
inline const Backend* backend_of(CudaopsContext context) {
  if (context.backend == CUDAOPS_BACKEND_CPU) return &cpu_backend();
  return context.backend == CUDAOPS_BACKEND_CUDA ? cuda_backend() : nullptr;
}

template <typename Entry, typename Args>
CudaopsStatus dispatch(Entry Backend::*entry, const Args& args, CudaopsContext context) {
  const Backend* backend = backend_of(context);
  if (backend == nullptr) return CUDAOPS_NOT_SUPPORTED_MODE_ERROR;
  return (backend->*entry)(args, {context.stream}).ok() ? CUDAOPS_SUCCESS
                                                        : CUDAOPS_CUDA_KERNEL_EXECUTION_ERROR;
}

template <typename T>
bool is_aligned(const T* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) % sizeof(T) == 0;
}

}  // namespace cudaops::api
