// Fetching a kernel's inputs into L2 ahead of the blocks that read them. Kernels that compute for
// about as long as they load have too few loads in flight to keep the memory busy by themselves.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/image.h"

namespace cudaops::cuda {

/// Bytes that a grid reads from first to last, a share a block. All are multiples of kPrefetchUnit.
struct Sweep {
  const std::uint8_t* begin;
  std::uint32_t bytes;
  std::uint32_t share;
};

inline constexpr unsigned kPrefetchUnit = 16;

struct PrefetchPlan {
  unsigned blocks = 0;    ///< In the grid.
  unsigned distance = 0;  ///< In blocks.
  unsigned count = 0;
  std::array<Sweep, 4> sweeps{};

  /// It is only a hint: planes that do not fit are left out, as are those whose rows are mostly
  /// outside `area`.
  void add(const Image& image, const Rect& area) {
    for (int p = 0; p < kComponents; ++p) {
      const Plane& plane = image.planes[p];
      if (plane.data == nullptr) continue;
      const Rect part = image.plane_area(p, area);
      if (part.empty() || part.width() < plane.stride - plane.stride / 4) continue;
      add(plane.row(part.top) + part.left, (part.height() - 1) * plane.stride + part.width());
    }
  }

  void add(const void* begin, std::size_t bytes) {
    void* first = const_cast<void*>(begin);
    if (count == sweeps.size() || bytes > INT32_MAX ||
        std::align(kPrefetchUnit, kPrefetchUnit, first, bytes) == nullptr)
      return;
    const auto units = static_cast<unsigned>(bytes / kPrefetchUnit);
    sweeps[count++] = {static_cast<const std::uint8_t*>(first), units * kPrefetchUnit,
                       divide_up(units, blocks) * kPrefetchUnit};
  }
};

}  // namespace cudaops::cuda
