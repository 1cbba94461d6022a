// The interlaced frames that are kept, and which fields of them make each progressive one.
#pragma once

#include "memory/job.h"

namespace cudaops::resize {

/// It keeps copies, so that a decoder has its buffers back. Lasts as long as the device does.
class Deinterlacer {
 public:
  /// Copies a frame, which follows those that it has.
  void add(Job& job, GstBuffer* frame, const VideoStream& stream) {
    MappedImage mapped = job.map(frame, stream, GST_MAP_READ);
    mapped.image.interlaced = false;
    std::ranges::rotate(frames_, frames_.end() - 1);
    // An error leaves none.
    const int count = std::min(std::exchange(count_, 0) + 1, 3);
    auto& [memory, image] = frames_[0];
    image = mapped.image;
    image.planes = lay_out(job.device(), image, image.bounds(), memory);
    // The kernels read past a row's end. Nothing comes of that, but it hides faults from a checker.
    memory.clear_once(job.device());
    job.copy(job.direction(mapped.reachable, true), image, mapped.image, image.bounds());
    count_ = count;
  }

  /// The next frame follows none.
  void forget() { count_ = 0; }
  bool has_size_of(const Image& frame) const { return frames_[0].image.bounds() == frame.bounds(); }

  /// Queues the kernel that makes a frame of a field. That is in the newest frame, or if
  /// `has_next` in the one before. `leads`: it came before the other field of its frame.
  void make(Job& job, const Image& dst, bool has_next, bool is_top, bool leads,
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

  /// The shape of its results, in memory of its own.
  Image intermediate(DeviceContext& device) {
    Image image = frames_[0].image;
    image.planes = lay_out(device, image, image.bounds(), intermediate_);
    return image;
  }

 private:
  struct Copy {
    Scratch memory;
    Image image;
  };

  std::array<Copy, 3> frames_;  ///< The newest comes first.
  int count_ = 0;
  Scratch intermediate_;
};

}  // namespace cudaops::resize
