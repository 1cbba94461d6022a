// How the samples of some frames are spread, in the domain's units.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace cudaops {

/// In cd/m2, since the stream began.
struct LightLevels {
  double max_cll = 0;
  double max_fall = 0;
};

struct Moments {
  double count = 0;
  double mean = 0;
  double deviations = 0;  ///< The sum of their squares.
  double least = NAN;
  double most = NAN;
  double dark = 0;  ///< These three are counts.
  double bright = 0;
  double out_of_range = 0;
  double laplacian = 0;  ///< The sum of its squares, over `inner` pixels.
  double inner = 0;
  std::vector<double> histogram;
  std::optional<LightLevels> light;

  /// Adds the frames that follow. Their histogram has as many bins.
  void extend(const Moments& next) {
    light = next.light;
    if (next.count == 0) return;
    // From the two means, where sums of squares would cancel.
    const double step = next.mean - mean;
    const double share = next.count / (count + next.count);
    deviations += next.deviations + step * step * count * share;
    mean += step * share;
    count += next.count;
    least = std::fmin(least, next.least);
    most = std::fmax(most, next.most);
    dark += next.dark;
    bright += next.bright;
    out_of_range += next.out_of_range;
    laplacian += next.laplacian;
    inner += next.inner;
    std::ranges::transform(histogram, next.histogram, histogram.begin(), std::plus());
  }
};

}  // namespace cudaops
