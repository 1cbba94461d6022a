// The sink pad of cudaredact. Frames and events wait here, before the base classes see them, until
// the DetectionRecord lets each frame go. The stream's thread goes back for more meanwhile, so that
// a tee can feed the detector with the frames that follow.
#pragma once

#include "elements/redact/detection_record.h"

namespace cudaops {

class HeldInput {
 public:
  HeldInput(Filter& filter, PadSource& side_pads, Guarded<RedactSettings>& settings)
      : filter_(filter), side_pads_(side_pads), settings_(settings) {}

  // From any thread.
  /// 0 unless detections are a source.
  Time look_ahead() const;
  /// At this rate.
  guint most_frames(const GstVideoInfo& info) const;

  // From the stream's thread, or while it is stopped.
  void reset();
  // These two throw Error or FlowStop.
  GstFlowReturn receive(BufferRef buffer);
  GstFlowReturn receive(EventRef event);
  /// Whether the pad has caps that are newer than the frames being worked on.
  bool holds_caps() const;
  /// Says whether a serialized query may go on to the base classes.
  bool admits(GstQuery* query);
  /// Of the frame that is being worked on.
  const RedactSettings& settings() const { return now_; }
  const DetectionRecord::Findings& findings() const;

 private:
  const HeldFrame& hold(BufferRef buffer);
  void drop_frames();
  GstFlowReturn release(bool draining);
  GstFlowReturn pass_on(std::vector<EventRef> events);
  ObjectRef<GstPad> detections_pad() const;

  Filter& filter_;  ///< What leaves goes to its base class, as its own functions lead here.
  PadSource& side_pads_;
  Guarded<RedactSettings>& settings_;
  RedactSettings now_{};
  FootageClock clock_;
  std::deque<HeldFrame> frames_;
  std::vector<EventRef> events_;  ///< Those after the last frame.
  std::optional<DetectionRecord> record_{std::in_place, filter_.element(), side_pads_, now_};
  std::optional<DetectionRecord::Findings> findings_;
  bool owes_allocation_ = false;
};

}  // namespace cudaops
