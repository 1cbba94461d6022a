// The figures of cudastats. The first blocks take the thumbnail's colours. Each other adds its
// part of a zone to the scratch, and the last to finish moves that to where the host reads it. A
// thread takes plots: a run of samples, a few rows high.
#include "cuda/any_format.cuh"
#include "cuda/prologue.cuh"
#include "cuda/warp.cuh"

namespace cudaops::cuda {
namespace {

using Total = unsigned long long;

/// One thread's share. Each stays below 2^52.
struct Sums {
  Total figures[kFirstZone] = {};
  Total values = 0;
  Total motion = 0;

  CUDAOPS_FORMULA void add_wide(Figure low, Total sum) {
    figures[low] += sum & UINT32_MAX;
    figures[low + 1] += sum >> 32;
  }

  CUDAOPS_FORMULA void raise(Figure figure, unsigned to) {
    figures[figure] = max(static_cast<unsigned>(figures[figure]), to);
  }
};

/// One block's share, in shared memory, where only atomics of 32 bits are quick.
struct BlockSums {
  unsigned bins[kMaxBins];
  unsigned cells[2 * Thumbnail::kCells];
  unsigned carries[2 * Thumbnail::kCells];  ///< Out of those.
};

/// The signals and their motion in a row of the thumbnail's units.
template <int kUnits, bool kMayCarry>
struct UnitSums {
  unsigned signals[kUnits] = {};
  unsigned motion[kUnits] = {};

  /// The first unit is at (x, y). Those outside the region hold zeros.
  CUDAOPS_FORMULA void add_to(BlockSums& block, const Thumbnail& thumbnail, int x, int y) const {
    const int row = thumbnail.down.cell(y) * Thumbnail::kColumns;
    unsigned sums[2] = {};
    CUDAOPS_UNROLL
    for (int u = 0; u < kUnits; ++u) {
      const int column = thumbnail.across.cell(x + u * Thumbnail::kUnit);
      sums[0] += signals[u];
      sums[1] += motion[u];
      if (u + 1 < kUnits && thumbnail.across.cell(x + (u + 1) * Thumbnail::kUnit) == column)
        continue;
      CUDAOPS_UNROLL
      for (int k = 0; k < 2; ++k) {
        if (sums[k] == 0) continue;
        const int index = 2 * (row + column) + k;
        const unsigned old = atomicAdd(block.cells + index, sums[k]);
        if (kMayCarry && old + sums[k] < old) atomicAdd(block.carries + index, 1);
        sums[k] = 0;
      }
    }
  }
};

CUDAOPS_FORMULA void add_to_line(const SurveyArgs& args, int line, unsigned sum) {
  atomicAdd(reinterpret_cast<unsigned*>(args.scratch + args.first_line()) + line, sum);
}

/// Bit i of each mask is for column x + i.
struct Plot {
  int x;
  int top;
  int bottom;
  unsigned own;
  unsigned readable;
  unsigned inner;
  bool has_left;
  bool has_right;
};

/// Rows outside the region are read as its edge's, and count for nothing.
CUDAOPS_FORMULA int held_row(const SurveyArgs& args, int y) {
  return min(max(y, args.grid.region.top), args.grid.region.bottom - 1);
}

/// A plane of 8-bit codes, four to an instruction.
struct ByteSurveyor {
  static constexpr int kRun = 16;
  static constexpr int kRows = kSurveyByteRows;
  using Run = RowPiece<kRun, 1>;
  static_assert(kRun == Thumbnail::kRowRun && kRows == Thumbnail::kUnit);

  const SurveyArgs& args;
  Sums& sums;
  BlockSums& block;

  CUDAOPS_FORMULA static int dot(unsigned bytes, unsigned signed_weights, int sum) {
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(bytes), "r"(signed_weights));
    return sum;
  }

  /// 0xFF for each of the four bits of a word.
  CUDAOPS_FORMULA static unsigned byte_mask(unsigned bits, int word) {
    return ((bits >> 4 * word & 15) * 0x204081 & 0x01010101) * 0xFF;
  }

  CUDAOPS_FORMULA static unsigned distance(unsigned a, unsigned b, unsigned sum) {
    asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
  }

  /// `before` and `after` are the bytes on each side of the run.
  CUDAOPS_FORMULA static unsigned laplacian(const Run& above, const Run& own, const Run& below,
                                            unsigned before, unsigned after, unsigned inner) {
    unsigned sum = 0;
    CUDAOPS_UNROLL
    for (int i = 0; i < kRun; ++i) {
      const int w = i / 4;
      unsigned window = own.words[w];
      if (i % 4 == 0)
        window = __byte_perm(window, w == 0 ? before << 24 : own.words[w - 1], 0x2107);
      if (i % 4 == 3) window = __byte_perm(window, w == 3 ? after : own.words[w + 1], 0x4321);
      const unsigned minus = 0xFFU << i % 4 * 8;
      const int value = dot(window, i % 4 < 2 ? 0x00FF04FF : 0xFF04FF00,
                            dot(above.words[w], minus, dot(below.words[w], minus, 0)));
      if ((inner >> i & 1) != 0) sum += value * value;
    }
    return sum;
  }

  CUDAOPS_FORMULA void add_profiles(const Plot& plot, const Run* rows) const {
    const Thumbnail& thumbnail = args.thumbnail;
    const int height = plot.bottom - plot.top;
    if (thumbnail.summed_columns.has(plot.x)) {
      CUDAOPS_UNROLL
      for (int r = 0; r < kRows; ++r) {
        unsigned sum = 0;
        CUDAOPS_UNROLL
        for (int w = 0; w < Run::kWords; ++w)
          sum = __dp4a(rows[r].words[w] & byte_mask(plot.own, w), 0x01010101U, sum);
        if (r < height) add_to_line(args, thumbnail.row_line(plot.top + r), sum);
      }
    }
    if (!thumbnail.summed_rows.has(plot.top)) return;
    CUDAOPS_UNROLL
    for (int i = 0; i < kRun; ++i) {
      unsigned sum = 0;
      CUDAOPS_UNROLL
      for (int r = 0; r < kRows; ++r) sum += r < height ? rows[r].get<std::uint8_t>(i) : 0;
      if ((plot.own >> i & 1) != 0) add_to_line(args, thumbnail.column_line(plot.x + i), sum);
    }
  }

  CUDAOPS_FORMULA void add(const Plot& plot) const {
    const Plane& plane = args.plane();
    const bool is_dense = plot.readable == low_bits(kRun) && plane.is_aligned_to(kRun);
    Run rows[kRows + 2];
    Run previous[kRows];
    const auto load_all = [&](auto load) {
      CUDAOPS_UNROLL
      for (int r = 0; r < kRows + 2; ++r)
        load(rows[r], address_in(plane, held_row(args, plot.top + r - 1), plot.x));
      CUDAOPS_UNROLL
      for (int r = 0; r < kRows; ++r) {
        const int y = min(plot.top + r, plot.bottom - 1);
        previous[r] = {};
        if (args.previous.exists()) load(previous[r], address_in(args.previous.signals, y, plot.x));
      }
    };
    if (is_dense) {
      load_all([](Run& run, const std::uint8_t* from) { run.load_whole(from); });
    } else {
      load_all([&](Run& run, const std::uint8_t* from) { run.load(from, plot.readable); });
    }
    unsigned before[kRows];
    unsigned after[kRows];
    CUDAOPS_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const std::uint8_t* row = address_in(plane, held_row(args, plot.top + r), plot.x);
      before[r] = plot.has_left ? row[-1] : 0;
      after[r] = plot.has_right ? row[kRun] : 0;
    }

    add_profiles(plot, rows + 1);
    UnitSums<Run::kWords, false> units;
    unsigned squares = 0;
    unsigned edges = 0;
    unsigned reaching[kLevels] = {};  // Times 128.
    unsigned least = ~0U;
    unsigned most = 0;
    CUDAOPS_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const int y = plot.top + r;
      if (y >= plot.bottom) break;
      const Run& run = rows[r + 1];
      run.store(address_in(args.kept.signals, y, plot.x), plot.own);
      CUDAOPS_UNROLL
      for (int w = 0; w < Run::kWords; ++w) {
        const unsigned mask = byte_mask(plot.own, w);
        const unsigned word = run.words[w] & mask;
        units.signals[w] = __dp4a(word, 0x01010101U, units.signals[w]);
        squares = __dp4a(word, word, squares);
        units.motion[w] = distance(word, previous[r].words[w] & mask, units.motion[w]);
        // A 16-bit half is compared by its upper byte first, so one shift serves the other two.
        least = __vminu2(__vminu2(least, word | ~mask), (word | ~mask) << 8);
        most = __vmaxu2(__vmaxu2(most, word), word << 8);
        CUDAOPS_UNROLL
        for (int i = 0; i < kLevels; ++i) {
          // The carry out of each byte of word + (256 - level).
          const unsigned rest = (256 - min(max(args.levels[i], 1), 256)) * 0x01010101U;
          const unsigned low = (word & 0x7F7F7F7F) + (rest & 0x7F7F7F7F);
          const unsigned carries = (word & rest) | (low & (word | rest));
          reaching[i] = __dp4a(carries & 0x80808080, 0x01010101U, reaching[i]);
        }
      }
      if (args.inner().has_row(y))
        edges += laplacian(rows[r], run, rows[r + 2], before[r], after[r], plot.inner);
      if (args.bins == 0) continue;
      CUDAOPS_UNROLL
      for (int i = 0; i < kRun; ++i) {
        if ((plot.own >> i & 1) != 0)
          atomicAdd(block.bins + (run.get<std::uint8_t>(i) * args.bins >> 8), 1);
      }
    }
    CUDAOPS_UNROLL
    for (int w = 0; w < Run::kWords; ++w) {
      if (!args.previous.exists()) units.motion[w] = 0;
      sums.values += units.signals[w];
      sums.motion += units.motion[w];
    }
    units.add_to(block, args.thumbnail, plot.x, plot.top);
    sums.figures[kSquaresLow] += squares;
    sums.figures[kLaplacianLow] += edges;
    CUDAOPS_UNROLL
    for (int i = 0; i < kLevels; ++i) {
      sums.figures[kAtLeast + i] +=
          args.levels[i] <= 0 ? __popc(plot.own) * (plot.bottom - plot.top) : reaching[i] >> 7;
    }
    sums.raise(kLeast, kLightSteps - min(least >> 8 & 0xFF, least >> 24));
    sums.raise(kMost, max(most >> 8 & 0xFF, most >> 24));
  }
};

/// A run of a row, with a neighbour on each side.
template <int kRun>
struct Line {
  int signals[kRun];
  int values[kRun + 2];
};

struct WordSource {
  static constexpr int kRun = 8;
  static constexpr int kKeptBytes = 2;
  static constexpr bool kHasLight = false;

  CUDAOPS_FORMULA static Line<kRun> read(const SurveyArgs& args, const Plot& plot, int y, Sums*) {
    const Sample& sample = args.image.format.sample;
    const auto code = [&](int bits) { return bits >> sample.shift & sample.max_code(); };
    const std::uint8_t* from = address_in(args.plane(), y, 2 * plot.x);
    const auto* words = reinterpret_cast<const std::uint16_t*>(from);
    RowPiece<kRun, 2> run;
    run.load(from, plot.readable);
    Line<kRun> line;
    line.values[0] = plot.has_left ? code(words[-1]) : 0;
    line.values[kRun + 1] = plot.has_right ? code(words[kRun]) : 0;
    CUDAOPS_UNROLL
    for (int i = 0; i < kRun; ++i)
      line.signals[i] = line.values[i + 1] = code(run.get<std::uint16_t>(2 * i));
    return line;
  }
};

struct AnySource {
  static constexpr int kRun = 4;
  static constexpr int kKeptBytes = 4;
  static constexpr bool kHasLight = true;

  CUDAOPS_FORMULA static float probed(const Probe& probe, Codes codes) {
    CUDAOPS_UNROLL
    for (int c = 1; c < kComponents; ++c) {
      if (probe.component == c) codes.of[0] = codes.of[c];
    }
    return probe_pixel(probe, codes);
  }

  /// Adds the light of the plot's own pixels to `sums`, unless that is null.
  CUDAOPS_FORMULA static Line<kRun> read(const SurveyArgs& args, const Plot& plot, int y,
                                         Sums* sums) {
    const Signals& signals = args.signals;
    Line<kRun> line;
    const auto take = [&](const Codes& codes, int& value) {
      const int signal = steps_of(probed(signals.probe, codes), signals.scale, signals.bias);
      value = signals.has_light ? steps_of(probed(signals.light, codes), kLightSteps, 0) : signal;
      return signal;
    };
    AnyFormat<kRun, 1> pixels;
    AnyFormat<1, 1> sides[2];
    pixels.load(args.image, {plot.x, {y}, {plot.readable}});
    sides[0].load(args.image, {plot.x - 1, {y}, {plot.has_left ? 1U : 0}});
    sides[1].load(args.image, {plot.x + kRun, {y}, {plot.has_right ? 1U : 0}});
    take(sides[0].codes(args.image, 0, 0), line.values[0]);
    take(sides[1].codes(args.image, 0, 0), line.values[kRun + 1]);
    CUDAOPS_UNROLL
    for (int i = 0; i < kRun; ++i) {
      const Codes codes = pixels.codes(args.image, 0, i);
      line.signals[i] = take(codes, line.values[i + 1]);
      if (sums == nullptr || args.light_table == nullptr || (plot.own >> i & 1) == 0) continue;
      const int light = greatest_light(args.image.coding, args.light_table, codes);
      sums->figures[kLightSum] += light;
      sums->raise(kLightMost, light);
    }
    return line;
  }
};

/// A sample at a time, going down the plot.
template <typename Source>
struct LineSurveyor {
  static constexpr int kRun = Source::kRun;
  static constexpr int kRows = kSurveyRows;
  static constexpr bool kHasLight = Source::kHasLight;
  static constexpr int kBytes = Source::kKeptBytes;
  using Run = RowPiece<kRun, kBytes>;
  static constexpr int kUnits = kRun / Thumbnail::kUnit;
  using Units = UnitSums<kUnits, true>;

  const SurveyArgs& args;
  Sums& sums;
  BlockSums& block;

  /// Also adds each unit's part to `units`, unless that is null.
  CUDAOPS_FORMULA static unsigned distance(const Plane& plane, const Plot& plot, int y,
                                           const int* now, unsigned* units) {
    Run then;
    then.load(address_in(plane, y, plot.x * kBytes), plot.own);
    unsigned sum = 0;
    CUDAOPS_UNROLL
    for (int u = 0; u < kUnits; ++u) {
      unsigned part = 0;
      CUDAOPS_UNROLL
      for (int i = u * Thumbnail::kUnit; i < (u + 1) * Thumbnail::kUnit; ++i) {
        if ((plot.own >> i & 1) != 0)
          part = __usad(now[i], then.template get<Access<kBytes>>(i * kBytes), part);
      }
      if (units != nullptr) units[u] += part;
      sum += part;
    }
    return sum;
  }

  CUDAOPS_FORMULA static void keep(const Plane& plane, const Plot& plot, int y, const int* now) {
    Run run;
    CUDAOPS_UNROLL
    for (int w = 0; w < Run::kWords; ++w)
      run.words[w] =
          kBytes == 4 ? now[w] : __byte_perm(now[2 * w % kRun], now[(2 * w + 1) % kRun], 0x5410);
    run.store(address_in(plane, y, plot.x * kBytes), plot.own);
  }

  CUDAOPS_FORMULA void compare_and_keep(const Plot& plot, int y, const Line<kRun>& line,
                                        Units& units) const {
    const bool has_light = kHasLight && args.signals.has_light;
    if (args.previous.exists()) {
      const unsigned moved = distance(args.previous.signals, plot, y, line.signals, units.motion);
      sums.motion +=
          has_light ? distance(args.previous.values, plot, y, line.values + 1, nullptr) : moved;
    }
    keep(args.kept.signals, plot, y, line.signals);
    if (has_light) keep(args.kept.values, plot, y, line.values + 1);
  }

  CUDAOPS_FORMULA void add_to_thumbnail(const Plot& plot, int y, const Line<kRun>& line,
                                        Units& units) const {
    const Thumbnail& thumbnail = args.thumbnail;
    unsigned sum = 0;
    CUDAOPS_UNROLL
    for (int i = 0; i < kRun; ++i) {
      const unsigned signal = (plot.own >> i & 1) != 0 ? line.signals[i] : 0;
      units.signals[i / Thumbnail::kUnit] += signal;
      sum += signal;
    }
    if (thumbnail.summed_columns.has(plot.x)) add_to_line(args, thumbnail.row_line(y), sum);
    if (thumbnail.summed_rows.has(y)) {
      CUDAOPS_UNROLL
      for (int i = 0; i < kRun; ++i) {
        if ((plot.own >> i & 1) != 0)
          add_to_line(args, thumbnail.column_line(plot.x + i), line.signals[i]);
      }
    }
    if ((y + 1) % Thumbnail::kUnit != 0 && y + 1 != plot.bottom) return;
    units.add_to(block, thumbnail, plot.x, y);
    units = {};
  }

  CUDAOPS_FORMULA void add(const Plot& plot) const {
    Units units;
    Line<kRun> above{};
    Line<kRun> own{};
    unsigned values = 0;
    unsigned reaching[kLevels] = {};
    Total squares = 0;
    Total edges = 0;
#pragma unroll 1
    for (int y = plot.top - 2; y < plot.bottom; ++y) {
      const bool next_is_own = y + 1 >= plot.top && y + 1 < plot.bottom;
      const Line<kRun> below =
          Source::read(args, plot, held_row(args, y + 1), next_is_own ? &sums : nullptr);
      if (y >= plot.top) {
        compare_and_keep(plot, y, own, units);
        add_to_thumbnail(plot, y, own, units);
        const unsigned inner = args.inner().has_row(y) ? plot.inner : 0;
        CUDAOPS_UNROLL
        for (int i = 0; i < kRun; ++i) {
          if ((plot.own >> i & 1) == 0) continue;
          const unsigned value = own.values[i + 1];
          const int edge = 4 * own.values[i + 1] - own.values[i] - own.values[i + 2] -
                           above.values[i + 1] - below.values[i + 1];
          values += value;
          squares += Total{value} * value;
          if ((inner >> i & 1) != 0) edges += std::int64_t{edge} * edge;
          sums.raise(kMost, value);
          sums.raise(kLeast, kLightSteps - value);
          CUDAOPS_UNROLL
          for (int k = 0; k < kLevels; ++k) reaching[k] += own.signals[i] >= args.levels[k] ? 1 : 0;
          if (args.bins != 0)
            atomicAdd(block.bins + args.signals.bin(own.signals[i], args.bins), 1);
        }
      }
      above = own;
      own = below;
    }
    sums.values += values;
    sums.add_wide(kSquaresLow, squares);
    sums.add_wide(kLaplacianLow, edges);
    CUDAOPS_UNROLL
    for (int k = 0; k < kLevels; ++k) sums.figures[kAtLeast + k] += reaching[k];
  }
};

CUDAOPS_FORMULA Total sum_of_warp(Total value) {
#if __CUDA_ARCH__ >= 800
  constexpr int kLowBits = 26;
  return __reduce_add_sync(kWholeWarp, static_cast<unsigned>(value) & low_bits(kLowBits)) +
         (Total{__reduce_add_sync(kWholeWarp, static_cast<unsigned>(value >> kLowBits))}
          << kLowBits);
#else
  return warp_sum(value);
#endif
}

CUDAOPS_FORMULA void add_to_scratch(const SurveyArgs& args, const Sums& sums,
                                    const BlockSums& block, int zone) {
  constexpr int kWarps = kSurveyThreads / kWarp;
  constexpr int kCount = kFirstZone + 2;
  __shared__ Total of_warps[kCount][kWarps];
  const auto thread = static_cast<int>(threadIdx.x);
  CUDAOPS_UNROLL
  for (int i = 0; i < kCount; ++i) {
    const Total own = i < kFirstZone    ? sums.figures[i % kFirstZone]
                      : i == kFirstZone ? sums.values
                                        : sums.motion;
    const Total joined = i >= kMost && i < kFirstZone
                             ? across_warp(static_cast<unsigned>(own),
                                           [](unsigned a, unsigned b) { return max(a, b); })
                             : sum_of_warp(own);
    if (thread % kWarp == 0) of_warps[i][thread / kWarp] = joined;
  }
  __syncthreads();
  auto* scratch = reinterpret_cast<Total*>(args.scratch);
  for (int i = thread; i < args.bins; i += kSurveyThreads) {
    if (block.bins[i] != 0) atomicAdd(scratch + args.first_bin() + i, Total{block.bins[i]});
  }
  for (int i = thread; i < 2 * Thumbnail::kCells; i += kSurveyThreads) {
    const Total sum = Total{block.carries[i]} << 32 | block.cells[i];
    if (sum != 0) atomicAdd(scratch + args.first_cell() + i, sum);
  }
  if (thread >= kCount) return;
  const bool is_maximum = thread >= kMost && thread < kFirstZone;
  Total joined = 0;
  CUDAOPS_UNROLL
  for (const Total one : of_warps[thread]) joined = is_maximum ? max(joined, one) : joined + one;
  Total* place = scratch + thread + (thread >= kFirstZone ? 2 * zone : 0);
  if (joined != 0) is_maximum ? atomicMax(place, joined) : atomicAdd(place, joined);
}

/// A second kernel would halve the frames that many streams can launch.
CUDAOPS_FORMULA void hand_over_if_last(const SurveyArgs& args) {
  auto* scratch = reinterpret_cast<Total*>(args.scratch);
  __syncthreads();
  bool is_last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicAdd(scratch + kBlocksDone, 1) + 1 == gridDim.x;
    __threadfence();
  }
  if (__syncthreads_or(is_last) == 0) return;
  // Loads go in batches, or each would wait for the one before.
  constexpr int kBatch = 9;
  auto* from = reinterpret_cast<ulonglong2*>(args.scratch);
  const int count = args.figure_count() / 2;
  for (auto first = static_cast<int>(threadIdx.x); first < count;
       first += kBatch * kSurveyThreads) {
    ulonglong2 pairs[kBatch];
    CUDAOPS_UNROLL
    for (int k = 0; k < kBatch; ++k) {
      const int i = first + k * kSurveyThreads;
      if (i < count) pairs[k] = __ldcg(from + i);
    }
    CUDAOPS_UNROLL
    for (int k = 0; k < kBatch; ++k) {
      const int i = first + k * kSurveyThreads;
      if (i >= count) break;
      reinterpret_cast<ulonglong2*>(args.figures)[i] = pairs[k];
      from[i] = {};
    }
  }
}

template <typename Surveyor>
CUDAOPS_FORMULA void add_part(const SurveyArgs& args, int zone_index, int part, int parts) {
  constexpr int kRun = Surveyor::kRun;
  constexpr int kRows = Surveyor::kRows;
  __shared__ BlockSums block;
  const auto thread = static_cast<int>(threadIdx.x);
  for (int i = thread; i < args.bins; i += kSurveyThreads) block.bins[i] = 0;
  for (int i = thread; i < 2 * Thumbnail::kCells; i += kSurveyThreads)
    block.cells[i] = block.carries[i] = 0;
  __syncthreads();
  const Rect& region = args.grid.region;
  const Rect zone = args.grid.zone(zone_index);
  // Plots are aligned to the frame, as the thumbnail's units are.
  const int first_run = zone.left / kRun;
  const int first_row = zone.top / kRows;
  const int runs = divide_up(zone.right, kRun) - first_run;
  const int plots = zone.empty() ? 0 : runs * (divide_up(zone.bottom, kRows) - first_row);
  Sums sums;
  await_previous_kernel();
#pragma unroll 1
  for (int i = part * kSurveyThreads + thread; i < plots; i += parts * kSurveyThreads) {
    const int row = i / runs;
    const int x = (first_run + i - row * runs) * kRun;
    const int y = (first_row + row) * kRows;
    const unsigned own = bits_between(zone.left - x, zone.right - x, kRun);
    Surveyor{args, sums, block}.add(
        {x, max(y, zone.top), min(y + kRows, zone.bottom), own,
         bits_between(region.left - x, region.right - x, kRun),
         own & bits_between(region.left + 1 - x, region.right - 1 - x, kRun), x > region.left,
         x + kRun < region.right});
  }
  add_to_scratch(args, sums, block, zone_index);
}

CUDAOPS_FORMULA void take_colours(const SurveyArgs& args) {
  await_previous_kernel();
  const auto i = static_cast<int>(blockIdx.x * kSurveyThreads + threadIdx.x);
  if (args.colours != nullptr && i < Thumbnail::kCells)
    args.colours[i] = args.thumbnail.colour(args.image, i);
}

template <typename Surveyor>
CUDAOPS_FORMULA void survey(const SurveyArgs& args) {
  constexpr int kColourBlocks = divide_up(Thumbnail::kCells, kSurveyThreads);
  const int parts = (static_cast<int>(gridDim.x) - kColourBlocks) / args.grid.count();
  const int index = static_cast<int>(blockIdx.x) - kColourBlocks;
  if (index < 0) {
    take_colours(args);
  } else {
    add_part<Surveyor>(args, index / parts, index % parts, parts);
  }
  hand_over_if_last(args);
}

}  // namespace

#define SURVEY_KERNEL(name, ...)                                                          \
  extern "C" __global__ void __launch_bounds__(kSurveyThreads, kSurveyBlocksPerProcessor) \
      survey_##name(const __grid_constant__ SurveyArgs args) {                            \
    survey<__VA_ARGS__>(args);                                                            \
  }
SURVEY_KERNEL(bytes, ByteSurveyor)
SURVEY_KERNEL(words, LineSurveyor<WordSource>)
SURVEY_KERNEL(pixels, LineSurveyor<AnySource>)

}  // namespace cudaops::cuda
