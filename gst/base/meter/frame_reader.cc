#include "base/meter/frame_reader.h"

#include "support/error.h"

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
  follow_crop(buffer);
  check_frame(buffer, video_, "sink");
  const ZoneGrid grid = zone_grid(settings, picture_);
  Window frame{GST_BUFFER_PTS(buffer), frame_duration(buffer, video_.info),
               std::vector<Totals>(grid.count())};
  measure_frame(buffer, settings, grid, frame);
  add_to_window(frame, settings.interval);
  return frame;
}

/// The caps may give the size before the crop or after it, so the video meta gives that of the
/// frame.
void FrameReader::follow_crop(GstBuffer* buffer) {
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer);
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  video_ = caps_video_;
  picture_ = video_.shape.bounds();
  if (crop == nullptr) return;
  if (meta != nullptr && std::max(meta->width, meta->height) <= kMaxSide) {
    video_.shape.width = video_.info.width = std::max<int>(meta->width, picture_.right);
    video_.shape.height = video_.info.height = std::max<int>(meta->height, picture_.bottom);
  }
  if (guint64{crop->x} + crop->width > static_cast<guint>(video_.shape.width) ||
      guint64{crop->y} + crop->height > static_cast<guint>(video_.shape.height)) {
    throw Error(GST_STREAM_ERROR_FORMAT,
                text("A buffer's crop meta, ", crop->width, "x", crop->height, " at ", crop->x, ",",
                     crop->y, ", reaches outside its ", video_.shape.width, "x",
                     video_.shape.height, " frame."));
  }
  picture_ = Rect{0, 0, static_cast<int>(crop->width), static_cast<int>(crop->height)}.moved(
      static_cast<int>(crop->x), static_cast<int>(crop->y));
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
