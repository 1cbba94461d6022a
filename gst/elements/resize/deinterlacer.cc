#include "elements/resize/deinterlacer.h"

namespace cudaops::resize {

void Deinterlacer::add(Job& job, GstBuffer* frame, const VideoStream& stream) {
  MappedImage mapped = job.map(frame, stream, GST_MAP_READ);
  mapped.image.interlaced = false;
  std::ranges::rotate(frames_, frames_.end() - 1);
  // An error leaves none.
  const int count = std::min(std::exchange(count_, 0) + 1, 3);
  auto& [memory, image] = frames_[0];
  const std::size_t had = memory.size();
  image = mapped.image;
  image.planes = lay_out(job.device(), image, image.bounds(), memory);
  // The kernels read past a row's end. Nothing comes of that, but it hides faults from a checker.
  if (memory.size() != had) memory.clear(job.device());
  job.copy(job.direction(mapped.reachable, true), image, mapped.image, image.bounds());
  count_ = count;
}

Image Deinterlacer::intermediate(DeviceContext& device) {
  Image image = frames_[0].image;
  image.planes = lay_out(device, image, image.bounds(), intermediate_);
  return image;
}

void Deinterlacer::make(Job& job, const Image& dst, bool has_next, bool is_top, bool leads,
                        bool is_alone) const {
  const int own = has_next ? 1 : 0;
  const int previous = count_ > own + 1 ? own + 1 : own;
  // The field next to an end judges motion by one side. That at the end cannot tell it at all.
  const std::array<int, kFields> holders{previous != own ? previous : 0, leads ? previous : own,
                                         own, leads ? own : 0, has_next ? 0 : previous};
  const Image& shape = frames_[own].image;
  DeinterlaceArgs args{
      {}, shape.format.sample, is_top ? 0 : 1, is_alone || (leads ? previous == own : !has_next)};
  for (int p = 0; p < kComponents; ++p) {
    const Rect bytes = shape.plane_area(p, shape.bounds());
    args.planes[p] = {{}, shape.planes[p].stride, dst.planes[p], bytes.right, bytes.bottom};
    for (int field = 0; field < kFields; ++field)
      args.planes[p].frames[field] = frames_[holders[field]].image.planes[p].data;
  }
  job.run(&Backend::deinterlace, args);
}

}  // namespace cudaops::resize
