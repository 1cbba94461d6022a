// How a viewer would rotate a stream, by its image-orientation tag.
#pragma once

#include <gst/video/video.h>

#include <optional>

#include "core/orientation.h"
#include "support/pad_graph.h"

namespace cudaops {

/// No rotation for `auto` and `custom`.
Orientation orientation_of(GstVideoOrientationMethod method);

/// A tag event whose image-orientation, if it has one, says this.
EventRef with_orientation(EventRef tags, Orientation orientation);

/// The video-direction of the element that has this pad, if it has one and is not a cudaresize,
/// which says what it has done in its tags and its meta.
std::optional<GstVideoOrientationMethod> direction_at(GstPad* pad);

/// For the thread of one sink pad.
class OrientationTags {
 public:
  /// Sees each serialized event of the pad.
  void observe(GstPad* pad, GstEvent* event);

  Orientation orientation() const { return of_stream_.value_or(global_.value_or(Orientation())); }

 private:
  std::optional<Orientation> of_stream_;
  std::optional<Orientation> global_;
};

}  // namespace cudaops
