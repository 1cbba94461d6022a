#include "core/backend.h"

#include "cuda/launches.h"

namespace cudaops {

const Backend* cuda_backend() noexcept {
  static constexpr Backend kBackend{
      .multiply_samples = cuda::multiply_samples,
      .multiply = cuda::multiply,
      .composite = cuda::composite,
      .scale = cuda::scale,
      .measure_frame = cuda::measure_frame,
      .measure_signal = cuda::measure_signal,
  };
  return &kBackend;
}

}  // namespace cudaops
