// Scaling, by a warp, for its threads' tiles. The warp filters the source columns that it needs
// down to its two rows, in shared memory; then each thread filters across them. All threads of a
// warp must call together.
#pragma once

#include "cuda/layout_for.cuh"
#include "cuda/taps.cuh"

namespace cudaops::cuda {

/// Place `index` of this warp's shared memory, which holds kSize values for both rows.
template <int kSize>
CUDAOPS_FORMULA float2& staged(int index) {
  // Threads read at strides that are mostly powers of two, so every 17th place is left empty.
  __shared__ float2 places[kBlockRows][kSize + kSize / 16];
  return places[threadIdx.y][index + (index >> 4)];
}

/// What a thread wants, in the scaled image's coordinates.
struct Wanted {
  int x;
  unsigned columns;
  int y[2];  ///< The same for the whole warp.

  CUDAOPS_FORMULA static Wanted of(const GeneralTile& part, const Layer& layer) {
    const Rect& area = layer.area;
    const auto row = [&](int y) { return min(max(y, area.top), area.bottom - 1) - layer.y; };
    return {part.x - layer.x, part.columns[0] | part.columns[1], {row(part.y[0]), row(part.y[1])}};
  }
};

/// The source rows that either of a warp's two rows takes. Each is read once, and has a weight of 0
/// where it is no tap.
class RowTaps {
 public:
  CUDAOPS_FORMULA RowTaps(const Taps& taps, const Wanted& wanted)
      : taps_(taps.from(wanted.y[0])), gap_(wanted.y[1] - wanted.y[0]) {
    first_ = __ldg(taps_.firsts);
    const int lag = __ldg(taps_.firsts + gap_) - first_;
    lag_ = min(lag, taps.count);
    skipped_ = lag - lag_;
  }

  CUDAOPS_FORMULA int count() const { return taps_.count + lag_; }
  CUDAOPS_FORMULA int row(int i) const { return first_ + i + (i >= lag_ ? skipped_ : 0); }

  /// Adds up the kValues values of values_of(load(row), values), with weights times `gain`.
  template <int kValues, typename Load, typename ValuesOf>
  CUDAOPS_FORMULA void filter(float2 (&sums)[kValues], float gain, Load load,
                              ValuesOf values_of) const {
    // Each thread fetches the weights of one row.
    constexpr int kRound = kWarp / kRowsInFlight * kRowsInFlight;
#pragma unroll 1
    for (int begin = 0; begin < count(); begin += kRound) {
      const int own = begin + static_cast<int>(threadIdx.x);
      const float upper = weight(0, own) * gain;
      const float lower = weight(gap_, own - lag_) * gain;
#pragma unroll 1
      for (int first = 0; first < min(count() - begin, kRound); first += kRowsInFlight) {
        decltype(load(0)) rows[kRowsInFlight];
        CUDAOPS_UNROLL
        for (int i = 0; i < kRowsInFlight; ++i)
          rows[i] = load(row(min(begin + first + i, count() - 1)));
        CUDAOPS_UNROLL
        for (int i = 0; i < kRowsInFlight; ++i) {
          const float2 weights{__shfl_sync(kWholeWarp, upper, first + i),
                               __shfl_sync(kWholeWarp, lower, first + i)};
          float values[kValues];
          values_of(rows[i], values);
          CUDAOPS_UNROLL
          for (int v = 0; v < kValues; ++v) {
            sums[v] = {MulAdd(values[v], weights.x, sums[v].x),
                       MulAdd(values[v], weights.y, sums[v].y)};
          }
        }
      }
    }
  }

  /// Has the bytes [begin, end) of each row fetched at once, not as each is reached.
  CUDAOPS_FORMULA void prefetch_rows(const Plane& plane, int begin, int end) const {
    const int byte = begin + 128 * static_cast<int>(threadIdx.x);
#pragma unroll 1
    for (int i = 0; i < count() && byte < end; ++i) prefetch(address_in(plane, row(i), byte));
  }

 private:
  CUDAOPS_FORMULA float weight(int output, int tap) const {
    return static_cast<unsigned>(tap) < static_cast<unsigned>(taps_.count)
               ? __ldg(weight_at(taps_.weights_of(0) + output, tap, taps_.pitch))
               : 0;
  }

  Taps taps_;
  int gap_;  ///< From the upper output to the lower.
  int first_;
  int lag_;  ///< The rows before the lower output's first tap.
  int skipped_;
};

/// A thread's taps across, and the source columns [begin, end) that its warp takes.
class ColumnTaps {
 public:
  int begin;
  int end;

  CUDAOPS_FORMULA ColumnTaps(const Taps& taps, const Wanted& wanted)
      : taps_(taps.from(wanted.x)), is_wanted_(wanted.columns != 0) {
    Entries table{};
    if (is_wanted_) table.load_all(taps_.firsts);
    int lowest = INT32_MAX;
    int highest = 0;
    CUDAOPS_UNROLL
    for (int i = 0; i < kTileWidth; ++i) {
      firsts_[i] = static_cast<int>(table.words[i]);
      if ((wanted.columns >> i & 1) == 0) continue;
      lowest = min(lowest, firsts_[i]);
      highest = firsts_[i];
    }
    const unsigned wanting = __ballot_sync(kWholeWarp, is_wanted_);
    begin = __shfl_sync(kWholeWarp, lowest, __ffs(wanting) - 1);
    end = __shfl_sync(kWholeWarp, highest, kWarp - 1 - __clz(wanting)) + taps.count;
    if (wanting == 0) begin = end = 0;
  }

  /// fill(begin, end) stages up to `most` columns from a multiple of kUnit, and at(value, column)
  /// reads one, counted from there.
  template <int kUnit, int kValues, typename Fill, typename At>
  CUDAOPS_FORMULA void filter(float2 (&sums)[kTileWidth][kValues], int most, Fill fill,
                              At at) const {
#pragma unroll 1
    for (int first = begin & -kUnit; first < end; first += most) {
      const int count = min(most, end - first);
      fill(first, first + count);
      __syncwarp();
      const int stop = is_wanted_ ? min(taps_.count, first + count - firsts_[0]) : 0;
#pragma unroll 1
      for (int tap = max(first - firsts_[kTileWidth - 1], 0); tap < stop; ++tap) {
        Entries weights;
        weights.load_all(weight_at(taps_.weights_of(0), tap, taps_.pitch));
        CUDAOPS_UNROLL
        for (int i = 0; i < kTileWidth; ++i) {
          const int column = firsts_[i] + tap - first;
          if (static_cast<unsigned>(column) >= static_cast<unsigned>(count)) continue;
          const float weight = As<float>(weights.words[i]);
          CUDAOPS_UNROLL
          for (int v = 0; v < kValues; ++v) {
            const float2 value = at(v, column);
            sums[i][v] = {MulAdd(value.x, weight, sums[i][v].x),
                          MulAdd(value.y, weight, sums[i][v].y)};
          }
        }
      }
      __syncwarp();
    }
  }

 private:
  using Entries = RowPiece<kTileWidth, 4>;

  Taps taps_;
  bool is_wanted_;
  int firsts_[kTileWidth];
};

CUDAOPS_FORMULA float of_row(float2 pair, int row) { return row == 0 ? pair.x : pair.y; }

}  // namespace cudaops::cuda
