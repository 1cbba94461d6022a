// Filling patches. A warp filters source columns down to its rows, in shared memory; then each
// thread filters across them for one column at a time.
#include "cuda/params.h"
#include "cuda/prologue.cuh"
#include "cuda/taps.cuh"
#include "cuda/tuning.h"

namespace cudaops::cuda {
namespace {

/// A warp's part of a patch.
struct PatchTile {
  const Patch& patch;
  int left;
  int columns;
  int top;
  int rows;  ///< Up to kPatchRows.
};

/// Bytes [begin, end) of each row, in units of T.
template <typename T>
CUDAOPS_FORMULA void copy_bytes(const Plane& to, const Plane& from, int begin, int end, int rows) {
#pragma unroll 1
  for (int x = begin + static_cast<int>(threadIdx.x * sizeof(T)); x < end; x += kWarp * sizeof(T)) {
    T units[kPatchRows];
    CUDAOPS_UNROLL
    for (int row = 0; row < kPatchRows; ++row)
      units[row] = *reinterpret_cast<const T*>(address_in(from, min(row, rows - 1), x));
    CUDAOPS_UNROLL
    for (int row = 0; row < kPatchRows; ++row) {
      if (row < rows) *reinterpret_cast<T*>(address_in(to, row, x)) = units[row];
    }
  }
}

template <int kBytes>
CUDAOPS_FORMULA void copy(const PatchTile& tile) {
  const Patch& patch = tile.patch;
  const Plane from{address_in(patch.src, tile.top, tile.left * kBytes), patch.src.stride};
  const Plane to{address_in(patch.dst, tile.top, tile.left * kBytes), patch.dst.stride};
  const int bytes = tile.columns * kBytes;
  const bool line_up = ((to.data - from.data) | to.stride | from.stride) % 16 == 0;
  const auto to_aligned = static_cast<int>(-reinterpret_cast<std::uintptr_t>(to.data) % 16);
  const int begin = line_up ? min(to_aligned, bytes) : bytes;
  const int end = begin + ((bytes - begin) & -16);
  copy_bytes<uint4>(to, from, begin, end, tile.rows);
  copy_bytes<std::uint8_t>(to, from, 0, begin, tile.rows);
  copy_bytes<std::uint8_t>(to, from, end, bytes, tile.rows);
}

template <int kBytes>
struct TileFilter {
  static_assert(kPatchRows == 4 && kPatchRun == 8);
  using Piece = RowPiece<kPatchRun, kBytes>;

  const PatchTile& tile;
  const Sample& sample;
  const Patch& patch = tile.patch;
  const int lane = static_cast<int>(threadIdx.x);
  const int begin = patch.first_tap(tile.left) & -kPatchRun;

  /// All rows of a source column. A place is left empty after each run, which spreads the banks.
  CUDAOPS_FORMULA static float4& staged(int column) {
    __shared__ float4 places[kBlockRows][kWarp * (kPatchRun + 1)];
    return places[threadIdx.y][column + (column >> 3)];
  }

  CUDAOPS_FORMULA void down() const {
    const int x = begin + lane * kPatchRun;
    const int last_tap = (patch.across.count - 1) << patch.group_shift;
    if (x > patch.first_tap(tile.left + tile.columns - 1) + last_tap) return;
    const unsigned valid = bits_between(patch.src_begin - x, patch.src_end - x, kPatchRun);
    if (valid == low_bits(kPatchRun) && patch.src.is_aligned_to(Piece::kBytes)) {
      add_rows<2>(x, [](Piece& piece, const std::uint8_t* from) { piece.load_whole(from); });
    } else {
      add_rows<1>(
          x, [=](Piece& piece, const std::uint8_t* from) { piece.gather(from, kBytes, valid); });
    }
  }

  template <int kTogether, typename Load>
  CUDAOPS_FORMULA void add_rows(int x, Load load) const {
    const unsigned kept = (sample.max_code() << sample.shift) * 0x10001U;
    std::uint8_t* firsts[kPatchRows];
    CUDAOPS_UNROLL
    for (int row = 0; row < kPatchRows; ++row) {
      const int y = tile.top + min(row, tile.rows - 1);
      firsts[row] = address_in(patch.src, __ldg(patch.down.firsts + y), x * kBytes);
    }
    float sums[kPatchRun][kPatchRows] = {};
#pragma unroll kTogether
    for (int tap = 0; tap < patch.down.count; ++tap) {
      const float* const weights = weight_at(patch.down.weights + tile.top, tap, patch.down.pitch);
      CUDAOPS_UNROLL
      for (int row = 0; row < kPatchRows; ++row) {
        Piece piece;
        load(piece, advance(firsts[row], tap, static_cast<int>(patch.src.stride)));
        const float weight = __ldg(weights + row) * kTinyCodeGain;
        CUDAOPS_UNROLL
        for (int i = 0; i < kPatchRun; ++i)
          sums[i][row] = MulAdd(tiny_code<kBytes>(piece.words, i, kept), weight, sums[i][row]);
      }
    }
    float4* const first = &staged(lane * kPatchRun);
    CUDAOPS_UNROLL
    for (int i = 0; i < kPatchRun; ++i) first[i] = {sums[i][0], sums[i][1], sums[i][2], sums[i][3]};
  }

  CUDAOPS_FORMULA void across() const {
    const float unit = tiny_code_unit(sample);
#pragma unroll 1
    for (int x = tile.left + lane; x < tile.left + tile.columns; x += kWarp) {
      const int first = patch.first_tap(x) - begin;
      const float* const weights = patch.across.weights + (x >> patch.group_shift);
      float sums[kPatchRows] = {};
#pragma unroll 4
      for (int tap = 0; tap < patch.across.count; ++tap) {
        const float weight = __ldg(weight_at(weights, tap, patch.across.pitch));
        const float4 column = staged(first + (tap << patch.group_shift));
        sums[0] = MulAdd(column.x, weight, sums[0]);
        sums[1] = MulAdd(column.y, weight, sums[1]);
        sums[2] = MulAdd(column.z, weight, sums[2]);
        sums[3] = MulAdd(column.w, weight, sums[3]);
      }
      std::uint8_t* const to = address_in(patch.dst, tile.top, x * kBytes);
      CUDAOPS_UNROLL
      for (int row = 0; row < kPatchRows; ++row) {
        if (row >= tile.rows) break;
        const int code = round_filtered(sums[row] * unit, sample);
        *reinterpret_cast<Access<kBytes>*>(advance(to, row, static_cast<int>(patch.dst.stride))) =
            kBytes == 1 ? code : code << sample.shift;
      }
    }
  }
};

template <int kBytes>
CUDAOPS_FORMULA void fill_tile(const PatchBatch& batch) {
  const auto block = static_cast<int>(blockIdx.x);
  int index = 0;
  CUDAOPS_UNROLL
  for (int step = PatchBatch::kCapacity / 2; step > 0; step /= 2) {
    if (batch.first_blocks[index + step] <= block) index += step;
  }
  const Patch& patch = batch.patches[index];
  const PatchBatch::Tiling tiling = batch.tilings[index];
  const unsigned place = block - batch.first_blocks[index];
  const auto left = static_cast<int>(place % tiling.in_row) * tiling.columns;
  const auto top = static_cast<int>(place / tiling.in_row * kBlockRows + threadIdx.y) * kPatchRows;
  const PatchTile tile{patch, left, min(tiling.columns, patch.columns - left), top,
                       min(kPatchRows, patch.rows - top)};
  await_previous_kernel();
  if (tile.rows <= 0) return;
  if (patch.is_copy()) return copy<kBytes>(tile);
  const TileFilter<kBytes> filter{tile, batch.sample};
  filter.down();
  __syncwarp();
  filter.across();
}

}  // namespace

extern "C" __global__ void __launch_bounds__(kBlockThreads, kPatchBlocksPerProcessor)
    fill_patches_8(const __grid_constant__ PatchBatch batch) {
  fill_tile<1>(batch);
}

extern "C" __global__ void __launch_bounds__(kBlockThreads, kPatchBlocksPerProcessor)
    fill_patches_16(const __grid_constant__ PatchBatch batch) {
  fill_tile<2>(batch);
}

}  // namespace cudaops::cuda
