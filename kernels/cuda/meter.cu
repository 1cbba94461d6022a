// Reductions. Block (part, cell) writes one Partial, and finish() adds those of a cell up in a
// fixed order. No atomics: the same input gives the same bits.
#include "cuda/meter_sources.cuh"
#include "cuda/warp.cuh"

namespace cudaops::cuda {
namespace {

/// 32 mantissas below 2 cannot overflow.
template <typename Real>
CUDAOPS_FORMULA Partial warp_total(Real mantissa, std::int64_t exponent, std::uint64_t count,
                                   std::uint32_t specials) {
  Partial total{across_warp(mantissa, [](Real a, Real b) { return a * b; }), warp_sum(exponent),
                warp_sum(count)};
  CUDAOPS_UNROLL
  for (unsigned flag = Partial::kZero; flag <= Partial::kUndefined; flag *= 2) {
    if (__any_sync(kWholeWarp, specials & flag)) total.specials |= flag;
  }
  return total;
}

/// Takes each warp's total. Returns true in the one thread that then holds the block's.
CUDAOPS_FORMULA bool block_total(Partial& total) {
  constexpr int kWarps = kMeterThreads / kWarp;
  __shared__ alignas(Partial) std::uint8_t storage[kWarps * sizeof(Partial)];
  auto* warps = reinterpret_cast<Partial*>(storage);
  if (threadIdx.x % kWarp == 0) warps[threadIdx.x / kWarp] = total;
  __syncthreads();
  if (threadIdx.x != 0) return false;
  CUDAOPS_UNROLL
  for (int i = 1; i < kWarps; ++i) total.merge(warps[i]);
  total.normalize();
  return true;
}

template <typename Real, int kRun>
struct LogMeter {
  static constexpr bool kNeedsPrevious = false;

  bool is_moderate = false;
  LogSum<Real> sum = LogSum<Real>::empty();

  CUDAOPS_FORMULA void add(const Measure& measure, Real (&samples)[kRun], unsigned valid,
                           Real /*previous*/, bool /*has_previous*/) {
    if (valid != low_bits(kRun)) {
      CUDAOPS_UNROLL
      for (int i = 0; i < kRun; ++i) samples[i] = (valid >> i & 1) != 0 ? samples[i] : 1;
      sum.floored -= sum.floored_padding(measure, kRun - __popc(valid));
    }
    is_moderate ? sum.template add<true>(measure, samples)
                : sum.template add<false>(measure, samples);
  }

  CUDAOPS_FORMULA Partial total_of_warp() const {
    return warp_total(sum.mantissa, sum.exponent, sum.floored,
                      sum.specials(sum.lowest, sum.highest));
  }
};

template <typename Real, int kRun>
struct CrossingMeter {
  static constexpr bool kNeedsPrevious = true;

  unsigned halves = 0;

  CUDAOPS_FORMULA void add(const Measure& measure, Real (&samples)[kRun], unsigned valid,
                           Real previous, bool has_previous) {
    // Bit 0 is the previous sample, and bit i + 1 is sample i.
    // They are added up in biased floats: integer instructions have half the rate.
    Signs<float> sums{kCodeBias, kCodeBias};
    CUDAOPS_UNROLL
    for (int i = 0; i <= kRun; ++i) {
      const auto signs = signs_of<Real>(measure, i == 0 ? previous : samples[i - 1]);
      if (signs.positive) sums.positive += static_cast<float>(1 << i);
      if (signs.negative) sums.negative += static_cast<float>(1 << i);
    }
    const Signs<unsigned> bits{As<unsigned>(sums.positive), As<unsigned>(sums.negative)};
    const unsigned pairs = valid & (valid << 1 | (has_previous ? 1 : 0));
    halves += half_crossings(measure.mode, bits, {bits.positive >> 1, bits.negative >> 1},
                             [&](unsigned set) { return __popc(set & pairs); });
  }

  CUDAOPS_FORMULA Partial total_of_warp() const {
    return {.count = warp_sum(std::uint64_t{halves})};
  }
};

/// Of a zone or a channel, whose number is the block's row.
template <typename Source, template <typename, int> typename Meter, typename Args>
CUDAOPS_FORMULA void reduce(const Args& args) {
  constexpr bool kOneRow = std::is_same_v<Args, SampleMeterArgs>;
  constexpr int kRun = Source::kRun;
  constexpr int kInFlight = divide_up<int>(kMeterBytesInFlight, sizeof(Source));
  using Index = std::conditional_t<kOneRow, std::int64_t, int>;
  using Real = decltype(Source().sample(args, 0));
  auto top = static_cast<int>(blockIdx.y);
  int rows = 1;
  Index left = 0;
  Index right = 0;
  if constexpr (kOneRow) {
    right = static_cast<Index>(args.samples.length);
  } else {
    const Rect zone = args.grid.zone(top);
    top = zone.top;
    rows = zone.empty() ? 0 : zone.height();
    left = zone.left;
    right = zone.right;
  }
  const Index first_run = left / kRun;
  const Index runs_in_row = (right + kRun - 1) / kRun - first_run;
  const Index runs = runs_in_row * rows;
  const Index threads = gridDim.x * kMeterThreads;

  await_previous_kernel();
  Meter<Real, kRun> meter;
  if constexpr (requires { Source::copy_table(args); }) {
    meter.is_moderate = Source::copy_table(args);
  } else if constexpr (requires { meter.is_moderate; }) {
    meter.is_moderate = Source::kIsModerate;
  }
  // Adds this thread's runs from `start` up to `end`.
  const auto add_runs = [&](Index start, Index end, bool whole) {
    if (start >= end) return;
    // Stepping spares a division for each run.
    const int rows_in_step = kOneRow ? 0 : static_cast<int>(threads / runs_in_row);
    int row = kOneRow ? 0 : static_cast<int>(start / runs_in_row);
    for (; start < end; start += kInFlight * threads) {
      Source sources[kInFlight];
      typename Source::Single previous[kInFlight] = {};
      unsigned valid[kInFlight];
      bool has_previous[kInFlight];
      CUDAOPS_UNROLL
      for (int k = 0; k < kInFlight; ++k) {
        const Index run = start + k * threads;
        if (run >= end) break;
        if (!kOneRow && run >= (row + 1) * runs_in_row) ++row;
        const Index x = (first_run + run - row * runs_in_row) * kRun;
        const bool inside = whole || (x >= left && x + kRun <= right);
        valid[k] = inside ? low_bits(kRun) : bits_between(left - x, right - x, kRun);
        has_previous[k] = meter.kNeedsPrevious && x > left;
        sources[k].load(args, x, top + row, valid[k], whole);
        if (has_previous[k]) previous[k].load(args, x - 1, top + row, 1, whole);
        row += rows_in_step;
      }
      CUDAOPS_UNROLL
      for (int k = 0; k < kInFlight; ++k) {
        if (start + k * threads >= end) break;
        Real samples[kRun];
        CUDAOPS_UNROLL
        for (int i = 0; i < kRun; ++i) samples[i] = sources[k].sample(args, i);
        meter.add(args.measure, samples, valid[k], previous[k].sample(args, 0), has_previous[k]);
      }
    }
  };

  Index start = blockIdx.x * kMeterThreads + threadIdx.x;
  if constexpr (kOneRow) {
    if (Source::is_dense(args, top)) {
      const Index full_runs = right / kRun;
      add_runs(start, full_runs, true);
      // A last, short run stays with the thread that would have come to it.
      start = full_runs < runs && full_runs % threads == start ? full_runs : runs;
    }
  }
  add_runs(start, runs, false);

  Partial total = meter.total_of_warp();
  if (block_total(total)) {
    static_cast<Partial*>(args.output.scratch)[blockIdx.y * gridDim.x + blockIdx.x] = total;
  }
}

}  // namespace

#define METER_KERNEL(name, Meter, Args, ...)                                            \
  extern "C" __global__ void __launch_bounds__(kMeterThreads, kMeterBlocksPerProcessor) \
      name(const __grid_constant__ Args args) {                                         \
    reduce<__VA_ARGS__, Meter>(args);                                                   \
  }
#define METER_KERNELS(name, ...)                     \
  METER_KERNEL(sum_ln_##name, LogMeter, __VA_ARGS__) \
  METER_KERNEL(crossings_##name, CrossingMeter, __VA_ARGS__)

METER_KERNELS(plane8, FrameMeterArgs, PlaneSource<1>)
METER_KERNELS(plane16, FrameMeterArgs, PlaneSource<2>)
METER_KERNELS(packed, FrameMeterArgs, PackedSource<>)
METER_KERNELS(pixels, FrameMeterArgs, PixelSource<>)
METER_KERNELS(s16, SampleMeterArgs, SampleSource<std::int16_t>)
METER_KERNELS(f32, SampleMeterArgs, SampleSource<float>)
METER_KERNELS(f64, SampleMeterArgs, SampleSource<double>)
METER_KERNEL(sum_ln_plane8_by_table, LogMeter, FrameMeterArgs, ByTable<PlaneSource<1>, 256>)
METER_KERNEL(sum_ln_plane16_by_table, LogMeter, FrameMeterArgs,
             ByTable<PlaneSource<2>, 1 << kMostSharedTableBits>)
METER_KERNEL(sum_ln_packed_by_table, LogMeter, FrameMeterArgs, ByTable<PackedSource<>, 256>)

extern "C" __global__ void __launch_bounds__(kMeterThreads)
    finish(const __grid_constant__ MeterOutput output, Statistic statistic, int count) {
  const Partial* parts = static_cast<const Partial*>(output.scratch) + blockIdx.x * count;
  await_previous_kernel();
  Partial total;
  constexpr int kInFlight = 3;
#pragma unroll 1
  for (auto i = static_cast<int>(threadIdx.x); i < count; i += kInFlight * kMeterThreads) {
    Partial own[kInFlight];
    CUDAOPS_UNROLL
    for (int k = 0; k < kInFlight; ++k) {
      if (i + k * kMeterThreads < count) own[k] = parts[i + k * kMeterThreads];
    }
    CUDAOPS_UNROLL
    for (const Partial& part : own) total.merge(part);
  }
  total.normalize();
  total = warp_total(total.mantissa, total.exponent, total.count, total.specials);
  if (block_total(total)) total.write(statistic, output, static_cast<int>(blockIdx.x));
}

}  // namespace cudaops::cuda
