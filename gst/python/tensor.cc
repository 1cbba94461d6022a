#include "python/tensor.h"

#include <cstring>

#include "memory/primary_context.h"
#include "memory/video_buffer.h"
#include "support/error.h"

namespace cudaops {
namespace {

struct OwnedTensor {
  ManagedTensor managed{};
  std::array<std::int64_t, 3> shape{};
  std::array<std::int64_t, 3> strides{};
  Block memory;
};

void require_tensor_format(const GstVideoInfo& info) {
  constexpr std::array kFormats{GST_VIDEO_FORMAT_RGB,  GST_VIDEO_FORMAT_BGR,
                                GST_VIDEO_FORMAT_RGBP, GST_VIDEO_FORMAT_BGRP,
                                GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_GRAY8};
  if (std::ranges::count(kFormats, info.finfo->format) != 0) return;
  throw Error(GST_STREAM_ERROR_FORMAT, "The frame is ", info.finfo->name,
              ", and a tensor must be RGB, BGR, RGBP, BGRP, RGBA or GRAY8. Convert it first, as "
              "with \"cudaresize ! video/x-raw(ANY),format=RGBP\".");
}

Block map_on_host(GstBuffer* buffer) {
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, GST_MAP_READ))
    throw Error(GST_STREAM_ERROR_FORMAT, "A frame's memory could not be mapped.");
  gst_buffer_ref(buffer);
  return {map.data, [buffer, map](std::uint8_t*) mutable {
            gst_buffer_unmap(buffer, &map);
            gst_buffer_unref(buffer);
          }};
}

Block pack_on_host(GstBuffer* buffer, std::span<const PlaneLayout> planes, std::size_t row_bytes,
                   int rows) {
  const Block source = map_on_host(buffer);
  Block packed = allocate_on_host(planes.size() * rows * row_bytes);
  std::uint8_t* to = packed.get();
  for (const auto& [offset, stride] : planes) {
    for (std::ptrdiff_t y = 0; y < rows; ++y, to += row_bytes)
      std::memcpy(to, source.get() + offset + y * stride, row_bytes);
  }
  return packed;
}

}  // namespace

ManagedTensor* make_tensor(GstSample* sample, bool on_host, bool copies,
                           std::optional<void*> stream) {
  GstBuffer* buffer = gst_sample_get_buffer(sample);
  const VideoStream video = parse_video_caps(gst_sample_get_caps(sample), "src");
  const GstVideoInfo& info = video.info;
  require_tensor_format(info);
  check_frame(buffer, video, "src");

  std::vector<PlaneLayout> planes(info.finfo->n_planes);
  for (int p = 0; p < std::ssize(planes); ++p) planes[p] = offset_and_stride(buffer, info, p);
  const auto [offset, stride] = planes[0];
  const bool is_planar = planes.size() > 1;
  const int pixel_bytes = info.finfo->pixel_stride[0];
  const std::int64_t row_bytes = std::int64_t{info.width} * pixel_bytes;
  std::int64_t row_step = stride;
  auto plane_step = static_cast<std::int64_t>(is_planar ? planes[1].offset - offset : 0);
  const bool has_strides =
      !is_planar || (plane_step > 0 && planes[1].stride == stride &&
                     planes[2] == PlaneLayout{offset + 2 * plane_step, stride});

  const int device_id = on_host ? -1 : cuda_device_of(buffer);
  const bool on_device = device_id >= 0;
  auto owned = std::make_unique<OwnedTensor>();
  std::uint8_t* data = nullptr;
  if (copies || !has_strides || holds_bounded_pool(buffer) ||
      (on_device && !is_in_primary_context(buffer))) {
    owned->memory =
        (on_device ? pack_on_device : pack_on_host)(buffer, planes, row_bytes, info.height);
    data = owned->memory.get();
    row_step = row_bytes;
    plane_step = row_bytes * info.height;
  } else {
    owned->memory = on_device ? share_with_stream(buffer, stream) : map_on_host(buffer);
    data = owned->memory.get() + offset;
  }

  if (is_planar) {
    owned->shape = {3, info.height, info.width};
    owned->strides = {plane_step, row_step, 1};
  } else {
    owned->shape = {info.height, info.width, pixel_bytes};
    owned->strides = {row_step, pixel_bytes, 1};
  }
  constexpr std::int32_t kCpuDevice = 1;
  constexpr std::int32_t kCudaDevice = 2;
  owned->managed = {
      .data = data,
      .device_type = on_device ? kCudaDevice : kCpuDevice,
      .device_id = std::max(device_id, 0),
      .dimensions = info.finfo->n_components == 1 ? 2 : 3,
      .shape = owned->shape.data(),
      .strides = owned->strides.data(),
      .owner = owned.get(),
      .deleter = [](ManagedTensor* self) { delete static_cast<OwnedTensor*>(self->owner); }};
  return &owned.release()->managed;
}

}  // namespace cudaops
