// Where the picture of a detector or a mask lies on the main frame.
#pragma once

#include "base/side/side_pad.h"
#include "elements/redact/area.h"

namespace cudaops {

/// A side pad's stored frame is turned, and then fills an area of the main one.
struct Fitting {
  Orientation turn;
  Area area{0, 0, 1, 1};

  /// A part of that frame, in fractions of it.
  Area apply(const Area& part) const;
};

bool has_shape_of(const VideoStream& own, Orientation turn, const VideoStream& main);

/// `turn` is from the one stored frame to the other. Throws if the shapes differ and `fit` is auto.
Fitting fitting_of(GstPad* pad, const VideoStream& own, Orientation turn, const VideoStream& main,
                   Fit fit);

/// What elements such as videoflip do to a side stream and the main one after their fork.
class FixedTurns {
 public:
  /// Adds that to a turn by the streams' tags.
  Orientation apply(Orientation by_tags, GstPad* pad, GstPad* main_pad);

 private:
  ObjectRef<GstPad> pad_;
  /// Before that pad, and before the main one. Finding them takes a walk through the pipeline.
  std::array<Pads, 2> flips_;
};

}  // namespace cudaops
