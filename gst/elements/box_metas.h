// The metas in which detectors put their boxes: regions of interest, and analytics metas.
#pragma once

#include <functional>
#include <optional>

#include "base/geometry.h"

namespace cudaops {

struct LabelledBox {
  Area area;
  GQuark label;
  double confidence;  ///< NaN if it states none.
};

/// Their areas are in pixels, and may be empty. Throws for metas that this build cannot read.
void for_each_box(GstBuffer* frame, const std::function<void(const LabelledBox&)>& visit);

/// Where an overlay rectangle is to be drawn, in pixels.
Area render_area_of(GstVideoOverlayRectangle* rectangle);

bool holds_boxes(const GstMeta& meta);

/// Gives each box of such a meta the place that `moved` returns, or takes it away. Returns whether
/// to keep the meta.
bool move_boxes(GstMeta* meta, const std::function<std::optional<Rect>(const Area&)>& moved);

}  // namespace cudaops
