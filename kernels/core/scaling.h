// How an image is resampled. The host works out the filter, and the kernels read it from tables.
#pragma once

#include <cstdint>

#include "core/image.h"

namespace cudaops {

/// One axis: output o is the sum, over t below `count`, of weights_of(t)[o] * sample[firsts[o] +
/// t]. Firsts never fall, and every tap lies within the image. Weights are multiples of 2^-24 that
/// add up to 1, so a flat 1 stays exactly 1.
struct Taps {
  /// Entries that may be read before the first output and after the last.
  static constexpr int kMargin = 16;

  const std::int32_t* firsts = nullptr;
  const float* weights = nullptr;
  int count = 0;
  int pitch = 0;

  constexpr const float* weights_of(int tap) const { return weights + tap * pitch; }
  /// The same table, with this output as its first.
  constexpr Taps from(int output) const {
    return {firsts + output, weights + output, count, pitch};
  }
};

/// Each column is filtered down to the output's row, and then the row across, with taps in rising
/// order.
struct Scaling {
  enum class Kind : std::uint8_t {
    kNone,
    kPixels,  ///< Filters premultiplied R'G'B' and alpha.
    kCodes,   ///< Filters each component at its own resolution. The coding is without_bias().
  };

  /// Beyond this a scaling is steep: it must be of kPixels, and must keep the height.
  static constexpr int kMostShrinkAcross = 15;
  static constexpr int kMostTapsAcross = 2 * kMostShrinkAcross + 1;

  Kind kind = Kind::kNone;
  bool clips = false;  ///< Colour is clipped to 0..1 as it is read, as a mask's is.
  Rect source_area;    ///< Holds the taps of the part that is wanted. No other pixel is read.
  Taps across;
  Taps down;
  Taps chroma_across;  ///< These two are for kCodes.
  Taps chroma_down;

  constexpr bool applies() const { return kind != Kind::kNone; }
  constexpr bool is_steep() const { return across.count > kMostTapsAcross; }
};

/// Without alpha, filtering commutes with the matrix, so YUV need not become R'G'B' first.
constexpr bool can_scale_codes(const Format& format) {
  return format.has_luma_plane() && format.chroma.x <= 1 && !format.sample.is_float();
}

}  // namespace cudaops
