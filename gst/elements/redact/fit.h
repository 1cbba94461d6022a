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
class FixedRotations {
 public:
  /// Adds that to a turn by the streams' tags. Throws if there are such elements and their work
  /// changes, as nothing tells from which frame.
  Orientation apply(Orientation by_tags, std::array<Orientation, 2> tags, GstPad* pad,
                    GstPad* main_pad);
  /// For a main frame that may have no side frame of its own.
  void check(Orientation main_tag) const;

 private:
  /// Of the side stream, and of the main one.
  struct Branch {
    Pads flips;  ///< Finding them takes a walk through the pipeline.
    Orientation fixed;
    Orientation tag;
  };

  void expect(std::array<Orientation, 2> tags) const;

  ObjectRef<GstPad> pad_;
  std::array<Branch, 2> branches_;
};

}  // namespace cudaops
