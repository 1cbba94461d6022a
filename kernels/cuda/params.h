// Kernel parameters that are not simply the arguments of core/.
#pragma once

#include <array>

#include "core/blit_args.h"
#include "core/composite_args.h"
#include "cuda/variants.h"

namespace cudaops::cuda {

struct CompositeFrame {
  Target target;
  Rect area;  ///< Snapped.
  FrameAlpha alpha;
};

struct CompositeParams : CompositeFrame {
  LayoutId layout;
  bool keeps_clear;
  int layer_count;
  int overlay_count;
  int gap_block;  ///< Blocks from this one down lie `gap_rows` lower, past rows that nothing
                  ///< touches.
  int gap_rows;
  const Overlay* overlays;
  const std::uint8_t* uploaded;  ///< What InlineTables has no room for; or null.
  std::uint64_t hiding;          ///< A bit for each layer that hides().
  std::uint64_t graphics;        ///< And for each that is plain RGBA under `over`.
  std::uint64_t blitted;         ///< And for each that has a part blitted.
  std::array<LayoutId, kMaxLayers> layouts;
};

/// The layers, and then the overlays' areas.
struct alignas(16) InlineTables {
  std::array<std::uint8_t, CompositeArgs::kInlineBytes> bytes;
};

/// As many blits as a launch has room for. Each is cut into tiles, one for a block.
struct BlitBatch {
  static constexpr int kCapacity = 32;

  struct Tiling {
    int columns;  ///< Of one tile.
    int in_row;   ///< Tiles side by side.
  };

  Sample sample;
  std::array<int, kCapacity> first_blocks;  ///< INT32_MAX past the last blit.
  std::array<Tiling, kCapacity> tilings;
  std::array<Blit, kCapacity> blits;
};

/// As many as a launch has room for. One alone would leave most of a large GPU idle.
struct ResolveBatch {
  static constexpr int kCapacity = 6;

  std::array<Resolve, kCapacity> resolves;
  std::array<LayoutId, kCapacity> layouts;
};

/// Of a kernel's two images.
struct Layouts {
  LayoutId source;
  LayoutId target;
};

/// Bytes that one thread multiplies in multiply_samples.
inline constexpr int kSampleRunBytes = 16;

}  // namespace cudaops::cuda
