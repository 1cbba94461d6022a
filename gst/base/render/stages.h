// The stages that a picture goes through before it is scaled: choose the channel, upload, turn,
// key, convert the colour.
#pragma once

#include "base/render/products.h"
#include "memory/job.h"

namespace cudaops {

/// What those stages make of a layer's frame.
struct Staged {
  Image shape;
  Rect part;  ///< What the crop has left. Cropping alone moves no pixel.

  static Staged of(const PlannedLayer& planned);

  bool is_scaled_by(const View& view) const {
    return view.width != part.width() || view.height != part.height();
  }
};

/// The staged image, valid within `area`, by way of the stages up to `last`.
Image run_stages(Job& job, Products& products, const PlannedLayer& planned, const Rect& area,
                 Stage last = Stage::kConvert);

}  // namespace cudaops
