// The tables that a GPU reads hold the same weights as the CPU's.
#include <map>

#include "base/render/filter_taps.h"
#include "support/test.h"

namespace {

using namespace cudaops;

/// By output, and then by sample.
using Weights = std::map<std::pair<int, int>, float>;

Taps taps_of(const TapTable& table) {
  return {&table.words[Taps::kMargin], table.count, table.pitch};
}

Weights plain_weights(const Axis& axis) {
  const TapTable table = make_tap_table({{axis}});
  const Taps taps = taps_of(table);
  Weights weights;
  for (int output = 0; output < axis.outputs(); ++output) {
    for (int tap = 0; tap < taps.count; ++tap) {
      if (const float weight = taps.weights_of(tap)[output]; weight != 0)
        weights[{output, taps.firsts[output] + tap}] = weight;
    }
  }
  return weights;
}

template <int kOutputs, int kSamples>
void check_runs(const Axis& axis, int offset, bool is_aligned, bool has_fields) {
  const TapTable table =
      make_tap_table({{axis}, 1, {kOutputs, kSamples, offset, is_aligned, has_fields}});
  const Taps taps = taps_of(table);
  Weights weights;
  for (int output = 0; output < axis.outputs(); ++output) {
    const int pixel = output + offset;
    const int tile = has_fields ? chroma_row_of(pixel, true) : pixel / kOutputs;
    const int place = has_fields ? pixel / 2 % 2 : pixel % kOutputs;
    int last = -1;
    int next = 0;
    for (int i = 0; i < taps.count; ++i) {
      const int index = kOutputs == kTileWidth ? i * taps.pitch + tile : tile * taps.pitch + i;
      const auto& run = taps.runs<kOutputs, kSamples>()[index];
      EXPECT(run.first >= 0 && run.first < axis.origin + axis.from);
      EXPECT(!is_aligned || run.first % kSamples == 0);
      EXPECT(i == 0 || run.first == next);
      next = run.next;
      for (int s = 0; s < kSamples; ++s) {
        if (run.weights[s][place] == 0) continue;
        EXPECT(run.first + s > last);
        last = run.first + s;
        weights[{output, last}] = run.weights[s][place];
      }
    }
  }
  EXPECT(weights == plain_weights(axis));
}

TEST(runs_hold_each_tap_once_and_in_rising_order) {
  for (int seed = 0; seed < test::rounds(300); ++seed) {
    test::Random random(seed);
    const Axis axis{static_cast<ScaleMethod>(random.between(0, kScaleFilters.size() - 1)),
                    random.between(0, 5), random.between(1, 200), random.between(1, 60)};
    const int offset = random.between(0, 3);
    check_runs<kTileWidth, Scaling::kLumaRun>(axis, offset, true, false);
    check_runs<kTileWidth, Scaling::kOtherRun>(axis, offset, random.one_in(2), false);
    check_runs<2, 1>(axis, offset, false, random.one_in(2));
  }
}

TEST(samples_between_the_taps_of_a_steep_shrink_are_left_out) {
  const Axis axis{ScaleMethod::kBilinear, 0, 16384, 8};
  EXPECT_EQ(make_tap_table({{axis}, 1, {kTileWidth, Scaling::kOtherRun}}).count, 4);
}

}  // namespace
