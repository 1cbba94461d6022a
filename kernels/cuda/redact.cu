// Writing the hidden samples of a frame: filled, pixelated or blurred. A thread takes a run of four
// samples down the rows of a plane, whatever components they are, so one kernel serves every format
// of a sample size.
#include "cuda/near_boxes.cuh"
#include "cuda/prologue.cuh"
#include "cuda/redact_params.h"
#include "cuda/row_piece.cuh"

namespace cudaops::cuda {
namespace {

template <int kBytes>
using Run = RowPiece<kRedactRun, kBytes>;

/// Samples over lanes, without a division.
CUDAOPS_FORMULA int group_of(int sample, int lanes) {
  return lanes == 3 ? sample / 3 : sample >> (lanes >> 1);
}

/// One thread's run, down one band.
template <int kBytes>
struct Column {
  const RedactArgs& args;
  const RedactPlane& plane;
  int first;  ///< Sample.
  int band;

  int groups[kRedactRun];
  int lanes[kRedactRun];
  unsigned hidden[kRedactRun];
  unsigned wholly_hidden;  ///< The rows that take one store.
  bool is_plain;           ///< All the rows of the warp's threads do.
  std::uint8_t* to;
  int row;

  /// Returns the rows with a hidden sample.
  CUDAOPS_FORMULA unsigned find_hidden(const NearBoxes<BoxList>& boxes) {
    CUDAOPS_UNROLL
    for (int i = 0; i < kRedactRun; ++i) {
      groups[i] = group_of(first + i, plane.lanes);
      lanes[i] = first + i - groups[i] * plane.lanes;
      hidden[i] = args.coverage != nullptr ? args.covered(plane, groups[i], band) : 0;
    }
    boxes.for_each([&](const Box& box) {
      const unsigned rows = plane.rows_covering(box.top, box.bottom, band);
      const int begin = box.left >> plane.shift.x;
      const int last = (box.right - 1) >> plane.shift.x;
      CUDAOPS_UNROLL
      for (int i = 0; i < kRedactRun; ++i)
        hidden[i] |= groups[i] >= begin && groups[i] <= last ? rows : 0;
    });
    wholly_hidden = plane.dst.is_aligned_to(sizeof(Run<kBytes>)) ? ~0U : 0;
    unsigned rows = 0;
    CUDAOPS_UNROLL
    for (int i = 0; i < kRedactRun; ++i) {
      if ((plane.own_lanes >> lanes[i] & 1) == 0) hidden[i] = 0;
      wholly_hidden &= hidden[i];
      rows |= hidden[i];
    }
    // Adding its lowest bit clears a set of rows that has no gap.
    is_plain =
        __all_sync(kWholeWarp, rows == wholly_hidden && ((rows + (rows & -rows)) & rows) == 0);
    return rows;
  }

  CUDAOPS_FORMULA void start_at(int first_row) {
    row = first_row;
    to = address_in(plane.dst, band * kBandRows + row, first * kBytes);
  }

  CUDAOPS_FORMULA Run<kBytes> pack(const float (&biased)[kRedactRun]) const {
    const auto pair = [&](int i, unsigned selector) {
      return __byte_perm(As<unsigned>(biased[i]), As<unsigned>(biased[i + 1]), selector);
    };
    Run<kBytes> run;
    if constexpr (kBytes == 1) {
      run.words[0] = __byte_perm(pair(0, 0x40), pair(2, 0x40), 0x5410);
    } else {
      const unsigned selector = args.sample.big_endian ? 0x4501 : 0x5410;
      run.words[0] = pair(0, selector) << args.sample.shift;
      run.words[1] = pair(2, selector) << args.sample.shift;
    }
    return run;
  }

  /// Writes what run_of_row() gives, up to the row `stop`, which is at least one further.
  template <bool kPlain, typename RunOfRow>
  CUDAOPS_FORMULA void write_rows(int stop, RunOfRow run_of_row) {
    using Whole = typename Run<kBytes>::Whole;
    const std::ptrdiff_t stride = plane.dst.stride;
    if constexpr (kPlain) {
#pragma unroll 1
      do {
        *reinterpret_cast<Whole*>(to) = run_of_row().template get<Whole>(0);
        to += stride;
      } while (++row < stop);
    } else {
#pragma unroll 2
      for (; row < stop; ++row, to += stride) {
        const Run<kBytes> run = run_of_row();
        if ((wholly_hidden & 1U << row) != 0)
          *reinterpret_cast<Whole*>(to) = run.template get<Whole>(0);
        CUDAOPS_UNROLL
        for (int i = 0; i < kRedactRun; ++i) {
          if ((hidden[i] & ~wholly_hidden & 1U << row) != 0)
            reinterpret_cast<Access<kBytes>*>(to)[i] = run.template get<Access<kBytes>>(i * kBytes);
        }
      }
    }
  }

  /// Rows of blocks beyond the frame stand for its first or last.
  CUDAOPS_FORMULA const float* mean_at(int tap, int block_row) const {
    return args.means + (plane.first_mean + tap +
                         min(max(block_row, 0), args.block_rows - 1) * args.block_columns);
  }

  CUDAOPS_FORMULA int tap(int block, int i) const {
    return place_of_mean(args, lanes[i], min(block, args.block_columns - 1), 0);
  }

  template <bool kPlain>
  CUDAOPS_FORMULA void fill(int end) {
    float codes[kRedactRun];
    CUDAOPS_UNROLL
    for (int i = 0; i < kRedactRun; ++i) codes[i] = bias_code(plane.fill[lanes[i]]);
    await_previous_kernel();
    write_rows<kPlain>(end, [run = pack(codes)] { return run; });
  }

  template <bool kPlain>
  CUDAOPS_FORMULA void pixelate(int end) {
    const int height = args.block >> plane.shift.y;
    int taps[kRedactRun];
    CUDAOPS_UNROLL
    for (int i = 0; i < kRedactRun; ++i)
      taps[i] = tap(groups[i] / (args.block >> plane.shift.x), i);
    await_previous_kernel();
    for (int block = (band * kBandRows + row) / height; row < end; ++block) {
      float codes[kRedactRun];
      CUDAOPS_UNROLL
      for (int i = 0; i < kRedactRun; ++i) codes[i] = nearest_biased_code(*mean_at(taps[i], block));
      write_rows<kPlain>(min((block + 1) * height - band * kBandRows, end),
                         [run = pack(codes)] { return run; });
    }
  }

  /// `down` has the weights of each row of the band.
  template <bool kPlain>
  CUDAOPS_FORMULA void blur(int end, const float4* down) {
    int taps[kRedactRun];
    float across[kRedactRun][4];
    CUDAOPS_UNROLL
    for (int i = 0; i < kRedactRun; ++i) {
      const SplineTaps spline =
          SplineTaps::at(groups[i], args.block >> plane.shift.x).within(args.block_columns);
      taps[i] = tap(spline.first, i);
      CUDAOPS_UNROLL
      for (int k = 0; k < 4; ++k) across[i][k] = spline.weights[k];
    }
    float means[kRedactRun][4];
    const auto fetch = [&](int number) {
      CUDAOPS_UNROLL
      for (int i = 0; i < 4 * kRedactRun; ++i)
        means[i / 4][i % 4] = mean_at(taps[i / 4], number)[i % 4];
    };
    float lines[kRedactRun][4];
    const auto spread = [&](int slot) {
      CUDAOPS_UNROLL
      for (int i = 0; i < kRedactRun; ++i) lines[i][slot] = spline(across[i], means[i]);
    };
    const int height = args.block >> plane.shift.y;
    int number = SplineTaps::at(band * kBandRows + row, height).first;
    await_previous_kernel();
    CUDAOPS_UNROLL
    for (int k = 0; k < 3; ++k) {
      fetch(number + k);
      spread(k);
    }
    fetch(number + 3);
#pragma unroll 1
    for (; row < end; ++number) {
      spread(3);
      const int stop = min((number + 2) * height + height / 2 - band * kBandRows, end);
      // The next means come while these rows are written.
      if (stop < end) fetch(number + 4);
      write_rows<kPlain>(stop, [&] {
        const float weights[4] = {down[row].x, down[row].y, down[row].z, down[row].w};
        float codes[kRedactRun];
        CUDAOPS_UNROLL
        for (int i = 0; i < kRedactRun; ++i)
          codes[i] = nearest_biased_code(spline(weights, lines[i]));
        return pack(codes);
      });
      CUDAOPS_UNROLL
      for (int i = 0; i < 3 * kRedactRun; ++i) lines[i / 3][i % 3] = lines[i / 3][i % 3 + 1];
    }
  }
};

/// A block of threads takes kWarp runs of kBlockRows bands.
template <int kBytes, Style kStyle>
CUDAOPS_FORMULA void hide(const RedactArgs& args, const Pieces& pieces, const BoxList& list) {
  constexpr int kSamples = kWarp * kRedactRun;
  __shared__ unsigned near[kMaxBoxes / kWarp];
  const int index = pieces.plane_of(static_cast<int>(blockIdx.x));
  const RedactPlane& plane = args.planes[index];
  const int piece = static_cast<int>(blockIdx.x) - pieces.planes[index].first;
  const int in_row = pieces.planes[index].in_row;
  const Rect part = plane.part(args.area);
  const int first = (part.left * plane.lanes / kSamples + piece % in_row) * kSamples;
  const int first_band = part.top / kBandRows + piece / in_row * kBlockRows;
  const Rect pixels{group_of(first, plane.lanes) << plane.shift.x,
                    first_band * kBandRows << plane.shift.y,
                    (group_of(first + kSamples - 1, plane.lanes) + 1) << plane.shift.x,
                    (first_band + kBlockRows) * kBandRows << plane.shift.y};
  const NearBoxes<BoxList> boxes{list, near};
  // With boxes among the arguments, each style awaits its turn only once it is ready to write.
  if (list.uploaded != nullptr || args.coverage != nullptr) await_previous_kernel();
  const bool is_near = boxes.find(pixels) || args.coverage != nullptr;
  Column<kBytes> column{args, plane, first + static_cast<int>(threadIdx.x) * kRedactRun,
                        first_band + static_cast<int>(threadIdx.y)};
  const unsigned rows = is_near ? column.find_hidden(boxes) : 0;
  __shared__ float4 down[kBlockRows][kBandRows];
  if (kStyle == Style::kBlur && is_near) {
    const auto weights = SplineTaps::at(column.band * kBandRows + static_cast<int>(threadIdx.x),
                                        args.block >> plane.shift.y)
                             .weights;
    down[threadIdx.y][threadIdx.x] = {weights[0], weights[1], weights[2], weights[3]};
    __syncwarp();
  }
  if (rows == 0) return;
  column.start_at(__ffs(static_cast<int>(rows)) - 1);
  const int end = kBandRows - __clz(static_cast<int>(rows));
  const auto write = [&](auto plain) {
    if constexpr (kStyle == Style::kFill) column.template fill<plain>(end);
    if constexpr (kStyle == Style::kPixelate) column.template pixelate<plain>(end);
    if constexpr (kStyle == Style::kBlur) column.template blur<plain>(end, down[threadIdx.y]);
  };
  column.is_plain ? write(std::true_type()) : write(std::false_type());
}

}  // namespace

#define REDACT_KERNEL(name, bytes, style)                                                \
  extern "C" __global__ void __launch_bounds__(kBlockThreads, kRedactBlocksPerProcessor) \
      name##_##bytes(const __grid_constant__ RedactArgs args,                            \
                     const __grid_constant__ Pieces pieces,                              \
                     const __grid_constant__ BoxList boxes) {                            \
    hide<bytes, Style::style>(args, pieces, boxes);                                      \
  }
#define REDACT_KERNELS(bytes)               \
  REDACT_KERNEL(fill, bytes, kFill)         \
  REDACT_KERNEL(pixelate, bytes, kPixelate) \
  REDACT_KERNEL(blur, bytes, kBlur)
REDACT_KERNELS(1)
REDACT_KERNELS(2)

}  // namespace cudaops::cuda
