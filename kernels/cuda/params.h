// Kernel parameters that are not simply the arguments of core/.
#pragma once

#include <array>

#include "core/partial.h"
#include "core/patch_args.h"
#include "core/pixel_args.h"
#include "cuda/variants.h"

namespace cudaops::cuda {

struct CompositeFrame {
  Target target;
  Rect area;  ///< Snapped.
  FrameAlpha alpha;
  int layer_count;
};

struct StackFrame : CompositeFrame {
  std::uint64_t hiding;  ///< A bit for each layer that hides().
  std::array<LayoutId, kMaxLayers> layouts;
  std::array<Rect, kInlineLayers> touched;  ///< Together they hold every pixel that may change.
  int touched_count;
  bool has_aligned_rows;  ///< To 16 bytes, in all planes of the target.
};

/// As many patches as a launch has room for. Each is cut into tiles, one for a block.
struct PatchBatch {
  static constexpr int kCapacity = 32;

  struct Tiling {
    int columns;  ///< Of one tile.
    int in_row;   ///< Tiles side by side.
  };

  Sample sample;
  std::array<int, kCapacity> first_blocks;  ///< INT32_MAX past the last patch.
  std::array<Tiling, kCapacity> tilings;
  std::array<Patch, kCapacity> patches;
};

struct ScaledMaskFacts {
  LayoutId mask;          ///< kAny if it is interlaced.
  bool has_aligned_rows;  ///< As in StackFrame.
};

struct FinishParams {
  MeterOutput output;
  Statistic statistic;
  int parts;
};

/// Bytes that one thread multiplies in multiply_samples.
inline constexpr int kSampleRunBytes = 16;

}  // namespace cudaops::cuda
