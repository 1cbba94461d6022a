#include "base/video_filter.h"

namespace cudaops {
namespace {

/// Opaque, as the frame's own alpha could show a shape too.
Pass black_out(const VideoStream& video) {
  return {.items = {{solid_source(0, colour_space_of({}), 1), video.shape.bounds()}},
          .resampling = Resampling{}};
}

}  // namespace

void VideoFilter::observe(GstEvent* event) {
  if (GST_EVENT_IS_SERIALIZED(event)) tags_.observe(GST_BASE_TRANSFORM_SINK_PAD(element()), event);
  side_pads_.observe(event);
}

void VideoFilter::start() {
  tags_ = {};
  side_pads_.reset();
  // Now, so that side pads that negotiate before the main one can be offered pinned memory.
  choose_device(true);
}

void VideoFilter::configure(GstCaps* caps) { state_.emplace(caps, device()); }

BufferRef VideoFilter::process(BufferRef buffer) {
  const MainFrame frame{buffer.get(), state_->video, tags_.orientation()};
  if (is_empty_gap(frame.buffer)) {
    side_pads_.skip_gap(GST_BUFFER_PTS(frame.buffer),
                        frame_duration(frame.buffer, frame.video.info));
    return buffer;
  }
  check_frame(frame.buffer, frame.video, "sink");
  side_pads_.begin_frame(frame);
  std::vector<SideFrame> side_frames;
  const Verdict verdict = side_pads_.select(side_frames);
  if (verdict == Verdict::kDrop) return nullptr;
  const Drawing drawing = verdict == Verdict::kBlack ? drawing_of(black_out(frame.video), frame)
                                                     : prepare(frame, side_frames);
  if (drawing.damage.empty()) return buffer;
  state_->writer.set_must_complete(has_unsynced_consumer());
  return state_->writer.edit(std::move(buffer), frame.video, drawing.damage,
                             [&](Job& job, const Image& src, const Image& dst) {
                               drawing.draw(job, {src, dst.planes});
                             });
}

Drawing VideoFilter::drawing_of(Pass pass, const MainFrame& frame) {
  std::vector<Rect> damage = damage_of(pass, frame.video.shape.bounds());
  return {std::move(damage), [this, pass = std::move(pass)](Job& job, const Target& target) {
            renderer().render(job, target, pass);
          }};
}

}  // namespace cudaops
