#include "elements/buffers.h"

#include <cstring>

#include "support/test.h"

#ifdef CUDAOPS_TEST_CUDA
#include "elements/cuda_buffers.h"
#endif

namespace test {
namespace {

/// Calls visit(in the frame, offset in the picture, bytes) for each row of each plane.
template <typename Visit>
void for_each_row(GstBuffer* buffer, const Picture& picture, GstMapFlags access, Visit visit) {
  GstVideoInfo info;
  gst_video_info_from_caps(&info,
                           cudaops::CapsRef(gst_caps_from_string(caps_of(picture).c_str())).get());
  GstVideoFrame frame;
  EXPECT(gst_video_frame_map(&frame, &info, buffer, access));
  for (int c = 0; c < picture.components(); ++c) {
    const guint plane = info.finfo->plane[c];
    const std::size_t stride = picture.info().stride[plane];
    const std::size_t bytes =
        static_cast<std::size_t>(GST_VIDEO_INFO_COMP_WIDTH(&info, c)) * info.finfo->pixel_stride[c];
    for (int y = 0; y < picture.height(); ++y) {
      const std::size_t row = (picture.address(c, 0, y) - picture.info().offset[plane]) / stride;
      std::uint8_t* at =
          static_cast<std::uint8_t*>(frame.data[plane]) + row * frame.info.stride[plane];
      // Interlaced P010 may have no room for the last row of chroma.
      const GstMapInfo& map = frame.map[frame.meta != nullptr ? plane : 0];
      const bool may_lack = c > 0 && y == picture.height() - 1 && picture.height() % 4 == 2;
      if (may_lack && at >= map.data + map.size) continue;
      visit(at, picture.info().offset[plane] + row * stride, bytes);
    }
  }
  gst_video_frame_unmap(&frame);
}

}  // namespace

[[gnu::weak]] const char* any_element() { return "cudamulscale"; }

const char* backend() { return on_cuda() ? "cuda" : "cpu"; }

bool gpu_is_usable() {
  const ObjectRef<GstElement> element(
      gst_element_factory_make_full(any_element(), "backend", 1, nullptr));
  const bool usable =
      gst_element_set_state(element.get(), GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE;
  gst_element_set_state(element.get(), GST_STATE_NULL);
  return usable;
}

std::string caps_of(const Picture& picture, Where where) {
  return (where == Where::kCuda ? "video/x-raw(memory:CUDAMemory)," : "video/x-raw,") +
         picture.caps();
}

void write_into(GstBuffer* buffer, const Picture& picture) {
  for_each_row(buffer, picture, GST_MAP_WRITE,
               [&](std::uint8_t* row, std::size_t offset, std::size_t bytes) {
                 std::memcpy(row, &picture.bytes()[offset], bytes);
               });
}

BufferRef to_buffer(const Picture& picture, [[maybe_unused]] Where where) {
#ifdef CUDAOPS_TEST_CUDA
  if (where == Where::kCuda) return CudaBuffers::shared().upload(picture);
#endif
  GstVideoInfo info = picture.info();
  BufferRef buffer(gst_buffer_new_memdup(picture.bytes().data(), picture.bytes().size()));
  gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                 GST_VIDEO_INFO_FORMAT(&info), info.width, info.height,
                                 GST_VIDEO_INFO_N_PLANES(&info), info.offset, info.stride);
  return buffer;
}

Picture to_picture(GstBuffer* buffer, Picture shape) {
  for_each_row(buffer, shape, GST_MAP_READ,
               [&](std::uint8_t* row, std::size_t offset, std::size_t bytes) {
                 std::memcpy(&shape.bytes()[offset], row, bytes);
               });
  // The second luma of a last, half-used pair of YUY2 or UYVY means nothing.
  if (shape.width() % 2 != 0 && shape.is_yuv() && shape.info().finfo->n_planes == 1 &&
      !shape.has_alpha()) {
    for (int y = 0; y < shape.height(); ++y) shape.set_code(0, shape.width(), y, 0);
  }
  return shape;
}

bool fits_cuda_memory(const Picture& picture) {
  if (!on_cuda() || (GST_VIDEO_INFO_IS_INTERLACED(&picture.info()) && picture.height() % 4 == 2))
    return false;
  const ObjectRef<GstElementFactory> factory(gst_element_factory_find("cudamulscale"));
  const cudaops::CapsRef caps(gst_caps_from_string(caps_of(picture, Where::kCuda).c_str()));
  return gst_element_factory_can_sink_all_caps(factory.get(), caps.get());
}

void share_cuda_context([[maybe_unused]] GstElement* element) {
#ifdef CUDAOPS_TEST_CUDA
  if (on_cuda() && !on_stand_in()) CudaBuffers::shared().give_context_to(element);
#endif
}

}  // namespace test
