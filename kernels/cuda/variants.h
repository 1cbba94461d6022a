// The pixel kernels: one list that both defines them and chooses among them. The first row that
// fits a job is used, and the last fits every job. Rows differ in speed, never in results.
#pragma once

#include <cstdint>

namespace cudaops::cuda {

/// The layouts of layouts.cuh. kAny takes every layer, and every frame but a kY41b.
enum class LayoutId : std::uint8_t {
  kAny,
  kRgba,
  kRgb,
  kRgba64,
  kNv12,
  kP010,
  kI420,
  kY41b,
  kGrey,
  kScaled,
  kScaledYuv,
  kScaledGrey
};

/// What all the layers of a stack are. The less a kernel must read, the fewer registers it needs.
enum class Contents : std::uint8_t {
  kAny,
  kOpaqueCodes,  ///< Scaled as Scaling::Kind::kCodes, and hiding what is below: a multiviewer.
  kPlainRgba,    ///< Of LayoutId::kRgba, and not scaled.
};

/// Layers that fit in a launch's parameters. More go through scratch memory.
inline constexpr int kInlineLayers = 8;

}  // namespace cudaops::cuda

// The frames whose kernels scale as they draw. On these, `over` goes to stack.cu unless a row below
// is for the very layouts of the job.
#define CUDAOPS_SCALING_FRAMES(ROW) ROW(kRgba) ROW(kNv12) ROW(kP010) ROW(kI420)

// Frame and layer, for a lone one that is scaled. A layer that has been converted is kRgba64.
#define CUDAOPS_SCALED_LAYER_VARIANTS(ROW) \
  ROW(kRgba, kRgba)                        \
  ROW(kNv12, kRgba)                        \
  ROW(kP010, kRgba)                        \
  ROW(kI420, kRgba)                        \
  ROW(kP010, kRgba64)

// Frame, Contents, and the blocks that must fit on a multiprocessor.
#define CUDAOPS_STACK_VARIANTS(ROW) \
  ROW(kNv12, kOpaqueCodes, 7)       \
  ROW(kP010, kOpaqueCodes, 7)       \
  ROW(kI420, kOpaqueCodes, 7)       \
  ROW(kP010, kPlainRgba, 8)         \
  ROW(kI420, kPlainRgba, 8)         \
  ROW(kRgba, kAny, 5)               \
  ROW(kNv12, kAny, 5)               \
  ROW(kP010, kAny, 5)               \
  ROW(kI420, kAny, 5)

// Frame, layers, width and height of a thread's tile, dearest Method, most layers, and the blocks
// that must fit on a multiprocessor (0 leaves the number of registers to the compiler).
#define CUDAOPS_COMPOSITE_VARIANTS(ROW)             \
  ROW(kRgba, kRgba, 4, 2, kOver, 1, 8)              \
  ROW(kRgba, kRgba, 4, 2, kPorterDuff, 1, 5)        \
  ROW(kRgba, kRgba, 4, 1, kOver, kInlineLayers, 0)  \
  ROW(kRgba, kRgba, 4, 1, kBlend, kInlineLayers, 0) \
  ROW(kRgba, kAny, 4, 1, kBlend, kInlineLayers, 0)  \
  ROW(kRgba64, kRgba64, 2, 1, kPorterDuff, 1, 0)    \
  ROW(kNv12, kRgba, 4, 2, kOver, 1, 0)              \
  ROW(kNv12, kRgba, 4, 2, kOver, kInlineLayers, 0)  \
  ROW(kNv12, kNv12, 8, 2, kOver, 1, 0)              \
  ROW(kP010, kRgba, 4, 2, kOver, 1, 0)              \
  ROW(kP010, kRgba64, 4, 2, kOver, 1, 0)            \
  ROW(kI420, kRgba, 4, 2, kOver, 1, 0)              \
  ROW(kY41b, kAny, 4, 1, kBlend, kMaxLayers, 0)     \
  ROW(kAny, kAny, 4, 2, kOver, 1, 4)                \
  ROW(kAny, kAny, 2, 2, kBlend, kInlineLayers, 0)   \
  ROW(kAny, kAny, 2, 2, kBlend, kMaxLayers, 5)

// Frame, the one layer that is keyed as it is drawn, and the width of a tile.
#define CUDAOPS_KEYED_VARIANTS(ROW) \
  ROW(kNv12, kNv12, 4)              \
  ROW(kI420, kI420, 4)              \
  ROW(kP010, kP010, 4)              \
  ROW(kRgba, kRgba, 4)              \
  ROW(kAny, kAny, 2)

// The source and the result of a conversion, the width and height of a tile, and the blocks on a
// multiprocessor. They stay, and go down the frame, as each begins by copying the curves.
#define CUDAOPS_CONVERT_VARIANTS(ROW) \
  ROW(kP010, kNv12, 4, 2, 5)          \
  ROW(kP010, kP010, 4, 2, 5)          \
  ROW(kNv12, kP010, 4, 2, 5)          \
  ROW(kNv12, kNv12, 4, 2, 5)          \
  ROW(kNv12, kRgba64, 2, 2, 6)        \
  ROW(kRgba, kRgba64, 4, 2, 4)        \
  ROW(kAny, kY41b, 4, 1, 7)           \
  ROW(kAny, kAny, 2, 2, 7)

// Frame under sprites, and the width and height of a tile.
#define CUDAOPS_SPRITE_VARIANTS(ROW) \
  ROW(kNv12, 4, 2)                   \
  ROW(kP010, 4, 2)                   \
  ROW(kRgba, 4, 2)                   \
  ROW(kY41b, 4, 1)                   \
  ROW(kAny, 2, 2)

// Frame, mask, width and height of a thread's tile, the Model of the frame's coding.
#define CUDAOPS_MULTIPLY_VARIANTS(ROW) \
  ROW(kRgba, kGrey, 4, 1, kRgb)        \
  ROW(kRgba, kAny, 4, 1, kRgb)         \
  ROW(kNv12, kGrey, 8, 2, kRgb)        \
  ROW(kNv12, kScaledGrey, 8, 2, kRgb)  \
  ROW(kNv12, kRgba, 4, 2, kYuv)        \
  ROW(kNv12, kRgb, 4, 2, kYuv)         \
  ROW(kNv12, kAny, 4, 2, kYuv)         \
  ROW(kI420, kGrey, 8, 2, kRgb)        \
  ROW(kP010, kGrey, 8, 2, kRgb)        \
  ROW(kY41b, kAny, 4, 1, kYuv)         \
  ROW(kAny, kAny, 2, 2, kRgb)
