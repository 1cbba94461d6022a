// A table of weights, in the order in which a GPU's threads read it.
#pragma once

#include "base/render/filter_taps.h"

namespace cudaops {

/// See Taps::runs(). Samples that none of a tile's outputs takes are left out.
TapTable cut_into_runs(const Taps& taps, int outputs, const TapTiles& tiles);

}  // namespace cudaops
