#include "base/meter/frame_reader.h"

namespace cudaops {
namespace {

bool is_known(GstClockTime time) { return GST_CLOCK_TIME_IS_VALID(time); }

}  // namespace

void FrameReader::restart() {
  Reader::restart();
  last_end_ = GST_CLOCK_TIME_NONE;
}

Window FrameReader::measure(GstBuffer* buffer, const MeterSettings& settings) {
  if (is_empty_gap(buffer)) return {};
  check_frame(buffer, video_, "sink");
  const ZoneGrid grid = zone_grid(settings, video_.shape.bounds());
  Window frame{GST_BUFFER_PTS(buffer), frame_duration(buffer, video_.info),
               std::vector<Totals>(grid.count())};
  measure_frame(buffer, settings, grid, frame);
  add_to_window(frame, settings.interval);
  return frame;
}

void FrameReader::add_to_window(const Window& frame, GstClockTime interval) {
  // Frame times are rounded, and three thirds must make a whole.
  const GstClockTime limit = interval - std::min<GstClockTime>(interval, GST_USECOND);
  Window& open = open_window();
  judge_durations(frame);
  if (is_known(frame.timestamp) && is_known(open.timestamp) &&
      (frame.timestamp < open.timestamp || frame.timestamp - open.timestamp >= limit)) {
    close_window();
  }

  const bool timed = is_known(frame.timestamp) && (open.empty() || is_known(open.timestamp));
  // A frame with no timestamp starts where the one before it ended.
  GstClockTime start = is_known(open.duration) ? open.duration : 0;
  if (timed && !open.empty()) start = frame.timestamp - open.timestamp;
  const GstClockTime end =
      is_known(frame.duration) ? start + std::min(frame.duration, G_MAXUINT64 - 1 - start) : start;
  const bool is_first = open.empty();
  open.extend(frame);
  if (!is_first) open.duration = end;

  // Only the next frame can prove a window full, but waiting for it delays the message.
  const bool full = end >= limit && (!timed || limit == 0 || durations_ == Durations::kTrue);
  if (full || (!timed && !is_known(frame.duration))) close_window();
}

void FrameReader::judge_durations(const Window& frame) {
  if (is_known(frame.timestamp) && is_known(last_end_) && durations_ != Durations::kTooLong) {
    const bool overlaps = last_end_ > frame.timestamp && last_end_ - frame.timestamp > GST_USECOND;
    durations_ = overlaps ? Durations::kTooLong : Durations::kTrue;
  }
  const bool ends = is_known(frame.timestamp) && is_known(frame.duration);
  last_end_ = ends ? frame.timestamp + frame.duration : GST_CLOCK_TIME_NONE;
}

}  // namespace cudaops
