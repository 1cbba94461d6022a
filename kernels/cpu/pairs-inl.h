// Painting two rows of 4:2:0 without leaving the registers. Even and odd columns are vectors of
// their own, so the four pixels of a chroma sample share its lane.
#if defined(CUDAOPS_CPU_PAIRS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_PAIRS_INL_H_
#undef CUDAOPS_CPU_PAIRS_INL_H_
#else
#define CUDAOPS_CPU_PAIRS_INL_H_
#endif

#include "cpu/pair_sources-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

/// An even number of pixels, from an even column, of the two rows that share a row of chroma.
class PairedRows {
 public:
  static constexpr bool suits(const Format& format) {
    return format.has_luma_plane() && format.chroma == Subsampling{1, 1};
  }

  PairedRows(const Target& target, int x, int count, int upper, int lower)
      : coding_(target.src.coding),
        sample_(target.src.format.sample),
        planar_(target.src.format.has_planar_chroma()),
        swapped_(target.src.format.components[1].offset != 0),
        count_(count) {
    const int chroma = target.src.chroma_row(upper);
    const auto& components = target.src.format.components;
    const auto rows_in = [&](const Planes& planes) {
      return from_column(
          {planes[0].row(upper), planes[0].row(lower), planes[components[1].plane].row(chroma),
           planes[components[2].plane].row(chroma)},
          x, sample_.bytes);
    };
    src_ = rows_in(target.src.planes);
    dst_ = rows_in(target.dst);
  }

  /// For work that takes long enough before it paints to stop the processor's own prefetching.
  HWY_INLINE void prefetch_destination() const {
    for (int i = 0; i < (planar_ ? 4 : 3); ++i)
      prefetch(dst_[i], 0, samples_in(i, count_) * sample_.bytes);
  }

  /// paint(row, x, before, after) is given the codes of the even and the odd columns from x.
  /// kRoundTrips: where it gives no write mask, it gives the colour that it was given.
  template <bool kRoundTrips = true, typename Paint>
  HWY_INLINE void paint(Paint paint) const {
    // A copy, which the compiler knows that no store can change.
    const PairedRows self = *this;
    self.sample_.bytes == 1 ? self.paint_as<1, kRoundTrips>(paint) : self.paint_as<2, false>(paint);
  }

 private:
  /// Upper luma, lower luma, U and V.
  using Rows = std::array<std::uint8_t*, 4>;
  /// A vector of the first samples of pairs, and one of the second.
  using Pair = std::array<Lanes<std::uint32_t>, 2>;

  HWY_INLINE int samples_in(int row, int pixels) const {
    return row >= 2 && planar_ ? pixels / 2 : pixels;
  }

  HWY_INLINE Rows from_column(Rows rows, int x, int bytes) const {
    CUDAOPS_UNROLL
    for (int i = 0; i < 4; ++i) rows[i] += samples_in(i, x) * bytes;
    return rows;
  }

  template <int kBytes, bool kWritesAll, typename Paint>
  HWY_INLINE void paint_as(Paint paint) const {
    const int used = planar_ ? 4 : 3;
    std::uint8_t padded[4][2 * kBytes * kLanes] = {};
    for (int x = 0; x < count_; x += 2 * kLanes) {
      const int rest = count_ - x;
      Rows from = from_column(src_, x, kBytes);
      Rows to = from_column(dst_, x, kBytes);
      if (HWY_UNLIKELY(rest < 2 * kLanes)) {
        for (int i = 0; i < used; ++i)
          std::memcpy(padded[i], from[i], samples_in(i, rest) * kBytes);
        from = to = {padded[0], padded[1], padded[2], padded[3]};
      }
      paint_vector<kBytes, kWritesAll>(from, to, x, paint);
      if (HWY_UNLIKELY(rest < 2 * kLanes)) {
        to = from_column(dst_, x, kBytes);
        for (int i = 0; i < used; ++i) std::memcpy(to[i], padded[i], samples_in(i, rest) * kBytes);
      }
    }
  }

  /// The bits above a first sample are not cleared.
  template <int kBytes>
  HWY_INLINE static Pair load_row(const std::uint8_t* from) {
    const auto word = Groups<2 * kBytes>::load(from).words[0];
    return {word, ShiftRight<8 * kBytes>(word)};
  }

  template <int kBytes>
  HWY_INLINE static void store_row(const Pair& pair, std::uint8_t* to) {
    const auto first = pair[0] & Splat((1U << 8 * kBytes) - 1);
    Groups<2 * kBytes>{{first | hn::ShiftLeft<8 * kBytes>(pair[1])}}.store(to);
  }

  template <int kBytes>
  HWY_INLINE Pair load_chroma(const Rows& rows) const {
    if (planar_)
      return {Groups<kBytes>::load(rows[2]).words[0], Groups<kBytes>::load(rows[3]).words[0]};
    const Pair pair = load_row<kBytes>(rows[2]);
    return swapped_ ? Pair{pair[1], pair[0]} : pair;
  }

  template <int kBytes>
  HWY_INLINE void store_chroma(const Pair& pair, const Rows& rows) const {
    if (!planar_) return store_row<kBytes>(swapped_ ? Pair{pair[1], pair[0]} : pair, rows[2]);
    Groups<kBytes>{{pair[0]}}.store(rows[2]);
    Groups<kBytes>{{pair[1]}}.store(rows[3]);
  }

  template <int kBytes>
  HWY_INLINE Floats code(Lanes<std::uint32_t> bits) const {
    if constexpr (kBytes == 1) return bias_code(As<std::int32_t>(bits) & Splat(0xFF));
    bits = hn::Shr(bits, Splat(std::uint32_t{sample_.shift}));
    return bias_code(As<std::int32_t>(bits) & Splat(sample_.max_code()));
  }

  /// An untouched byte comes back from the arithmetic as it was. Wider samples may have spare bits.
  template <int kBytes, bool kWritesAll>
  HWY_INLINE void set(Lanes<std::uint32_t>& bits, int component, Floats value,
                      WriteMask write_mask) const {
    auto code = As<std::uint32_t>(quantize(coding_, component, value));
    if (kBytes == 2) code = hn::Shl(code, Splat(std::uint32_t{sample_.shift}));
    bits = kWritesAll ? code : Select(is_touched(write_mask), code, bits);
  }

  template <int kBytes, bool kWritesAll, typename Paint>
  HWY_INLINE void paint_vector(const Rows& from, const Rows& to, int x, Paint paint) const {
    Pair chroma = load_chroma<kBytes>(from);
    const Floats u = code<kBytes>(chroma[0]);
    const Floats v = code<kBytes>(chroma[1]);
    Painted cell[2][2];
    CUDAOPS_UNROLL
    for (int row = 0; row < 2; ++row) {
      Pair luma = load_row<kBytes>(from[row]);
      const Codes before[2] = {{{code<kBytes>(luma[0]), u, v, u}},
                               {{code<kBytes>(luma[1]), u, v, u}}};
      paint(row, x, before, cell[row]);
      CUDAOPS_UNROLL
      for (int i = 0; i < 2; ++i)
        set<kBytes, kWritesAll>(luma[i], 0, cell[row][i].components.of[0], cell[row][i].write_mask);
      store_row<kBytes>(luma, to[row]);
    }
    const WriteMask write_mask = cell[0][0].write_mask | cell[0][1].write_mask |
                                 cell[1][0].write_mask | cell[1][1].write_mask;
    CUDAOPS_UNROLL
    for (int c = 1; c <= 2; ++c) {
      const Floats mean = chroma_mean(cell[0][0].components.of[c], cell[0][1].components.of[c],
                                      cell[1][0].components.of[c], cell[1][1].components.of[c]);
      set<kBytes, kWritesAll>(chroma[c - 1], c, mean, write_mask);
    }
    store_chroma<kBytes>(chroma, to);
  }

  Coding coding_;
  Sample sample_;
  bool planar_;
  bool swapped_;
  int count_;
  Rows src_;
  Rows dst_;
};

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
