// Scaling a tile. Each run of source columns is filtered down to its two rows, and added to its
// columns. Neighbouring tiles read some samples twice, which costs less than sharing them.
#pragma once

#include "cuda/layout_for.cuh"
#include "cuda/taps.cuh"

namespace cudaops::cuda {

/// A value for the upper row, and one for the lower.
CUDAOPS_FORMULA float of_row(float2 pair, int row) { return row == 0 ? pair.x : pair.y; }

/// A thread makes kWidth columns. If that is 1, it takes turns at the runs with the others of its
/// tile, and the whole warp must filter together.
template <int kWidth>
class TileFilter {
 public:
  CUDAOPS_FORMULA TileFilter(const Taps& across, const Taps& down, const Layer& layer,
                             const Tile<kWidth, 2>& tile)
      : across_(across),
        column_((tile.x - (layer.x & -4)) / unsigned{kTileWidth}),
        rows_(down.runs<2, 1>() + ((tile.y[0] - (layer.y & -4) + 1) >> 1) * down.pitch),
        row_count_(down.count) {}

  /// filter_down(x, columns) adds to the values of each of the kSamples columns from x.
  template <int kSamples, int kValues, typename FilterDown>
  CUDAOPS_FORMULA void across(float2 (&sums)[kWidth][kValues], FilterDown filter_down) const {
    using Weights = RowPiece<kWidth, 4>;
    const auto* run = across_.template runs<kTileWidth, kSamples>() + column_;
    const int member = static_cast<int>(threadIdx.x % kTeam);
    const auto weights_of = [&](int s) {
      Weights weights;
      const auto* from = reinterpret_cast<const std::uint8_t*>(&run->weights[s][member]);
      __builtin_assume(__isGlobal(from));
      weights.load_whole(from);
      return weights;
    };
    int left = across_.count;
    int x = kTeam == 1 ? __ldg(&run->first) : 0;
#pragma unroll 1
    do {
      if (kTeam > 1) x = __ldg(&run[min(member, left - 1) * across_.pitch].first);
      // They arrive while the columns are filtered.
      Weights weights[kSamples];
      CUDAOPS_UNROLL
      for (int s = 0; s < kSamples; ++s) weights[s] = weights_of(s);
      float2 columns[kSamples * kValues] = {};
      filter_down(x, columns);
      x = __ldg(&run->next);
      CUDAOPS_UNROLL
      for (int owner = 0; owner < kTeam; ++owner) {
        if (owner > 0 && left == 0) break;
        CUDAOPS_UNROLL
        for (int s = 0; s < kSamples; ++s)
          add(owner == 0 ? weights[s] : weights_of(s), &columns[s * kValues], owner, sums);
        run += across_.pitch;
        --left;
      }
    } while (left > 0);
  }

  /// Adds up values_of(load(row), values), with weights times `gain`. Up to kMost rows are in
  /// flight.
  template <int kMost, int kValues, typename Load, typename ValuesOf>
  CUDAOPS_FORMULA void down(float2 (&sums)[kValues], float gain, Load load,
                            ValuesOf values_of) const {
    const auto* next = reinterpret_cast<const float4*>(rows_);
    in_batches<kMost>(row_count_, [&](auto count) {
      float4 runs[count];
      decltype(load(0)) rows[count];
      CUDAOPS_UNROLL
      for (int i = 0; i < count; ++i) runs[i] = __ldg(next++);
      CUDAOPS_UNROLL
      for (int i = 0; i < count; ++i) rows[i] = load(As<int>(runs[i].z));
      CUDAOPS_UNROLL
      for (int i = 0; i < count; ++i) {
        float values[kValues];
        values_of(rows[i], values);
        CUDAOPS_UNROLL
        for (int v = 0; v < kValues; ++v) {
          sums[v] = {MulAdd(values[v], runs[i].x * gain, sums[v].x),
                     MulAdd(values[v], runs[i].y * gain, sums[v].y)};
        }
      }
    });
  }

 private:
  static constexpr int kTeam = kTileWidth / kWidth;

  template <int kValues>
  CUDAOPS_FORMULA static void add(RowPiece<kWidth, 4> weights, const float2* column, int owner,
                                  float2 (&sums)[kWidth][kValues]) {
    CUDAOPS_UNROLL
    for (int v = 0; v < kValues; ++v) {
      float2 value = column[v];
      if constexpr (kTeam > 1) {
        const int lane = (static_cast<int>(threadIdx.x) & -kTeam) + owner;
        value = {__shfl_sync(kWholeWarp, value.x, lane), __shfl_sync(kWholeWarp, value.y, lane)};
      }
      CUDAOPS_UNROLL
      for (int i = 0; i < kWidth; ++i) {
        const float weight = As<float>(weights.words[i]);
        sums[i][v] = {MulAdd(value.x, weight, sums[i][v].x), MulAdd(value.y, weight, sums[i][v].y)};
      }
    }
  }

  const Taps across_;
  unsigned column_;
  const TapRun<2, 1>* rows_;
  int row_count_;
};

}  // namespace cudaops::cuda
