// A CUDA context such as an application would own, and buffers in it.
#pragma once

#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

#include <atomic>

#include "elements/buffers.h"
#include "support/test.h"

namespace test {

class CudaBuffers {
 public:
  explicit CudaBuffers(int device_id = 0) {
    EXPECT(gst_cuda_load_library() && CuInit(0) == CUDA_SUCCESS);
    gst_cuda_memory_init_once();
    context_.reset(gst_cuda_context_new(device_id));
  }

  /// Never destroyed: at exit the driver may be gone first.
  static CudaBuffers& shared() {
    static CudaBuffers* const buffers = [] {
      auto* lasting = new CudaBuffers;
      GST_OBJECT_FLAG_SET(lasting->context(), GST_OBJECT_FLAG_MAY_BE_LEAKED);
      return lasting;
    }();
    return *buffers;
  }

  GstCudaContext* context() const { return context_.get(); }

  void give_context_to(GstElement* element) const {
    GstContext* context = gst_context_new_cuda_context(context_.get());
    gst_element_set_context(element, context);
    gst_context_unref(context);
  }

  /// From 1.24, every other buffer gets a stream of its own, as a decoder's would have.
  BufferRef allocate(const Picture& shape) {
    GstVideoInfo info = shape.info();
#if GST_CHECK_VERSION(1, 24, 0)
    GstCudaStream* stream = allocations_++ % 2 == 0 ? gst_cuda_stream_new(context_.get()) : nullptr;
    GstMemory* memory = gst_cuda_allocator_alloc(nullptr, context_.get(), stream, &info);
    gst_clear_cuda_stream(&stream);
#else
    const ObjectRef<GstAllocator> allocator(gst_allocator_find(GST_CUDA_MEMORY_TYPE_NAME));
    GstMemory* memory =
        gst_cuda_allocator_alloc(GST_CUDA_ALLOCATOR(allocator.get()), context_.get(), &info);
#endif
    EXPECT(memory != nullptr);
    info = GST_CUDA_MEMORY_CAST(memory)->info;
    BufferRef buffer(gst_buffer_new());
    gst_buffer_append_memory(buffer.get(), memory);
    gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                   GST_VIDEO_INFO_FORMAT(&info), info.width, info.height,
                                   GST_VIDEO_INFO_N_PLANES(&info), info.offset, info.stride);
    return buffer;
  }

  BufferRef upload(const Picture& picture) {
    BufferRef buffer = allocate(picture);
    write_into(buffer.get(), picture);
    return buffer;
  }

 private:
  ObjectRef<GstCudaContext> context_;
  [[maybe_unused]] std::atomic<int> allocations_ = 0;
};

}  // namespace test
