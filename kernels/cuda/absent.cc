// Stands in for this folder in a build without CUDA.
#include "core/backend.h"

namespace cudaops {

const Backend* cuda_backend() noexcept { return nullptr; }

Status load_cuda_kernels() noexcept { return {"load_cuda_kernels", "this build has no CUDA"}; }

}  // namespace cudaops
