#include "base/render/filter_taps.h"

#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/render/tap_runs.h"

namespace cudaops {
namespace {

double box(double x) { return x > -0.5 && x <= 0.5 ? 1 : 0; }

double triangle(double x) { return std::max(1 - std::abs(x), 0.0); }

double catmull_rom(double x) {
  x = std::abs(x);
  if (x >= 2) return 0;
  return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((2.5 - 0.5 * x) * x - 4) * x + 2;
}

double lanczos(double x) {
  if (std::abs(x) >= 3 || x == std::round(x)) return x == 0 ? 1 : 0;
  const double angle = std::numbers::pi * x;
  return 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle);
}

constexpr auto kFilters = std::to_array<ScaleFilter>({
    {"nearest-neighbour", "The nearest pixel", box, 0.5, false, false},
    {"bilinear", "Two taps whatever the shrink, as OpenCV's", triangle, 1, false, false},
    {"bilinear2", "A triangle that widens with the shrink", triangle, 1, true, false},
    {"catrom", "Catmull-Rom's cubic, widened likewise", catmull_rom, 2, true, true},
    {"lanczos", "Lanczos with three lobes, widened likewise", lanczos, 3, true, true},
});

struct Tap {
  int sample;
  double weight;
};

/// Adds the taps of a point of the result, with weights that add up to 1. They are pixels where
/// samples are repeated. Positions count in 1 / (2 * to) of a source pixel, which makes them whole
/// numbers, so that a weight that should be zero is zero.
void add_taps_at(const Axis& axis, int half_pixels, int output, std::vector<Tap>& taps) {
  const ScaleFilter& filter = filter_of(axis.method);
  const bool is_sited = axis.source_site != 0;
  const int cell = is_sited ? axis.source_cell : 1;
  const double spacing = 2.0 * cell * axis.to;
  const double stride = 2.0 * (is_sited ? axis.target_cell : 1) * axis.from;
  const int skip = axis.field < 0 ? 1 : 2;
  const double unit = skip * (filter.widens ? std::max(spacing, stride) : spacing);
  // From sample 0.
  const double centre =
      1.0 * half_pixels * axis.from + (2.0 * axis.origin - std::max(axis.source_site, 1)) * axis.to;
  const int lowest = axis.origin / cell;
  const int highest = (axis.origin + axis.from - 1) / cell;
  const auto sample_at = [&](double position) {
    return std::clamp(static_cast<int>(std::lround(position / spacing)), lowest, highest);
  };
  const auto is_in_field = [&](int k) { return skip == 1 || (k + output + axis.field) % 2 == 0; };

  const std::size_t before = taps.size();
  double total = 0;
  const int last = sample_at(centre + filter.radius * unit);
  for (int k = sample_at(centre - filter.radius * unit); k <= last; ++k) {
    const double weight = is_in_field(k) ? filter.weight((k * spacing - centre) / unit) : 0;
    if (weight != 0) taps.push_back({k, weight});
    total += weight;
  }
  // Past a field's last row, the filter may have little or nothing to take.
  if (total < 1.0 / 16) {
    int k = sample_at(centre);
    if (!is_in_field(k)) k = k > lowest ? k - 1 : std::min(k + 1, highest);
    taps.resize(before);
    taps.push_back({k, total = 1});
  }
  for (Tap& tap : std::span(taps).subspan(before)) {
    tap.weight /= total;
    if (!is_sited)
      tap.sample =
          axis.has_fields ? chroma_row_of(tap.sample, true) : tap.sample / axis.source_cell;
  }
}

/// The taps of each output of an axis, and where each one's run of samples may begin.
struct AxisTaps {
  std::vector<Tap> taps;
  std::vector<std::size_t> starts{0};
  std::vector<int> firsts;
  int count = 0;
  int samples = 0;  ///< That the image is known to have.

  explicit AxisTaps(const Axis& axis)
      : firsts(axis.outputs()), samples(divide_up(axis.origin + axis.from, axis.source_cell)) {
    for (int output = 0; output < axis.outputs(); ++output) {
      const int pixel = axis.first_pixel + output * axis.target_cell;
      if (axis.source_site != 0) {
        add_taps_at(axis, 2 * pixel + axis.target_site, output, taps);
      } else {
        for (int x = pixel; x < std::min(pixel + axis.target_cell, axis.to); ++x)
          add_taps_at(axis, 2 * x + 1, output, taps);
      }
      starts.push_back(taps.size());
    }
    // Backwards, as two fields' samples can make an output begin before the one ahead of it.
    int lowest = INT32_MAX;
    for (int output = axis.outputs() - 1; output >= 0; --output) {
      const auto [first, last] = std::ranges::minmax(of(output), {}, &Tap::sample);
      firsts[output] = lowest = std::min(lowest, first.sample);
      count = std::max(count, last.sample + 1 - lowest);
      samples = std::max(samples, last.sample + 1);
    }
  }

  std::span<const Tap> of(int output) const {
    return std::span(taps).subspan(starts[output], starts[output + 1] - starts[output]);
  }
};

BlitWindow window_of(const Blit& blit) {
  std::vector<int> highest(blit.columns);
  int behind = 0;
  int ahead = 0;
  for (int x = 0, end = 0; x < blit.columns; ++x) {
    const int first = blit.first_tap(x);
    highest[x] = std::max(first, highest[std::max(x - 1, 0)]);
    end = std::max(end, first + (blit.across.count - 1) * blit.tap_step(x) + 1);
    behind = std::max(behind, highest[x] - first);
    ahead = std::max(ahead, end - first);
  }
  int outputs = 256;
  for (int x = 0; x < blit.columns; ++x) {
    const int limit = blit.first_tap(x) + BlitWindow::kSamples - behind - ahead;
    while (outputs > 0 && highest[std::min(x + outputs, blit.columns) - 1] > limit) --outputs;
    if (outputs == 0) return {};
  }
  return {static_cast<std::int16_t>(behind), static_cast<std::int16_t>(ahead),
          static_cast<std::int16_t>(outputs)};
}

}  // namespace

const std::span<const ScaleFilter> kScaleFilters = kFilters;

double Axis::radius() const {
  const ScaleFilter& filter = filter_of(method);
  const double unit = std::max<double>(filter.widens ? target_cell * shrink() : 0, source_cell);
  return filter.radius * unit * (field < 0 ? 1 : 2);
}

bool Axis::is_identity() const {
  const int first = origin + first_pixel;
  return from == to && source_cell == target_cell && source_site == target_site && !has_fields &&
         first % source_cell == 0 && (field < 0 || (first / source_cell + field) % 2 == 0);
}

TapTable make_tap_table(const TapLanes& lanes) {
  TapTable table;
  std::vector<AxisTaps> all;
  int groups = INT32_MAX;
  for (const TapLane& lane : std::span(lanes.lanes).first(lanes.count)) {
    table.count = std::max(table.count, all.emplace_back(lane.axis).count);
    groups = std::min(groups, lane.axis.outputs() / lane.repeats);
  }
  const int outputs = groups * lanes.count;
  table.pitch = (divide_up(outputs, Taps::kMargin) + 2) * Taps::kMargin;
  table.words.resize(static_cast<std::size_t>(table.pitch) * (table.count + 1));
  std::int32_t* const firsts = &table.words[Taps::kMargin];

  // Sums of such multiples are exact in floats, also where they pass 1.
  const double scale = filter_of(lanes.lanes[0].axis.method).has_negative_lobes ? 0x1p22 : 0x1p24;
  std::vector<double> sums(table.count);
  for (int x = 0; x < outputs; ++x) {
    const TapLane& lane = lanes.lanes[x % lanes.count];
    const AxisTaps& taps = all[x % lanes.count];
    const int output = x / lanes.count * lane.repeats + lane.repeat;
    const int first = std::min(taps.firsts[output], taps.samples - table.count);
    firsts[x] = (first * lane.step + lane.offset) | (lane.step - 1) << BlitWindow::kStepShift;
    std::ranges::fill(sums, 0);
    for (const Tap& tap : taps.of(output)) sums[tap.sample - first] += tap.weight;
    // Rounding the running sums, not the weights, leaves their total exactly 1.
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    double before = 0;
    for (int tap = 0; tap < table.count; ++tap) {
      const double share = std::nearbyint(sums[tap] / sums.back() * scale) / scale;
      firsts[std::ptrdiff_t{tap + 1} * table.pitch + x] =
          std::bit_cast<std::int32_t>(static_cast<float>(share - before));
      before = share;
    }
  }
  std::fill_n(firsts - Taps::kMargin, Taps::kMargin, firsts[0]);
  std::fill(firsts + outputs, firsts - Taps::kMargin + table.pitch, firsts[outputs - 1]);
  if (lanes.tiles.outputs != 0)
    return cut_into_runs({firsts, table.count, table.pitch}, outputs, lanes.tiles);
  table.window = window_of({.columns = outputs, .across = {firsts, table.count, table.pitch}});
  return table;
}

}  // namespace cudaops
