// Transposing a square of kLanes x kLanes values.
#if defined(CUDAOPS_CPU_TRANSPOSE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_TRANSPOSE_INL_H_
#undef CUDAOPS_CPU_TRANSPOSE_INL_H_
#else
#define CUDAOPS_CPU_TRANSPOSE_INL_H_
#endif

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

template <typename T>
struct alignas(64) Square {
  T rows[kLanes][kLanes] = {};

#if HWY_TARGET == HWY_SCALAR
  template <typename Visit>
  HWY_INLINE void for_each_column(Visit visit) const {
    visit(0, load(rows[0]));
  }
#else
  /// Calls visit(index, vector). Loads do the moves between blocks of four lanes, at which shuffles
  /// are slow.
  template <typename Visit>
  HWY_INLINE void for_each_column(Visit visit) const {
    const Tag<T> tag;
    CUDAOPS_UNROLL
    for (int first = 0; first < kLanes; first += 4) {
      Lanes<T> blocks[4];
      CUDAOPS_UNROLL
      for (int i = 0; i < 4; ++i) blocks[i] = blocks_of_every_fourth_row(tag, i, first);
      const auto even_low = hn::InterleaveLower(tag, blocks[0], blocks[2]);
      const auto even_high = hn::InterleaveUpper(tag, blocks[0], blocks[2]);
      const auto odd_low = hn::InterleaveLower(tag, blocks[1], blocks[3]);
      const auto odd_high = hn::InterleaveUpper(tag, blocks[1], blocks[3]);
      visit(first, hn::InterleaveLower(tag, even_low, odd_low));
      visit(first + 1, hn::InterleaveUpper(tag, even_low, odd_low));
      visit(first + 2, hn::InterleaveLower(tag, even_high, odd_high));
      visit(first + 3, hn::InterleaveUpper(tag, even_high, odd_high));
    }
  }

 private:
  template <typename D>
  HWY_INLINE hn::Vec<D> blocks_of_every_fourth_row(D tag, int row, int column) const {
    constexpr int kCount = static_cast<int>(hn::MaxLanes(D()));
    if constexpr (kCount == 4) {
      return hn::LoadU(tag, &rows[row][column]);
    } else {
      const hn::Half<D> half;
      return hn::Combine(tag, blocks_of_every_fourth_row(half, row + kCount / 2, column),
                         blocks_of_every_fourth_row(half, row, column));
    }
  }
#endif
};

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
