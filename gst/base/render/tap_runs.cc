#include "base/render/tap_runs.h"

#include <bit>

namespace cudaops {
namespace {

struct TileTap {
  int sample;
  int place;  ///< Of its output, in the tile.
  float weight;
  int run = 0;
  int first = 0;  ///< Of that run.
};

/// Appends a tile's taps, each with the run that holds it.
void add_tile(const Taps& taps, int outputs, const TapTiles& tiles, int tile,
              std::vector<TileTap>& all) {
  const std::size_t before = all.size();
  for (int place = 0; place < tiles.outputs; ++place) {
    const int pixel =
        tiles.has_fields ? upper_row_of(tile, true) + 2 * place : tile * tiles.outputs + place;
    const int output = pixel - tiles.offset;
    for (int tap = 0; tap < taps.count && output >= 0 && output < outputs; ++tap) {
      const float weight = taps.weights_of(tap)[output];
      if (weight != 0) all.push_back({taps.firsts[output] + tap, place, weight});
    }
  }
  const auto own = std::span(all).subspan(before);
  std::ranges::sort(own, {}, &TileTap::sample);
  int run = -1;
  int first = -tiles.samples;
  for (TileTap& tap : own) {
    if (tap.sample >= first + tiles.samples) {
      ++run;
      first = tiles.is_aligned ? tap.sample & -tiles.samples : tap.sample;
    }
    tap.run = run;
    tap.first = first;
  }
}

}  // namespace

TapTable cut_into_runs(const Taps& taps, int outputs, const TapTiles& tiles) {
  const int count = divide_up(tiles.offset + outputs, 4) * 4 / tiles.outputs;
  std::vector<TileTap> all;
  all.reserve(static_cast<std::size_t>(outputs) * taps.count);
  std::vector<std::size_t> starts{0};
  for (int tile = 0; tile < count; ++tile) {
    add_tile(taps, outputs, tiles, tile, all);
    starts.push_back(all.size());
  }

  const bool is_across = tiles.outputs == kTileWidth;
  const int weights = tiles.outputs * tiles.samples;
  const std::size_t run_words = divide_up(weights + 2, 4) * std::size_t{4};
  TapTable table{.count = std::ranges::max(all, {}, &TileTap::run).run + 1};
  const int runs = table.count;
  table.pitch = is_across ? count : runs;
  table.words.resize(Taps::kMargin + run_words * runs * count);
  for (int tile = 0; tile < count; ++tile) {
    const auto words_of = [&](int run) {
      const int index = is_across ? run * count + tile : tile * runs + run;
      return &table.words[Taps::kMargin + run_words * index];
    };
    const auto own = std::span(all).subspan(starts[tile], starts[tile + 1] - starts[tile]);
    if (own.empty()) continue;
    for (int run = own.back().run + 1; run < runs; ++run) words_of(run)[weights] = own.back().first;
    for (const TileTap& tap : own) {
      std::int32_t* const words = words_of(tap.run);
      words[(tap.sample - tap.first) * tiles.outputs + tap.place] =
          std::bit_cast<std::int32_t>(tap.weight);
      words[weights] = tap.first;
    }
    for (int run = 1; run < runs; ++run) words_of(run - 1)[weights + 1] = words_of(run)[weights];
  }
  return table;
}

}  // namespace cudaops
