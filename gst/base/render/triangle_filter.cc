#include "base/render/triangle_filter.h"

#include <cmath>
#include <numeric>

namespace cudaops {
namespace {

/// Positions are counted in 1 / (2 * to) of a source pixel, which makes every weight a whole
/// number: a weight that should be zero is zero. The limit on sizes keeps them within an int.
struct Triangle {
  Axis axis;
  int output;

  int radius() const { return 2 * std::max(axis.from, axis.to); }
  int centre() const { return (2 * output + 1) * axis.from; }

  /// Calls visit(sample, weight) for each source pixel that has any.
  template <typename Visit>
  void for_each_pixel(Visit visit) const {
    const int end = std::min(axis.from, (centre() + radius() + axis.to - 1) / (2 * axis.to));
    for (int pixel = std::max(0, centre() - radius() + axis.to) / (2 * axis.to); pixel < end;
         ++pixel) {
      const int stored = axis.origin + pixel;
      visit(axis.interlaced ? chroma_row_of(stored, true) : stored >> axis.shift,
            radius() - std::abs((2 * pixel + 1) * axis.to - centre()));
    }
  }
};

/// Calls visit(sample, weight) for each pixel of each triangle of an output.
template <typename Visit>
void for_each_tap(const Axis& axis, int output, Visit visit) {
  for (int i = 0; i < axis.cell; ++i) {
    const Triangle triangle{axis, axis.first_pixel + output * axis.cell + i};
    // Alone, a triangle is normalised along with the sums.
    double total = axis.cell == 1 ? 1 : 0;
    if (axis.cell != 1) triangle.for_each_pixel([&](int, int weight) { total += weight; });
    triangle.for_each_pixel([&](int sample, int weight) { visit(sample, weight / total); });
  }
}

/// Sets `count` and the firsts, margins and all.
void place_taps(const Axis& axis, TapTable& table) {
  std::int32_t* const firsts = &table.firsts[Taps::kMargin];
  int lowest = INT32_MAX;
  int samples = 0;
  // Backwards, as the two fields' samples can make an output begin before the one ahead of it.
  for (int output = axis.outputs() - 1; output >= 0; --output) {
    int end = 0;
    for_each_tap(axis, output, [&](int sample, double /*weight*/) {
      lowest = std::min(lowest, sample);
      end = std::max(end, sample + 1);
      table.count = std::max(table.count, end - lowest);
      samples = std::max(samples, end);
    });
    firsts[output] = lowest;
  }
  for (int i = -Taps::kMargin; i < table.pitch() - Taps::kMargin; ++i)
    firsts[i] = std::min(firsts[std::clamp(i, 0, axis.outputs() - 1)], samples - table.count);
}

}  // namespace

TapTable triangle_filter(const Axis& axis) {
  TapTable table;
  table.firsts.resize(divide_up(axis.outputs(), Taps::kMargin) * Taps::kMargin + 2 * Taps::kMargin);
  place_taps(axis, table);
  table.weights.resize(table.firsts.size() * table.count);

  std::vector<double> sums(table.count);
  for (int output = 0; output < axis.outputs(); ++output) {
    std::ranges::fill(sums, 0);
    for_each_tap(axis, output,
                 [&](int sample, double weight) { sums[sample - table.begin(output)] += weight; });
    // Rounding the running sums, not the weights, leaves their total exactly 1.
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    double before = 0;
    for (int tap = 0; tap < table.count; ++tap) {
      const double share = std::nearbyint(sums[tap] / sums.back() * 0x1p24) * 0x1p-24;
      table.weights[tap * table.pitch() + Taps::kMargin + output] =
          static_cast<float>(share - before);
      before = share;
    }
  }
  return table;
}

}  // namespace cudaops
