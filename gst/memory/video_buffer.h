// What a buffer of video holds, and where.
#pragma once

#include <functional>

#include "memory/video_caps.h"

namespace cudaops {

struct PlaneLayout {
  gsize offset;
  int stride;

  bool operator==(const PlaneLayout&) const = default;
};

/// By the buffer's video meta, or else by the caps.
PlaneLayout offset_and_stride(GstBuffer* buffer, const GstVideoInfo& info, int plane);

/// The bytes up to the next plane, or to the end of its memory, once check_frame() has passed it.
gsize room_for_plane(GstBuffer* buffer, const GstVideoInfo& info, int plane);

/// Whether a reader that knows only the caps finds the frame, and nothing else, in the buffer.
bool has_default_layout(GstBuffer* buffer, const GstVideoInfo& info);

/// Throws unless all of a frame lies within the buffer. Of interlaced 4:2:0 whose height is 2 more
/// than a multiple of 4, the second field's last row of chroma may be absent.
void check_frame(GstBuffer* buffer, const VideoStream& stream, const char* pad);

/// A frame with a crop meta may be larger than its caps say.
struct CroppedFrame {
  int width;
  int height;
  Rect shown;
};

/// Throws if the crop meta leaves nothing, or the frame is past the limit.
CroppedFrame cropped_frame_of(GstBuffer* buffer, const VideoStream& stream, const char* pad);

/// From a writable buffer.
void remove_metas(GstBuffer* buffer, std::function<bool(GstMeta*)> is_unwanted);

/// The flags, times and metas of a frame, for a buffer that has other memory. It keeps no other
/// buffer alive.
void copy_metadata(GstBuffer* to, GstBuffer* from);

/// The same frame in memory of its own, so that upstream has its buffer back. Null if there is
/// none.
BufferRef copy_of(GstBuffer* frame);
/// Whether it keeps a buffer from a pool that has only so many.
bool holds_bounded_pool(GstBuffer* buffer);

/// A buffer that only marks the passing of time.
inline bool is_empty_gap(GstBuffer* buffer) {
  return GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size(buffer) == 0;
}

/// The buffer's duration, else 1 / framerate, else GST_CLOCK_TIME_NONE.
GstClockTime frame_duration(GstBuffer* buffer, const GstVideoInfo& info);

/// The stream's shape, with this buffer's say on interlacing.
Image shape_of(GstBuffer* buffer, const VideoStream& stream);

}  // namespace cudaops
