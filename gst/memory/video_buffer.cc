#include "memory/video_buffer.h"

#include <algorithm>

#include "support/error.h"

namespace cudaops {
namespace {

/// GstParentBufferMeta has that tag only from 1.24.
void remove_memory_references(GstBuffer* buffer) {
  remove_metas(buffer, [](GstMeta* meta) {
    return meta->info->api == GST_PARENT_BUFFER_META_API_TYPE ||
           gst_meta_api_type_has_tag(meta->info->api,
                                     g_quark_from_static_string("memory-reference"));
  });
}

}  // namespace

void remove_metas(GstBuffer* buffer, std::function<bool(GstMeta*)> is_unwanted) {
  const auto remove = [](GstBuffer*, GstMeta** meta, void* test) {
    if ((*static_cast<decltype(is_unwanted)*>(test))(*meta)) *meta = nullptr;
    return gboolean{TRUE};
  };
  gst_buffer_foreach_meta(buffer, remove, &is_unwanted);
}

CroppedFrame cropped_frame_of(GstBuffer* buffer, const VideoStream& stream, const char* pad) {
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer);
  if (crop == nullptr) return {stream.shape.width, stream.shape.height, stream.shape.bounds()};
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  const guint width = meta != nullptr ? meta->width : stream.shape.width;
  const guint height = meta != nullptr ? meta->height : stream.shape.height;
  const auto refuse = [&](const auto&... why) {
    return Error(GST_STREAM_ERROR_FORMAT, "A ", width, "x", height, " frame on pad ", pad, why...,
                 ".");
  };
  if (width > kMaxSide || height > kMaxSide)
    throw refuse(" is past the limit of ", kMaxSide, " pixels a side");
  if (crop->x >= width || crop->y >= height || crop->width == 0 || crop->height == 0) {
    throw refuse(" has a crop meta that leaves nothing: ", crop->width, "x", crop->height, " at ",
                 crop->x, ",", crop->y);
  }
  const Rect shown{0, 0, static_cast<int>(std::min(crop->width, width - crop->x)),
                   static_cast<int>(std::min(crop->height, height - crop->y))};
  return {static_cast<int>(width), static_cast<int>(height),
          shown.moved(static_cast<int>(crop->x), static_cast<int>(crop->y))};
}

Image shape_of(GstBuffer* buffer, const VideoStream& stream) {
  Image shape = stream.shape;
  if (stream.info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED) {
    const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
    shape.interlaced = GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED) ||
                       (meta != nullptr && (meta->flags & GST_VIDEO_FRAME_FLAG_INTERLACED) != 0);
  }
  return shape;
}

void check_frame(GstBuffer* buffer, const VideoStream& stream, const char* pad) {
  const GstVideoInfo& info = stream.info;
  const auto refuse = [&](const auto&... why) {
    return Error(GST_STREAM_ERROR_FORMAT, "A buffer on pad ", pad, " cannot hold its ", info.width,
                 "x", info.height, " ", GST_VIDEO_INFO_NAME(&info), " frame: ", why..., ".");
  };
  const gsize size = gst_buffer_get_size(buffer);
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  if (meta == nullptr && size < info.size) {
    throw refuse("it is too short, at ", size, " bytes of ", info.size);
  }
  if (meta != nullptr &&
      (meta->format != GST_VIDEO_INFO_FORMAT(&info) || meta->n_planes != info.finfo->n_planes ||
       meta->width < static_cast<guint>(info.width) ||
       meta->height < static_cast<guint>(info.height))) {
    throw refuse("its video meta is for ", meta->width, "x", meta->height, " ",
                 gst_video_format_to_string(meta->format), " in ", meta->n_planes, " planes");
  }

  Image shape = stream.shape;
  shape.interlaced = false;
  for (int p = 0; p < static_cast<int>(info.finfo->n_planes); ++p) {
    const Rect bytes = shape.plane_area(p, shape.bounds());
    const auto [offset, stride] = offset_and_stride(buffer, info, p);
    if (stride < bytes.right) {
      throw refuse("the stride of plane ", p, " is ", stride, " bytes, and a row has ",
                   bytes.right);
    }
    const gsize length = static_cast<gsize>(stride) * (bytes.bottom - 1) + bytes.right;
    if (offset > size || length > size - offset) {
      throw refuse("it is too short, at ", size, " bytes, for plane ", p, ": ", length,
                   " bytes from offset ", offset);
    }
    guint first = 0;
    guint memories = 0;
    gsize skip = 0;
    gst_buffer_find_memory(buffer, offset, length, &first, &memories, &skip);
    if (meta != nullptr && memories != 1) throw refuse("plane ", p, " is split between memories");
  }
}

PlaneLayout offset_and_stride(GstBuffer* buffer, const GstVideoInfo& info, int plane) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  return meta != nullptr ? PlaneLayout{meta->offset[plane], meta->stride[plane]}
                         : PlaneLayout{info.offset[plane], info.stride[plane]};
}

gsize room_for_plane(GstBuffer* buffer, const GstVideoInfo& info, int plane) {
  const gsize offset = offset_and_stride(buffer, info, plane).offset;
  gsize end = gst_buffer_get_size(buffer);
  // Without a video meta, all of its memories are mapped as one.
  if (gst_buffer_get_video_meta(buffer) != nullptr) {
    guint index = 0;
    guint count = 0;
    gsize skip = 0;
    gst_buffer_find_memory(buffer, offset, 1, &index, &count, &skip);
    end = offset - skip + gst_buffer_peek_memory(buffer, index)->size;
  }
  for (int other = 0; other < static_cast<int>(info.finfo->n_planes); ++other) {
    const gsize start = offset_and_stride(buffer, info, other).offset;
    if (start > offset) end = std::min(end, start);
  }
  return end - offset;
}

bool has_default_layout(GstBuffer* buffer, const GstVideoInfo& info) {
  for (int p = 0; p < static_cast<int>(info.finfo->n_planes); ++p) {
    if (offset_and_stride(buffer, info, p) != PlaneLayout{info.offset[p], info.stride[p]})
      return false;
  }
  return gst_buffer_get_size(buffer) == info.size;
}

void copy_metadata(GstBuffer* to, GstBuffer* from) {
  // Without its memory, a buffer's video meta is left behind too.
  gst_buffer_copy_into(to, from, GST_BUFFER_COPY_METADATA, 0, static_cast<gsize>(-1));
  remove_memory_references(to);
}

BufferRef copy_of(GstBuffer* frame) {
  BufferRef copy(gst_buffer_copy_deep(frame));
  if (copy) remove_memory_references(copy.get());
  return copy;
}

bool holds_bounded_pool(GstBuffer* buffer) {
  guint most = 0;
  if (buffer->pool != nullptr) {
    GstStructure* config = gst_buffer_pool_get_config(buffer->pool);
    gst_buffer_pool_config_get_params(config, nullptr, nullptr, nullptr, &most);
    gst_structure_free(config);
  }
  const GstParentBufferMeta* parent = gst_buffer_get_parent_buffer_meta(buffer);
  return most != 0 || (parent != nullptr && holds_bounded_pool(parent->buffer));
}

GstClockTime frame_duration(GstBuffer* buffer, const GstVideoInfo& info) {
  if (GST_BUFFER_DURATION_IS_VALID(buffer) || info.fps_n <= 0) return GST_BUFFER_DURATION(buffer);
  return gst_util_uint64_scale_int(GST_SECOND, info.fps_d, info.fps_n);
}

}  // namespace cudaops
