// How an image is resampled. The host works out the filter, and the kernels read it from tables.
#pragma once

#include <cstdint>

#include "core/image.h"

namespace cudaops {

/// A GPU's thread makes a tile of pixels this wide, and two rows high.
inline constexpr int kTileWidth = 4;

/// Neighbouring samples, and their weights in each of a tile's columns or rows: 0 where they are no
/// taps.
template <int kOutputs, int kSamples>
struct alignas(16) TapRun {
  float weights[kSamples][kOutputs];
  int first;
  int next;  ///< The first of the run that follows.
};

/// One axis: output o is the sum, over t below `count`, of weights_of(t)[o] * sample[firsts[o] +
/// t]. Firsts never fall, and every tap lies within the image. Weights add up to exactly 1, so a
/// flat 1 stays so.
struct Taps {
  /// Entries that may be read before the first output and after the last.
  static constexpr int kMargin = 16;

  const std::int32_t* firsts = nullptr;  ///< Each tap's row of weights follows, `pitch` apart.
  int count = 0;
  int pitch = 0;

  CUDAOPS_SHARED const float* weights_of(int tap) const {
    return reinterpret_cast<const float*>(firsts + std::ptrdiff_t{tap + 1} * pitch);
  }
  /// The same table, with this output as its first.
  constexpr Taps from(int output) const { return {firsts + output, count, pitch}; }

  /// For a Backend that `scales_tiles`, a Scaling's table holds `count` runs for each tile instead,
  /// in rising order. Across, a tile's runs are `pitch` apart; down, they lie together.
  template <int kOutputs, int kSamples>
  CUDAOPS_SHARED const TapRun<kOutputs, kSamples>* runs() const {
    return reinterpret_cast<const TapRun<kOutputs, kSamples>*>(firsts);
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

  /// The samples of a TapRun across.
  static constexpr int kLumaRun = 4;
  static constexpr int kOtherRun = 2;

  Kind kind = Kind::kNone;
  bool limits_alpha = false;  ///< The filter has negative lobes, which take alpha out of 0..1.
  Rect source_area;           ///< Holds the taps of the part that is wanted.
  Taps across;
  Taps down;
  Taps chroma_across;  ///< These two are for kCodes.
  Taps chroma_down;

  constexpr bool applies() const { return kind != Kind::kNone; }
};

/// Without alpha, filtering commutes with the matrix, so YUV need not become R'G'B' first.
constexpr bool can_scale_codes(const Format& format) {
  return format.model == Model::kYuv && !format.has_alpha;
}

}  // namespace cudaops
