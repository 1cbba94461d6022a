#include "base/video_filter.h"

namespace cudaops {

void VideoFilter::observe(GstEvent* event) {
  if (GST_EVENT_IS_SERIALIZED(event)) tags_.observe(GST_BASE_TRANSFORM_SINK_PAD(element()), event);
  side_pads_.observe(event, segment());
}

void VideoFilter::start() {
  tags_ = {};
  side_pads_.reset();
  // Now, so that side pads that negotiate before the main one can be offered pinned memory.
  choose_device(true);
}

void VideoFilter::configure(GstCaps* caps) {
  renderer_.emplace(parse_video_caps(caps, "sink"), device());
}

BufferRef VideoFilter::process(BufferRef buffer) {
  const MainFrame frame{buffer.get(), renderer_->video(), segment(), tags_.orientation()};
  if (is_empty_gap(frame.buffer)) {
    side_pads_.skip_gap(frame.segment, GST_BUFFER_PTS(frame.buffer),
                        frame_duration(frame.buffer, frame.video.info));
    return buffer;
  }
  check_frame(frame.buffer, frame.video, "sink");
  side_pads_.begin_frame(frame);
  Plan plan;
  begin_plan(plan, frame);
  for (LayerSource* source : sources_) source->add_to(plan, frame);
  renderer_->writer().set_must_complete(has_unsynced_consumer());
  return renderer_->render(std::move(buffer), plan);
}

}  // namespace cudaops
