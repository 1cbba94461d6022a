// Where the picture of a detector or a mask lies on the main frame.
#pragma once

#include "base/side/pad_source.h"
#include "elements/resize/source_meta.h"

namespace cudaops {

/// From a side pad's stored frame to the main one.
struct Fitting : Mapping {
  Area picture{0, 0, 1, 1};  ///< The part of the pad's frame that is no border of a cudaresize.
  Area seen{0, 0, 1, 1};     ///< The part of the main frame that it tells of.
  bool is_exact = true;      ///< Others' borders and crops are whole pixels, so not quite centred.
};

/// `rotation` is from the one stored frame to the other. Throws if the shapes differ and `fit` is
/// auto.
Fitting fitting_of(GstPad* pad, const FrameShape& own, Orientation rotation, const FrameShape& main,
                   Fit fit);

/// The whole pixels of a part of a frame; one at least.
Rect pixels_within(const Area& part, const FrameShape& frame);

/// What cudaresizes do to a side stream and the main one after their fork, by each frame's meta.
class Resizings {
 public:
  /// Nothing if they have moved no pixel. `fit` and `upright` are for what other elements have
  /// done. Throws if a meta has been lost, or the way is not known for another reason. A main frame
  /// with no buffer is a gap, which is taken to be as the last frame was.
  std::optional<Fitting> fitting(GstPad* pad, const SourceFrame& side, GstPad* main_pad,
                                 const MainFrame& main, Fit fit, bool upright);

 private:
  struct Branch {
    std::vector<ObjectRef<GstElement>> resizers;  ///< Also those that have since been removed.
    std::vector<ResizeStep> last_steps;
    Pads flips;
  };

  void inspect_upstream(Branch& branch, GstPad* pad, GstPad* other);
  std::vector<ResizeStep> steps_of(Branch& branch, GstBuffer* frame, GstPad* pad, GstPad* other);

  ObjectRef<GstPad> pad_;
  bool is_forked_ = false;
  Branch side_;
  Branch main_;
};

/// What elements such as videoflip do to a side stream and the main one after their fork.
class FixedRotations {
 public:
  /// Adds that to a rotation by the streams' tags. Throws if there are such elements and their work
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

/// Where the frames of a detections pad lie on the main ones, by all that tells.
class ReportFitter {
 public:
  /// Throws if that is not known.
  Fitting fitting(GstElement* element, GstPad* pad, const SideSettings& settings,
                  const SourceFrame& seen, const MainFrame& main);
  /// For a main frame that may have no report of its own.
  void check(Orientation main_tag) const { fixed_rotations_.check(main_tag); }

 private:
  Resizings resizings_;
  FixedRotations fixed_rotations_;
};

}  // namespace cudaops
