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
    return plane.is_aligned_to(image.format.sample.bytes);
  });
}

Error cannot_map(GstBuffer* buffer) {
  if (cuda_context_of(buffer) == nullptr)
    return {GST_STREAM_ERROR_FORMAT, "A frame's memory could not be mapped."};
  return {GST_LIBRARY_ERROR_FAILED,
          "A frame in CUDA memory could not be mapped: cuMemAllocHost or cuMemcpy2DAsync failed in "
          "GStreamer's allocator."};
}

}  // namespace

Job::Job(Engine& engine, GstBuffer* lead) : engine_(engine) { engine_.enter(lead); }

Job::~Job() {
  try {
    if (!finished_) engine_.wait();
  } catch (const Error& second) {
    // The error that ended the job is the one to report.
    CUDAOPS_DEBUG(engine_.element(), "the wait after an error failed too: ", second.what());
  }
  unmap();
  engine_.leave();
}

void Job::unmap() {
  for (DeviceMap& map : device_maps_) gst_buffer_unmap(map.buffer, &map.info);
  device_maps_.clear();
  for (GstVideoFrame& frame : host_frames_) gst_video_frame_unmap(&frame);
  host_frames_.clear();
}

MappedImage Job::map(GstBuffer* buffer, const VideoStream& stream, GstMapFlags access) {
  const GstMapFlags on_device = engine_.device_map_flag(buffer);
  MappedImage mapped{shape_of(buffer, stream), on_device != 0 || engine_.works_on_host()};
  if (on_device == 0) {
    mapped.image.planes = map_on_host(buffer, stream.info, access);
    return mapped;
  }
  mapped.image.planes =
      map_on_device(buffer, stream.info, static_cast<GstMapFlags>(access | on_device));
  if (!has_aligned_samples(mapped.image)) {
    throw Error(GST_STREAM_ERROR_FORMAT,
                "A frame in CUDA memory has 16-bit samples at odd addresses.");
  }
  return mapped;
}

/// The frame is one memory, which gst_video_frame_map() would map again for each plane.
Planes Job::map_on_device(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags flags) {
  constexpr std::size_t kUsualFrames = 4;
  device_maps_.reserve(kUsualFrames);
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, flags)) throw cannot_map(buffer);
  device_maps_.push_back({buffer, map});
  engine_.follow(map.memory);

  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  const auto& offsets = meta != nullptr ? meta->offset : info.offset;
  const auto& strides = meta != nullptr ? meta->stride : info.stride;
  Planes planes{};
  for (guint p = 0; p < info.finfo->n_planes; ++p) planes[p] = {map.data + offsets[p], strides[p]};
  return planes;
}

Planes Job::map_on_host(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags access) {
  // A reference of the frame's own would make the buffer unwritable; the caller holds one.
  const auto flags = static_cast<GstMapFlags>(access | int{GST_VIDEO_FRAME_MAP_FLAG_NO_REF});
  GstVideoFrame& frame = host_frames_.emplace_back();
  if (!gst_video_frame_map(&frame, &info, buffer, flags)) {
    host_frames_.pop_back();
    throw cannot_map(buffer);
  }
  if (cuda_context_of(buffer) != nullptr) {
    CUDAOPS_LOG(engine_.element(), "copied a frame in CUDA memory to the host: ",
                engine_.works_on_host() ? "the back end is the CPU" : "it is in another context");
  }
  Planes planes{};
  for (guint p = 0; p < GST_VIDEO_FRAME_N_PLANES(&frame); ++p)
    planes[p] = {static_cast<std::uint8_t*>(frame.data[p]), frame.info.stride[p]};
  return planes;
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
  if (host_frames_.empty() && !must_be_complete) {
    std::vector<BufferRef> inputs;
    inputs.reserve(device_maps_.size());
    for (const DeviceMap& map : device_maps_) {
      if (map.buffer != output) inputs.push_back(share(map.buffer));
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
