// Writing the hidden samples of a frame: filled, pixelated or blurred.
#include "cuda/near_boxes.cuh"
#include "cuda/prologue.cuh"
#include "cuda/sheet_run.cuh"

namespace cudaops::cuda {
namespace {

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
#define HIDE_KERNELS(bytes)               \
  HIDE_KERNEL(fill, bytes, kFill)         \
  HIDE_KERNEL(pixelate, bytes, kPixelate) \
  HIDE_KERNEL(blur, bytes, kBlur)
HIDE_KERNELS(1)
HIDE_KERNELS(2)

}  // namespace cudaops::cuda
