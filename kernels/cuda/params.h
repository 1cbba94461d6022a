// Kernel parameters that are not simply the arguments of core/.
#pragma once

#include <array>

#include "core/partial.h"
#include "core/pixel_args.h"
#include "cuda/variants.h"

namespace cudaops::cuda {

struct CompositeFrame {
  Canvas canvas;
  Rect area;  ///< Snapped.
  FrameAlpha alpha;
  int layer_count;
};

struct StackFrame : CompositeFrame {
  std::uint64_t hiding;  ///< A bit for each layer that hides().
  std::array<LayoutId, kMaxLayers> layouts;
  std::array<Rect, kInlineLayers> touched;  ///< Together they hold every pixel that may change.
  int touched_count;
  bool has_aligned_rows;  ///< To 16 bytes, in all planes of the canvas.
};

struct FinishParams {
  MeterOutput output;
  Statistic statistic;
  int parts;
};

/// Bytes that one thread multiplies in multiply_samples.
inline constexpr int kSampleRunBytes = 16;

}  // namespace cudaops::cuda
