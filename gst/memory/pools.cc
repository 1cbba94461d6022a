#include "memory/pools.h"

#include <gst/allocators/gstfdmemory.h>

#include "memory/allocator.h"
#include "memory/gpu_context.h"
#include "support/debug.h"

namespace cudaops {
namespace {

GstStructure* make_config(GstBufferPool* pool, GstCaps* caps, gsize size, GstAllocator* allocator) {
  GstStructure* config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, static_cast<guint>(size), 0, 0);
  GstAllocationParams cache_line{};
  cache_line.align = 63;
  gst_buffer_pool_config_set_allocator(config, allocator, &cache_line);
  return config;
}

bool is_video(GstCaps* caps, GstVideoInfo& info) {
  return caps != nullptr &&
         gst_structure_has_name(gst_caps_get_structure(caps, 0), "video/x-raw") &&
         gst_video_info_from_caps(&info, caps);
}

/// Downstream may work with nothing else, as unixfdsink does.
bool is_special(GstBufferPool* pool, GstAllocator* allocator) {
  const GType type = pool != nullptr ? G_OBJECT_TYPE(pool) : GST_TYPE_BUFFER_POOL;
  return (type != GST_TYPE_BUFFER_POOL && type != GST_TYPE_VIDEO_BUFFER_POOL) ||
         (allocator != nullptr && g_strcmp0(allocator->mem_type, GST_ALLOCATOR_SYSMEM) != 0);
}

}  // namespace

MemoryKind memory_kind_of(GstBuffer* buffer, const VideoStream& stream) {
  return {cuda_memory_holds(stream) ? cuda_context_of(buffer) : nullptr,
          gst_is_fd_memory(gst_buffer_peek_memory(buffer, 0)) != FALSE};
}

BufferRef OutputPool::acquire_like(GstBuffer* input, const VideoStream& stream,
                                   const DeviceContext& device, MemoryKind kind) {
  if (!pool_ || kind != kind_) open(kind, stream, device);
  GstBuffer* buffer = nullptr;
  if (!pool_ || gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr) != GST_FLOW_OK) {
    const bool cuda = kind.cuda_context != nullptr;
    throw Error(GST_RESOURCE_ERROR_NO_SPACE_LEFT, "Out of ", cuda ? "device" : "host",
                " memory for a ", stream.info.width, "x", stream.info.height, " output frame",
                cuda ? ": cuMemAllocPitch failed in GStreamer's pool." : ".");
  }
  copy_metadata(buffer, input);
  if (shape_of(input, stream).interlaced &&
      stream.info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED) {
    GST_BUFFER_FLAG_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  }
  BufferRef output(buffer);
  check_frame(buffer, stream, "src");
  return output;
}

void OutputPool::open(MemoryKind kind, const VideoStream& stream, const DeviceContext& device) {
  pool_.reset();
  const bool cuda = kind.cuda_context != nullptr;
  auto pool = cuda ? make_cuda_pool(kind.cuda_context)
                   : ObjectRef<GstBufferPool>(gst_video_buffer_pool_new());
  const CapsRef caps(gst_video_info_to_caps(&stream.info));
  ObjectRef<GstAllocator> allocator =
      kind.has_descriptor ? make_shared_allocator() : device.host_allocator();
  const char* on_host = allocator ? "page-locked" : "system";
  CUDAOPS_DEBUG(device.element(), "output pool of ",
                cuda                  ? "CUDA"
                : kind.has_descriptor ? "file-descriptor"
                                      : on_host,
                " memory: that matches the memory of the input, or the caps");
  if (!allocator) allocator = make_allocator(allocate_on_host);
  GstStructure* config =
      make_config(pool.get(), caps.get(), stream.info.size, cuda ? nullptr : allocator.get());
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (cuda) device.share_stream(pool.get(), config);
  if (gst_buffer_pool_set_config(pool.get(), config) &&
      gst_buffer_pool_set_active(pool.get(), TRUE)) {
    pool_.reset(pool.release(), [](GstBufferPool* active) {
      gst_buffer_pool_set_active(ObjectRef<GstBufferPool>(active).get(), FALSE);
    });
    kind_ = kind;
  }
}

const char* why_not_writable(GstBuffer* buffer) {
  if (!gst_buffer_is_writable(buffer)) return "the buffer is shared";
  if (!gst_buffer_is_all_memory_writable(buffer)) return "its memory is shared";
  for (guint i = 0; i < gst_buffer_n_memory(buffer); ++i) {
    GstMemory* memory = gst_buffer_peek_memory(buffer, i);
    if (GST_MEMORY_IS_READONLY(memory)) return "its memory is read-only";
    // Unlike a dmabuf or shm, it may be mapped privately, and then keeps no write.
    if (gst_memory_is_type(memory, GST_ALLOCATOR_FD)) return "its memory is a file";
  }
  return nullptr;
}

bool reader_takes_video_meta(GstPad* src_pad, GstCaps* caps) {
  const QueryRef query(gst_query_new_allocation(caps, FALSE));
  return gst_pad_peer_query(src_pad, query.get()) &&
         gst_query_find_allocation_meta(query.get(), GST_VIDEO_META_API_TYPE, nullptr);
}

void propose_input_pool(GstPad* pad, GstQuery* query, GstAllocator* host_allocator, guint held,
                        bool reads_crop_meta) {
  // Where frames are worked on at the size in their caps, upstream must do its own cropping.
  guint index = 0;
  while (!reads_crop_meta &&
         gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, &index)) {
    gst_query_remove_nth_allocation_meta(query, index);
  }

  GstBufferPool* offered = nullptr;
  guint size = 0;
  guint least = 0;
  guint most = 0;
  const bool has_offer = gst_query_get_n_allocation_pools(query) > 0;
  if (has_offer) gst_query_parse_nth_allocation_pool(query, 0, &offered, &size, &least, &most);
  ObjectRef<GstBufferPool> pool(offered);

  GstAllocator* offered_allocator = nullptr;
  GstAllocationParams params{};
  const bool has_params = gst_query_get_n_allocation_params(query) > 0;
  if (has_params) gst_query_parse_nth_allocation_param(query, 0, &offered_allocator, &params);
  const bool special = is_special(offered, ObjectRef<GstAllocator>(offered_allocator).get());

  GstCaps* caps = parsed(gst_query_parse_allocation, query);
  GstVideoInfo info;
  const bool video = is_video(caps, info);
  const bool system_video = video && !has_cuda_feature(caps);
  if (system_video) size = std::max(size, static_cast<guint>(info.size));
  const bool pins = system_video && host_allocator != nullptr && !special;
  if (pins) {
    pool.reset(gst_video_buffer_pool_new());
    most = 0;
    gst_buffer_pool_set_config(pool.get(), make_config(pool.get(), caps, size, host_allocator));
    // Decoders configure the pool afresh, with the first allocator of the query.
    if (has_params) {
      gst_query_set_nth_allocation_param(query, 0, host_allocator, &params);
    } else {
      gst_query_add_allocation_param(query, host_allocator, nullptr);
    }
  }

  least += held;
  if (most != 0) most = std::max(most, least);
  if (has_offer) {
    gst_query_set_nth_allocation_pool(query, 0, pool.get(), size, least, most);
  } else if (system_video || (video && held > 0)) {
    gst_query_add_allocation_pool(query, pool.get(), static_cast<guint>(info.size), least, most);
  }
  const ObjectRef<GstElement> element(gst_pad_get_parent_element(pad));
  if (!element) return;
  CUDAOPS_DEBUG(element.get(), GST_PAD_NAME(pad), " asks upstream for ", held,
                " more buffers, and offers ",
                pins      ? "a page-locked pool: the GPU copies that fastest"
                : special ? "downstream's memory: it asks for its own"
                          : "no pool of its own: any memory of these caps is as good");
}

}  // namespace cudaops
