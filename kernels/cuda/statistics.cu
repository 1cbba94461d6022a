// The figures of cudastats. A thread goes down a strip of a zone, whose kept rows are 16 bytes
// wide. Each block adds its sums to the scratch, and the last to finish moves that to the output.
#include "cuda/prologue.cuh"
#include "cuda/thumbnail.cuh"

namespace cudaops::cuda {
namespace {

using Total = unsigned long long;
using BytePlane = PlaneSource<1>;

/// Bit i of each mask is for column x + i.
struct Strip {
  int x;
  int top;
  int bottom;
  unsigned own;
  unsigned readable;
  unsigned inner;
};

/// One thread's share, as if its zone were the first. kMostStripUnits keeps each in range.
struct StripSums {
  unsigned of[kFirstZone + 2] = {};
  Total squares = 0;
  Total edges = 0;

  CUDAOPS_FORMULA void raise(SumIndex index, unsigned to) { of[index] = max(of[index], to); }
};

/// A strip's part of a row as it was loaded, with a neighbour on each side. Pixels outside the
/// region are read as its edge's, and count for nothing.
template <typename Source>
struct LoadedRow {
  Source run;
  typename Source::Single sides[2];

  CUDAOPS_FORMULA void load(const StatisticsArgs& args, const Strip& strip, int y, bool whole) {
    const Rect& region = args.grid.region;
    y = min(max(y, region.top), region.bottom - 1);
    run.load(args, strip.x, y, strip.readable, whole);
    sides[0].load(args, max(strip.x - 1, region.left), y, 1, true);
    sides[1].load(args, min(strip.x + Source::kRun, region.right - 1), y, 1, true);
  }
};

/// Takes a pixel at a time.
template <typename Source>
struct QuantizedRow {
  static constexpr int kRun = Source::kRun;
  using Kept = RowPiece<kRun, 16 / kRun>;

  Quantized pixels[kRun + 2];

  CUDAOPS_FORMULA QuantizedRow(const StatisticsArgs& args, const LoadedRow<Source>& row) {
    CUDAOPS_UNROLL
    for (int i = 0; i < kRun + 2; ++i)
      pixels[i] = i == 0 || i > kRun ? quantize(args, row.sides[i != 0], 0)
                                     : quantize(args, row.run, i - 1);
  }

  CUDAOPS_FORMULA int signal(int i) const { return pixels[i + 1].signal; }
  CUDAOPS_FORMULA int value(int i) const { return pixels[i + 1].value; }

  CUDAOPS_FORMULA Kept kept() const {
    Kept run;
    CUDAOPS_UNROLL
    for (int w = 0; w < Kept::kWords; ++w)
      run.words[w] =
          kRun == 4 ? signal(w) : signal(2 * w % kRun) | signal((2 * w + 1) % kRun) << 16;
    return run;
  }

  CUDAOPS_FORMULA void add(const StatisticsArgs& args, unsigned own, unsigned inner,
                           const QuantizedRow& above, const QuantizedRow& below,
                           const Kept& previous, StripSums& sums,
                           unsigned (&units)[2][kRun / Thumbnail::kUnit]) const {
    CUDAOPS_UNROLL
    for (int i = 0; i < kRun; ++i) {
      const int edge = 4 * value(i) - value(i - 1) - value(i + 1) - above.value(i) - below.value(i);
      const int counted_edge = (inner >> i & 1) != 0 ? edge : 0;
      sums.edges += std::int64_t{counted_edge} * counted_edge;
      // A zero adds to no sum, and reaches no level that is counted here.
      const bool is_own = (own >> i & 1) != 0;
      const unsigned own_signal = is_own ? signal(i) : 0;
      const unsigned own_value = is_own ? value(i) : 0;
      const int unit = i / Thumbnail::kUnit;
      units[0][unit] += own_signal;
      if (is_own) {
        const unsigned then = previous.template get<typename Kept::Unit>(i * 16 / kRun);
        units[1][unit] = __usad(own_signal, then, units[1][unit]);
        sums.raise(kLeast, kLightSteps - own_value);
        sums.of[kLightSum] += pixels[i + 1].greatest_light;
        sums.raise(kLightMost, pixels[i + 1].greatest_light);
      }
      sums.squares += Total{own_value} * own_value;
      sums.raise(kMost, own_value);
      CUDAOPS_UNROLL
      for (int k = 0; k < kLevels; ++k)
        sums.of[kAtLeast + k] += (args.levels[k] - 1 - own_signal) >> 31;
    }
  }
};

/// Takes 8-bit codes four to an instruction, which halves the work.
template <>
struct QuantizedRow<BytePlane> {
  using Kept = RowPiece<BytePlane::kRun, 1>;

  Kept run;
  unsigned before;
  unsigned after;

  CUDAOPS_FORMULA QuantizedRow(const StatisticsArgs&, const LoadedRow<BytePlane>& row)
      : run(row.run.run), before(row.sides[0].run.words[0]), after(row.sides[1].run.words[0]) {}

  CUDAOPS_FORMULA int signal(int i) const { return run.get<std::uint8_t>(i); }
  CUDAOPS_FORMULA Kept kept() const { return run; }

  CUDAOPS_FORMULA static int dot(unsigned bytes, unsigned signed_weights, int sum) {
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(bytes), "r"(signed_weights));
    return sum;
  }

  CUDAOPS_FORMULA void add(const StatisticsArgs& args, unsigned own, unsigned inner,
                           const QuantizedRow& above, const QuantizedRow& below,
                           const Kept& previous, StripSums& sums, unsigned (&units)[2][4]) const {
    unsigned squares = 0;
    unsigned edges = 0;
    unsigned reaching[kLevels] = {};  // Times 128.
    unsigned least = ~0U;
    unsigned most = 0;
    CUDAOPS_UNROLL
    for (int w = 0; w < Kept::kWords; ++w) {
      const unsigned mask = ((own >> 4 * w & 15) * 0x204081 & 0x01010101) * 0xFF;
      const unsigned word = run.words[w] & mask;
      units[0][w] = __dp4a(word, 0x01010101U, units[0][w]);
      asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;"
          : "+r"(units[1][w])
          : "r"(word), "r"(previous.words[w] & mask));
      squares = __dp4a(word, word, squares);
      // A 16-bit half is compared by its upper byte first, so one shift serves the other two.
      least = __vminu2(__vminu2(least, word | ~mask), (word | ~mask) << 8);
      most = __vmaxu2(__vmaxu2(most, word), word << 8);
      CUDAOPS_UNROLL
      for (int k = 0; k < kLevels; ++k) {
        // The carry out of each byte of word + (256 - level).
        const unsigned rest = (256 - min(max(args.levels[k], 1), 256)) * 0x01010101U;
        const unsigned low = (word & 0x7F7F7F7F) + (rest & 0x7F7F7F7F);
        const unsigned carries = (word & rest) | (low & (word | rest));
        reaching[k] = __dp4a(carries & 0x80808080, 0x01010101U, reaching[k]);
      }
      CUDAOPS_UNROLL
      for (int i = 0; i < 4; ++i) {
        unsigned window = run.words[w];
        if (i == 0) window = __byte_perm(window, w == 0 ? before << 24 : run.words[w - 1], 0x2107);
        if (i == 3) window = __byte_perm(window, w == 3 ? after : run.words[w + 1], 0x4321);
        const unsigned minus = 0xFFU << 8 * i;
        const int edge = dot(window, i < 2 ? 0x00FF04FF : 0xFF04FF00,
                             dot(above.run.words[w], minus, dot(below.run.words[w], minus, 0)));
        if ((inner >> (4 * w + i) & 1) != 0) edges += edge * edge;
      }
    }
    sums.squares += squares;
    sums.edges += edges;
    CUDAOPS_UNROLL
    for (int k = 0; k < kLevels; ++k) sums.of[kAtLeast + k] += reaching[k] >> 7;
    sums.raise(kLeast, kLightSteps - min(least >> 8 & 0xFF, least >> 24));
    sums.raise(kMost, max(most >> 8 & 0xFF, most >> 24));
  }
};

/// Values that are not the signals have a plane and sums of their own.
template <typename Row>
CUDAOPS_FORMULA void add_light(const StatisticsArgs& args, const Strip& strip, int y,
                               const Row& row, StripSums& sums) {
  typename Row::Kept run{};
  if (args.previous.exists()) run.load(address_in(args.previous.values, y, 4 * strip.x), strip.own);
  CUDAOPS_UNROLL
  for (int i = 0; i < Row::kRun; ++i) {
    const unsigned value = (strip.own >> i & 1) != 0 ? row.value(i) : 0;
    sums.of[kFirstZone] += value;
    sums.of[kFirstZone + 1] = __usad(value, run.words[i], sums.of[kFirstZone + 1]);
    run.words[i] = value;
  }
  run.store(address_in(args.kept.values, y, 4 * strip.x), strip.own);
}

template <typename Source>
CUDAOPS_FORMULA void add_strip(const StatisticsArgs& args, const Strip& strip, StripSums& sums,
                               BlockCells& cells, unsigned* bins) {
  using Row = QuantizedRow<Source>;
  constexpr int kRun = Source::kRun;
  constexpr int kUnits = kRun / Thumbnail::kUnit;
  // Rows whose loads are in flight together.
  constexpr int kRows = kIsGeneral<Source> ? 1 : Thumbnail::kUnit;
  const bool is_whole = strip.readable == low_bits(kRun) && args.plane().is_aligned_to(16);
  const bool has_light = kIsGeneral<Source> && args.has_light;
  const int kept_byte = strip.x * (16 / kRun);
  int top = strip.top / kRows * kRows;
  LoadedRow<Source> first[2];
  CUDAOPS_UNROLL
  for (int r = 0; r < 2; ++r) first[r].load(args, strip, top - 1 + r, false);
  Row above(args, first[0]);
  Row own(args, first[1]);
  unsigned units[2][kUnits] = {};
#pragma unroll 1
  for (; top < strip.bottom; top += kRows) {
    LoadedRow<Source> next[kRows];
    typename Row::Kept previous[kRows] = {};
    const auto load_all = [&](bool whole) {
      CUDAOPS_UNROLL
      for (int r = 0; r < kRows; ++r) {
        next[r].load(args, strip, top + r + 1, whole);
        const int y = min(max(top + r, strip.top), strip.bottom - 1);
        if (args.previous.exists())
          previous[r].load(address_in(args.previous.signals, y, kept_byte), strip.readable, whole);
      }
    };
    !kIsGeneral<Source>&& is_whole ? load_all(true) : load_all(false);

    CUDAOPS_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const int y = top + r;
      const Row below(args, next[r]);
      if (y >= strip.top && y < strip.bottom) {
        own.kept().store(address_in(args.kept.signals, y, kept_byte), strip.own);
        own.add(args, strip.own, args.inner().has_row(y) ? strip.inner : 0, above, below,
                previous[r], sums, units);
        if constexpr (kIsGeneral<Source>) {
          if (has_light) add_light(args, strip, y, own, sums);
        }
        if (args.bins != 0) {
          CUDAOPS_UNROLL
          for (int i = 0; i < kRun; ++i) {
            if ((strip.own >> i & 1) != 0) atomicAdd(bins + args.bin(own.signal(i)), 1);
          }
        }
      }
      above = own;
      own = below;
    }

    const Thumbnail::Axis& down = args.thumbnail.down;
    if (top + kRows < strip.bottom && down.cell(top + kRows) == down.cell(top)) continue;
    CUDAOPS_UNROLL
    for (int u = 0; u < kUnits; ++u) {
      if (!args.previous.exists()) units[1][u] = 0;
      sums.of[kFirstZone] += has_light ? 0 : units[0][u];
      sums.of[kFirstZone + 1] += has_light ? 0 : units[1][u];
    }
    cells.add(args.thumbnail, strip.x, top, units);
    memset(units, 0, sizeof units);
  }

  if (!args.previous.exists()) sums.of[kFirstZone + 1] = 0;
  memcpy(sums.of + kSquaresLow, &sums.squares, sizeof sums.squares);
  memcpy(sums.of + kLaplacianLow, &sums.edges, sizeof sums.edges);
  CUDAOPS_UNROLL
  for (int k = 0; k < kLevels; ++k) {
    if (args.levels[k] <= 0) sums.of[kAtLeast + k] = __popc(strip.own) * (strip.bottom - strip.top);
  }
}

CUDAOPS_FORMULA Total join_warp(unsigned own, bool is_maximum) {
#if __CUDA_ARCH__ >= 800
  if (is_maximum) return __reduce_max_sync(kWholeWarp, own);
  return __reduce_add_sync(kWholeWarp, own & 0xFFFF) +
         (Total{__reduce_add_sync(kWholeWarp, own >> 16)} << 16);
#else
  if (is_maximum) return across_warp(own, [](unsigned a, unsigned b) { return max(a, b); });
  return warp_sum(Total{own});
#endif
}

CUDAOPS_FORMULA void add_to_scratch(const StatisticsArgs& args, const StripSums& sums,
                                    const BlockCells& cells, const unsigned* bins) {
  constexpr int kCount = kFirstZone + 2;
  __shared__ Total of_warps[kCount][kStatisticsThreads / kWarp];
  const auto thread = static_cast<int>(threadIdx.x);
  const auto is_maximum = [](int i) { return i >= kMost && i < kFirstZone; };
  CUDAOPS_UNROLL
  for (int i = 0; i < kCount; ++i) {
    const Total joined = join_warp(sums.of[i], is_maximum(i));
    if (thread % kWarp == 0) of_warps[i][thread / kWarp] = joined;
  }
  __syncthreads();
  auto* scratch = reinterpret_cast<Total*>(args.scratch);
  for (int i = thread; i < 2 * Thumbnail::kCells; i += kStatisticsThreads) {
    const Total sum = Total{cells.high[i]} << 32 | cells.low[i];
    if (sum != 0) atomicAdd(scratch + i, sum);
  }
  scratch += 2 * Thumbnail::kCells;
  for (int i = thread; i < args.bins; i += kStatisticsThreads) {
    if (bins[i] != 0) atomicAdd(scratch + args.first_bin() + i, Total{bins[i]});
  }
  if (thread >= kCount) return;
  Total joined = 0;
  CUDAOPS_UNROLL
  for (const Total one : of_warps[thread])
    joined = is_maximum(thread) ? max(joined, one) : joined + one;
  Total* place = scratch + thread + (thread >= kFirstZone ? 2 * blockIdx.y : 0);
  if (joined != 0) is_maximum(thread) ? atomicMax(place, joined) : atomicAdd(place, joined);
}

/// A second kernel would halve the frames that many streams can launch.
CUDAOPS_FORMULA void write_output_if_last(const StatisticsArgs& args) {
  auto* scratch = reinterpret_cast<Total*>(args.scratch);
  const int count = args.scratch_count() - 1;
  __syncthreads();
  bool is_last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicAdd(scratch + count, 1) + 1 == gridDim.x * gridDim.y;
    __threadfence();
    if (is_last) scratch[count] = 0;
  }
  if (__syncthreads_or(is_last) == 0) return;
  // Loads go in batches, or each would wait for the one before.
  constexpr int kBatch = 8;
  for (auto first = static_cast<int>(threadIdx.x); first < count;
       first += kBatch * kStatisticsThreads) {
    Total sums[kBatch];
    CUDAOPS_UNROLL
    for (int k = 0; k < kBatch; ++k)
      sums[k] = __ldcg(scratch + min(first + k * kStatisticsThreads, count - 1));
    CUDAOPS_UNROLL
    for (int k = 0; k < kBatch; ++k) {
      const int i = first + k * kStatisticsThreads;
      if (i >= count) break;
      if (i < 2 * Thumbnail::kCells) {
        args.output.cells->sums[i] = static_cast<float>(sums[k]);
      } else {
        args.output.sums[i - 2 * Thumbnail::kCells] = sums[k];
      }
      scratch[i] = 0;
    }
  }
}

/// The blocks of a zone are a row of the grid.
template <typename Source>
CUDAOPS_FORMULA void statistics(const StatisticsArgs& args, int strip_rows) {
  constexpr int kRun = Source::kRun;
  __shared__ BlockCells cells;
  __shared__ unsigned bins[kMaxBins];
  const auto thread = static_cast<int>(threadIdx.x);
  for (int i = thread; i < args.bins; i += kStatisticsThreads) bins[i] = 0;
  for (int i = thread; i < 2 * Thumbnail::kCells; i += kStatisticsThreads)
    cells.low[i] = cells.high[i] = 0;
  __syncthreads();

  // Strips are aligned to the frame, as the thumbnail's units are.
  const Rect& region = args.grid.region;
  const Rect zone = args.grid.zone(static_cast<int>(blockIdx.y));
  const int runs = max(divide_up(zone.right, kRun) - zone.left / kRun, 1);
  const int index = static_cast<int>(blockIdx.x) * kStatisticsThreads + thread;
  const int x = (zone.left / kRun + index % runs) * kRun;
  const int y = zone.top / Thumbnail::kUnit * Thumbnail::kUnit + index / runs * strip_rows;
  const auto columns = [&](const Rect& area) {
    return bits_between(area.left - x, area.right - x, kRun);
  };
  const Strip strip{x,
                    max(y, zone.top),
                    min(y + strip_rows, zone.bottom),
                    columns(zone),
                    columns(region),
                    columns(zone) & columns(args.inner())};
  StripSums sums;
  await_previous_kernel();
  sample_thumbnail<Source>(args);
  if (strip.own != 0 && strip.top < strip.bottom) add_strip<Source>(args, strip, sums, cells, bins);
  add_to_scratch(args, sums, cells, bins);
  write_output_if_last(args);
}

}  // namespace

#define STATISTICS_KERNEL(name, ...)                                                              \
  extern "C" __global__ void __launch_bounds__(kStatisticsThreads, kStatisticsBlocksPerProcessor) \
      statistics_##name(const __grid_constant__ StatisticsArgs args, int strip_rows) {            \
    statistics<__VA_ARGS__>(args, strip_rows);                                                    \
  }
STATISTICS_KERNEL(plane8, BytePlane)
STATISTICS_KERNEL(plane16, PlaneSource<2, 8>)
STATISTICS_KERNEL(packed, PackedSource<>)
STATISTICS_KERNEL(pixels, PixelSource<>)

}  // namespace cudaops::cuda
