// The figures of cudastats. Any format is first quantized into the planes that are kept, so that
// one set of loops sums them all. Most are plain enough for the compiler to vectorise.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/statistics.cc"
#include <hwy/foreach_target.h>

#include <atomic>
#include <mutex>
#include <numeric>
#include <span>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

/// Rows are taken this many at a time, so that the cache still holds them for the thumbnail.
constexpr int kStripRows = 32;

/// One thread's share.
struct BandSums {
  std::array<std::uint64_t, kFirstZone> of{};
  std::array<std::uint64_t, 2 * std::size_t{Thumbnail::kCells}> cells{};
  /// Neighbours are often equal, and would wait for each other's count. Bytes are counted by code.
  std::array<std::array<std::uint32_t, kMaxBins>, 4> bins{};

  void add_wide(SumIndex low, std::uint64_t sum) {
    of[low] += sum & UINT32_MAX;
    of[low + 1] += sum >> 32;
  }

  void raise(SumIndex index, std::uint64_t to) { of[index] = std::max(of[index], to); }
};

template <typename T>
T* row_of(const Plane& plane, int y) {
  return reinterpret_cast<T*>(plane.row(y));
}

template <typename T>
void quantize(const StatisticsArgs& args, const Rect& band, BandSums& sums) {
  CodeSpan codes;
  Span<float> samples;
  Span<std::int32_t> steps;
  for (int y = band.top; y < band.bottom; ++y) {
    for (int x = band.left; x < band.right; x += kSpan) {
      const int count = std::min(kSpan, band.right - x);
      const auto keep = [&](const Sampler& sampler, float scale, int bias, const Plane& plane)
                            HWY_ATTR {
                              sample_span(args.image, sampler, x, y, count, codes, samples);
                              for (int i = 0; i < count; i += kLanes)
                                store(steps_of(load(samples.at(i)), scale, bias), steps.at(i));
                              std::copy_n(steps.at(0), count, row_of<T>(plane, y) + x);
                            };
      keep(args.sampler, args.scale, args.bias, args.kept.signals);
      if (args.has_light) keep(args.light, kLightSteps, 0, args.kept.values);
      if (args.light_table == nullptr) continue;
      unpack(args.image, x, y, count, codes);
      for (int i = 0; i < count; i += kLanes)
        store(greatest_light(args.image.coding, args.light_table, codes.get(i)), steps.at(i));
      sums.of[kLightSum] += std::accumulate(steps.at(0), steps.at(count), std::int64_t{0});
      sums.raise(kLightMost, std::ranges::max(std::span(steps.at(0), count)));
    }
  }
}

/// Columns [begin, end) of a row. A plane of bytes is its own signals, and is kept only now.
template <typename T>
void add_pixels(const StatisticsArgs& args, int y, int begin, int end, BandSums& sums) {
  // No more squares than this fit in 64 bits.
  constexpr int kRun = 2048;
  const Plane& signal_plane = sizeof(T) == 1 ? args.plane() : args.kept.signals;
  const Plane& value_plane = args.has_light ? args.kept.values : signal_plane;
  const T* signals = row_of<T>(signal_plane, y);
  const T* values = row_of<T>(value_plane, y);
  if constexpr (sizeof(T) == 1)
    std::copy(signals + begin, signals + end, args.kept.signals.row(y) + begin);
  const std::array levels = args.levels;
  for (int first = begin; first < end; first += kRun) {
    const Rect run{first, y, std::min(first + kRun, end), y + 1};
    std::array<int, kLevels> reaching{};
    std::uint64_t squares = 0;
    int least = kLightSteps;
    int most = 0;
    for (int x = run.left; x < run.right; ++x) {
      const std::uint32_t value = values[x];
      squares += std::uint64_t{value} * value;
      least = std::min<int>(least, value);
      most = std::max<int>(most, value);
      CUDAOPS_UNROLL
      for (int k = 0; k < kLevels; ++k)
        reaching[k] += static_cast<int>(signals[x]) >= levels[k] ? 1 : 0;
    }
    sums.add_wide(kSquaresLow, squares);
    sums.raise(kLeast, kLightSteps - least);
    sums.raise(kMost, most);
    for (int k = 0; k < kLevels; ++k) sums.of[kAtLeast + k] += reaching[k];

    const Rect inner = run.intersection(args.inner());
    if (inner.empty()) continue;
    const T* above = row_of<T>(value_plane, y - 1);
    const T* below = row_of<T>(value_plane, y + 1);
    std::uint64_t edges = 0;
    for (int x = inner.left; x < inner.right; ++x) {
      const std::uint32_t edge = std::abs(
          static_cast<int>(4 * values[x] - values[x - 1] - values[x + 1] - above[x] - below[x]));
      edges += std::uint64_t{edge} * edge;
    }
    sums.add_wide(kLaplacianLow, edges);
  }
}

/// The same for the inner pixels of a row of bytes, a vector of them at a time. Returns false if
/// they do not fill one.
bool add_inner_bytes([[maybe_unused]] const StatisticsArgs& args, [[maybe_unused]] int y,
                     [[maybe_unused]] BandSums& sums) {
#if HWY_TARGET == HWY_SCALAR
  return false;
#else
  using Bytes = Lanes<std::uint8_t>;
  constexpr int kWidth = kLanesOf<std::uint8_t>;
  const Tag<std::uint8_t> tag;
  const Rect inner = args.inner();
  if (!inner.has_row(y) || inner.width() < kWidth) return false;
  const std::uint8_t* own = args.plane().row(y);
  const std::ptrdiff_t stride = args.plane().stride;
  const std::uint8_t* previous = args.previous.exists() ? args.previous.signals.row(y) : own;
  std::uint8_t* kept = args.kept.signals.row(y);
  Bytes levels[kLevels];
  for (int k = 0; k < kLevels; ++k)
    levels[k] = Splat(static_cast<std::uint8_t>(std::clamp(args.levels[k] - 1, 0, 255)));
  std::array<std::size_t, kLevels> above{};
  Bytes least = Splat(own[inner.left]);
  Bytes most = least;
  // The even and the odd bytes go apart, so that the widest row cannot overflow the narrowest
  // vectors.
  const auto half_of = [](Bytes bytes, int odd) CUDAOPS_LAMBDA {
    const auto pairs = As<std::uint16_t>(bytes);
    return As<std::int16_t>(odd != 0 ? ShiftRight<8>(pairs) : pairs & Splat(std::uint16_t{0xFF}));
  };
  const auto add_square = [](auto numbers, Ints* to) CUDAOPS_LAMBDA {
    to[0] = hn::ReorderWidenMulAccumulate(Tag<std::int32_t>(), numbers, numbers, to[0], to[1]);
  };
  Ints squares[2] = {Splat(0), Splat(0)};
  Ints edges[4] = {Splat(0), Splat(0), Splat(0), Splat(0)};
  const auto add_vector = [&](int x, Bytes mask) CUDAOPS_LAMBDA {
    prefetch(own + x, 2 * stride, 1);
    prefetch(previous + x, 0, 1);  // For the thumbnail.
    prefetch(kept + x, kBytesAhead, 1);
    const Bytes whole = load(own + x);
    least = hn::Min(least, whole);
    most = hn::Max(most, whole);
    CUDAOPS_UNROLL
    for (int k = 0; k < kLevels; ++k) above[k] += hn::CountTrue(tag, (whole & mask) > levels[k]);
    CUDAOPS_UNROLL
    for (int odd = 0; odd < 2; ++odd) {
      const auto at = [&](std::ptrdiff_t offset)
                          CUDAOPS_LAMBDA { return half_of(load(own + x + offset) & mask, odd); };
      add_square(at(0), squares);
      add_square(hn::ShiftLeft<2>(at(0)) - at(-stride) - at(stride) - at(-1) - at(1),
                 edges + 2 * odd);
    }
    store(whole, kept + x);
  };
  int x = inner.left;
  for (; x + kWidth <= inner.right; x += kWidth) add_vector(x, Splat(std::uint8_t{0xFF}));
  // The last overlaps the one before it, and its mask has zeros there.
  add_vector(inner.right - kWidth,
             hn::Not(hn::VecFromMask(tag, hn::FirstN(tag, kWidth - (inner.right - x)))));

  const auto total = [](Ints vector) CUDAOPS_LAMBDA {
    const auto lanes = lanes_of(vector);
    return std::accumulate(lanes.begin(), lanes.end(), std::uint64_t{0});
  };
  sums.add_wide(kSquaresLow, total(squares[0] + squares[1]));
  for (const Ints& part : edges) sums.add_wide(kLaplacianLow, total(part));
  const Tag<std::int16_t> wide;
  sums.raise(kLeast, kLightSteps - hn::GetLane(hn::MinOfLanes(
                                       wide, hn::Min(half_of(least, 0), half_of(least, 1)))));
  sums.raise(kMost, hn::GetLane(hn::MaxOfLanes(wide, hn::Max(half_of(most, 0), half_of(most, 1)))));
  for (int k = 0; k < kLevels; ++k)
    sums.of[kAtLeast + k] += args.levels[k] <= 0 ? inner.width() : above[k];
  return true;
#endif
}

template <typename T>
void add_row(const StatisticsArgs& args, int y, BandSums& sums) {
  const auto [left, top, right, bottom] = args.grid.region;
  if (sizeof(T) == 1 && add_inner_bytes(args, y, sums)) {
    for (const int x : {left, right - 1}) add_pixels<T>(args, y, x, x + 1, sums);
  } else {
    add_pixels<T>(args, y, left, right, sums);
  }
  const T* signals = row_of<T>(args.kept.signals, y);
  if (args.bins != 0) {
    for (int x = left; x < right; ++x)
      ++sums.bins[x & 3][sizeof(T) == 1 ? signals[x] : args.bin(signals[x])];
  }
  std::uint32_t sum = 0;
  for (int k = 0; k < Thumbnail::kLineSamples; ++k) sum += signals[args.thumbnail.sample_x(k)];
  args.output.profiles[y - top] = sum;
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
        const T* now = row_of<T>(args.kept.*plane, y) + left;
        const T* then = row_of<T>(previous, y) + left;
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

/// Of a strip within one row of zones, whose first is `zone`.
template <typename T>
void add_strip(const StatisticsArgs& args, const Rect& strip, int zone, BandSums& sums) {
  for (int y = strip.top; y < strip.bottom; ++y) add_row<T>(args, y, sums);
  for (const int end = zone + args.grid.columns; zone < end; ++zone) {
    const Rect area = args.grid.zone(zone).intersection(strip);
    if (area.empty()) continue;
    std::array<std::uint64_t, 2> of_zone{};
    sum_cells<T>(args, &QuantizedFrame::signals, area, [&](int k, int cell, std::uint64_t sum) {
      sums.cells[k * Thumbnail::kCells + cell] += sum;
      if (!args.has_light) of_zone[k] += sum;
    });
    if (args.has_light) {
      sum_cells<T>(args, &QuantizedFrame::values, area,
                   [&](int k, int /*cell*/, std::uint64_t sum) { of_zone[k] += sum; });
    }
    for (int k = 0; k < 2; ++k)
      std::atomic_ref(args.output.sums[kFirstZone + 2 * zone + k]) += of_zone[k];
  }
}

template <typename T>
void sum_frame(const StatisticsArgs& args, const Context& context) {
  const Rect& region = args.grid.region;
  std::uint64_t* output = args.output.sums;
  std::fill_n(output, args.sum_count(), 0);
  decltype(BandSums::cells) cells{};
  std::mutex adding;
  const auto sum_bands = [&](auto add_band) HWY_ATTR {
    for_each_band(
        context, region.height(), pixels_in(region) / 4, [&](int begin, int end) HWY_ATTR {
          BandSums sums;
          add_band({region.left, region.top + begin, region.right, region.top + end}, sums);
          const std::scoped_lock lock(adding);
          for (int i = 0; i < kFirstZone; ++i)
            output[i] = i < kMost ? output[i] + sums.of[i] : std::max(output[i], sums.of[i]);
          for (int i = 0; args.bins != 0 && i < (sizeof(T) == 1 ? 256 : args.bins); ++i) {
            for (const auto& counts : sums.bins)
              output[args.first_bin() + (sizeof(T) == 1 ? args.bin(i) : i)] += counts[i];
          }
          std::ranges::transform(cells, sums.cells, cells.begin(), std::plus());
        });
  };
  if constexpr (sizeof(T) != 1)
    sum_bands([&](const Rect& band, BandSums& sums) HWY_ATTR { quantize<T>(args, band, sums); });
  sum_bands([&](const Rect& band, BandSums& sums) HWY_ATTR {
    for (int zone = 0; zone < args.grid.count(); zone += args.grid.columns) {
      const Rect rows = args.grid.zone(zone).intersection(band);
      for (int y = rows.top; y < rows.bottom; y += kStripRows)
        add_strip<T>(args, {band.left, y, band.right, std::min(y + kStripRows, rows.bottom)}, zone,
                     sums);
    }
  });

  std::ranges::copy(cells, args.output.cells->sums.begin());
  for (int i = 0; args.takes_colours && i < Thumbnail::kCells; ++i)
    args.output.cells->colours[i] = args.thumbnail.colour(args.image, i);
  std::uint32_t* columns = args.output.profiles + region.height();
  std::fill_n(columns, region.width(), 0);
  for (int k = 0; k < Thumbnail::kLineSamples; ++k) {
    const T* row = row_of<T>(args.kept.signals, args.thumbnail.sample_y(k));
    std::transform(row + region.left, row + region.right, columns, columns, std::plus());
  }
}

}  // namespace

void run_statistics(const StatisticsArgs& args, const Context& context) {
  if (args.kept_bytes() == 1) return sum_frame<std::uint8_t>(args, context);
  if (args.kept_bytes() == 2) return sum_frame<std::uint16_t>(args, context);
  sum_frame<std::uint32_t>(args, context);
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
