// A frame of one field. A thread makes four bytes in each of a pair of rows, and z is the plane.
#include "cuda/prologue.cuh"
#include "cuda/row_piece.cuh"
#include "cuda/tuning.h"

namespace cudaops::cuda {
namespace {

CUDAOPS_FORMULA std::uint32_t word_at(const std::uint8_t* row, int at) {
  return *reinterpret_cast<const std::uint32_t*>(row + at);
}

template <int kBytes>
CUDAOPS_FORMULA std::uint32_t missing_word(const DeinterlaceArgs& args,
                                           const DeinterlacePlane& plane, int at, int y) {
  const Sample sample = args.sample;
  const auto in_order = [&](std::uint32_t word) {
    return kBytes == 1 ? word : __byte_perm(word, 0, sample.big_endian ? 0x2301 : 0x3210);
  };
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
    const std::uint32_t code = missing_sample(read, args.is_alone, plane.is_edge(y), sample);
    made |= code << shift;
  }
  return in_order(made);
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
  const auto put_word = [&](int y, std::uint32_t word) {
    if (y < plane.rows)
      RowPiece<4, 1>{{word}}.store(plane.dst.row(y) + at, bits_between(0, plane.bytes - at, 4));
  };
  put_word(missing, args.sample.bytes == 1 ? missing_word<1>(args, plane, at, missing)
                                           : missing_word<2>(args, plane, at, missing));
  put_word(kept, own);
}

}  // namespace cudaops::cuda
