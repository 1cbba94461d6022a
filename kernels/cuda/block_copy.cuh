// Copying a rectangle of a frame with a whole block, 16 bytes an access.
#pragma once

#include "cuda/tile.cuh"
#include "cuda/variants.h"

namespace cudaops::cuda {

/// A thread's share of kRows rows of kRowBytes.
template <int kRowBytes, int kRows>
struct PlaneShare {
  static constexpr int kAcross = kRowBytes / sizeof(uint4);
  static constexpr int kDown = kBlockThreads / kAcross;

  uint4 words[divide_up(kRows, kDown)];

  /// Calls move(word, place) for each. The rectangle is number (column, row) of those of its size.
  template <typename Move>
  CUDAOPS_FORMULA void visit(const Plane& plane, int column, int row, Move move) {
    const auto thread = static_cast<int>(threadIdx.y * kBlockColumns + threadIdx.x);
    if (kRows < kDown && thread >= kRows * kAcross) return;
    CUDAOPS_UNROLL
    for (int i = 0; i * kDown < kRows; ++i) {
      move(words[i], *reinterpret_cast<uint4*>(
                         address_in(plane, row * kRows + i * kDown + thread / kAcross,
                                    column * kRowBytes + thread % kAcross * sizeof(uint4))));
    }
  }
};

/// `left` and `top` are multiples of the size, and all rows are aligned to 16 bytes.
template <LayoutId kFrame, int kWidth, int kHeight>
CUDAOPS_FORMULA void copy_block(const Target& target, int left, int top) {
  constexpr int kPixelBytes = kFrame == LayoutId::kRgba ? 4 : kFrame == LayoutId::kP010 ? 2 : 1;
  constexpr int kChromaPlanes = kFrame == LayoutId::kRgba ? 0 : kFrame == LayoutId::kI420 ? 2 : 1;
  PlaneShare<kWidth * kPixelBytes, kHeight> first;
  PlaneShare<kWidth * kPixelBytes / (kChromaPlanes == 2 ? 2 : 1), kHeight / 2> chroma[2];
  const auto visit = [&](const Planes& planes, auto move) {
    first.visit(planes[0], left / kWidth, top / kHeight, move);
    CUDAOPS_UNROLL
    for (int p = 0; p < kChromaPlanes; ++p)
      chroma[p].visit(planes[1 + p], left / kWidth, top / kHeight, move);
  };
  visit(target.src.planes, [](uint4& word, const uint4& place) { word = place; });
  visit(target.dst, [](const uint4& word, uint4& place) { place = word; });
}

}  // namespace cudaops::cuda
