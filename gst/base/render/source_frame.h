// A picture in a buffer, as a side pad or an overlay offers it.
#pragma once

#include <memory>

#include "core/orientation.h"
#include "memory/video_buffer.h"

namespace cudaops {

/// It never changes.
struct SourceFrame {
  BufferRef buffer;
  std::shared_ptr<const VideoStream> stream;  ///< The caps that it came with.
  std::uint64_t content;                      ///< Frames with one number have the same pixels.
  Orientation orientation;                    ///< How a viewer would rotate it.
  bool recurs = false;                        ///< It will show again, as a loop's frames do.

  /// Without planes.
  Image shape() const { return shape_of(buffer.get(), *stream); }
};

/// A number for SourceFrame::content that is unique in the process.
std::uint64_t new_content();

}  // namespace cudaops
