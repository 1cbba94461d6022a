// Takes a frame's metas along with its picture.
#pragma once

#include <gst/video/video.h>

#include "elements/resize/source_meta.h"
#include "memory/video_buffer.h"

namespace cudaops::resize {

class MetaMover {
 public:
  /// Moves the boxes and overlays of a writable frame, and removes what would no longer be true.
  void move(GstBuffer* frame, const ResizeStep& step);

 private:
  using CompositionRef = std::unique_ptr<GstVideoOverlayComposition, MiniObjectUnref>;

  /// Null if none of it shows.
  GstVideoOverlayComposition* moved(GstVideoOverlayComposition* overlay, const ResizeStep& step);

  /// The last frames' overlays, before and after, so that what draws them can keep its cache.
  std::vector<std::pair<CompositionRef, CompositionRef>> overlays_;
  std::tuple<Rect, Orientation, Rect> overlays_step_;
};

}  // namespace cudaops::resize
