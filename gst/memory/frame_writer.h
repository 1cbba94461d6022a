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

  explicit FrameWriter(DeviceContext& device) : device_(device) {}

  /// Whether some reader downstream would not wait for a kernel, so that the element must.
  void set_must_complete(bool must) { must_complete_ = must; }

  /// Whether the reader knows only the caps, so that new frames must be laid out as those say.
  void set_needs_default_layout(bool needs) { needs_default_layout_ = needs; }

  /// Changes parts of a frame, in place if it may. The images that `draw` gets may hold nothing
  /// outside `changed`; if they are disjoint, it must copy all that it does not change.
  BufferRef edit(BufferRef input, const VideoStream& stream, std::span<const Rect> changed,
                 const Draw& draw);
  /// Makes a new frame of another stream. `draw` must write all of it.
  BufferRef convert(GstBuffer* input, const VideoStream& from, const VideoStream& to,
                    const Draw& draw);
  /// The same samples in a new frame of the default layout.
  BufferRef repack(GstBuffer* input, const VideoStream& stream);

 private:
  void edit_by_staging(Job& job, const Image& src, const Image& dst, std::span<const Rect> changed,
                       const Draw& draw);
  void convert_mapped(Job& job, const MappedImage& src, const MappedImage& dst, const Draw& draw);
  void tell_choice(const char* why_not_in_place);

  DeviceContext& device_;
  OutputPool pool_;
  Scratch staging_;
  std::size_t cleared_staging_ = 0;
  Scratch output_staging_;
  bool must_complete_ = true;
  bool needs_default_layout_ = false;
  std::optional<const char*> told_;
};

}  // namespace cudaops
