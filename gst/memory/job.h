// The work on one buffer: what is mapped for it, what is copied, and the wait at its end.
#pragma once

#include <list>
#include <mutex>

#include "memory/device_context.h"
#include "memory/video_buffer.h"

namespace cudaops {

struct MappedImage {
  Image image;
  bool reachable;  ///< Kernels can use it where it is.
};

class Job final : Tracer {
 public:
  /// `lead` is the buffer that the job writes, or else the one that it reads, or null.
  Job(DeviceContext& device, GstBuffer* lead);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  /// Waits, unless the job was finished: an error must not unmap what a kernel is using.
  ~Job();

  DeviceContext& device() const { return device_; }

  /// Maps a frame that has passed check_frame(), until the job is destroyed.
  MappedImage map(GstBuffer* buffer, const VideoStream& stream, GstMapFlags access);

  /// Maps a frame of a pool to be written whole. No byte of what its memory held before is left
  /// between the samples.
  MappedImage map_new(GstBuffer* buffer, const VideoStream& stream);

  /// Maps a frame for kernels to read. Of one that they cannot reach, it uploads just an area of
  /// the components that have their bit set.
  Image read(GstBuffer* buffer, const VideoStream& stream, const Rect& area, unsigned components,
             Scratch& staging);

  /// Copies an area of a host image into `scratch`. The result has the same coordinates, and is
  /// valid within that area alone.
  Image upload(const Image& host, const Rect& area, Scratch& scratch);
  /// Copies an area, grown as by Image::snap(), between two images of one shape.
  void copy(Direction direction, const Image& to, const Image& from, const Rect& area);

  /// The way between two images, by whether kernels can reach them.
  Direction direction(bool from_reachable, bool to_reachable) const {
    if (device_.works_on_host() || (!from_reachable && !to_reachable))
      return Direction::kWithinHost;
    if (from_reachable && to_reachable) return Direction::kWithinDevice;
    return to_reachable ? Direction::kToDevice : Direction::kToHost;
  }

  template <typename Entry, typename Args>
  void run(Entry Backend::*entry, const Args& args) {
    finished_ = false;
    check((device_.backend().*entry)(args, context()));
  }

  /// Returns when the results can be read.
  void wait();
  /// Returns when `output` can be pushed. Unless `must_be_complete`, kernels may still be writing
  /// it, if its memory can tell readers to wait.
  void finish(GstBuffer* output, bool must_be_complete);

 private:
  /// A copy of a chroma plane that lacks its last row, with that row added.
  struct LongerPlane {
    Block memory;
    Plane copy;
    Plane own;
    Rect own_bytes;
    Direction direction;
    bool is_written;
  };

  Context context();
  void note(const char* variant) noexcept override;
  MappedImage map_as_stored(GstBuffer* buffer, const VideoStream& stream, GstMapFlags access);
  void add_missing_rows(Image& image, GstBuffer* buffer, const GstVideoInfo& info,
                        GstMapFlags access);
  void clear_padding(const Image& image, int plane, gsize room, bool on_device);
  void write_back(Direction direction);
  Planes map_on_device(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags flags);
  Planes map_on_host(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags access);
  void unmap();

  DeviceContext& device_;
  std::vector<std::pair<GstBuffer*, GstMapInfo>> device_maps_;
  std::list<GstVideoFrame> host_frames_;
  std::vector<LongerPlane> longer_planes_;
  bool finished_ = false;
  std::mutex traced_mutex_;
  std::vector<const char*> traced_;
};

/// Planes for `area` of an image, laid out in `scratch`, addressed by the image's coordinates.
Planes lay_out(DeviceContext& device, const Image& shape, const Rect& area, Scratch& scratch);

}  // namespace cudaops
