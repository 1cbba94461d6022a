// A frame of one field. A thread makes four bytes in each of a pair of rows, and z is the plane.
#include "core/deinterlace_args.h"
#include "cuda/lanes.cuh"
#include "cuda/prologue.cuh"
#include "cuda/tuning.h"

namespace cudaops::cuda {
namespace {

#include "formula/deinterlace-inl.h"

__device__ __forceinline__ std::uint32_t word_at(const std::uint8_t* row, int at) {
  return *reinterpret_cast<const std::uint32_t*>(row + at);
}

template <int kBytes>
__device__ __forceinline__ std::uint32_t missing_word(const DeinterlaceArgs& args,
                                                      const DeinterlacePlane& plane, int at,
                                                      int y) {
  const Sample sample = args.sample;
  const auto in_order = [&](std::uint32_t word) {
    return kBytes == 1 ? word : __byte_perm(word, 0, sample.big_endian ? 0x2301 : 0x3210);
  };
  const auto unit = static_cast<float>(1 << (sample.depth - 8));
  const auto max_code = static_cast<float>(sample.max_code());
  std::uint32_t made = 0;
#pragma unroll
  for (int i = 0; i < 4 / kBytes; ++i) {
    const int shift = kBytes == 1 ? 8 * i : 16 * i + sample.shift;
    // The compiler loads each row's word once for all its samples.
    const auto read = [&](FieldId field, int down) {
      const std::uint32_t word = in_order(word_at(plane.row(field, y + down), at));
      return As<float>(kBytes == 1 ? __byte_perm(word, kCodeBiasBits, 0x7440 + i)
                                   : (word >> shift & sample.max_code()) | kCodeBiasBits) -
             kCodeBias;
    };
    made |= static_cast<std::uint32_t>(
                missing_sample(read, args.is_alone, plane.is_edge(y), unit, max_code))
            << shift;
  }
  return in_order(made);
}

__device__ __forceinline__ void put_word(const DeinterlacePlane& plane, int at, int y,
                                         std::uint32_t word) {
  if (y >= plane.rows) return;
  std::uint8_t* to = plane.dst.row(y) + at;
  if (at + 4 <= plane.bytes && plane.dst.is_aligned_to(4)) {
    *reinterpret_cast<std::uint32_t*>(to) = word;
    return;
  }
  for (int i = 0; i < min(plane.bytes - at, 4); ++i)
    to[i] = static_cast<std::uint8_t>(word >> 8 * i);
}

}  // namespace

extern "C" __global__ void __launch_bounds__(kBlockThreads)
    deinterlace_planes(const __grid_constant__ DeinterlaceArgs args) {
  const DeinterlacePlane& plane = args.planes[blockIdx.z];
  const int at = 4 * static_cast<int>(blockIdx.x * kBlockColumns + threadIdx.x);
  const int pair = 2 * static_cast<int>(blockIdx.y * kBlockRows + threadIdx.y);
  await_previous_kernel();
  if (at >= plane.bytes || pair >= plane.rows) return;
  const int kept = pair + args.parity;
  const int missing = kept ^ 1;
  const std::uint32_t own = word_at(plane.row(kOwn, kept), at);
  put_word(plane, at, missing,
           args.sample.bytes == 1 ? missing_word<1>(args, plane, at, missing)
                                  : missing_word<2>(args, plane, at, missing));
  put_word(plane, at, kept, own);
}

}  // namespace cudaops::cuda
