// What the readers of video share: windows of whole frames, by their timestamps.
#pragma once

#include "base/meter/reader.h"

namespace cudaops {

class FrameReader : public Reader {
 public:
  FrameReader(GstCaps* caps, DeviceContext& device, Report report)
      : Reader(device, std::move(report)), video_(parse_video_caps(caps, "sink")) {}

  void restart() override;

 protected:
  const VideoStream& video() const { return video_; }
  /// `frame` has its times, and an empty cell for each zone. The grid's region may be empty.
  virtual void measure_frame(GstBuffer* buffer, const Subject& subject, const ZoneGrid& grid,
                             Window& frame) = 0;

 private:
  /// Whether a frame's duration says when the next can start, as far as the stream has shown.
  enum class Durations { kUntried, kTrue, kTooLong };

  Window measure(GstBuffer* buffer, const MeterSettings& settings) final;
  void add_to_window(const Window& frame, GstClockTime interval);
  void judge_durations(const Window& frame);

  VideoStream video_;
  Durations durations_ = Durations::kUntried;
  GstClockTime last_end_ = GST_CLOCK_TIME_NONE;
};

}  // namespace cudaops
