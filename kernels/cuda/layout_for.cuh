// From a layout's id to its type.
#pragma once

#include "cuda/any_format.cuh"
#include "cuda/variants.h"

namespace cudaops::cuda {

template <LayoutId kId, int kWidth, int kHeight, Model kYuvModel>
CUDAOPS_FORMULA auto make_layout() {
  if constexpr (kId == LayoutId::kRgba) return Packed8<kWidth, kHeight>{};
  if constexpr (kId == LayoutId::kRgba64) return Packed16<kWidth, kHeight>{};
  if constexpr (kId == LayoutId::kNv12) return Yuv420<1, false, kYuvModel, kWidth, kHeight>{};
  if constexpr (kId == LayoutId::kP010) return Yuv420<2, false, kYuvModel, kWidth, kHeight>{};
  if constexpr (kId == LayoutId::kI420) return Yuv420<1, true, kYuvModel, kWidth, kHeight>{};
  if constexpr (kId == LayoutId::kYuy2) return Packed422<kYuvModel, kWidth, kHeight>{};
  if constexpr (kId == LayoutId::kGrey) return Grey<kWidth, kHeight>{};
  if constexpr (kId == LayoutId::kFloats) return FloatPlanes<kWidth, kHeight>{};
  if constexpr (kId == LayoutId::kAny) return AnyFormat<kWidth, kHeight>{};
}

/// kYuvModel is kRgb where a coding is without_matrix().
template <LayoutId kId, int kWidth = kTileWidth, int kHeight = 2, Model kYuvModel = Model::kYuv>
using LayoutFor = decltype(make_layout<kId, kWidth, kHeight, kYuvModel>());

/// Calls body with `id` as a type if it is among kIds, and else with kAny.
template <LayoutId... kIds, typename Body>
CUDAOPS_FORMULA void with_layout(LayoutId id, Body body) {
  if (!((id == kIds && (body(std::integral_constant<LayoutId, kIds>()), true)) || ...))
    body(std::integral_constant<LayoutId, LayoutId::kAny>());
}

/// The same for the layouts of has_frame_layout(). AnyFormat takes so many registers that it would
/// slow the others, so it is left out unless kTakesAny.
template <bool kTakesAny, typename Body>
CUDAOPS_FORMULA void with_frame_layout(LayoutId id, Body body) {
  using enum LayoutId;
  with_layout<kNv12, kRgba, kP010, kI420, kYuy2>(id, [&](auto known) {
    if constexpr (kTakesAny || known != kAny) body(known);
  });
}

using GeneralTile = Tile<kTileWidth, 2>;

/// Its rows are those that share the frame's chroma.
CUDAOPS_FORMULA GeneralTile general_tile(const Image& frame, const Rect& area) {
  return thread_tile<AnyFormat<kTileWidth, 2>>(frame, area);
}

template <int kWidth = kTileWidth, int kHeight = 2>
struct TilePixels {
  Pixel of[kHeight * kWidth];

  CUDAOPS_FORMULA Pixel& at(int row, int column) { return of[row * kWidth + column]; }

  template <typename Body>
  CUDAOPS_FORMULA static void each(Body body) {
    for_each_pixel<Layout<kWidth, kHeight>>(body);
  }

  /// Sets each to make(row, column).
  template <typename Make>
  CUDAOPS_FORMULA void fill(Make make) {
    each([&](int row, int column) { at(row, column) = make(row, column); });
  }

  /// Sets each to change(pixel).
  template <typename Change>
  CUDAOPS_FORMULA void apply(Change change) {
    fill([&](int row, int column) { return change(at(row, column)); });
  }
};

}  // namespace cudaops::cuda
