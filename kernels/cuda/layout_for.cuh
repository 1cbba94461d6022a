// From a layout's id to its type.
#pragma once

#include "cuda/any_format.cuh"
#include "cuda/variants.h"

namespace cudaops::cuda {

template <LayoutId kId, int kWidth, int kHeight, Model kYuvModel>
CUDAOPS_FORMULA auto make_layout() {
  if constexpr (kId == LayoutId::kRgba) return Packed8<kWidth, kHeight>{};
  if constexpr (kId == LayoutId::kRgb) return Packed24<kWidth, kHeight>{};
  if constexpr (kId == LayoutId::kRgba64) return Packed16<kWidth, kHeight>{};
  if constexpr (kId == LayoutId::kNv12) return Yuv420<1, false, kYuvModel, kWidth>{};
  if constexpr (kId == LayoutId::kP010) return Yuv420<2, false, kYuvModel, kWidth>{};
  if constexpr (kId == LayoutId::kI420) return Yuv420<1, true, kYuvModel, kWidth>{};
  if constexpr (kId == LayoutId::kY41b) return Yuv411{};
  if constexpr (kId == LayoutId::kGrey) return Grey<1, kWidth, kHeight>{};
  if constexpr (kId == LayoutId::kScaledGrey) return Grey<4, kWidth, kHeight>{};
  if constexpr (kId == LayoutId::kAny) return AnyFormat<kWidth, kHeight>{};
}

template <LayoutId kId, int kWidth, int kHeight, Model kYuvModel = Model::kYuv>
using LayoutFor = decltype(make_layout<kId, kWidth, kHeight, kYuvModel>());

}  // namespace cudaops::cuda
