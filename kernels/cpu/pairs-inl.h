// Reading and painting two rows without leaving the registers. Even and odd columns are vectors of
// their own, so the four pixels of a chroma sample share its lane.

/// A *source* is a function from (row, x) to this: the even columns from x of its upper or lower
/// row, and the odd ones.
using CodePair = std::array<Codes, 2>;

/// From what unpack() or the scaler has made.
HWY_INLINE auto unpacked_pairs(const PixelSpan* rows) {
  return [rows](int row, int x) CUDAOPS_LAMBDA {
    CodePair pair;
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c)
      load_pairs(rows[row].of[c].at(x), pair[0].of[c], pair[1].of[c]);
    return pair;
  };
}

/// The other sources read a span of an image itself, and only whole vectors of it.
constexpr bool has_whole_pairs(const Rect& span) { return span.width() % (2 * kLanes) == 0; }

/// From one plane of bytes, kStep to a pixel: grey, packed 4:2:2 from an even column, or packed
/// RGB.
template <int kStep>
HWY_INLINE auto packed_pairs(const Image& image, const Rect& span) {
  const Format format = image.format;
  const Plane& plane = image.planes[format.components[0].plane];
  const std::array rows{plane.row(span.top) + span.left * kStep,
                        plane.row(span.bottom - 1) + span.left * kStep};
  return [format, rows](int row, int x) CUDAOPS_LAMBDA {
    const std::uint8_t* from = rows[row] + x * kStep;
    prefetch(from, kBytesAhead / 2, Groups<2 * kStep>::kBytes);
    const auto groups = Groups<2 * kStep>::load(from);
    CodePair pair;
    CUDAOPS_UNROLL
    for (int i = 0; i < 2; ++i) {
      if constexpr (kStep == 4) {
        pair[i] = Groups<4>{{groups.words[i]}}.rgba(format);
        Floats& alpha = pair[i].of[kAlpha];
        alpha = As<float>(As<std::int32_t>(alpha) | Splat(format.has_alpha ? 0 : 0xFF));
      } else if constexpr (kStep == 2) {
        const auto& [y, u, v, alpha] = format.components;
        pair[i] = {{groups.code(y.offset + 2 * i, {}), groups.code(u.offset, {}),
                    groups.code(v.offset, {})}};
      } else {
        pair[i] = {{groups.code(i, {.inverted = format.sample.inverted})}};
      }
    }
    return pair;
  };
}

constexpr bool has_planar_pairs(const Format& format, int bytes) {
  return format.has_luma_plane() && format.chroma.x == 1 && format.sample.bytes == bytes &&
         !format.sample.big_endian;
}

/// From 4:2:0 or 4:2:2 with a plane of luma. Samples of two bytes start at an even column.
template <int kBytes>
HWY_INLINE auto planar_pairs(const Image& image, const Rect& span) {
  const Format format = image.format;
  const std::uint8_t* rows[2][3];
  for (int c = 0; c < 3; ++c) {
    const Plane& plane = image.planes[format.components[c].plane];
    const int start = (c == 0 ? span.left : span.left / 2) * format.components[c].step;
    rows[0][c] = plane.row(image.sample_row(c, span.top)) + start;
    rows[1][c] = plane.row(image.sample_row(c, span.bottom - 1)) + start;
  }
  // From an odd column, a pair lies across two chroma samples.
  const int second = span.left % 2;
  return [format, rows, second](int row, int x) CUDAOPS_LAMBDA {
    using Two = Groups<2 * kBytes>;
    const Sample sample =
        kBytes == 1 ? Sample{} : Sample{2, format.sample.depth, format.sample.shift};
    const auto& from = rows[row];
    const bool planar = format.has_planar_chroma();
    if constexpr (kBytes == 1) prefetch(from[0] + x, kBytesAhead / 2, Two::kBytes);
    // The next span: the processor's own prefetching stops while this one is converted.
    CUDAOPS_UNROLL
    for (int c = 0; kBytes == 2 && c < 3; ++c)
      prefetch(from[c], (x + kSpan) * (c != 0 && planar ? 1 : 2), Two::kBytes);
    CodePair pair;
    CUDAOPS_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int at = (x / 2 + (kBytes == 1 ? i * second : 0)) * kBytes;
      pair[i] = {{Two::load(from[0] + x * kBytes).code(i * kBytes, sample)}};
      CUDAOPS_UNROLL
      for (int c = 1; c <= 2; ++c) {
        pair[i].of[c] = planar
                            ? Groups<kBytes>::load(from[c] + at).code(0, sample)
                            : Two::load(from[1] + 2 * at).code(format.components[c].offset, sample);
      }
    }
    return pair;
  };
}

/// An even number of pixels, from an even column, of the two rows that share a row of chroma.
class PairedRows {
 public:
  static constexpr bool suits(const Format& format) {
    return format.has_luma_plane() && format.chroma == Subsampling{1, 1};
  }

  PairedRows(const Target& target, const Rect& span)
      : coding_(target.src.coding),
        sample_(target.src.format.sample),
        planar_(target.src.format.has_planar_chroma()),
        swapped_(target.src.format.components[1].offset != 0),
        count_(span.width()) {
    const int chroma = target.src.chroma_row(span.top);
    const auto& components = target.src.format.components;
    const auto rows_in = [&](const Planes& planes) {
      return from_column(
          {planes[0].row(span.top), planes[0].row(span.bottom - 1),
           planes[components[1].plane].row(chroma), planes[components[2].plane].row(chroma)},
          span.left, sample_.bytes);
    };
    src_ = rows_in(target.src.planes);
    dst_ = rows_in(target.dst);
  }

  /// For work that takes long enough before it paints to stop the processor's own prefetching.
  HWY_INLINE void prefetch_destination() const {
    for (int i = 0; i < (planar_ ? 4 : 3); ++i)
      prefetch(dst_[i], 0, samples_in(i, count_) * sample_.bytes);
  }

  /// paint(before, own) makes a Painted of the frame's codes and the source's for the same pixels.
  /// kRoundTrips: where it gives no write mask, it gives the colour that it was given.
  template <bool kRoundTrips = true, typename Source, typename Paint>
  HWY_INLINE void paint(const Source& source, Paint paint) const {
    // A copy, which the compiler knows that no store can change.
    const PairedRows self = *this;
    self.sample_.bytes == 1 ? self.paint_as<1, kRoundTrips>(source, paint)
                            : self.paint_as<2, false>(source, paint);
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

  template <int kBytes, bool kWritesAll, typename Source, typename Paint>
  HWY_INLINE void paint_as(const Source& source, Paint paint) const {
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
      paint_vector<kBytes, kWritesAll>(from, to, x, source, paint);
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

  template <int kBytes, bool kWritesAll, typename Source, typename Paint>
  HWY_INLINE void paint_vector(const Rows& from, const Rows& to, int x, const Source& source,
                               Paint paint) const {
    Pair chroma = load_chroma<kBytes>(from);
    const Floats u = code<kBytes>(chroma[0]);
    const Floats v = code<kBytes>(chroma[1]);
    Painted cell[2][2];
    CUDAOPS_UNROLL
    for (int row = 0; row < 2; ++row) {
      Pair luma = load_row<kBytes>(from[row]);
      const auto own = source(row, x);
      CUDAOPS_UNROLL
      for (int i = 0; i < 2; ++i) {
        cell[row][i] = paint(Codes{{code<kBytes>(luma[i]), u, v, u}}, own[i]);
        set<kBytes, kWritesAll>(luma[i], 0, cell[row][i].components.of[0], cell[row][i].write_mask);
      }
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
