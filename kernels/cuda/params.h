// Kernel parameters that are not simply the arguments of core/.
#pragma once

#include <array>

#include "core/partial.h"
#include "core/pixel_args.h"

namespace cudaops::cuda {

struct CompositeFrame {
  Canvas canvas;
  Rect area;  ///< Snapped.
  FrameAlpha alpha;
  int layer_count;
};

struct FinishParams {
  MeterOutput output;
  Statistic statistic;
  int parts;
};

/// Bytes that one thread multiplies in multiply_samples.
inline constexpr int kSampleRunBytes = 16;

}  // namespace cudaops::cuda
