// Segments and numbered buffers for a SideStream that has no pad.
#pragma once

#include "base/side/side_stream.h"
#include "logic/numbered_frame.h"

namespace test {

/// Long enough that any step back starts the timestamps again.
inline constexpr cudaops::Time kPeriod = 200'000'000;

inline GstSegment segment_from(cudaops::Time position) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = segment.time = position;
  return segment;
}

inline cudaops::SideBuffer input_for(int number, const GstSegment& segment, GstClockTime timestamp,
                                     cudaops::Time duration) {
  return {
      number >= 0 ? std::make_shared<cudaops::SourceFrame>(cudaops::SourceFrame{number}) : nullptr,
      cudaops::running_span(segment, timestamp, duration), cudaops::known_time(timestamp), duration,
      true};
}

}  // namespace test
