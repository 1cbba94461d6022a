// Turns the buffers and events of a side pad into what its SideInput takes. For the pad's own
// thread.
#pragma once

#include "base/orientation_tags.h"
#include "base/side/side_input.h"

namespace cudaops {

/// Its functions throw Error.
class SideReceiver {
 public:
  explicit SideReceiver(SideInput& input) : input_(input) {}

  /// With the pad's stream lock held.
  void reset() {
    tags_ = {};
    video_.reset();
    has_faulty_caps_ = false;
    segment_ = {};
  }

  GstFlowReturn receive(BufferRef buffer) {
    // A pad that stops forgets its caps, maybe with a buffer already on its way in.
    if (!video_ && !has_faulty_caps_)
      return input_.is_flushing() ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
    const GstClockTime timestamp = GST_BUFFER_PTS(buffer.get());
    const GstClockTime duration = GST_BUFFER_DURATION(buffer.get());
    SideBuffer input{.span = running_span(segment_, timestamp, duration),
                     .timestamp = known_time(timestamp),
                     .length = running_length(
                         segment_, video_ ? frame_duration(buffer.get(), video_->info) : duration),
                     .has_duration = GST_CLOCK_TIME_IS_VALID(duration),
                     .reversed = segment_.rate < 0,
                     .bytes = gst_buffer_get_size(buffer.get()),
                     .is_copy = input_.wants_copy()};
    if (video_ && !is_empty_gap(buffer.get()))
      input.frame = frame_of(std::move(buffer), input.is_copy);
    return input_.add(std::move(input));
  }

  bool receive(GstEvent* event) {
    if (GST_EVENT_TYPE(event) != GST_EVENT_GAP)
      CUDAOPS_DEBUG(pad_, "event: ", GST_EVENT_TYPE_NAME(event));
    if (GST_EVENT_IS_SERIALIZED(event)) tags_.observe(pad_, event);
    switch (GST_EVENT_TYPE(event)) {
      case GST_EVENT_GAP: {
        GstClockTime timestamp = 0;
        GstClockTime duration = 0;
        gst_event_parse_gap(event, &timestamp, &duration);
        return input_.add({.span = running_span(segment_, timestamp, duration),
                           .timestamp = known_time(timestamp),
                           .reversed = segment_.rate < 0,
                           .is_copy = true}) != GST_FLOW_FLUSHING;
      }
      case GST_EVENT_STREAM_START:
        input_.tell([](SideStream& stream) { stream.start_stream(); });
        break;
      case GST_EVENT_CAPS:
        set_caps(parsed(gst_event_parse_caps, event));
        break;
      case GST_EVENT_SEGMENT: {
        gst_event_copy_segment(event, &segment_);
        // A selector may have switched to a source of another kind.
        input_.forget_upstream();
        const Time offset = pad_offset_of(pad_);
        input_.tell([&](SideStream& stream) {
          stream.start_segment(origin_of(segment_), offset, gst_event_get_seqnum(event));
        });
        break;
      }
      case GST_EVENT_SEGMENT_DONE:
        input_.tell([&](SideStream& stream) {
          stream.end_segment(
              running_time(segment_, segment_.rate > 0 ? segment_.stop : segment_.start));
        });
        break;
      case GST_EVENT_EOS: {
        input_.inspect_upstream();
        const bool has_rate = video_ && video_->info.fps_n > 0;
        const double period = has_rate ? 1e9 * video_->info.fps_d / video_->info.fps_n : 0;
        input_.tell([&](SideStream& stream) { stream.end_stream(period); });
        break;
      }
      case GST_EVENT_FLUSH_START:
        input_.start_flush();
        break;
      case GST_EVENT_FLUSH_STOP:
        input_.stop_flush(gst_event_get_seqnum(event));
        break;
      default:
        break;
    }
    return true;
  }

 private:
  /// Null for a faulty frame that the main stream can do without.
  std::shared_ptr<const SourceFrame> frame_of(BufferRef buffer, bool is_copy) {
    if (input_.role() == Role::kReports) {
      // So that upstream has its buffer back at once.
      BufferRef metas(gst_buffer_new());
      copy_metadata(metas.get(), buffer.get());
      buffer = std::move(metas);
    } else {
      try {
        check_frame(buffer.get(), *video_, GST_PAD_NAME(pad_));
      } catch (const Error& fault) {
        input_.note_fault(fault);
        return nullptr;
      }
    }
    // A decoder needs its buffers back.
    if (is_copy) buffer = copy_of(buffer.get());
    if (!buffer) {
      throw Error(GST_RESOURCE_ERROR_NO_SPACE_LEFT,
                  "Out of memory for the frames of the loop on pad ", GST_PAD_NAME(pad_), ".");
    }
    return std::make_shared<const SourceFrame>(std::move(buffer), video_, new_content(),
                                               tags_.orientation(), is_copy);
  }

  void set_caps(GstCaps* caps) {
    video_.reset();
    has_faulty_caps_ = false;
    const auto parse = input_.role() == Role::kReports ? parse_video_size : parse_video_caps;
    try {
      video_ = std::make_shared<VideoStream>(parse(caps, GST_PAD_NAME(pad_)));
    } catch (const Error& fault) {
      input_.note_fault(fault);
      has_faulty_caps_ = true;
    }
  }

  SideInput& input_;
  GstPad* pad_ = input_.pad();
  OrientationTags tags_;
  std::shared_ptr<const VideoStream> video_;
  bool has_faulty_caps_ = false;
  GstSegment segment_{};
};

}  // namespace cudaops
