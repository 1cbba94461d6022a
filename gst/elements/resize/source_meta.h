// The meta that says where the source's picture lies in a frame that cudaresize has made.
#pragma once

#include <gst/gst.h>

#include <span>
#include <vector>

#include "base/geometry.h"

namespace cudaops {

/// One stored frame is rotated, and then fills an area of another.
struct Mapping {
  Orientation rotation;
  Area area{0, 0, 1, 1};

  /// A part of the first frame, in fractions of it.
  Area apply(const Area& part) const;
  Mapping then(const Mapping& next) const {
    return {rotation.then(next.rotation), next.apply(area)};
  }
  Mapping inverse() const;
};

/// What one cudaresize has done to a frame.
struct ResizeStep {
  const void* element;  ///< Only to be compared: it may be gone.
  FrameShape from;
  FrameShape to;
  Rect crop;
  Orientation rotation;
  Rect place;

  Mapping mapping() const;
  bool moves_pixels() const;
};

void register_source_meta();
/// The first comes first.
std::vector<ResizeStep> resize_steps_of(GstBuffer* frame);
void add_resize_step(GstBuffer* frame, const ResizeStep& step);

/// Whether a cudaresize has done what neither caps nor tags show: a crop, or a rotation of its own.
bool has_unstated_geometry(GstElement* element);
void set_has_unstated_geometry(GstElement* element, bool has);

}  // namespace cudaops
