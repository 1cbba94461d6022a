#include "memory/job.h"

#include <cstring>

#include "memory/gpu_context.h"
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

Job::Job(DeviceContext& device, GstBuffer* lead) : device_(device) { device_.enter(lead); }

Job::~Job() {
  try {
    if (!finished_) device_.wait();
  } catch (const Error& second) {
    // The error that ended the job is the one to report.
    CUDAOPS_DEBUG(device_.element(), "the wait after an error failed too: ", second.what());
  }
  unmap();
  device_.leave();
}

Context Job::context() {
  Context context = device_.context();
  if (is_debugging(device_.element(), GST_LEVEL_TRACE)) context.tracer = this;
  return context;
}

void Job::note(const char* variant) noexcept {
  const std::scoped_lock lock(traced_mutex_);
  if (std::ranges::count(traced_, variant) != 0) return;
  traced_.push_back(variant);
  CUDAOPS_TELL(GST_LEVEL_TRACE, device_.element(), device_.name(), " kernel: ", variant);
}

void Job::unmap() {
  for (auto& [buffer, map] : device_maps_) gst_buffer_unmap(buffer, &map);
  device_maps_.clear();
  for (GstVideoFrame& frame : host_frames_) gst_video_frame_unmap(&frame);
  host_frames_.clear();
}

MappedImage Job::map(GstBuffer* buffer, const VideoStream& stream, GstMapFlags access) {
  MappedImage mapped = map_as_stored(buffer, stream, access);
  add_missing_rows(mapped.image, buffer, stream.info, access);
  return mapped;
}

MappedImage Job::map_new(GstBuffer* buffer, const VideoStream& stream) {
  MappedImage mapped = map_as_stored(buffer, stream, GST_MAP_WRITE);
  // No kernel writes the padding of CUDA memory, so once is enough there.
  static const GQuark cleared = g_quark_from_static_string("cudaops-padding-is-clear");
  const bool on_device = device_.device_map_flag(buffer) != 0;
  auto* memory = GST_MINI_OBJECT_CAST(gst_buffer_peek_memory(buffer, 0));
  if (!on_device || gst_mini_object_get_qdata(memory, cleared) == nullptr) {
    for (int p = 0; p < static_cast<int>(stream.info.finfo->n_planes); ++p)
      clear_padding(mapped.image, p, room_for_plane(buffer, stream.info, p), on_device);
    if (on_device) gst_mini_object_set_qdata(memory, cleared, memory, nullptr);
  }
  add_missing_rows(mapped.image, buffer, stream.info, GST_MAP_WRITE);
  return mapped;
}

/// From each row's last group of samples, if that is half used, to the next row; and then all that
/// follows the rows of a progressive frame.
void Job::clear_padding(const Image& image, int plane, gsize room, bool on_device) {
  Image progressive = image;
  progressive.interlaced = false;
  const Plane& rows = image.planes[plane];
  const int count = progressive.plane_area(plane, image.bounds()).bottom;
  const int whole = image.width >> image.format.chroma.x << image.format.chroma.x;
  const int used = whole != 0 ? image.plane_area(plane, {0, 0, whole, 1}).right : 0;
  const auto clear = [&](const Plane& area, std::ptrdiff_t bytes, int height) {
    if (bytes <= 0) return;
    if (on_device)
      return device_.upload(area, std::vector<std::uint8_t>(bytes * height).data(), bytes, height);
    for (int y = 0; y < height; ++y) std::memset(area.row(y), 0, bytes);
  };
  clear({rows.data + used, rows.stride}, rows.stride - used, count);
  const std::ptrdiff_t rest = static_cast<std::ptrdiff_t>(room) - count * rows.stride;
  clear({rows.row(count), rest}, rest, 1);
}

MappedImage Job::map_as_stored(GstBuffer* buffer, const VideoStream& stream, GstMapFlags access) {
  const GstMapFlags on_device = device_.device_map_flag(buffer);
  MappedImage mapped{shape_of(buffer, stream), on_device != 0 || device_.works_on_host()};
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

/// Each field of 486 rows has 122 rows of 4:2:0 chroma. CUDA memory, and P010 in any memory, has
/// room for 243 in all. Kernels then get the row before it in that field once more.
void Job::add_missing_rows(Image& image, GstBuffer* buffer, const GstVideoInfo& info,
                           GstMapFlags access) {
  if (!image.interlaced || image.format.chroma.y == 0 || image.height % 4 != 2) return;
  const Direction direction =
      device_.device_map_flag(buffer) != 0 ? Direction::kWithinDevice : Direction::kWithinHost;
  for (int p = 1; p < static_cast<int>(info.finfo->n_planes); ++p) {
    Rect bytes = image.plane_area(p, image.bounds());
    const Plane own = image.planes[p];
    const auto size = static_cast<std::size_t>(own.stride) * (bytes.bottom - 1) + bytes.right;
    // CUDA memory may have room for it, but nothing that fills such memory writes it.
    if (size <= room_for_plane(buffer, info, p) && cuda_context_of(buffer) == nullptr) continue;
    const int rows = --bytes.bottom;
    const std::size_t whole = static_cast<std::size_t>(own.stride) * (rows + 1);
    Block memory = direction == Direction::kWithinHost ? allocate_on_host(whole)
                                                       : device_.allocate_for_job(whole);
    const Plane copy = image.planes[p] = {memory.get(), own.stride};
    longer_planes_.push_back(
        {std::move(memory), copy, own, bytes, direction, (access & GST_MAP_WRITE) != 0});
    if ((access & GST_MAP_READ) == 0) continue;
    device_.copy(direction, copy, own, bytes.right, rows);
    device_.copy(direction, {copy.row(rows), own.stride},
                 {own.row(std::max(rows - 2, 0)), own.stride}, bytes.right, 1);
  }
}

void Job::write_back(Direction direction) {
  for (const LongerPlane& plane : longer_planes_) {
    if (plane.is_written && plane.direction == direction)
      device_.copy(direction, plane.own, plane.copy, plane.own_bytes.right, plane.own_bytes.bottom);
  }
}

/// The frame is one memory, which gst_video_frame_map() would map again for each plane.
Planes Job::map_on_device(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags flags) {
  constexpr std::size_t kUsualFrames = 4;
  device_maps_.reserve(kUsualFrames);
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, flags)) throw cannot_map(buffer);
  device_maps_.emplace_back(buffer, map);
  device_.follow(map.memory);

  Planes planes{};
  for (int p = 0; p < static_cast<int>(info.finfo->n_planes); ++p) {
    const auto [offset, stride] = offset_and_stride(buffer, info, p);
    planes[p] = {map.data + offset, stride};
  }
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
    CUDAOPS_LOG(device_.element(), "copied a frame in CUDA memory to the host: ",
                device_.works_on_host() ? "the back end is the CPU" : "it is in another context");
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
  uploaded.planes = lay_out(device_, host, host.snap(area), scratch);
  copy(Direction::kToDevice, uploaded, host, area);
  return uploaded;
}

void Job::copy(Direction direction, const Image& to, const Image& from, const Rect& area) {
  const Rect snapped = from.snap(area);
  for (int p = 0; p < kComponents; ++p) {
    const Rect bytes = from.plane_area(p, snapped);
    if (bytes.empty()) continue;
    device_.copy(direction, corner_of(to.planes[p], bytes), corner_of(from.planes[p], bytes),
                 bytes.width(), bytes.height());
  }
  constexpr std::array kWays{"to the device", "to the host", "within the host",
                             "within the device"};
  CUDAOPS_LOG(device_.element(), "copied ", snapped.width(), "x", snapped.height(), " pixels at ",
              snapped.left, ",", snapped.top, " ", kWays[static_cast<int>(direction)]);
}

void Job::wait() {
  finished_ = true;
  device_.wait();
}

void Job::finish(GstBuffer* output, bool must_be_complete) {
  write_back(Direction::kWithinDevice);
  if (host_frames_.empty() && !must_be_complete) {
    std::vector<BufferRef> inputs;
    inputs.reserve(device_maps_.size());
    for (const auto& [buffer, map] : device_maps_) {
      if (buffer != output) inputs.push_back(share(buffer));
    }
    finished_ = device_.detach(output, inputs);
    if (finished_) return;
  }
  wait();
  write_back(Direction::kWithinHost);
  unmap();
  if (device_.device_map_flag(output) == 0 && upload_host_writes(output)) {
    CUDAOPS_LOG(device_.element(), "copied the frame from the host back to its CUDA memory");
  }
}

Planes lay_out(DeviceContext& device, const Image& shape, const Rect& area, Scratch& scratch) {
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
  std::uint8_t* base = scratch.reserve(device, size);
  for (int p = 0; p < kComponents; ++p) planes[p].data = base + offsets[p];
  return planes;
}

}  // namespace cudaops
