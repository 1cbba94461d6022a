// The entries of the CUDA back end, and what they share. Each picks a kernel, sizes its grid and
// queues it.
#pragma once

#include <algorithm>

#include "cuda/driver.h"
#include "cuda/layout_of.h"
#include "cuda/params.h"
#include "cuda/prefetch_plan.h"
#include "cuda/tuning.h"

// The device code of each .cu file.
extern "C" const unsigned long long average_fatbin[], blit_fatbin[], composite_fatbin[],
    convert_fatbin[], coverage_fatbin[], deinterlace_fatbin[], meter_fatbin[], multiply_fatbin[],
    plain_layer_fatbin[], redact_fatbin[], resolve_fatbin[], rotate_fatbin[], statistics_fatbin[];

namespace cudaops::cuda {

#define CUDAOPS_LAUNCHER(name, Args) void name(const Args& args, Queue& queue);
CUDAOPS_KERNELS(CUDAOPS_LAUNCHER)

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
void launch_ahead(Kernel& kernel, Grid blocks, Queue& queue, LookAt look_at,
                  const Parameters&... parameters) {
  PrefetchPlan ahead{
      .blocks = static_cast<unsigned>(blocks.columns) * blocks.rows,
      .distance = static_cast<unsigned>(queue.processors() * kBlocksAheadPerProcessor)};
  look_at(ahead);
  queue.launch(kernel, blocks, kBlock, {ahead, parameters...});
}

}  // namespace cudaops::cuda
