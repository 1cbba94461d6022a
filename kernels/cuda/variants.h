// The kernels that draw are general: they choose among layouts as they run. These lists define and
// choose the few that are built for one pair of layouts, where a benchmark shows that to pay. They
// differ in speed, never in results.
#pragma once

#include <cstdint>

namespace cudaops::cuda {

/// The layouts of layouts.cuh. kAny takes every image.
enum class LayoutId : std::uint8_t {
  kAny,
  kRgba,
  kRgba64,
  kNv12,
  kP010,
  kI420,
  kYuy2,
  kGrey,
  kFloats
};

/// Whether the general kernels have loads and stores of their own for such a frame.
constexpr bool has_frame_layout(LayoutId id) {
  using enum LayoutId;
  return id == kNv12 || id == kRgba || id == kP010 || id == kI420 || id == kYuy2;
}

}  // namespace cudaops::cuda

// One layer that is neither scaled nor keyed, as the C API has: frame, layer, width and height of a
// thread's tile, dearest Method, and the blocks that must fit on a multiprocessor (0 leaves the
// number of registers to the compiler).
#define CUDAOPS_PLAIN_LAYER_VARIANTS(ROW)     \
  ROW(kRgba, kRgba, 4, 2, kOver, 8)           \
  ROW(kRgba, kRgba, 4, 2, kPorterDuff, 5)     \
  ROW(kRgba64, kRgba64, 2, 1, kPorterDuff, 0) \
  ROW(kNv12, kRgba, 4, 2, kOver, 0)           \
  ROW(kNv12, kNv12, 8, 2, kOver, 0)           \
  ROW(kI420, kRgba, 4, 2, kOver, 0)           \
  ROW(kP010, kRgba, 4, 2, kOver, 0)

// A mask that is not scaled: frame, mask, width and height of a tile, and the Model of the frame's
// coding. The last row is for exact products alone, which the general kernels do not make.
#define CUDAOPS_PLAIN_MASK_VARIANTS(ROW) \
  ROW(kRgba, kGrey, 4, 1, kRgb)          \
  ROW(kRgba, kAny, 4, 1, kRgb)           \
  ROW(kNv12, kGrey, 8, 2, kRgb)          \
  ROW(kNv12, kRgba, 4, 2, kYuv)          \
  ROW(kAny, kAny, 4, 1, kRgb)
