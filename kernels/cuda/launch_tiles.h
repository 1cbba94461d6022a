// What the launches of the pixel kernels share.
#pragma once

#include <algorithm>

#include "cuda/driver.h"
#include "cuda/launches.h"
#include "cuda/layout_of.h"
#include "cuda/params.h"
#include "cuda/prefetch_plan.h"
#include "cuda/tuning.h"

namespace cudaops::cuda {

struct TileSize {
  int width;
  int height;
};

inline constexpr TileSize kGeneralTile{kTileWidth, 2};
inline constexpr Grid kBlock{kBlockColumns, kBlockRows};

/// A kernel, and what it was built for.
struct Variant {
  Kernel kernel;
  LayoutId frame;
  LayoutId source;
  TileSize tile;

  bool takes(LayoutId frame_layout, LayoutId source_layout) const {
    return (frame == LayoutId::kAny || frame == frame_layout) &&
           (source == LayoutId::kAny || source == source_layout);
  }
};

inline Grid blocks_for(int columns, int rows) {
  return {divide_up(columns, kBlockColumns), divide_up(rows, kBlockRows)};
}

inline Grid blocks_for(const Rect& area, TileSize tile) {
  // Tiles two rows high come in pairs, as interlaced chroma does.
  const int rows = tile.height == 1 ? area.height() : 2 * divide_up(area.height(), 4);
  return blocks_for(divide_up(area.width(), tile.width), rows);
}

/// Runs a kernel whose first parameter is a PrefetchPlan. look_at(ahead) adds what it reads.
template <typename LookAt, typename... Parameters>
Status launch_ahead(Kernel& kernel, Grid blocks, const Context& context, LookAt look_at,
                    const Parameters&... parameters) {
  int processors = 0;
  if (const Status status = count_processors(processors); !status.ok()) return status;
  PrefetchPlan ahead{.blocks = static_cast<unsigned>(blocks.columns) * blocks.rows,
                     .distance = static_cast<unsigned>(processors * kBlocksAheadPerProcessor)};
  look_at(ahead);
  return launch(kernel, blocks, kBlock, context, {ahead, parameters...});
}

}  // namespace cudaops::cuda
