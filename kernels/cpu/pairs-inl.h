// Painting two rows of 4:2:0 without leaving the registers. Even and odd columns are vectors of
// their own, so the four pixels of a chroma sample share its lane.
#if defined(CUDAOPS_CPU_PAIRS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_PAIRS_INL_H_
#undef CUDAOPS_CPU_PAIRS_INL_H_
#else
#define CUDAOPS_CPU_PAIRS_INL_H_
#endif

#include "cpu/spans-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

/// The even and the odd columns, from x.
HWY_INLINE void load_pairs(const CodeSpan& span, int x, Codes (&pair)[2]) {
  CUDAOPS_UNROLL
  for (int c = 0; c < kComponents; ++c)
    hn::LoadInterleaved2(Tag<float>(), span.of[c].at(x), pair[0].of[c], pair[1].of[c]);
}

/// An even number of pixels, from an even column, of the two rows that share a row of chroma.
class PairedRows {
 public:
  static constexpr bool suits(const Format& format) {
    return format.has_luma_plane() && format.chroma == Subsampling{1, 1};
  }

  PairedRows(const Image& frame, int x, int count, int upper, int lower)
      : coding_(frame.coding),
        sample_(frame.format.sample),
        planar_(frame.format.has_planar_chroma()),
        swapped_(frame.format.components[1].offset != 0),
        count_(count) {
    const int chroma = frame.chroma_row(upper);
    const auto& components = frame.format.components;
    rows_ = {frame.planes[0].row(upper), frame.planes[0].row(lower),
             frame.planes[components[1].plane].row(chroma),
             frame.planes[components[2].plane].row(chroma)};
    for (int i = 0; i < 4; ++i) rows_[i] += bytes_in(i, x);
  }

  /// paint(row, x, before, after) is given the codes of the even and the odd columns from x.
  template <typename Paint>
  HWY_INLINE void paint(Paint paint) const {
    // A copy, which the compiler knows that no store can change.
    const PairedRows self = *this;
    const int used = planar_ ? 4 : 3;
    std::uint8_t padded[4][4 * kLanes] = {};
    for (int x = 0; x < self.count_; x += 2 * kLanes) {
      const int rest = self.count_ - x;
      Rows rows;
      CUDAOPS_UNROLL
      for (int i = 0; i < 4; ++i) rows[i] = self.rows_[i] + self.bytes_in(i, x);
      const Rows in_frame = rows;
      if (HWY_UNLIKELY(rest < 2 * kLanes)) {
        for (int i = 0; i < used; ++i) std::memcpy(padded[i], in_frame[i], self.bytes_in(i, rest));
        rows = {padded[0], padded[1], padded[2], padded[3]};
      }
      self.paint_vector(rows, x, paint);
      if (HWY_UNLIKELY(rest < 2 * kLanes)) {
        for (int i = 0; i < used; ++i) std::memcpy(in_frame[i], padded[i], self.bytes_in(i, rest));
      }
    }
  }

 private:
  /// Upper luma, lower luma, U and V.
  using Rows = std::array<std::uint8_t*, 4>;
  /// Two samples in each lane.
  using Pairs = Lanes<std::uint32_t>;

  HWY_INLINE int bytes_in(int row, int pixels) const {
    return (row >= 2 && planar_ ? pixels / 2 : pixels) * sample_.bytes;
  }

  HWY_INLINE bool is_wide() const { return sample_.bytes == 2; }

  HWY_INLINE Pairs load_row(const std::uint8_t* from) const {
    return is_wide() ? Groups<4>::load(from).words[0] : Groups<2>::load(from).words[0];
  }

  HWY_INLINE void store_row(Pairs pairs, std::uint8_t* to) const {
    is_wide() ? Groups<4>{{pairs}}.store(to) : Groups<2>{{pairs}}.store(to);
  }

  HWY_INLINE Pairs load_chroma(const Rows& rows) const {
    if (!planar_) return load_row(rows[2]);
    if (is_wide()) {
      return Groups<2>::load(rows[2]).words[0] |
             hn::ShiftLeft<16>(Groups<2>::load(rows[3]).words[0]);
    }
    return Groups<1>::load(rows[2]).words[0] | hn::ShiftLeft<8>(Groups<1>::load(rows[3]).words[0]);
  }

  HWY_INLINE void store_chroma(Pairs pairs, const Rows& rows) const {
    if (!planar_) {
      store_row(pairs, rows[2]);
    } else if (is_wide()) {
      Groups<2>{{pairs}}.store(rows[2]);
      Groups<2>{{ShiftRight<16>(pairs)}}.store(rows[3]);
    } else {
      Groups<1>{{pairs}}.store(rows[2]);
      Groups<1>{{ShiftRight<8>(pairs)}}.store(rows[3]);
    }
  }

  HWY_INLINE int start_of(bool second) const { return second ? 8 * sample_.bytes : 0; }

  HWY_INLINE Floats code(Pairs pairs, bool second) const {
    const Pairs shifted = hn::ShiftRightSame(pairs, start_of(second) + sample_.shift);
    return bias_code(As<std::int32_t>(shifted) & Splat(sample_.max_code()));
  }

  HWY_INLINE Pairs with_code(Pairs pairs, bool second, int component, Floats value, Ink ink) const {
    const Pairs bits = hn::ShiftLeftSame(As<std::uint32_t>(quantize(coding_, component, value)),
                                         start_of(second) + sample_.shift);
    const Pairs field = Splat((is_wide() ? 0xFFFFU : 0xFFU) << start_of(second));
    return Select(is_touched(ink), hn::AndNot(field, pairs) | (field & bits), pairs);
  }

  template <typename Paint>
  HWY_INLINE void paint_vector(const Rows& rows, int x, Paint paint) const {
    Pairs chroma = load_chroma(rows);
    const Floats u = code(chroma, swapped_);
    const Floats v = code(chroma, !swapped_);
    Painted cell[2][2];
    CUDAOPS_UNROLL
    for (int row = 0; row < 2; ++row) {
      Pairs luma = load_row(rows[row]);
      const Codes before[2] = {{{code(luma, false), u, v, u}}, {{code(luma, true), u, v, u}}};
      paint(row, x, before, cell[row]);
      CUDAOPS_UNROLL
      for (int i = 0; i < 2; ++i)
        luma = with_code(luma, i == 1, 0, cell[row][i].components.of[0], cell[row][i].ink);
      store_row(luma, rows[row]);
    }
    const Ink ink = cell[0][0].ink | cell[0][1].ink | cell[1][0].ink | cell[1][1].ink;
    CUDAOPS_UNROLL
    for (int c = 1; c <= 2; ++c) {
      const Floats mean = chroma_mean(cell[0][0].components.of[c], cell[0][1].components.of[c],
                                      cell[1][0].components.of[c], cell[1][1].components.of[c]);
      chroma = with_code(chroma, swapped_ == (c == 1), c, mean, ink);
    }
    store_chroma(chroma, rows);
  }

  Coding coding_;
  Sample sample_;
  bool planar_;
  bool swapped_;
  int count_;
  Rows rows_;
};

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
