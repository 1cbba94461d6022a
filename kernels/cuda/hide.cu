// Hiding parts of a frame. A thread takes a run of four samples down the rows of a sheet, whatever
// components they are, so one kernel serves every format of a sample size.
#include "cuda/any_format.cuh"
#include "cuda/hide_params.h"
#include "cuda/prologue.cuh"
#include "cuda/warp.cuh"

namespace cudaops::cuda {
namespace {

template <int kBytes>
using Run = RowPiece<kHideRun, kBytes>;

CUDAOPS_FORMULA unsigned swap_bytes(unsigned word) { return __byte_perm(word, 0, 0x2301); }

/// Samples over lanes, without a division.
CUDAOPS_FORMULA int group_of(int sample, int lanes) {
  return lanes == 3 ? sample / 3 : sample >> (lanes >> 1);
}

/// The boxes that reach an area, for a whole block of threads.
struct NearBoxes {
  const BoxList& boxes;
  unsigned* near;

  /// Returns whether there are any.
  CUDAOPS_FORMULA bool find(const Rect& area) const {
    const auto thread = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
    unsigned any = 0;
    for (int i = thread; i - thread % kWarp < boxes.count;
         i += static_cast<int>(blockDim.x * blockDim.y)) {
      const unsigned bits =
          __ballot_sync(kWholeWarp, i < boxes.count && boxes[i].rect().overlaps(area));
      if (thread % kWarp == 0) near[i / kWarp] = bits;
      any |= bits;
    }
    return __syncthreads_or(any != 0) != 0;
  }

  template <typename Visit>
  CUDAOPS_FORMULA void for_each(Visit visit) const {
#pragma unroll 1
    for (int first = 0; first < boxes.count; first += kWarp) {
#pragma unroll 1
      for (unsigned bits = near[first / kWarp]; bits != 0; bits &= bits - 1)
        visit(boxes[first + __ffs(static_cast<int>(bits)) - 1]);
    }
  }
};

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

/// One thread's run, down one band.
template <int kBytes>
struct Column {
  const Veil& veil;
  const Sheet& sheet;
  int first;  ///< Sample.
  int band;

  int groups[kHideRun];
  int lanes[kHideRun];
  unsigned hidden[kHideRun];
  unsigned wholly_hidden;
  std::uint8_t* to;

  /// Returns the rows with a hidden sample.
  CUDAOPS_FORMULA unsigned find_hidden(const NearBoxes& boxes) {
    CUDAOPS_UNROLL
    for (int i = 0; i < kHideRun; ++i) {
      groups[i] = group_of(first + i, sheet.lanes);
      lanes[i] = first + i - groups[i] * sheet.lanes;
      hidden[i] = veil.stencil != nullptr ? veil.stencilled(sheet, groups[i], band) : 0;
    }
    boxes.for_each([&](const Box& box) {
      const unsigned rows = sheet.rows_covering(box.top, box.bottom, band);
      const int begin = box.left >> sheet.shift.x;
      const int last = (box.right - 1) >> sheet.shift.x;
      CUDAOPS_UNROLL
      for (int i = 0; i < kHideRun; ++i)
        hidden[i] |= groups[i] >= begin && groups[i] <= last ? rows : 0;
    });
    to = address_in(sheet.dst, band * kBandRows, first * kBytes);
    const bool is_aligned =
        (reinterpret_cast<std::uintptr_t>(to) | sheet.dst.stride) % (kHideRun * kBytes) == 0;
    wholly_hidden = is_aligned ? ~0U : 0;
    unsigned rows = 0;
    CUDAOPS_UNROLL
    for (int i = 0; i < kHideRun; ++i) {
      if ((sheet.own_lanes >> lanes[i] & 1) == 0) hidden[i] = 0;
      wholly_hidden &= hidden[i];
      rows |= hidden[i];
    }
    return rows;
  }

  CUDAOPS_FORMULA Run<kBytes> pack(const float (&biased)[kHideRun]) const {
    const auto pair = [&](int i, unsigned selector) {
      return __byte_perm(As<unsigned>(biased[i]), As<unsigned>(biased[i + 1]), selector);
    };
    Run<kBytes> run;
    if constexpr (kBytes == 1) {
      run.words[0] = __byte_perm(pair(0, 0x40), pair(2, 0x40), 0x5410);
    } else {
      const unsigned selector = veil.sample.big_endian ? 0x4501 : 0x5410;
      run.words[0] = pair(0, selector) << veil.sample.shift;
      run.words[1] = pair(2, selector) << veil.sample.shift;
    }
    return run;
  }

  CUDAOPS_FORMULA void write(const Run<kBytes>& run, int row) const {
    using Whole = typename Run<kBytes>::Whole;
    std::uint8_t* place = advance(to, row, static_cast<int>(sheet.dst.stride));
    if ((wholly_hidden >> row & 1) != 0) {
      *reinterpret_cast<Whole*>(place) = run.template get<Whole>(0);
      return;
    }
    CUDAOPS_UNROLL
    for (int i = 0; i < kHideRun; ++i) {
      if ((hidden[i] >> row & 1) != 0)
        reinterpret_cast<Access<kBytes>*>(place)[i] = run.template get<Access<kBytes>>(i * kBytes);
    }
  }

  CUDAOPS_FORMULA const float* means_in_row(int row) const {
    return sheet.means + min(max(row, 0), veil.block_rows - 1) * veil.block_columns * sheet.lanes;
  }

  CUDAOPS_FORMULA int tap(int block, int i) const {
    return min(block, veil.block_columns - 1) * sheet.lanes + lanes[i];
  }

  CUDAOPS_FORMULA void fill(int begin, int end) const {
    float codes[kHideRun];
    CUDAOPS_UNROLL
    for (int i = 0; i < kHideRun; ++i) codes[i] = bias_code(sheet.fill[lanes[i]]);
    const Run<kBytes> run = pack(codes);
    for (int row = begin; row < end; ++row) write(run, row);
  }

  CUDAOPS_FORMULA void pixelate(int begin, int end) const {
    const int height = veil.block >> sheet.shift.y;
    int taps[kHideRun];
    CUDAOPS_UNROLL
    for (int i = 0; i < kHideRun; ++i) taps[i] = tap(groups[i] / (veil.block >> sheet.shift.x), i);
    for (int row = begin, block = (band * kBandRows + begin) / height; row < end; ++block) {
      float codes[kHideRun];
      CUDAOPS_UNROLL
      for (int i = 0; i < kHideRun; ++i)
        codes[i] = nearest_biased_code(means_in_row(block)[taps[i]]);
      const Run<kBytes> run = pack(codes);
      for (const int stop = min((block + 1) * height - band * kBandRows, end); row < stop; ++row)
        write(run, row);
    }
  }

  /// `down` has the weights of each row of the band.
  CUDAOPS_FORMULA void blur(int begin, int end, const float4* down) const {
    int taps[kHideRun];
    float across[kHideRun][4];
    CUDAOPS_UNROLL
    for (int i = 0; i < kHideRun; ++i) {
      const Knots knots =
          Knots::at(groups[i], veil.block >> sheet.shift.x).within(veil.block_columns);
      taps[i] = tap(knots.first, i);
      CUDAOPS_UNROLL
      for (int k = 0; k < 4; ++k) across[i][k] = knots.weights[k];
    }
    float lines[kHideRun][4];
    const auto spread = [&](int number, int slot) {
      const float* means = means_in_row(number);
      CUDAOPS_UNROLL
      for (int i = 0; i < kHideRun; ++i) {
        const float* own = means + taps[i];
        const int step = sheet.lanes;
        const float values[4] = {own[0], own[step], own[2 * step], own[3 * step]};
        lines[i][slot] = spline(across[i], values);
      }
    };
    const int height = veil.block >> sheet.shift.y;
    int number = Knots::at(band * kBandRows + begin, height).first;
    CUDAOPS_UNROLL
    for (int k = 0; k < 3; ++k) spread(number + k, k);
#pragma unroll 1
    for (int row = begin; row < end; ++number) {
      spread(number + 3, 3);
      const int stop = min((number + 2) * height + height / 2 - band * kBandRows, end);
#pragma unroll 2
      for (; row < stop; ++row) {
        const float weights[4] = {down[row].x, down[row].y, down[row].z, down[row].w};
        float codes[kHideRun];
        CUDAOPS_UNROLL
        for (int i = 0; i < kHideRun; ++i)
          codes[i] = nearest_biased_code(spline(weights, lines[i]));
        write(pack(codes), row);
      }
      CUDAOPS_UNROLL
      for (int i = 0; i < 3 * kHideRun; ++i) lines[i / 3][i % 3] = lines[i / 3][i % 3 + 1];
    }
  }
};

/// A block of threads takes kWarp runs of kBlockRows bands.
template <int kBytes, Style kStyle>
CUDAOPS_FORMULA void hide(const Veil& veil, const Pieces& pieces, const BoxList& list) {
  constexpr int kSamples = kWarp * kHideRun;
  __shared__ unsigned near[kMaxBoxes / kWarp];
  const int index = pieces.sheet_of(static_cast<int>(blockIdx.x));
  const Sheet& sheet = veil.sheets[index];
  const int piece = static_cast<int>(blockIdx.x) - pieces.sheets[index].first;
  const int in_row = pieces.sheets[index].in_row;
  const Rect part = sheet.part(veil.area);
  const int first = (part.left * sheet.lanes / kSamples + piece % in_row) * kSamples;
  const int first_band = part.top / kBandRows + piece / in_row * kBlockRows;
  const Rect pixels{group_of(first, sheet.lanes) << sheet.shift.x,
                    first_band * kBandRows << sheet.shift.y,
                    (group_of(first + kSamples - 1, sheet.lanes) + 1) << sheet.shift.x,
                    (first_band + kBlockRows) * kBandRows << sheet.shift.y};
  const NearBoxes boxes{list, near};
  // Boxes among the arguments can be gone through while the last kernel runs.
  const bool reads_device = list.uploaded != nullptr || veil.stencil != nullptr;
  if (reads_device) await_turn();
  const bool is_near = boxes.find(pixels) || veil.stencil != nullptr;
  Column<kBytes> column{veil, sheet, first + static_cast<int>(threadIdx.x) * kHideRun,
                        first_band + static_cast<int>(threadIdx.y)};
  const unsigned rows = is_near ? column.find_hidden(boxes) : 0;
  __shared__ float4 down[kBlockRows][kBandRows];
  if (kStyle == Style::kBlur && is_near) {
    const auto weights = Knots::at(column.band * kBandRows + static_cast<int>(threadIdx.x),
                                   veil.block >> sheet.shift.y)
                             .weights;
    down[threadIdx.y][threadIdx.x] = {weights[0], weights[1], weights[2], weights[3]};
    __syncwarp();
  }
  if (!reads_device) await_turn();
  if (rows == 0) return;
  const int begin = __ffs(static_cast<int>(rows)) - 1;
  const int end = kBandRows - __clz(static_cast<int>(rows));
  if constexpr (kStyle == Style::kFill) column.fill(begin, end);
  if constexpr (kStyle == Style::kPixelate) column.pixelate(begin, end);
  if constexpr (kStyle == Style::kBlur) column.blur(begin, end, down[threadIdx.y]);
}

}  // namespace

#define HIDE_KERNEL(name, bytes, style)                                                        \
  extern "C" __global__ void __launch_bounds__(kBlockThreads, kHideBlocksPerProcessor)         \
      name##_##bytes(const __grid_constant__ Veil veil, const __grid_constant__ Pieces pieces, \
                     const __grid_constant__ BoxList boxes) {                                  \
    hide<bytes, Style::style>(veil, pieces, boxes);                                            \
  }
#define HIDE_KERNELS(bytes)                                                            \
  HIDE_KERNEL(fill, bytes, kFill)                                                      \
  HIDE_KERNEL(pixelate, bytes, kPixelate)                                              \
  HIDE_KERNEL(blur, bytes, kBlur)                                                      \
  extern "C" __global__ void __launch_bounds__(kAverageThreads) average_##bytes(       \
      const __grid_constant__ Veil veil, const __grid_constant__ Pieces pieces,        \
      const __grid_constant__ PartSums parts, const __grid_constant__ BoxList boxes) { \
    average<bytes>(veil, pieces, parts, boxes);                                        \
  }
HIDE_KERNELS(1)
HIDE_KERNELS(2)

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

extern "C" __global__ void mark(const __grid_constant__ MarkArgs args) {
  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto band = static_cast<int>(blockIdx.y);
  await_turn();
  if (x >= args.image.width) return;
  const Range rows = args.rows_under(band);
  unsigned marks = 0;
#pragma unroll 4
  for (int y = rows.begin; y < rows.end; ++y) {
    AnyFormat<1, 1> pixel;
    pixel.load(args.image, {x, {y}, {1}});
    const bool is_above =
        probe_pixel(args.probe, pixel.codes(args.image, 0, 0)) > args.above.single;
    if (is_above != args.inverts) marks |= args.bits_over(y, band);
  }
  args.marks[band * args.image.width + x] = marks;
}

extern "C" __global__ void make_stencil(const __grid_constant__ StencilPlan plan,
                                        const __grid_constant__ BoxList list) {
  __shared__ unsigned near[kMaxBoxes / kWarp];
  const auto left = static_cast<int>(blockIdx.x * blockDim.x);
  const int x = left + static_cast<int>(threadIdx.x);
  const auto band = static_cast<int>(blockIdx.y);
  const int top = band * kBandRows;
  const NearBoxes boxes{list, near};
  await_turn();
  boxes.find({left, top, left + static_cast<int>(blockDim.x), top + kBandRows});
  unsigned boxed = 0;
  boxes.for_each([&](const Box& box) {
    if (x >= box.left && x < box.right) boxed |= row_bits(box.top - top, box.bottom - top);
  });
  if (x < plan.width) plan.write(x, band, boxed);
}

}  // namespace cudaops::cuda
