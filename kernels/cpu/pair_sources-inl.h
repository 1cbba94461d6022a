// One or two rows of an image, read in pairs: load(row, x, pair) gives a vector of the even columns
// from x, and one of the odd.
#if defined(CUDAOPS_CPU_PAIR_SOURCES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_PAIR_SOURCES_INL_H_
#undef CUDAOPS_CPU_PAIR_SOURCES_INL_H_
#else
#define CUDAOPS_CPU_PAIR_SOURCES_INL_H_
#endif

#include "cpu/spans-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

/// From what unpack() or the scaler has made.
struct UnpackedPairs {
  const PixelSpan* rows;

  HWY_INLINE void load(int row, int x, Codes (&pair)[2]) const {
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c)
      load_pairs(rows[row].of[c].at(x), pair[0].of[c], pair[1].of[c]);
  }
};

/// From the image itself, if it is 8-bit grey (kStep 1) or packed RGB (kStep 4).
template <int kStep>
class StoredPairs {
 public:
  /// Whole vectors are read.
  static constexpr bool suits(const Image& image, int count) {
    const Format& format = image.format;
    return count % (2 * kLanes) == 0 &&
           (kStep == 4 ? format.is_packed_rgb(1) && image.coding.full_range
                       : format.model == Model::kGrey && format.components[0].step == 1);
  }

  StoredPairs(const Image& image, int x, int upper, int lower) : format_(image.format) {
    const Plane& plane = image.planes[format_.components[0].plane];
    rows_ = {plane.row(upper) + x * kStep, plane.row(lower) + x * kStep};
  }

  HWY_INLINE void load(int row, int x, Codes (&pair)[2]) const {
    const std::uint8_t* from = rows_[row] + x * kStep;
    prefetch(from, kBytesAhead / 2, Groups<2 * kStep>::kBytes);
    const auto groups = Groups<2 * kStep>::load(from);
    const Ints absent_alpha = Splat(format_.has_alpha ? 0 : 0xFF);
    CUDAOPS_UNROLL
    for (int i = 0; i < 2; ++i) {
      Codes& codes = pair[i];
      CUDAOPS_UNROLL
      for (int c = 0; c < kComponents; ++c) {
        if constexpr (kStep == 1) {
          codes.of[c] = groups.code(i, {.inverted = format_.sample.inverted});
        } else {
          codes.of[c] = Groups<4>{{groups.words[i]}}.code(format_.components[c].offset, {});
        }
      }
      codes.of[kAlpha] = As<float>(As<std::int32_t>(codes.of[kAlpha]) | absent_alpha);
    }
  }

 private:
  std::array<const std::uint8_t*, 2> rows_;
  Format format_;
};

/// Where two rows of 4:2:0 or 4:2:2 with a plane of luma start, for each component.
class PlanarRows {
 protected:
  PlanarRows(const Image& image, int x, int upper, int lower)
      : planar_(image.format.has_planar_chroma()) {
    const auto& components = image.format.components;
    for (int c = 0; c < 3; ++c) {
      const Plane& plane = image.planes[components[c].plane];
      const int start = (c == 0 ? x : x / 2) * components[c].step;
      rows_[0][c] = plane.row(image.sample_row(c, upper)) + start;
      rows_[1][c] = plane.row(image.sample_row(c, lower)) + start;
      offsets_[c] = components[c].offset;
    }
  }

  const std::uint8_t* rows_[2][3];
  int offsets_[3];
  bool planar_;
};

/// From those, in 8 bits.
class PlanarPairs : PlanarRows {
 public:
  static constexpr bool suits(const Image& image, int count) {
    const Format& format = image.format;
    return count % (2 * kLanes) == 0 && format.has_luma_plane() && format.chroma.x == 1 &&
           format.sample.bytes == 1;
  }

  PlanarPairs(const Image& image, int x, int upper, int lower)
      : PlanarRows(image, x, upper, lower), second_sample_(x % 2) {}

  HWY_INLINE void load(int row, int x, Codes (&pair)[2]) const {
    const auto& from = rows_[row];
    prefetch(from[0] + x, kBytesAhead / 2, Groups<2>::kBytes);
    const auto luma = Groups<2>::load(from[0] + x);
    CUDAOPS_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int sample = x / 2 + i * second_sample_;
      pair[i].of[0] = luma.code(i, {});
      CUDAOPS_UNROLL
      for (int c = 1; c <= 2; ++c) {
        pair[i].of[c] = planar_ ? Groups<1>::load(from[c] + sample).code(0, {})
                                : Groups<2>::load(from[1] + 2 * sample).code(offsets_[c], {});
      }
    }
  }

 private:
  int second_sample_;  ///< From an odd column, a pair lies across two chroma samples.
};

/// From those, in 16-bit words, and an even column.
class DeepPlanarPairs : PlanarRows {
 public:
  static constexpr bool suits(const Image& image, int x, int count) {
    const Format& format = image.format;
    return x % 2 == 0 && count % (2 * kLanes) == 0 && format.has_luma_plane() &&
           format.chroma.x == 1 && format.sample.bytes == 2 && !format.sample.big_endian;
  }

  DeepPlanarPairs(const Image& image, int x, int upper, int lower)
      : PlanarRows(image, x, upper, lower), sample_(image.format.sample) {}

  HWY_INLINE void load(int row, int x, Codes (&pair)[2]) const {
    const Sample sample{2, sample_.depth, sample_.shift};
    const auto& from = rows_[row];
    const auto chroma = [&](int c) CUDAOPS_LAMBDA {
      return planar_ ? fetch<2>(from[c], x).code(0, sample)
                     : fetch<4>(from[c], x).code(offsets_[c], sample);
    };
    const Floats u = chroma(1);
    const Floats v = chroma(2);
    const auto luma = fetch<4>(from[0], x);
    CUDAOPS_UNROLL
    for (int i = 0; i < 2; ++i) pair[i] = {{luma.code(2 * i, sample), u, v, u}};
  }

 private:
  template <int kPairBytes>
  HWY_INLINE static Groups<kPairBytes> fetch(const std::uint8_t* row, int x) {
    const std::uint8_t* from = row + x / 2 * kPairBytes;
    // The next span: the processor's own prefetching stops while this one is worked on.
    prefetch(from, kSpan / 2 * kPairBytes, Groups<kPairBytes>::kBytes);
    return Groups<kPairBytes>::load(from);
  }

  Sample sample_;
};

/// From YUY2 or UYVY, and an even column, so that each pair is one word.
class PackedYuvPairs {
 public:
  static constexpr bool suits(const Image& image, int x, int count) {
    return x % 2 == 0 && count % (2 * kLanes) == 0 && image.format.is_packed_422();
  }

  PackedYuvPairs(const Image& image, int x, int upper, int lower)
      : rows_{image.planes[0].row(upper) + 2 * x, image.planes[0].row(lower) + 2 * x},
        components_(image.format.components) {}

  HWY_INLINE void load(int row, int x, Codes (&pair)[2]) const {
    const std::uint8_t* from = rows_[row] + 2 * x;
    prefetch(from, kBytesAhead / 2, Groups<4>::kBytes);
    const auto words = Groups<4>::load(from);
    const auto& components = components_;
    const Floats u = words.code(components[1].offset, {});
    const Floats v = words.code(components[2].offset, {});
    CUDAOPS_UNROLL
    for (int i = 0; i < 2; ++i) pair[i] = {{words.code(components[0].offset + 2 * i, {}), u, v, u}};
  }

 private:
  std::array<const std::uint8_t*, 2> rows_;
  std::array<Component, kComponents> components_;
};

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
