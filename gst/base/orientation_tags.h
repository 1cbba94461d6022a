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

/// The sink pads of the stream of `pad` once it has parted from that of `other`, nearest first.
/// Nothing if the two never meet.
std::optional<Pads> path_since_fork(GstPad* pad, GstPad* other);

/// The sink pads, nearest first, of other plugins' elements that can rotate the stream of `pad`
/// once it has parted from that of `other`. None if the two never meet.
Pads flips_since_fork(GstPad* pad, GstPad* other);

/// What those do now by a fixed direction, which leaves the tag as it was.
Orientation fixed_rotation_of(const Pads& flips);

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
