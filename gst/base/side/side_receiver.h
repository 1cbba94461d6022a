// Turns the buffers and events of a side pad into what its SideInput takes. For the pad's own
// thread.
#pragma once

#include "base/orientation_tags.h"
#include "base/side/side_input.h"

namespace cudaops {

class SideReceiver {
 public:
  SideReceiver(GstPad* pad, SideInput& input) : pad_(pad), input_(input) {}

  // These throw Error.
  GstFlowReturn receive(GstElement* element, BufferRef buffer);
  bool receive(GstElement* element, GstEvent* event);
  /// With the pad's stream lock held.
  void reset();

 private:
  std::shared_ptr<const SourceFrame> frame_of(GstElement* element, BufferRef buffer, bool is_copy);
  void set_caps(GstElement* element, GstCaps* caps);

  GstPad* pad_;
  SideInput& input_;
  OrientationTags tags_;
  std::shared_ptr<const VideoStream> video_;
  bool has_faulty_caps_ = false;
  GstSegment segment_{};
};

}  // namespace cudaops
