// Kernel parameters that are not simply the arguments of core/.
#pragma once

#include <array>

#include "core/partial.h"
#include "core/pixel_args.h"

namespace cudaops::cuda {

/// Layers that fit in a launch's parameters. More go through scratch memory.
inline constexpr int kInlineLayers = 8;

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

/// The pixels that one thread of a kernel works on.
struct TileSize {
  int width;
  int height;
};

inline constexpr TileSize kPacked8Tile{4, 1};
inline constexpr TileSize kPacked16Tile{2, 1};
inline constexpr TileSize kYuvTile{4, 2};
inline constexpr TileSize kWideYuvTile{8, 2};
inline constexpr TileSize kAnyTile{2, 2};

/// Bytes that one thread multiplies in multiply_samples.
inline constexpr int kSampleRunBytes = 16;

}  // namespace cudaops::cuda
