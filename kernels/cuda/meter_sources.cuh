// Where a reduction's samples come from. A source cuts rows into runs of kRun samples, counted from
// column 0, so the grouping of a sum depends on neither addresses nor strides. All threads of a
// block first call prepare(), which says whether the samples are moderate, as LogSum::add() means
// it.
#pragma once

#include "cuda/any_format.cuh"

namespace cudaops::cuda {

/// Columns [begin, end) of `rows` rows from `top`: one zone or channel.
template <typename Index>
struct SampleArea {
  Index begin;
  Index end;
  int top;
  int rows;
};

struct FrameSource {
  using Args = FrameMeterArgs;
  using Index = int;
  using Real = float;
  static constexpr bool kOneRow = false;

  CUDAOPS_FORMULA static SampleArea<Index> cell(const Args& args, int index) {
    const Rect zone = args.grid.zone(index);
    return {zone.left, zone.right, zone.top, zone.empty() ? 0 : zone.height()};
  }
};

/// A block's copy of the sampler's table. Reads at random take far fewer turns there than in L1.
template <int kEntries>
struct SharedTable {
  CUDAOPS_FORMULA static float* entries() {
    __shared__ float table[kEntries];
    return table;
  }

  /// Returns whether all entries are moderate.
  CUDAOPS_FORMULA static bool fill(const FrameMeterArgs& args) {
    bool are_moderate = true;
#pragma unroll 4
    for (auto i = static_cast<int>(threadIdx.x); i <= args.image.format.sample.max_code();
         i += kMeterThreads) {
      const float entry = entries()[i] = args.sampler.table[i];
      are_moderate &= As<int>(entry) == 0 || (entry >= 0x1p-30F && entry < 0x1p24F);
    }
    return __syncthreads_and(are_moderate) != 0;
  }
};

/// A kCode sampler of a plane that holds nothing else; with kByTable, a kCodeTable one.
template <int kSampleBytes, bool kByTable, int kSamples = 16>
struct PlaneSource : FrameSource {
  static constexpr int kRun = kSamples;
  static constexpr int kInFlight = kMeterRunsInFlight / kSampleBytes;
  using Single = PlaneSource<kSampleBytes, kByTable, 1>;
  using Table = SharedTable<kSampleBytes == 1 ? 256 : 1 << kMostSharedTableBits>;

  RowPiece<kRun, kSampleBytes> run;

  CUDAOPS_FORMULA static bool prepare(const Args& args) { return !kByTable || Table::fill(args); }

  CUDAOPS_FORMULA void load(const Args& args, Index x, int y, unsigned valid) {
    const Plane& plane =
        args.image.planes[args.image.format.components[args.sampler.component].plane];
    run.load(address_in(plane, y, x * kSampleBytes), valid);
  }

  CUDAOPS_FORMULA float sample(const Args& args, int i) const {
    if constexpr (kSampleBytes == 1) {
      return kByTable ? Table::entries()[run.template get<std::uint8_t>(i)]
                      : sample_code(args.sampler, run.template code<1>(i));
    } else {
      const int code = run.wide_code(i, args.image.format.sample);
      return kByTable ? Table::entries()[code] : sample_code(args.sampler, bias_code(code));
    }
  }
};

/// A kWeighted sampler of four bytes of RGB; with kByTable, a kWeightedTable one.
template <bool kByTable, int kSamples = 4>
struct PackedSource : FrameSource {
  static constexpr int kRun = kSamples;
  static constexpr int kInFlight = kMeterRunsInFlight;
  using Single = PackedSource<kByTable, 1>;
  using Table = SharedTable<256>;

  Packed8<kRun, 1> pixels;

  CUDAOPS_FORMULA static bool prepare(const Args& args) {
    if constexpr (kByTable) Table::fill(args);
    return !kByTable;
  }

  CUDAOPS_FORMULA void load(const Args& args, Index x, int y, unsigned valid) {
    pixels.load(args.image, {x, {y}, {valid}});
  }

  CUDAOPS_FORMULA float sample(const Args& args, int i) const {
    const Codes codes = pixels.codes(args.image, 0, i);
    if constexpr (kByTable) return sample_weighted_table(args.sampler, Table::entries(), codes);
    return sample_weighted(args.sampler, codes);
  }
};

/// Any sampler of any format.
template <int kSamples = 4>
struct PixelSource : FrameSource {
  static constexpr int kRun = kSamples;
  static constexpr int kInFlight = 1;
  using Single = PixelSource<1>;

  AnyFormat<kRun, 1> pixels;

  CUDAOPS_FORMULA static bool prepare(const Args&) { return false; }

  CUDAOPS_FORMULA void load(const Args& args, Index x, int y, unsigned valid) {
    pixels.load(args.image, {x, {y}, {valid}});
  }

  CUDAOPS_FORMULA float sample(const Args& args, int i) const {
    return sample_pixel(args.sampler, pixels.codes(args.image, 0, i));
  }
};

template <typename Stored, int kSamples = 16 / sizeof(Stored)>
struct SampleSource {
  using Args = SampleMeterArgs;
  using Index = std::int64_t;
  using Real = std::conditional_t<std::is_same_v<Stored, double>, double, float>;
  static constexpr bool kOneRow = true;
  static constexpr int kRun = kSamples;
  static constexpr int kInFlight = kMeterRunsInFlight;
  static constexpr bool kCodes = std::is_integral_v<Stored>;
  using Single = SampleSource<Stored, 1>;

  RowPiece<kRun, sizeof(Stored)> run;

  CUDAOPS_FORMULA static bool prepare(const Args&) { return kCodes; }

  CUDAOPS_FORMULA static SampleArea<Index> cell(const Args& args, int channel) {
    return {0, static_cast<Index>(args.samples.length), channel, 1};
  }

  CUDAOPS_FORMULA static const Stored* first_of(const Args& args, int channel) {
    return static_cast<const Stored*>(args.samples.data) + channel * args.samples.channel_step;
  }

  /// Whether load_dense() may be used for each full run.
  CUDAOPS_FORMULA static bool is_dense(const Args& args, int channel) {
    return args.samples.sample_step == 1 &&
           reinterpret_cast<std::uintptr_t>(first_of(args, channel)) % sizeof run == 0;
  }

  CUDAOPS_FORMULA void load_dense(const Args& args, Index x, int channel) {
    run.load_whole(reinterpret_cast<const std::uint8_t*>(first_of(args, channel) + x));
  }

  CUDAOPS_FORMULA void load(const Args& args, Index x, int channel, unsigned valid) {
    const Samples& input = args.samples;
    const Stored* first = first_of(args, channel);
    if (input.sample_step == 1) {
      run.load(reinterpret_cast<const std::uint8_t*>(first + x), valid);
    } else {
      run.gather(reinterpret_cast<const std::uint8_t*>(first + x * input.sample_step),
                 input.sample_step * sizeof(Stored), valid);
    }
  }

  CUDAOPS_FORMULA Real sample(const Args&, int i) const {
    if constexpr (kCodes) {
      // Flipping the sign bit makes a code that is 32768 too large.
      auto offset = run;
      offset.words[i / 2] ^= 0x80008000U;
      return offset.template code<2>(i) - (kCodeBias + 32768);
    } else {
      return run.template get<Real>(i * sizeof(Real));
    }
  }
};

}  // namespace cudaops::cuda
