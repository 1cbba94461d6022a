// Scaling, by a warp, for its threads' tiles of 4x2 pixels. The warp filters the source columns
// that it needs down to its two rows, in shared memory; then each thread filters across them.
#pragma once

#include "cuda/any_format.cuh"
#include "cuda/taps.cuh"

namespace cudaops::cuda {

using FilterTile = Tile<kFilterTileWidth, 2>;

/// A warp's shared memory: kValues values of each of kColumns source columns, for both rows.
template <int kValues, int kColumns>
struct Stage {
  // Threads read at strides that are mostly powers of two, so every 17th place is left empty.
  static constexpr int kPitch = kColumns + kColumns / 16;
  static constexpr int kSize = kValues * kPitch;
  static_assert(kColumns % 16 == 0 && kColumns > 2 * Scaling::kMostTapsAcross + 2 * 16);

  float2* places;

  CUDAOPS_FORMULA float2& at(int value, int column) const {
    return places[value * kPitch + column + (column >> 4)];
  }
};

/// These hold all the columns of a warp up to a shrink of 4, and up to 1. More take several rounds.
template <int kValues>
using CodeStage = Stage<kValues, 544 / kValues>;
template <int kValues>
using PixelStage = Stage<kValues, 144>;

/// This warp's part of the block's shared memory.
template <int kSize>
CUDAOPS_FORMULA float2* stage_memory() {
  __shared__ float2 places[kBlockRows][kSize];
  return places[threadIdx.y];
}

/// What a thread wants, in the scaled image's coordinates.
struct Wanted {
  int x;
  unsigned columns;
  int y[2];  ///< The same for the whole warp.

  /// The pixels of a tile that lie in `area`, for an image whose corner is at (left, top).
  CUDAOPS_FORMULA static Wanted of(const FilterTile& part, const Rect& area, int left, int top) {
    const auto row = [&](int y) { return min(max(y, area.top), area.bottom - 1) - top; };
    return {part.x - left, part.columns[0] | part.columns[1], {row(part.y[0]), row(part.y[1])}};
  }
};

/// A tile's results: each value of each column, for both rows.
template <int kValues>
struct alignas(16) TileSums {
  float2 of[kValues][kFilterTileWidth];

  CUDAOPS_FORMULA float at(int value, int row, int column) const {
    return row == 0 ? of[value][column].x : of[value][column].y;
  }

  template <int kColumns>
  CUDAOPS_FORMULA void add(int column, Stage<kValues, kColumns> stage, int staged,
                           std::uint32_t weight_bits) {
    const float weight = As<float>(weight_bits);
    CUDAOPS_UNROLL
    for (int v = 0; v < kValues; ++v) {
      const float2 tap = stage.at(v, staged);
      float2& sum = of[v][column];
      sum = {MulAdd(tap.x, weight, sum.x), MulAdd(tap.y, weight, sum.y)};
    }
  }
};

CUDAOPS_FORMULA float& of_row(float2& pair, int row) { return row == 0 ? pair.x : pair.y; }

/// fill(begin, end) stages source columns, from a multiple of kUnit.
template <int kUnit, int kValues, int kColumns, typename Fill>
CUDAOPS_FORMULA TileSums<kValues> filter_across(const Taps taps, const Wanted& wanted,
                                                Stage<kValues, kColumns> stage, Fill fill) {
  using Entries = RowPiece<kFilterTileWidth, 4>;
  Entries table{};
  if (wanted.columns != 0) table.load_all(taps.firsts + wanted.x);
  int lowest = INT32_MAX;
  int highest = 0;
  CUDAOPS_UNROLL
  for (int i = 0; i < kFilterTileWidth; ++i) {
    if ((wanted.columns >> i & 1) == 0) continue;
    lowest = min(lowest, static_cast<int>(table.words[i]));
    highest = static_cast<int>(table.words[i]);
  }

  unsigned pending = __ballot_sync(kWholeWarp, wanted.columns != 0);
  if (pending == 0) return {};
  // Between rounds, results wait in local memory, which leaves their registers to `fill`. An index
  // that the compiler cannot know keeps them there.
  TileSums<kValues> parked[2];
#pragma unroll 1
  for (int turn = 0;; ++turn) {
    const int begin = __shfl_sync(kWholeWarp, lowest, __ffs(pending) - 1) & -kUnit;
    const bool served =
        (pending >> threadIdx.x & 1) != 0 && highest + taps.count - begin <= kColumns;
    const unsigned round = __ballot_sync(kWholeWarp, served);
    fill(begin, __shfl_sync(kWholeWarp, highest, kWarp - 1 - __clz(round)) + taps.count);
    __syncwarp();
    TileSums<kValues> sums{};
    if (turn != 0) sums = parked[turn & 1];
    if (served) {
      int firsts[kFilterTileWidth];
      CUDAOPS_UNROLL
      for (int i = 0; i < kFilterTileWidth; ++i)
        firsts[i] = min(max(static_cast<int>(table.words[i]), lowest), highest) - begin;
      const float* const first_weights = taps.weights + wanted.x;
      Entries next;
      next.load_all(first_weights);
#pragma unroll 1
      for (int tap = 0; tap < taps.count; ++tap) {
        const Entries weights = next;
        if (tap + 1 < taps.count) next.load_all(weight_at(first_weights, tap + 1, taps.pitch));
        CUDAOPS_UNROLL
        for (int i = 0; i < kFilterTileWidth; ++i)
          sums.add(i, stage, firsts[i] + tap, weights.words[i]);
      }
    }
    __syncwarp();
    pending &= ~round;
    if (pending == 0) return sums;
    parked[~turn & 1] = sums;
  }
}

/// The columns that a warp must stage for two taps across, as enlarging has, and each thread's.
struct TwoTapsAcross {
  using Entries = RowPiece<kFilterTileWidth, 4>;

  Entries firsts{};
  Entries weights[2] = {};
  int begin;
  int end;

  CUDAOPS_FORMULA TwoTapsAcross(const Scaling& scaling, const Wanted& wanted) {
    const unsigned wanting = __ballot_sync(kWholeWarp, wanted.columns != 0);
    const Taps& taps = scaling.across;
    if (wanted.columns != 0) {
      firsts.load_all(taps.firsts + wanted.x);
      weights[0].load_all(taps.weights + wanted.x);
      weights[1].load_all(taps.weights_of(1) + wanted.x);
    }
    // Columns that are not wanted may have taps that cannot be read.
    const auto first_of = [&](int thread, int column) {
      return static_cast<int>(__shfl_sync(kWholeWarp, firsts.words[column], thread));
    };
    begin = max(first_of(__ffs(wanting) - 1, 0), scaling.source_area.left);
    end = min(first_of(kWarp - 1 - __clz(wanting), kFilterTileWidth - 1) + 2,
              scaling.source_area.right);
    if (wanting == 0) end = begin;
  }

  template <int kValues, int kColumns>
  CUDAOPS_FORMULA TileSums<kValues> filter(Stage<kValues, kColumns> stage) const {
    TileSums<kValues> sums{};
    CUDAOPS_UNROLL
    for (int i = 0; i < kFilterTileWidth; ++i) {
      const int first = max(min(static_cast<int>(firsts.words[i]), end - 2) - begin, 0);
      CUDAOPS_UNROLL
      for (int tap = 0; tap < 2; ++tap) sums.add(i, stage, first + tap, weights[tap].words[i]);
    }
    return sums;
  }
};

/// The taps of a warp's two rows.
struct RowTaps {
  int count;
  int pitch;
  int first[2];
  const float* weights[2];

  CUDAOPS_FORMULA RowTaps(const Taps& taps, const Wanted& wanted)
      : count(taps.count),
        pitch(taps.pitch),
        first{__ldg(taps.firsts + wanted.y[0]), __ldg(taps.firsts + wanted.y[1])},
        weights{taps.weights + wanted.y[0], taps.weights + wanted.y[1]} {}

  CUDAOPS_FORMULA float weight(int row, int tap) const {
    return __ldg(weight_at(weights[row], tap, pitch));
  }
};

}  // namespace cudaops::cuda
