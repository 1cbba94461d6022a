#include "memory/job.h"

#include "memory/device.h"
#include "support/debug.h"

namespace cudaops {
namespace {

Plane corner_of(const Plane& plane, const Rect& bytes) {
  return {plane.row(bytes.top) + bytes.left, plane.stride};
}

bool has_aligned_samples(const Image& image) {
  return std::ranges::all_of(image.planes, [&](const Plane& plane) {
    return (reinterpret_cast<std::uintptr_t>(plane.data) | plane.stride) %
               image.format.sample.bytes ==
           0;
  });
}

}  // namespace

Job::Job(Engine& engine, GstBuffer* lead) : engine_(engine) { engine_.enter(lead); }

Job::~Job() {
  try {
    if (!finished_) engine_.wait();
  } catch (const Error&) {
    // The error that ended the job is the one to report.
  }
  unmap();
  engine_.leave();
}

void Job::unmap() {
  for (GstVideoFrame& frame : frames_) gst_video_frame_unmap(&frame);
  frames_.clear();
}

MappedImage Job::map(GstBuffer* buffer, const VideoStream& stream, GstMapFlags access) {
  const GstMapFlags on_device = engine_.device_map_flag(buffer);
  // A reference of the frame's own would make the buffer unwritable; the caller holds one.
  const auto flags =
      static_cast<GstMapFlags>(access | on_device | int{GST_VIDEO_FRAME_MAP_FLAG_NO_REF});
  GstVideoFrame& frame = frames_.emplace_back();
  if (!gst_video_frame_map(&frame, &stream.info, buffer, flags)) {
    frames_.pop_back();
    if (cuda_context_of(buffer) != nullptr) {
      throw Error(GST_LIBRARY_ERROR_FAILED,
                  "A frame in CUDA memory could not be mapped: cuMemAllocHost or cuMemcpy2DAsync "
                  "failed in GStreamer's allocator.");
    }
    throw Error(GST_STREAM_ERROR_FORMAT, "A frame's memory could not be mapped.");
  }

  MappedImage mapped{shape_of(buffer, stream), on_device != 0 || engine_.works_on_host()};
  for (guint p = 0; p < GST_VIDEO_FRAME_N_PLANES(&frame); ++p) {
    mapped.image.planes[p] = {static_cast<std::uint8_t*>(frame.data[p]), frame.info.stride[p]};
  }
  if (on_device == 0) {
    uses_host_memory_ = true;
    if (cuda_context_of(buffer) != nullptr) {
      CUDAOPS_LOG(engine_.element(), "copied a frame in CUDA memory to the host: ",
                  engine_.works_on_host() ? "the back end is the CPU" : "it is in another context");
    }
  } else if (has_aligned_samples(mapped.image)) {
    engine_.follow(buffer);
  } else {
    throw Error(GST_STREAM_ERROR_FORMAT,
                "A frame in CUDA memory has 16-bit samples at odd addresses.");
  }
  return mapped;
}

Image Job::read(GstBuffer* buffer, const VideoStream& stream, const Rect& area, unsigned components,
                Scratch& staging) {
  MappedImage mapped = map(buffer, stream, GST_MAP_READ);
  if (mapped.reachable) return mapped.image;
  for (int c = 0; c < kComponents; ++c) {
    if ((components >> c & 1) == 0) mapped.image.format.components[c] = {};
  }
  return upload(mapped.image, area, staging);
}

Image Job::upload(const Image& host, const Rect& area, Scratch& scratch) {
  Image uploaded = host;
  uploaded.planes = lay_out(engine_, host, host.snap(area), scratch);
  copy(Direction::kToEngine, uploaded, host, area);
  return uploaded;
}

void Job::copy(Direction direction, const Image& to, const Image& from, const Rect& area) {
  const Rect snapped = from.snap(area);
  for (int p = 0; p < kComponents; ++p) {
    const Rect bytes = from.plane_area(p, snapped);
    if (bytes.empty()) continue;
    engine_.copy(direction, corner_of(to.planes[p], bytes), corner_of(from.planes[p], bytes),
                 bytes.width(), bytes.height());
  }
  constexpr std::array kWays{"to the device", "to the host", "within the host"};
  CUDAOPS_LOG(engine_.element(), "copied ", snapped.width(), "x", snapped.height(), " pixels at ",
              snapped.left, ",", snapped.top, " ", kWays[static_cast<int>(direction)]);
}

void Job::wait() {
  finished_ = true;
  engine_.wait();
}

void Job::finish(GstBuffer* output, bool must_be_complete) {
  if (!uses_host_memory_ && !must_be_complete) {
    std::vector<BufferRef> inputs;
    for (const GstVideoFrame& frame : frames_) {
      if (frame.buffer != output) inputs.push_back(share(frame.buffer));
    }
    finished_ = engine_.detach(output, inputs);
    if (finished_) return;
  }
  wait();
  unmap();
  if (engine_.device_map_flag(output) == 0 && upload_host_writes(output)) {
    CUDAOPS_LOG(engine_.element(), "copied the frame from the host back to its CUDA memory");
  }
}

Planes lay_out(Engine& engine, const Image& shape, const Rect& area, Scratch& scratch) {
  constexpr int kRowAlignment = 128;
  Planes planes{};
  std::array<std::ptrdiff_t, kComponents> offsets{};
  std::ptrdiff_t size = 0;
  for (int p = 0; p < kComponents; ++p) {
    const Rect bytes = shape.plane_area(p, area);
    planes[p].stride = std::ptrdiff_t{divide_up(bytes.width(), kRowAlignment)} * kRowAlignment;
    offsets[p] = size - bytes.top * planes[p].stride - bytes.left;
    size += bytes.height() * planes[p].stride;
  }
  std::uint8_t* base = scratch.reserve(engine, size);
  for (int p = 0; p < kComponents; ++p) planes[p].data = base + offsets[p];
  return planes;
}

}  // namespace cudaops
