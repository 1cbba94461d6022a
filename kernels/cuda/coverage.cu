// Joining a mask, outlines and boxes in a coverage of a bit a pixel.
#include "cuda/any_format.cuh"
#include "cuda/near_boxes.cuh"
#include "cuda/prologue.cuh"
#include "cuda/redact_params.h"

namespace cudaops::cuda {

extern "C" __global__ void threshold_mask(const __grid_constant__ ThresholdArgs args) {
  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto band = static_cast<int>(blockIdx.y);
  await_previous_kernel();
  if (x >= args.image.width) return;
  const Range rows = args.rows_under(band);
  unsigned mask_bits = 0;
#pragma unroll 4
  for (int y = rows.begin; y < rows.end; ++y) {
    AnyFormat<1, 1> pixel;
    pixel.load(args.image, {x, {y}, {1}});
    const bool is_above =
        sample_pixel(args.sampler, pixel.codes(args.image, 0, 0)) > args.above.single;
    if (is_above != args.inverts) mask_bits |= args.bits_over(y, band);
  }
  args.mask_bits[band * args.image.width + x] = mask_bits;
}

extern "C" __global__ void make_coverage(const __grid_constant__ CoverageArgs args,
                                         const __grid_constant__ BoxList list) {
  __shared__ unsigned near[kMaxBoxes / kWarp];
  const auto left = static_cast<int>(blockIdx.x * blockDim.x);
  const int x = left + static_cast<int>(threadIdx.x);
  const auto band = static_cast<int>(blockIdx.y);
  const int top = band * kBandRows;
  const NearBoxes<BoxList> boxes{list, near};
  await_previous_kernel();
  boxes.find({left, top, left + static_cast<int>(blockDim.x), top + kBandRows});
  unsigned boxed = 0;
  boxes.for_each([&](const Box& box) {
    if (x >= box.left && x < box.right) boxed |= row_bits(box.top - top, box.bottom - top);
  });
  if (x < args.width) args.write(x, band, boxed);
}

}  // namespace cudaops::cuda
