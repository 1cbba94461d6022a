// The meta that says where the source's picture lies in a frame that cudaresize has made.
#pragma once

#include <gst/gst.h>

#include <span>
#include <vector>

#include "core/orientation.h"
#include "elements/redact/area.h"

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

/// A stored frame, and how a viewer sees it.
struct FrameShape {
  int width;
  int height;
  double pixel_aspect;
  Orientation orientation;

  Area fractions(const Rect& part) const {
    return {1.0 * part.left / width, 1.0 * part.top / height, 1.0 * part.right / width,
            1.0 * part.bottom / height};
  }
  /// The whole pixels of a part; one at least.
  Rect pixels_within(const Area& part) const;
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
