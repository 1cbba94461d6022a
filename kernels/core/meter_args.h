// What the kernels that reduce samples to a figure are given, and how their parts add up.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "core/image.h"

namespace cudaops {

enum class Statistic : std::uint8_t { kSumLn, kCrossings };
enum class CrossingMode : std::uint8_t { kZcr, kXor, kZcc };

/// A limit on samples, with the float that gives the same comparisons on float samples.
struct Limit {
  double exact = 0;
  float single = 0;

  /// For `sample < limit`.
  static Limit lower(double value) noexcept {
    const auto single = static_cast<float>(value);
    return {value, single < value ? std::nextafter(single, HUGE_VALF) : single};
  }

  /// For `sample > limit`.
  static Limit upper(double value) noexcept { return {value, -lower(-value).single}; }

  template <typename Real>
  constexpr Real as() const {
    if constexpr (sizeof(Real) == sizeof(float)) {
      return single;
    } else {
      return exact;
    }
  }
};

struct Measure {
  Statistic statistic = Statistic::kSumLn;

  bool absolute = false;
  bool has_floor = false;  ///< Samples below `floor`, and NaN, are counted and left out of the sum.
  Limit floor{};

  CrossingMode mode = CrossingMode::kXor;
  Limit negative_below{};
  Limit positive_above{};
};

/// The result for one zone or channel.
struct Tally {
  double value;  ///< The sum of logarithms, or the number of crossings.
  std::uint64_t floored;
};

enum class ResultType : std::uint8_t { kTally, kFloat, kDouble };

struct MeterOutput {
  void* results;  ///< One for each zone or channel.
  ResultType type;
  void* scratch;  ///< Aligned to 8 bytes. Need not be cleared.
};

/// Which float stands for a pixel. Its scale is the caller's business.
struct Sampler {
  enum class Kind : std::uint8_t {
    kCode,           ///< code - origin
    kCodeTable,      ///< table[code]
    kWeighted,       ///< sum of weights * codes - origin, exact in integers
    kWeightedTable,  ///< sum of factors * table[codes]; the factors add up to 1
    kMatrix,         ///< sum of factors * (codes - zeros)
    kMatrixTable,    ///< the same, clipped to 0..1 and looked up among kCurveSteps + 2 entries
  };
  static constexpr int kCurveSteps = 1 << 18;

  Kind kind = Kind::kCode;
  int component = 0;
  int origin = 0;
  std::array<int, 3> weights{};
  std::array<float, 3> factors{};
  std::array<float, 3> zeros{};
  const float* table = nullptr;

  constexpr bool reads_one_component() const { return kind <= Kind::kCodeTable; }
  /// A bit for each.
  constexpr unsigned components_read() const {
    return reads_one_component() ? 1U << component : ~0U;
  }
};

inline constexpr int kMaxZonesPerSide = 64;

struct ZoneGrid {
  Rect region;
  int columns = 1;
  int rows = 1;

  constexpr int count() const { return columns * rows; }

  /// Zones are numbered row by row. In a region smaller than the grid, some are empty.
  constexpr Rect zone(int index) const {
    const int column = index % columns;
    const int row = index / columns;
    return {region.left + column * region.width() / columns,
            region.top + row * region.height() / rows,
            region.left + (column + 1) * region.width() / columns,
            region.top + (row + 1) * region.height() / rows};
  }
};

struct SampledFrame {
  Image image;
  Sampler sampler;
  ZoneGrid grid;  ///< Its region is not empty.

  /// That of the sampler's component.
  constexpr const Plane& plane() const {
    return image.planes[image.format.components[sampler.component].plane];
  }

  /// Whether that holds nothing else, and is little-endian.
  constexpr bool has_plain_plane() const {
    const Sample& sample = image.format.sample;
    return image.format.components[sampler.component].step == sample.bytes && !sample.big_endian;
  }
};

struct FrameMeterArgs : SampledFrame {
  Measure measure;
  MeterOutput output;
};

enum class SampleType : std::uint8_t { kS16, kF32, kF64 };

constexpr int sample_bytes(SampleType type) { return 2 << static_cast<int>(type); }

inline constexpr int kMaxChannels = 64;

/// Sample i of channel c is element `c * channel_step + i * sample_step` of `data`.
struct Samples {
  const void* data;
  SampleType type;
  std::size_t length;
  int channels = 1;
  std::size_t sample_step = 1;
  std::size_t channel_step = 0;
};

struct SampleMeterArgs {
  Samples samples;
  Measure measure;
  MeterOutput output;
};

/// What a reduction keeps for each part of its input. A sum of logarithms is kept as the product of
/// its samples, mantissa * 2^exponent. That costs one rounding a sample and one logarithm in all.
struct Partial {
  /// Samples that have no finite logarithm.
  enum Special : std::uint32_t { kZero = 1, kInfinite = 2, kUndefined = 4 };

  double mantissa = 1;
  std::int64_t exponent = 0;
  std::uint64_t count = 0;  ///< Floored samples, or half crossings.
  std::uint32_t specials = 0;

  /// Call normalize() before the mantissa can overflow: each merge may double it.
  CUDAOPS_SHARED void merge(const Partial& other) {
    mantissa *= other.mantissa;
    exponent += other.exponent;
    count += other.count;
    specials |= other.specials;
  }

  CUDAOPS_SHARED void normalize() {
    int shift = 0;
    mantissa = 2 * frexp(mantissa, &shift);
    exponent += shift - 1;
  }

  /// Needs a normalized mantissa.
  CUDAOPS_SHARED double sum_ln() const {
    if (specials == kZero) return -HUGE_VAL;
    if (specials == kInfinite) return HUGE_VAL;
    if (specials != 0) return NAN;
    // With the mantissa centred on 1, the two terms cannot cancel.
    const bool halve = mantissa > std::numbers::sqrt2;
    return fma(static_cast<double>(exponent + (halve ? 1 : 0)), std::numbers::ln2,
               log(halve ? mantissa / 2 : mantissa));
  }

  CUDAOPS_SHARED void write(Statistic statistic, const MeterOutput& output, int index) const {
    const Tally tally = statistic == Statistic::kSumLn ? Tally{sum_ln(), count}
                                                       : Tally{static_cast<double>(count) / 2, 0};
    switch (output.type) {
      case ResultType::kTally:
        static_cast<Tally*>(output.results)[index] = tally;
        break;
      case ResultType::kFloat:
        static_cast<float*>(output.results)[index] = static_cast<float>(tally.value);
        break;
      case ResultType::kDouble:
        static_cast<double*>(output.results)[index] = tally.value;
        break;
    }
  }
};

/// No reduction is cut into more parts than this, over all its zones or channels.
inline constexpr int kMaxParts = kMaxZonesPerSide * kMaxZonesPerSide;

/// Nor into parts much smaller than this.
inline constexpr std::size_t kMinSamplesPerPart = 2048;

/// Enough for any reduction.
inline constexpr std::size_t kMeterScratchBytes = kMaxParts * sizeof(Partial);

/// The most parts that each of `cells` zones or channels, of `samples` each, may be cut into.
constexpr int most_parts(std::size_t samples, int cells) {
  return static_cast<int>(std::clamp<std::size_t>(samples / kMinSamplesPerPart, 1,
                                                  static_cast<std::size_t>(kMaxParts / cells)));
}

}  // namespace cudaops
