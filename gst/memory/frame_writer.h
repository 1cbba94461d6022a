// Where a changed frame goes, and how its pixels get to the kernels and back.
#pragma once

#include <functional>

#include "memory/job.h"
#include "memory/pools.h"

namespace cudaops {

struct Drawing {
  std::vector<Rect> damage;  ///< None is empty. With none, the frame passes as it is.
  /// The target may hold nothing outside the damage. Out of place, all of it must be written.
  std::function<void(Job& job, const Target& target)> draw;
};

/// Lasts as long as the caps and the device do.
class FrameWriter {
 public:
  using Fill = std::function<void(Job& job, const Image& dst)>;

  explicit FrameWriter(DeviceContext& device) : device_(device) {}

  /// Whether some reader downstream would not wait for a kernel, so that the element must.
  void set_must_complete(bool must) { must_complete_ = must; }

  /// Changes parts of a frame, in place if it may.
  BufferRef edit(BufferRef input, const VideoStream& stream, const Drawing& drawing);
  /// A new frame with the flags, times and metas of `like`. `fill` must write all of it.
  BufferRef make(GstBuffer* like, const VideoStream& stream, MemoryKind memory, const Fill& fill);
  /// For a `fill`: a frame where kernels can read it.
  Image read(Job& job, GstBuffer* input, const VideoStream& stream);
  /// The same samples in a new frame.
  BufferRef copy(GstBuffer* input, const VideoStream& stream, MemoryKind memory);

 private:
  void edit_by_staging(Job& job, const Image& src, const Image& dst, const Drawing& drawing);
  Image reach(Job& job, const MappedImage& src);
  void fill_mapped(Job& job, const MappedImage& dst, const Fill& fill);

  DeviceContext& device_;
  OutputPool pool_;
  Scratch staging_;
  Scratch output_staging_;
  bool must_complete_ = true;
  std::optional<const char*> told_;
};

}  // namespace cudaops
