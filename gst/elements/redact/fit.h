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

/// The whole pixels of a part of a frame; one at least.
Rect pixels_within(const Area& part, const FrameShape& frame);

/// Goes by what cudaresizes and elements such as videoflip do to a side stream and the main one
/// after their fork, and else by tags and shapes.
class Fitter {
 public:
  /// `fit` and `upright` are the pad's properties. A frame of another shape is stretched if it
  /// `is_still`. A main frame with no buffer is a gap, which is taken to be as the last frame was.
  /// Throws if the way is not known, as when a meta has been lost.
  Fitting fit(GstPad* pad, const SourceFrame& side, const MainFrame& main, Fit fit,
              std::optional<bool> upright, const std::function<bool()>& is_still = nullptr);
  /// Throws if the streams have flips and their work has changed, as nothing tells from which
  /// frame. fit() does so too; this is for a main frame that may have no side frame of its own.
  void check(Orientation main_tag, std::optional<Orientation> side_tag = {}) const;

 private:
  /// Finding its elements takes a walk through the pipeline.
  struct Branch {
    GstPad* pad = nullptr;
    std::vector<ObjectRef<GstElement>> resizers;  ///< Also those that have since been removed.
    std::vector<ResizeStep> last_steps;
    Pads flips;
    // When the flips were first followed.
    Orientation first_tag;
    Orientation first_rotation;

    /// What those do now by a fixed direction, which leaves the tag as it was.
    Orientation rotation() const;
  };

  void inspect_upstream(Branch& branch);
  std::vector<ResizeStep> steps_of(Branch& branch, GstBuffer* frame);
  std::optional<Fitting> by_metas(const SourceFrame& side, const MainFrame& main, Fit fit,
                                  bool upright);

  ObjectRef<GstPad> pad_;
  bool is_forked_ = false;
  Branch side_;
  Branch main_;
  bool follows_flips_ = false;
};

}  // namespace cudaops
