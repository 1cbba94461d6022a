// The thumbnail, from the signals that were just kept, so that one loop serves every format.
#if defined(CUDAOPS_CPU_THUMBNAIL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_THUMBNAIL_INL_H_
#undef CUDAOPS_CPU_THUMBNAIL_INL_H_
#else
#define CUDAOPS_CPU_THUMBNAIL_INL_H_
#endif

#include <hwy/highway.h>

#include <numeric>

#include "core/statistics_args.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

/// Rows are taken this many at a time, so that the cache still holds them for the thumbnail.
inline constexpr int kStripRows = 32;

using CellSums = std::array<std::uint64_t, 2 * std::size_t{Thumbnail::kCells}>;
using ZoneSums = std::array<std::uint64_t, 2>;

template <typename Body>
HWY_INLINE void with_kept_type(const StatisticsArgs& args, Body body) {
  const int bytes = args.kept_bytes();
  bytes == 1 ? body(std::uint8_t{}) : bytes == 2 ? body(std::uint16_t{}) : body(std::uint32_t{});
}

/// Calls add(k, cell, sum) for each cell of a strip: with its numbers in one of the kept planes for
/// a k of 0, and with their motion for 1.
template <typename T, typename Add>
void sum_cells(const StatisticsArgs& args, Plane QuantizedFrame::*plane, const Rect& strip,
               Add add) {
  using Sum = std::conditional_t<sizeof(T) == 1, std::uint16_t, std::uint32_t>;
  constexpr int kColumns = 1024;
  const auto& [region, across, down] = args.thumbnail;
  const Plane& previous = (args.previous.exists() ? args.previous : args.kept).*plane;
  for (int row = down.cell(strip.top); row <= down.cell(strip.bottom - 1); ++row) {
    for (int left = strip.left; left < strip.right; left += kColumns) {
      const Rect part =
          strip.intersection({left, down.edge(row), left + kColumns, down.edge(row + 1)});
      const int width = part.width();
      Sum sums[2][kColumns];
      for (Sum* of_columns : sums) std::fill_n(of_columns, width, 0);
      for (int y = part.top; y < part.bottom; ++y) {
        const T* now = reinterpret_cast<const T*>((args.kept.*plane).row(y)) + left;
        const T* then = reinterpret_cast<const T*>(previous.row(y)) + left;
        for (int i = 0; i < width; ++i) {
          const T own = now[i];
          const T other = then[i];
          sums[0][i] += own;
          sums[1][i] += static_cast<T>(std::max(own, other) - std::min(own, other));
        }
      }
      for (int column = across.cell(left); column <= across.cell(part.right - 1); ++column) {
        const int begin = std::max(across.edge(column) - left, 0);
        const int end = std::min(across.edge(column + 1) - left, width);
        for (int k = 0; k < 2; ++k) {
          add(k, row * Thumbnail::kColumns + column,
              std::accumulate(sums[k] + begin, sums[k] + end, std::uint64_t{0}));
        }
      }
    }
  }
}

/// Also adds the strip's values and their motion to `zone`.
HWY_INLINE void add_to_thumbnail(const StatisticsArgs& args, const Rect& strip, CellSums& cells,
                                 ZoneSums& zone) {
  with_kept_type(args, [&]<typename T>(T /*type*/) HWY_ATTR {
    sum_cells<T>(args, &QuantizedFrame::signals, strip, [&](int k, int cell, std::uint64_t sum) {
      cells[k * Thumbnail::kCells + cell] += sum;
      if (!args.quantizer.has_light) zone[k] += sum;
    });
    for (int k = 0; k < Thumbnail::kLineSamples; ++k) {
      const int x = args.thumbnail.sample_x(k);
      for (int y = strip.top; x >= strip.left && x < strip.right && y < strip.bottom; ++y) {
        args.output.profiles[y - args.grid.region.top] +=
            reinterpret_cast<const T*>(args.kept.signals.row(y))[x];
      }
    }
  });
  if (!args.quantizer.has_light) return;
  sum_cells<std::uint32_t>(args, &QuantizedFrame::values, strip,
                           [&](int k, int /*cell*/, std::uint64_t sum) { zone[k] += sum; });
}

/// Once the whole frame is kept.
HWY_INLINE void finish_thumbnail(const StatisticsArgs& args, const CellSums& cells) {
  const Rect& region = args.grid.region;
  std::ranges::copy(cells, args.output.cells->sums.begin());
  for (int i = 0; args.takes_colours && i < Thumbnail::kCells; ++i)
    args.output.cells->colours[i] = args.thumbnail.colour(args.image, i);
  std::uint32_t* columns = args.output.profiles + region.height();
  with_kept_type(args, [&]<typename T>(T /*type*/) HWY_ATTR {
    for (int k = 0; k < Thumbnail::kLineSamples; ++k) {
      const T* row = reinterpret_cast<const T*>(args.kept.signals.row(args.thumbnail.sample_y(k)));
      std::transform(row + region.left, row + region.right, columns, columns, std::plus());
    }
  });
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
