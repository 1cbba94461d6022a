#include "core/backend.h"

#include "cuda/driver.h"
#include "cuda/launches.h"

namespace cudaops {

const Backend* cuda_backend() noexcept {
  static constexpr Backend kBackend{
      .multiply_samples = cuda::multiply_samples,
      .multiply = cuda::multiply,
      .composite = cuda::composite,
      .resolve = cuda::resolve,
      .blit = cuda::blit,
      .rotate = cuda::rotate,
      .convert = cuda::convert,
      .adapt = cuda::adapt,
      .deinterlace = cuda::deinterlace,
      .threshold = cuda::threshold,
      .make_coverage = cuda::make_coverage,
      .redact = cuda::redact,
      .measure_frame = cuda::measure_frame,
      .measure_samples = cuda::measure_samples,
      .statistics = cuda::statistics,
      .variants = cuda::Kernel::names,
      .scales_tiles = true,
  };
  return &kBackend;
}

bool cuda_kernels_need_compiling(int capability) noexcept {
  constexpr std::array kBuilt{CUDAOPS_GPU_ARCHITECTURES};
  // Machine code also serves the later minor versions of its architecture.
  const auto serves = [=](int built) {
    return built / 10 == capability / 10 && built <= capability;
  };
  return std::ranges::none_of(kBuilt, serves) && kBuilt.back() <= capability;
}

}  // namespace cudaops
