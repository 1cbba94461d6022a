// Where a changed frame goes, and how its pixels get to the kernels and back.
#pragma once

#include <functional>
#include <span>

#include "memory/job.h"
#include "memory/pools.h"

namespace cudaops {

/// Lasts as long as the caps and the device do.
class FrameWriter {
 public:
  /// Queues the kernels that make `dst` of `src`. They are the same image, or disjoint.
  using Draw = std::function<void(Job& job, const Image& src, const Image& dst)>;
  using Fill = std::function<void(Job& job, const Image& dst)>;

  explicit FrameWriter(DeviceContext& device) : device_(device) {}

  /// Whether some reader downstream would not wait for a kernel, so that the element must.
  void set_must_complete(bool must) { must_complete_ = must; }

  /// Changes parts of a frame, in place if it may. The images that `draw` gets may hold nothing
  /// outside `changed`; if they are disjoint, it must copy all that it does not change.
  BufferRef edit(BufferRef input, const VideoStream& stream, std::span<const Rect> changed,
                 const Draw& draw);
  /// A new frame with the flags, times and metas of `like`. `fill` must write all of it.
  BufferRef make(GstBuffer* like, const VideoStream& stream, MemoryKind memory, const Fill& fill);
  /// For a `fill`: a frame where kernels can read it.
  Image read(Job& job, GstBuffer* input, const VideoStream& stream);
  /// The same samples in a new frame.
  BufferRef copy(GstBuffer* input, const VideoStream& stream, MemoryKind memory);

 private:
  void edit_by_staging(Job& job, const Image& src, const Image& dst, std::span<const Rect> changed,
                       const Draw& draw);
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
