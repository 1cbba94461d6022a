#include "memory/frame_writer.h"

#include <utility>

#include "support/debug.h"

namespace cudaops {
namespace {

/// The areas, snapped, with each two that overlap replaced by their hull.
std::vector<Rect> disjoint_cover(const Image& image, std::span<const Rect> areas) {
  // Beyond this many, the calls cost more than the bytes that they spare.
  constexpr std::size_t kMostParts = 16;
  std::vector<Rect> parts;
  for (const Rect& area : areas) {
    Rect grown = image.snap(area);
    const auto absorb = [&](const Rect& part) {
      if (areas.size() <= kMostParts && !part.overlaps(grown)) return false;
      grown = grown.hull(part);
      return true;
    };
    while (std::erase_if(parts, absorb) != 0) {
    }
    parts.push_back(grown);
  }
  return parts;
}

}  // namespace

BufferRef FrameWriter::edit(BufferRef input, const VideoStream& stream, const Drawing& drawing) {
  const char* obstacle = why_not_writable(input.get());
  const bool in_place = obstacle == nullptr;
  if (std::exchange(told_, obstacle) != obstacle) {
    CUDAOPS_DEBUG(device_.element(), in_place ? "writing frames in place: they are writable"
                                              : text("writing to a pool of its own: ", obstacle));
  }
  BufferRef output = in_place ? std::move(input)
                              : pool_.acquire_like(input.get(), stream, device_,
                                                   memory_kind_of(input.get(), stream));

  Job job(device_, output.get());
  const MappedImage dst = in_place ? job.map(output.get(), stream, GST_MAP_READWRITE)
                                   : job.map_new(output.get(), stream);
  const MappedImage src = in_place ? dst : job.map(input.get(), stream, GST_MAP_READ);
  if (!in_place) CUDAOPS_LOG(device_.element(), "copied the frame to one of the pool: ", obstacle);
  if (src.reachable || dst.reachable) {
    fill_mapped(job, dst, [&](Job&, const Image& to) {
      drawing.draw(job, {reach(job, src), to.planes});
    });
  } else {
    edit_by_staging(job, src.image, dst.image, drawing);
  }
  job.finish(output.get(), must_complete_);
  return output;
}

BufferRef FrameWriter::make(GstBuffer* like, const VideoStream& stream, MemoryKind memory,
                            const Fill& fill) {
  BufferRef output = pool_.acquire_like(like, stream, device_, memory);
  Job job(device_, output.get());
  fill_mapped(job, job.map_new(output.get(), stream), fill);
  job.finish(output.get(), must_complete_);
  return output;
}

Image FrameWriter::read(Job& job, GstBuffer* input, const VideoStream& stream) {
  return reach(job, job.map(input, stream, GST_MAP_READ));
}

BufferRef FrameWriter::copy(GstBuffer* input, const VideoStream& stream, MemoryKind memory) {
  BufferRef output = pool_.acquire_like(input, stream, device_, memory);
  Job job(device_, memory.cuda_context != nullptr ? output.get() : input);
  const MappedImage dst = job.map_new(output.get(), stream);
  const MappedImage src = job.map(input, stream, GST_MAP_READ);
  job.copy(job.direction(src.reachable, dst.reachable), dst.image, src.image, dst.image.bounds());
  job.finish(output.get(), true);
  return output;
}

/// Only what changes crosses the bus.
void FrameWriter::edit_by_staging(Job& job, const Image& src, const Image& dst,
                                  const Drawing& drawing) {
  const std::vector<Rect> parts = disjoint_cover(src, drawing.damage);
  Rect hull;
  for (const Rect& part : parts) hull = hull.hull(part);
  if (src.planes[0].data != dst.planes[0].data && parts[0] != src.bounds()) {
    job.copy(Direction::kWithinHost, dst, src, src.bounds());
  }
  Image staged = src;
  staged.planes = lay_out(device_, src, hull, staging_);
  // A kernel may read between the parts. Nothing comes of that, but it hides real faults from a
  // checker.
  if (parts.size() > 1) staging_.clear_once(device_);
  for (const Rect& part : parts) job.copy(Direction::kToDevice, staged, src, part);
  drawing.draw(job, {staged, staged.planes});
  for (const Rect& part : parts) job.copy(Direction::kToHost, dst, staged, part);
}

Image FrameWriter::reach(Job& job, const MappedImage& src) {
  return src.reachable ? src.image : job.upload(src.image, src.image.bounds(), staging_);
}

void FrameWriter::fill_mapped(Job& job, const MappedImage& dst, const Fill& fill) {
  Image to = dst.image;
  if (!dst.reachable) {
    to.planes = lay_out(device_, to, to.bounds(), output_staging_);
    // The half-used end of a row of YUY2 is copied, and never drawn.
    if (to.width % 2 != 0) output_staging_.clear_once(device_);
  }
  fill(job, to);
  if (!dst.reachable) job.copy(Direction::kToHost, dst.image, to, to.bounds());
}

}  // namespace cudaops
