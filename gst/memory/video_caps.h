// From GStreamer's description of video to the kernels'.
#pragma once

#include <gst/video/video.h>

#include "core/colour.h"
#include "support/refs.h"

namespace cudaops {

inline constexpr int kMaxSide = 16384;
inline constexpr int kTallestStandardDefinition = 576;
inline constexpr const char* kCudaFeature = "memory:CUDAMemory";

/// What every video pad takes. Sizes are left open, so that the limit is refused by name.
CapsRef video_caps();

struct VideoStream {
  GstVideoInfo info;
  Image shape;  ///< Everything but the planes.
  ColourSpace space;
  double pq_peak = 1000;  ///< In cd/m2, as far as the caps tell.
};

/// Throws for caps that cannot be worked on. `pad` is named in the error.
VideoStream parse_video_caps(const GstCaps* caps, const char* pad);

/// For a stream whose pixels are never read: the result has only its size, shape and rate.
VideoStream parse_video_size(const GstCaps* caps, const char* pad);

/// For progressive frames in one of the known formats, which come without caps.
VideoStream make_video_stream(GstVideoFormat format, int width, int height,
                              const Colorimetry& colorimetry);

/// A pixel's width over its height.
inline double pixel_aspect_of(const GstVideoInfo& info) {
  return info.par_n > 0 && info.par_d > 0 ? static_cast<double>(info.par_n) / info.par_d : 1;
}

bool has_cuda_feature(const GstCaps* caps, guint structure = 0);

ColourSpace colour_space_of(const GstVideoColorimetry& colorimetry);

/// The matrix and range by which a stream is read.
Colorimetry colorimetry_of(const GstVideoInfo& info);

/// Whether GStreamer's CUDA allocator can make such frames.
bool cuda_memory_holds(const VideoStream& stream);

}  // namespace cudaops
