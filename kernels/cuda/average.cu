// The means of a frame's blocks, from which hide.cu pixelates and blurs.
#include "cuda/near_boxes.cuh"
#include "cuda/prologue.cuh"
#include "cuda/sheet_run.cuh"
#include "cuda/warp.cuh"

namespace cudaops::cuda {
namespace {

CUDAOPS_FORMULA unsigned swap_bytes(unsigned word) { return __byte_perm(word, 0, 0x2301); }

template <int kBytes>
struct Averager {
  const Veil& veil;
  const Sheet& sheet;
  Rect blocks;
  int part;
  int parts;
  unsigned* sums;  ///< For each lane of those blocks.

  int lanes = sheet.lanes;
  int block_width = veil.block >> sheet.shift.x;
  int block_height = veil.block >> sheet.shift.y;
  Rect cells = sheet.part(veil.pixels_of(blocks));

  CUDAOPS_FORMULA void add(const Run<kBytes>& run, unsigned (&columns)[kHideRun]) const {
    CUDAOPS_UNROLL
    for (int i = 0; i < kHideRun; ++i) {
      if constexpr (kBytes == 1) {
        columns[i] = __dp4a(run.words[0], 1U << 8 * i, columns[i]);
      } else {
        const unsigned word =
            veil.sample.big_endian ? swap_bytes(run.words[i / 2]) : run.words[i / 2];
        columns[i] += word >> (i % 2 * 16 + veil.sample.shift) & veil.sample.max_code();
      }
    }
  }

  CUDAOPS_FORMULA void sum_down(int first_sample, unsigned valid, int top, int bottom,
                                unsigned (&columns)[kHideRun]) const {
    constexpr int kInFlight = kAverageRowsInFlight;
    const std::uint8_t* from = address_in(sheet.src, top, first_sample * kBytes);
    const std::ptrdiff_t stride = sheet.src.stride;
    const bool is_whole =
        valid == low_bits(kHideRun) &&
        (reinterpret_cast<std::uintptr_t>(from) | stride) % (kHideRun * kBytes) == 0;
#pragma unroll 1
    for (int left = bottom - top; left > 0; left -= kInFlight, from += kInFlight * stride) {
      Run<kBytes> runs[kInFlight] = {};
      CUDAOPS_UNROLL
      for (int k = 0; k < kInFlight; ++k) {
        if (k < left && is_whole) runs[k].load_whole(from + k * stride);
      }
      if (!is_whole) {
#pragma unroll 1
        for (int k = 0; k < min(left, kInFlight); ++k) {
          Run<kBytes> run;
          run.gather(from + k * stride, kBytes, valid);
          add(run, columns);
        }
        continue;
      }
      CUDAOPS_UNROLL
      for (int k = 0; k < kInFlight; ++k) {
        if (k % 2 == 0 && k >= left) break;
        add(runs[k], columns);
      }
    }
  }

  /// Threads lie across the runs of a row; those that are left over share the rows.
  CUDAOPS_FORMULA void sum() const {
    const auto thread = static_cast<int>(threadIdx.x);
    const int begin = cells.left * lanes;
    const int end = cells.right * lanes;
    const int first_run = begin / kHideRun;
    const int runs = divide_up(end, kHideRun) - first_run;
    const int teams = max(kAverageThreads / runs, 1);
    const int team = thread / runs;
    if (team >= teams) return;
    const int cuts = divide_up(teams, blocks.height());
    const int slice_rows = divide_up(min(block_height, cells.height()), cuts * parts);
    for (int run = thread - team * runs; run < runs; run += kAverageThreads) {
      const int first = (first_run + run) * kHideRun;
      const unsigned valid = bits_between(begin - first, end - first, kHideRun);
      int slots[kHideRun];
      CUDAOPS_UNROLL
      for (int i = 0; i < kHideRun; ++i) {
        const int sample = min(max(first + i, begin), end - 1);
        const int group = group_of(sample, lanes);
        slots[i] = (group - cells.left) / block_width * lanes + sample - group * lanes;
      }
      for (int slice = team; slice < blocks.height() * cuts; slice += teams) {
        const int row = cuts == 1 ? slice : slice / cuts;
        const int block_top = cells.top + row * block_height;
        const int top = block_top + (part * cuts + slice - row * cuts) * slice_rows;
        unsigned columns[kHideRun] = {};
        sum_down(first, valid, top,
                 min(min(top + slice_rows, block_top + block_height), cells.bottom), columns);
        unsigned* in_row = sums + row * blocks.width() * lanes;
        if (lanes == 1 && slots[0] == slots[kHideRun - 1]) {
          atomicAdd(in_row + slots[0], columns[0] + columns[1] + columns[2] + columns[3]);
          continue;
        }
        CUDAOPS_UNROLL
        for (int i = 0; i < kHideRun; ++i) atomicAdd(in_row + slots[i], columns[i]);
      }
    }
  }

  CUDAOPS_FORMULA void run(const PartSums& part_sums) const {
    const int in_row = blocks.width() * lanes;
    const int count = in_row * blocks.height();
    for (auto i = static_cast<int>(threadIdx.x); i < count; i += kAverageThreads) sums[i] = 0;
    __syncthreads();
    sum();
    __syncthreads();
    for (auto i = static_cast<int>(threadIdx.x); i < in_row; i += kAverageThreads) {
      const int width = min(block_width, cells.width() - group_of(i, lanes) * block_width);
      for (int row = 0; row < blocks.height(); ++row) {
        float* mean =
            sheet.means + ((blocks.top + row) * veil.block_columns + blocks.left) * lanes + i;
        const unsigned sum = sums[row * in_row + i];
        if (parts == 1) {
          *mean = mean_of<unsigned>(sum,
                                    width * min(block_height, cells.height() - row * block_height));
        } else {
          part_sums.sums[(mean - veil.sheets[0].means) * parts + part] = sum;
        }
      }
    }
  }
};

template <int kBytes>
CUDAOPS_FORMULA void average(const Veil& veil, const Pieces& pieces, const PartSums& part_sums,
                             const BoxList& boxes) {
  __shared__ unsigned sums[kAverageSums];
  const int index = pieces.sheet_of(static_cast<int>(blockIdx.x));
  const Pieces::OfSheet& cut = pieces.sheets[index];
  const int piece = static_cast<int>(blockIdx.x) - cut.first;
  const Rect all = veil.blocks_for(veil.area);
  const Rect blocks = Rect{0, 0, cut.width, cut.height}
                          .moved(all.left + piece % cut.in_row * cut.width,
                                 all.top + piece / cut.in_row * cut.height)
                          .intersection(all);
  await_turn();
  // The parts of a large block are added up whether it is needed or not.
  if (veil.stencil == nullptr && part_sums.parts == 1) {
    if (!NearBoxes{boxes, sums}.find(veil.reach_of(veil.pixels_of(blocks)))) return;
  }
  Averager<kBytes>{veil, veil.sheets[index], blocks, static_cast<int>(blockIdx.y), part_sums.parts,
                   sums}
      .run(part_sums);
}

}  // namespace

#define AVERAGE_KERNEL(bytes)                                                          \
  extern "C" __global__ void __launch_bounds__(kAverageThreads) average_##bytes(       \
      const __grid_constant__ Veil veil, const __grid_constant__ Pieces pieces,        \
      const __grid_constant__ PartSums parts, const __grid_constant__ BoxList boxes) { \
    average<bytes>(veil, pieces, parts, boxes);                                        \
  }
AVERAGE_KERNEL(1)
AVERAGE_KERNEL(2)

/// A block of threads for each block of each sheet, with a warp for each lane.
extern "C" __global__ void join_parts(const __grid_constant__ Veil veil,
                                      const __grid_constant__ PartSums part_sums) {
  const Sheet& sheet = veil.sheets[blockIdx.y];
  const Rect all = veil.blocks_for(veil.area);
  const int x = all.left + static_cast<int>(blockIdx.x) % all.width();
  const int y = all.top + static_cast<int>(blockIdx.x) / all.width();
  const auto lane = static_cast<int>(threadIdx.y);
  await_turn();
  if (lane >= sheet.lanes) return;
  float* mean = sheet.means + (y * veil.block_columns + x) * sheet.lanes + lane;
  const std::uint32_t* sums = part_sums.sums + (mean - veil.sheets[0].means) * part_sums.parts;
  std::uint64_t sum = 0;
  for (auto i = static_cast<int>(threadIdx.x); i < part_sums.parts; i += kWarp) sum += sums[i];
  sum = warp_sum(sum);
  const Rect cells = sheet.part(veil.pixels_of({x, y, x + 1, y + 1}));
  if (threadIdx.x == 0) *mean = mean_of<std::uint64_t>(sum, cells.width() * cells.height());
}

}  // namespace cudaops::cuda
