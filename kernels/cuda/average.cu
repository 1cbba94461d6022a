// The means of a frame's blocks, from which redact.cu pixelates and blurs. A team of threads sums
// each block: they lie across its rows, and those that are left over share the rows.
#include "cuda/near_boxes.cuh"
#include "cuda/prologue.cuh"
#include "cuda/redact_params.h"
#include "cuda/row_piece.cuh"
#include "cuda/warp.cuh"

namespace cudaops::cuda {
namespace {

/// One thread's share of a block, which it reads kWords at a time.
template <int kBytes, int kWords, int kLanes>
struct Summer {
  static constexpr int kInWord = 4 / kBytes;
  static constexpr int kInPiece = kWords * kInWord;
  using Piece = RowPiece<kInPiece, kBytes>;

  const Sample& sample;
  const RedactPlane& plane;
  Rect samples;  ///< Of the block, from this thread's first row.
  int step_down;
  unsigned sums[kLanes] = {};

  /// A byte for each sample of the word that begins at `first`: 1 if it counts for this lane.
  CUDAOPS_FORMULA unsigned weights_of(int lane, int first) const {
    constexpr unsigned kOfLane[] = {0x01010101, 0x00010001, 0x01000001, 0x00000001};
    const unsigned inside = bits_between(samples.left - first, samples.right - first, kInWord);
    const unsigned place = (lane + kLanes - static_cast<unsigned>(first) % kLanes) % kLanes;
    return inside * 0x204081 & kOfLane[kLanes - 1] << 8 * place;
  }

  CUDAOPS_FORMULA void add(unsigned word, const unsigned (&weights)[kLanes]) {
    if constexpr (kBytes == 2) {
      word = __byte_perm(word, 0, sample.big_endian ? 0x2301 : 0x3210) >> sample.shift &
             sample.max_code() * 0x10001U;
    }
    CUDAOPS_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      sums[lane] = kBytes == 1 ? __dp4a(word, weights[lane], sums[lane])
                               : __dp2a_lo(word, weights[lane], sums[lane]);
    }
  }

  /// Of the piece with this number in each row.
  CUDAOPS_FORMULA void add_column(int number) {
    const int first = number * kInPiece;
    unsigned weights[kWords][kLanes];
    CUDAOPS_UNROLL
    for (int i = 0; i < kWords * kLanes; ++i)
      weights[i / kLanes][i % kLanes] = weights_of(i % kLanes, first + i / kLanes * kInWord);
    const auto add_rows = [&](auto load) {
      if constexpr (kWords > 1) {
#pragma unroll 1
        for (int y = samples.top; y < samples.bottom; y += step_down)
          prefetch(address_in(plane.src, y, first * kBytes));
      }
      // As late as can be, for all before it is then done while the last kernel runs.
      await_previous_kernel();
#pragma unroll 1
      for (int y = samples.top; y < samples.bottom;) {
        Piece pieces[kAverageRowsInFlight] = {};
        CUDAOPS_UNROLL
        for (int k = 0; k < kAverageRowsInFlight; ++k, y += step_down) {
          if (y < samples.bottom) load(pieces[k], address_in(plane.src, y, first * kBytes));
        }
        CUDAOPS_UNROLL
        for (int i = 0; i < kAverageRowsInFlight * kWords; ++i)
          add(pieces[i / kWords].words[i % kWords], weights[i % kWords]);
      }
    };
    const int in_row = plane.groups * kLanes - first;
    if (in_row >= kInPiece && plane.src.is_aligned_to(sizeof(Piece))) {
      add_rows([](Piece& piece, const std::uint8_t* from) { piece.load_whole(from); });
    } else {
      const unsigned valid = low_bits(min(in_row, kInPiece));
      add_rows([=](Piece& piece, const std::uint8_t* from) { piece.gather(from, kBytes, valid); });
    }
  }

  /// Gives the team's sums to its first thread.
  CUDAOPS_FORMULA void join(int team_size) {
#pragma unroll 1
    for (int distance = min(team_size, kWarp) / 2; distance > 0; distance /= 2) {
      CUDAOPS_UNROLL
      for (unsigned& sum : sums) sum += __shfl_xor_sync(kWholeWarp, sum, distance);
    }
    if (team_size <= kWarp) return;
    __shared__ unsigned of_warps[kAverageThreads / kWarp][kLanes];
    const unsigned warp = threadIdx.x / kWarp;
    CUDAOPS_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      if (threadIdx.x % kWarp == 0) of_warps[warp][lane] = sums[lane];
    }
    __syncthreads();
    if ((threadIdx.x & (team_size - 1)) != 0) return;
#pragma unroll 1
    for (int other = 1; other < team_size / kWarp; ++other) {
      CUDAOPS_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) sums[lane] += of_warps[warp + other][lane];
    }
  }
};

/// Of the block at (x, y), which may lie past the last that is wanted.
template <int kBytes, int kWords, int kLanes>
CUDAOPS_FORMULA void average_block(const RedactArgs& args, const Teams& teams, int x, int y,
                                   int part) {
  const RedactPlane& plane = args.planes[blockIdx.z];
  const Teams::OnPlane& team = teams.planes[blockIdx.z];
  const int width = args.block >> plane.shift.x;
  const int height = args.block >> plane.shift.y;
  const Rect cells{x * width, y * height, min((x + 1) * width, plane.groups),
                   min((y + 1) * height, plane.rows)};
  const int member = static_cast<int>(threadIdx.x) & (teams.size() - 1);
  const int row = member * team.per_across >> 16;
  const int top = cells.top + part * team.rows_in_part;
  Summer<kBytes, kWords, kLanes> summer{args.sample,
                                        plane,
                                        {cells.left * kLanes, top + row, cells.right * kLanes,
                                         min(top + team.rows_in_part, cells.bottom)},
                                        team.down};
  const bool is_wanted = x < teams.blocks.right;
  if (is_wanted && row < team.down) {
#pragma unroll 1
    for (int piece = static_cast<unsigned>(summer.samples.left) / summer.kInPiece + member -
                     row * team.across;
         piece * summer.kInPiece < summer.samples.right; piece += team.across)
      summer.add_column(piece);
  }
  summer.join(teams.size());
  if (!is_wanted || member != 0) return;
  const auto for_each_lane = [&](auto write) {
    CUDAOPS_UNROLL
    for (int lane = 0; lane < kLanes; ++lane)
      write(plane.first_mean + place_of_mean(args, lane, x, y), summer.sums[lane]);
  };
  const unsigned count = cells.width() * cells.height();
  if (args.parts != 1) {
    for_each_lane(
        [&](int place, unsigned sum) { args.part_sums[place * args.parts + part] = sum; });
  } else if ((count & (count - 1)) == 0) {
    // For the smallest blocks, a division would cost more than their samples do.
    for_each_lane([&](int place, unsigned sum) {
      args.means[place] = static_cast<float>((sum + count / 2) >> __popc(count - 1));
    });
  } else {
    for_each_lane([&](int place, unsigned sum) { args.means[place] = mean_of(sum, count); });
  }
}

/// The grid's x is for a run of blocks, or for a part of one; y is for their row, and z the plane.
template <int kBytes, int kWords>
CUDAOPS_FORMULA void average(const RedactArgs& args, const Teams& teams, const BoxList& boxes) {
  __shared__ unsigned near[kMaxBoxes / kWarp];
  const int in_run = kAverageThreads >> teams.size_bits;
  auto run = static_cast<int>(blockIdx.x);
  int part = 0;
  if (args.parts != 1) {
    part = run % args.parts;
    run /= args.parts;
  }
  const int left = teams.blocks.left + run * in_run;
  const int y = teams.blocks.top + static_cast<int>(blockIdx.y);
  if (boxes.uploaded != nullptr) await_previous_kernel();
  // The parts of a large block are added up whether it is needed or not.
  if (args.coverage == nullptr && boxes.count > 1 && args.parts == 1) {
    const int reach = args.reach();
    const Rect takers{left - reach, y - reach, left + in_run + reach, y + 1 + reach};
    if (!NearBoxes<BoxList>{boxes, near}.find(args.pixels_of(takers))) return;
  }
  const int x = left + static_cast<int>(threadIdx.x >> teams.size_bits);
  switch (args.planes[blockIdx.z].lanes) {
    case 1:
      return average_block<kBytes, kWords, 1>(args, teams, x, y, part);
    case 2:
      return average_block<kBytes, kWords, 2>(args, teams, x, y, part);
    case 3:
      return average_block<kBytes, kWords, 3>(args, teams, x, y, part);
    default:
      return average_block<kBytes, kWords, 4>(args, teams, x, y, part);
  }
}

}  // namespace

#define AVERAGE_KERNEL(bytes, words)                                                \
  extern "C" __global__ void __launch_bounds__(kAverageThreads,                     \
                                               average_blocks_per_processor(words)) \
      average_##bytes##_by_##words(const __grid_constant__ RedactArgs args,         \
                                   const __grid_constant__ Teams teams,             \
                                   const __grid_constant__ BoxList boxes) {         \
    average<bytes, words>(args, teams, boxes);                                      \
  }
AVERAGE_KERNEL(1, 1)
AVERAGE_KERNEL(1, 4)
AVERAGE_KERNEL(2, 1)
AVERAGE_KERNEL(2, 4)

/// A block of threads for each block of each plane, with a warp for each lane.
extern "C" __global__ void join_parts(const __grid_constant__ RedactArgs args,
                                      const __grid_constant__ Teams teams) {
  const RedactPlane& plane = args.planes[blockIdx.z];
  const int x = teams.blocks.left + static_cast<int>(blockIdx.x);
  const int y = teams.blocks.top + static_cast<int>(blockIdx.y);
  const auto lane = static_cast<int>(threadIdx.y);
  await_previous_kernel();
  if (lane >= plane.lanes) return;
  const int place = plane.first_mean + place_of_mean(args, lane, x, y);
  const std::uint32_t* sums = args.part_sums + place * args.parts;
  std::uint64_t sum = 0;
  for (auto i = static_cast<int>(threadIdx.x); i < args.parts; i += kWarp) sum += sums[i];
  sum = warp_sum(sum);
  const Rect cells = plane.part(args.pixels_of({x, y, x + 1, y + 1}));
  if (threadIdx.x == 0)
    args.means[place] = mean_of<std::uint64_t>(sum, cells.width() * cells.height());
}

}  // namespace cudaops::cuda
