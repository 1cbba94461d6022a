// Stands in for this folder in a build without CUDA, where nothing calls the rest of it.
#include "core/backend.h"

const cudaops::Backend* cudaops::cuda_backend() noexcept { return nullptr; }
