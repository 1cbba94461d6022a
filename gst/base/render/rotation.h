// Rotating or flipping a part of an image, with every sample moved as it is.
#pragma once

#include "core/orientation.h"

namespace cudaops {

class Rotation {
 public:
  Rotation(const Image& source, const Rect& crop, Orientation orientation);

  /// Its shape. Chroma keeps its samples, so the subsampling is rotated too.
  const Image& result() const { return result_; }
  /// Where the crop comes to lie. The rest only fills out chroma samples.
  Rect part() const;
  /// The source's pixels that an area of the result needs.
  Rect origin_of(const Rect& area) const;
  /// `area` is snapped.
  RotateArgs args(const Planes& src, const Planes& dst, const Rect& area) const;

 private:
  Image source_;
  Rect crop_;
  Orientation orientation_;
  bool repeats_chroma_;  ///< No format has its subsampling, so each pixel gets a sample.
  Rect cells_;
  Image result_;
};

}  // namespace cudaops
