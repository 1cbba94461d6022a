// Where layers come from.
#pragma once

#include "base/render/plan.h"

namespace cudaops {

struct MainFrame {
  GstBuffer* buffer;
  const VideoStream& video;
  const GstSegment& segment;
  Orientation orientation;  ///< How a viewer would turn it.
};

/// Answers "what shows on this frame". All calls come from the main stream's thread, or while it
/// is stopped.
class LayerSource {
 public:
  virtual ~LayerSource() = default;

  /// Adds its layers on top of those in the plan, with the areas that they change, or withholds the
  /// frame. It may wait, and may throw Error or FlowStop.
  virtual void add_to(Plan& plan, const MainFrame& frame) = 0;
};

}  // namespace cudaops
