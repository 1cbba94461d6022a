#include "cuda/prefetch_plan.h"

#include <memory>

namespace cudaops::cuda {

void PrefetchPlan::add(const Image& image, const Rect& area) noexcept {
  for (int p = 0; p < kComponents && count < sweeps.size(); ++p) {
    const Plane& plane = image.planes[p];
    if (plane.data == nullptr) continue;
    const Rect part = image.plane_area(p, area);
    if (part.empty() || part.width() < plane.stride - plane.stride / 4) continue;
    void* begin = plane.row(part.top) + part.left;
    std::size_t bytes = (part.height() - 1) * plane.stride + part.width();
    if (bytes > INT32_MAX || std::align(kPrefetchUnit, kPrefetchUnit, begin, bytes) == nullptr)
      continue;
    const auto units = static_cast<unsigned>(bytes / kPrefetchUnit);
    sweeps[count++] = {static_cast<const std::uint8_t*>(begin), units * kPrefetchUnit,
                       divide_up(units, blocks) * kPrefetchUnit};
  }
}

}  // namespace cudaops::cuda
