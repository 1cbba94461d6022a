#include "cuda/prefetch_plan.h"

#include <memory>

namespace cudaops::cuda {

void PrefetchPlan::add(const Image& image, const Rect& area) noexcept {
  for (int p = 0; p < kComponents; ++p) {
    const Plane& plane = image.planes[p];
    if (plane.data == nullptr) continue;
    const Rect part = image.plane_area(p, area);
    if (part.empty() || part.width() < plane.stride - plane.stride / 4) continue;
    add(plane.row(part.top) + part.left, (part.height() - 1) * plane.stride + part.width());
  }
}

void PrefetchPlan::add(const void* begin, std::size_t bytes) noexcept {
  void* first = const_cast<void*>(begin);
  if (count == sweeps.size() || bytes > INT32_MAX ||
      std::align(kPrefetchUnit, kPrefetchUnit, first, bytes) == nullptr)
    return;
  const auto units = static_cast<unsigned>(bytes / kPrefetchUnit);
  sweeps[count++] = {static_cast<const std::uint8_t*>(first), units * kPrefetchUnit,
                     divide_up(units, blocks) * kPrefetchUnit};
}

}  // namespace cudaops::cuda
