// Where the meters' samples come from. A source loads a run of kRun samples of a row, of which
// those with their bit in `valid` exist; `whole` promises that all do, and are aligned. Runs are
// counted from column 0, so the grouping of a sum depends on neither addresses nor strides.
// kIsModerate is as LogSum::add() means it.
#pragma once

#include "cuda/any_format.cuh"

namespace cudaops::cuda {

/// A kCode sampler of a plane that holds nothing else.
template <int kBytes, int kSamples = 16>
struct PlaneSource {
  static constexpr int kRun = kSamples;
  static constexpr bool kIsModerate = true;
  using Single = PlaneSource<kBytes, 1>;

  RowPiece<kRun, kBytes> run;

  CUDAOPS_FORMULA void load(const SampledFrame& frame, int x, int y, unsigned valid, bool whole) {
    run.load(address_in(frame.plane(), y, x * kBytes), valid, whole);
  }

  CUDAOPS_FORMULA int code(const SampledFrame& frame, int i) const {
    if constexpr (kBytes == 1) return run.template get<std::uint8_t>(i);
    return run.wide_code(i, frame.image.format.sample);
  }

  CUDAOPS_FORMULA float sample(const SampledFrame& frame, int i) const {
    return sample_code(frame.sampler,
                       kBytes == 1 ? run.template code<1>(i) : bias_code(code(frame, i)));
  }
};

/// A kWeighted sampler of four bytes of RGB.
template <int kSamples = 4>
struct PackedSource {
  static constexpr int kRun = kSamples;
  static constexpr bool kIsModerate = true;
  using Single = PackedSource<1>;

  RowPiece<kRun, 4> run;

  CUDAOPS_FORMULA void load(const SampledFrame& frame, int x, int y, unsigned valid, bool whole) {
    run.load(address_in(frame.image.planes[0], y, x * 4), valid, whole);
  }

  CUDAOPS_FORMULA float sample(const SampledFrame& frame, int i) const {
    std::uint64_t weights = 0;
    CUDAOPS_UNROLL
    for (int c = 0; c < 3; ++c) {
      weights |= static_cast<std::uint64_t>(frame.sampler.weights[c])
                 << 16 * frame.image.format.components[c].offset;
    }
    const unsigned low = __dp2a_lo(static_cast<unsigned>(weights), run.words[i], 0U);
    const unsigned sum = __dp2a_hi(static_cast<unsigned>(weights >> 32), run.words[i], low);
    return Convert<float>(static_cast<int>(sum) - frame.sampler.origin);
  }
};

/// Either of those with a sampler that has a table. Each block copies that, since reads at random
/// take far fewer turns in shared memory than in L1.
template <typename Source, int kEntries>
struct ByTable : Source {
  static constexpr bool kIsPacked = std::is_same_v<Source, PackedSource<>>;

  CUDAOPS_FORMULA static float* table() {
    __shared__ float entries[kEntries];
    return entries;
  }

  /// For all threads of a block. Returns whether the samples are moderate.
  CUDAOPS_FORMULA static bool copy_table(const SampledFrame& frame) {
    bool are_moderate = true;
#pragma unroll 4
    for (auto i = static_cast<int>(threadIdx.x); i <= frame.image.format.sample.max_code();
         i += kMeterThreads) {
      const float entry = table()[i] = frame.sampler.table[i];
      are_moderate &= As<int>(entry) == 0 || (entry >= 0x1p-30F && entry < 0x1p24F);
    }
    return __syncthreads_and(are_moderate) != 0 && !kIsPacked;
  }

  CUDAOPS_FORMULA float sample(const SampledFrame& frame, int i) const {
    if constexpr (kIsPacked) {
      Codes codes{};
      CUDAOPS_UNROLL
      for (int c = 0; c < 3; ++c) {
        const unsigned byte = frame.image.format.components[c].offset;
        codes.of[c] = As<float>(permute(this->run.words[i], kCodeBiasBits, 0x7440 + byte));
      }
      return sample_weighted_table(frame.sampler, table(), codes);
    } else {
      return table()[this->code(frame, i)];
    }
  }
};

/// Any sampler of any format.
template <int kSamples = 4>
struct PixelSource {
  static constexpr int kRun = kSamples;
  static constexpr bool kIsModerate = false;
  using Single = PixelSource<1>;

  AnyFormat<kRun, 1> pixels;

  CUDAOPS_FORMULA void load(const SampledFrame& frame, int x, int y, unsigned valid, bool) {
    pixels.load(frame.image, {x, {y}, {valid}});
  }

  CUDAOPS_FORMULA float sample(const SampledFrame& frame, int i) const {
    return sample_pixel(frame.sampler, pixels.codes(frame.image, 0, i));
  }
};

/// Its rows are the channels.
template <typename Stored, int kSamples = 16 / sizeof(Stored)>
struct SampleSource {
  static constexpr int kRun = kSamples;
  static constexpr bool kIsModerate = std::is_integral_v<Stored>;
  using Single = SampleSource<Stored, 1>;

  RowPiece<kRun, sizeof(Stored)> run;

  CUDAOPS_FORMULA static const Stored* first_of(const SampleMeterArgs& args, int channel) {
    return static_cast<const Stored*>(args.samples.data) + channel * args.samples.channel_step;
  }

  /// Whether each full run is whole.
  CUDAOPS_FORMULA static bool is_dense(const SampleMeterArgs& args, int channel) {
    return args.samples.sample_step == 1 &&
           reinterpret_cast<std::uintptr_t>(first_of(args, channel)) % sizeof run == 0;
  }

  CUDAOPS_FORMULA void load(const SampleMeterArgs& args, std::int64_t x, int channel,
                            unsigned valid, bool whole) {
    const std::size_t step = args.samples.sample_step;
    const Stored* first = first_of(args, channel);
    if (whole || step == 1) {
      run.load(reinterpret_cast<const std::uint8_t*>(first + x), valid, whole);
    } else {
      run.gather(reinterpret_cast<const std::uint8_t*>(first + x * step), step * sizeof(Stored),
                 valid);
    }
  }

  CUDAOPS_FORMULA auto sample(const SampleMeterArgs&, int i) const {
    if constexpr (std::is_integral_v<Stored>) {
      // Flipping the sign bit makes a code that is 32768 too large.
      auto offset = run;
      offset.words[i / 2] ^= 0x80008000U;
      return offset.template code<2>(i) - (kCodeBias + 32768);
    } else {
      return run.template get<Stored>(i * sizeof(Stored));
    }
  }
};

}  // namespace cudaops::cuda
