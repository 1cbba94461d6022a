#include "core/backend.h"

#include "cuda/launches.h"

namespace cudaops {

const Backend* cuda_backend() noexcept {
#define ENTRY(name, Args)                                         \
  .name = [](const Args& args, const Context& context) noexcept { \
    cuda::Queue queue(context);                                   \
    cuda::name(args, queue);                                      \
    return queue.status;                                          \
  },
  static constexpr Backend kBackend{CUDAOPS_KERNELS(ENTRY).variants = cuda::Kernel::names,
                                    .scales_tiles = true};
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
