// What the readers of video share: windows of whole frames, by their timestamps.
#pragma once

#include "base/meter/reader.h"

namespace cudaops {

class FrameReader : public Reader {
 public:
  FrameReader(GstCaps* caps, DeviceContext& device, Report report)
      : Reader(device, std::move(report)), caps_video_(parse_video_caps(caps, "sink")) {}

  void restart() override;

 protected:
  /// With the size of the current frame, before any crop.
  const VideoStream& video() const { return video_; }
  /// What the frame's crop meta leaves of it.
  const Rect& picture() const { return picture_; }
  /// `frame` has its times, and an empty cell for each zone. The grid's region may be empty.
  virtual void measure_frame(GstBuffer* buffer, const MeterScope& scope, const ZoneGrid& grid,
                             Window& frame) = 0;

 private:
  /// Whether a frame's duration says when the next can start, as far as the stream has shown.
  enum class Durations { kUntried, kTrue, kTooLong };

  Window measure(GstBuffer* buffer, const MeterSettings& settings) final;
  void follow_crop(GstBuffer* buffer);
  void add_to_window(const Window& frame, GstClockTime interval);
  void judge_durations(const Window& frame);

  VideoStream caps_video_;
  VideoStream video_ = caps_video_;
  Rect picture_;
  Durations durations_ = Durations::kUntried;
  GstClockTime last_end_ = GST_CLOCK_TIME_NONE;
};

}  // namespace cudaops
