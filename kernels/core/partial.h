// The state that a reduction keeps for each part of its input, and how parts add up.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "core/meter_args.h"
#include "core/shared.h"

namespace cudaops {

/// A sum of logarithms is kept as the product of its samples, mantissa * 2^exponent. That costs
/// one rounding a sample and one logarithm in all.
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
