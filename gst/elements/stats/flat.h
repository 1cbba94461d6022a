// Whether a frame is black, or of one other colour.
#pragma once

#include "elements/stats/metrics.h"

namespace cudaops {

bool is_black(const FrameMetrics& frame, double dark_level, double black_share);

/// Within `cells`. Black is flat too.
bool is_flat(const FrameMetrics& frame, const Rect& cells);

}  // namespace cudaops
