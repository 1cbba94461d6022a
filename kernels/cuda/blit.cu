// Blits. A warp filters source columns down to its rows, in shared memory; then each
// thread filters across them for one column at a time.
#include "cuda/params.h"
#include "cuda/prologue.cuh"
#include "cuda/taps.cuh"
#include "cuda/tuning.h"

namespace cudaops::cuda {
namespace {

/// The entry of another tap for the same output as `first`.
CUDAOPS_FORMULA const float* weight_at(const float* first, int tap, int pitch) {
  auto* const bytes = reinterpret_cast<std::uint8_t*>(const_cast<float*>(first));
  return reinterpret_cast<const float*>(advance(bytes, tap, pitch * int{sizeof(float)}));
}

/// A warp's part of a blit.
struct BlitTile {
  const Blit& blit;
  int left;
  int columns;
  int top;
  int rows;  ///< Up to kBlitRows.
};

/// Bytes [begin, end) of each row, in units of T.
template <typename T>
CUDAOPS_FORMULA void copy_bytes(const Plane& to, const Plane& from, int begin, int end, int rows) {
#pragma unroll 1
  for (int x = begin + static_cast<int>(threadIdx.x * sizeof(T)); x < end; x += kWarp * sizeof(T)) {
    T units[kBlitRows];
    CUDAOPS_UNROLL
    for (int row = 0; row < kBlitRows; ++row)
      units[row] = *reinterpret_cast<const T*>(address_in(from, min(row, rows - 1), x));
    CUDAOPS_UNROLL
    for (int row = 0; row < kBlitRows; ++row) {
      if (row < rows) *reinterpret_cast<T*>(address_in(to, row, x)) = units[row];
    }
  }
}

CUDAOPS_FORMULA void copy(const BlitTile& tile) {
  const Blit& blit = tile.blit;
  const Plane from{address_in(blit.src, tile.top, tile.left), blit.src.stride};
  const Plane to{address_in(blit.dst, tile.top, tile.left), blit.dst.stride};
  const int bytes = tile.columns;
  const bool line_up = ((to.data - from.data) | to.stride | from.stride) % 16 == 0;
  const auto to_aligned = static_cast<int>(-reinterpret_cast<std::uintptr_t>(to.data) % 16);
  const int begin = line_up ? min(to_aligned, bytes) : bytes;
  const int end = begin + ((bytes - begin) & -16);
  copy_bytes<uint4>(to, from, begin, end, tile.rows);
  copy_bytes<std::uint8_t>(to, from, 0, begin, tile.rows);
  copy_bytes<std::uint8_t>(to, from, end, bytes, tile.rows);
}

/// All rows of a source column. A place is left empty after each run, which spreads the banks.
CUDAOPS_FORMULA float4& staged(int column) {
  __shared__ float4 places[kBlockRows][kWarp * (kBlitRun + 1)];
  return places[threadIdx.y][column + (column >> 3)];
}

template <int kBytes>
struct BlitFilter {
  static_assert(kBlitRows == 4 && kBlitRun == 8 &&
                BlitWindow::kSamples + kBlitRun <= kWarp * kBlitRun);
  using Piece = RowPiece<kBlitRun, kBytes>;

  const BlitTile& tile;
  const Sample& target;
  const Blit& blit = tile.blit;
  const Sample& sample = blit.sample;
  const int lane = static_cast<int>(threadIdx.x);
  const int begin = blit.begin_of(tile.left) & -kBlitRun;

  CUDAOPS_FORMULA void down() const {
    const int x = begin + lane * kBlitRun;
    if (x >= blit.end_of(tile.left + tile.columns - 1)) return;
    const unsigned valid = bits_between(blit.src_begin - x, blit.src_end - x, kBlitRun);
    if (valid == low_bits(kBlitRun) && blit.src.is_aligned_to(Piece::kBytes)) {
      add_rows<kBytes == 1 ? 2 : 1>(
          x, [](Piece& piece, const std::uint8_t* from) { piece.load_whole(from); });
    } else {
      add_rows<1>(
          x, [=](Piece& piece, const std::uint8_t* from) { piece.gather(from, kBytes, valid); });
    }
  }

  template <int kTogether, typename Load>
  CUDAOPS_FORMULA void add_rows(int x, Load load) const {
    const unsigned kept = kBytes == 1 ? ~0U : (sample.max_code() << sample.shift) * 0x10001U;
    std::uint8_t* firsts[kBlitRows];
    CUDAOPS_UNROLL
    for (int row = 0; row < kBlitRows; ++row) {
      const int y = tile.top + min(row, tile.rows - 1);
      firsts[row] = address_in(blit.src, __ldg(blit.down.firsts + y), x * kBytes);
    }
    float sums[kBlitRun][kBlitRows] = {};
    int tap = 0;
    in_batches<kTogether>(blit.down.count, [&](auto taps) {
      Piece pieces[taps * kBlitRows];
      float weights[taps * kBlitRows];
      CUDAOPS_UNROLL
      for (int i = 0; i < taps * kBlitRows; ++i) {
        const int own = tap + i / kBlitRows;
        load(pieces[i], advance(firsts[i % kBlitRows], own, static_cast<int>(blit.src.stride)));
        weights[i] = __ldg(weight_at(blit.down.weights_of(0) + tile.top, own, blit.down.pitch) +
                           i % kBlitRows);
      }
      CUDAOPS_UNROLL
      for (int i = 0; i < taps * kBlitRows; ++i) {
        CUDAOPS_UNROLL
        for (int s = 0; s < kBlitRun; ++s) {
          const std::uint32_t word = pieces[i].words[s * kBytes / 4] & kept;
          float& sum = sums[s][i % kBlitRows];
          sum = MulAdd(tiny_code<kBytes>(word, s * kBytes % 4), weights[i] * kTinyCodeGain, sum);
        }
      }
      tap += taps;
    });
    float4* const first = &staged(lane * kBlitRun);
    CUDAOPS_UNROLL
    for (int i = 0; i < kBlitRun; ++i) first[i] = {sums[i][0], sums[i][1], sums[i][2], sums[i][3]};
  }

  template <typename Stored>
  CUDAOPS_FORMULA void across() const {
    std::uint8_t* const first = address_in(blit.dst, tile.top, 0);
    const float gain = blit.gain * tiny_code_unit(sample);
#pragma unroll 1
    for (int x = tile.left + lane; x < tile.left + tile.columns; x += kWarp) {
      int column = blit.first_tap(x) - begin;
      const int step = blit.tap_step(x);
      const float* weight = blit.across.weights_of(0) + x;
      float sums[kBlitRows] = {};
      in_batches<4>(blit.across.count, [&](auto taps) {
        float weights[taps];
        CUDAOPS_UNROLL
        for (int i = 0; i < taps; ++i, weight += blit.across.pitch) weights[i] = __ldg(weight);
        CUDAOPS_UNROLL
        for (int i = 0; i < taps; ++i, column += step) {
          const float4 values = staged(column);
          sums[0] = MulAdd(values.x, weights[i], sums[0]);
          sums[1] = MulAdd(values.y, weights[i], sums[1]);
          sums[2] = MulAdd(values.z, weights[i], sums[2]);
          sums[3] = MulAdd(values.w, weights[i], sums[3]);
        }
      });
      std::uint8_t* to = first + x * blit.dst_step * static_cast<int>(sizeof(Stored));
      CUDAOPS_UNROLL
      for (int row = 0; row < kBlitRows; ++row, to += blit.dst.stride) {
        const int code = nearest_code(MulAdd(sums[row], gain, blit.lift), target);
        if (row < tile.rows)
          *reinterpret_cast<Stored*>(to) = sizeof(Stored) == 1 ? code : code << target.shift;
      }
    }
  }

  CUDAOPS_FORMULA void run() const {
    down();
    __syncwarp();
    target.bytes == 1 ? across<std::uint8_t>() : across<std::uint16_t>();
  }
};

}  // namespace

extern "C" __global__ void __launch_bounds__(kBlockThreads, kBlitBlocksPerProcessor)
    blit_planes(const __grid_constant__ BlitBatch batch) {
  const auto block = static_cast<int>(blockIdx.x);
  int index = 0;
  CUDAOPS_UNROLL
  for (int step = BlitBatch::kCapacity / 2; step > 0; step /= 2) {
    if (batch.first_blocks[index + step] <= block) index += step;
  }
  const Blit& blit = batch.blits[index];
  const BlitBatch::Tiling tiling = batch.tilings[index];
  const unsigned place = block - batch.first_blocks[index];
  const auto left = static_cast<int>(place % tiling.in_row) * tiling.columns;
  const auto top = static_cast<int>(place / tiling.in_row * kBlockRows + threadIdx.y) * kBlitRows;
  const BlitTile tile{blit, left, min(tiling.columns, blit.columns - left), top,
                      min(kBlitRows, blit.rows - top)};
  await_previous_kernel();
  if (tile.rows <= 0) return;
  if (blit.is_copy()) return copy(tile);
  blit.sample.bytes == 1 ? BlitFilter<1>{tile, batch.sample}.run()
                         : BlitFilter<2>{tile, batch.sample}.run();
}

}  // namespace cudaops::cuda
