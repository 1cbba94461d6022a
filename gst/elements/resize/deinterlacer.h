// The interlaced frames that are kept, and which fields of them make each progressive one.
#pragma once

#include "memory/job.h"

namespace cudaops::resize {

/// It keeps copies, so that a decoder has its buffers back. Lasts as long as the device does.
class Deinterlacer {
 public:
  /// Copies a frame, which follows those that it has.
  void add(Job& job, GstBuffer* frame, const VideoStream& stream);
  /// The next frame follows none.
  void forget() { count_ = 0; }
  bool has_size_of(const Image& frame) const { return frames_[0].image.bounds() == frame.bounds(); }

  /// Queues the kernel that makes a frame of a field. That is in the newest frame, or if
  /// `has_next` in the one before. `leads`: it came before the other field of its frame.
  void make(Job& job, const Image& dst, bool has_next, bool is_top, bool leads,
            bool is_alone) const;

  /// The shape of its results, in memory of its own.
  Image intermediate(DeviceContext& device);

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
