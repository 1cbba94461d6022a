#include "elements/memory_matrix.h"

#include <gst/allocators/gstfdmemory.h>
#include <sys/mman.h>
#include <unistd.h>

#include "elements/rig.h"

#ifdef CUDAOPS_TEST_CUDA
#include "elements/cuda_buffers.h"
#endif

namespace test {
namespace {

using Strings = std::vector<std::string>;

constexpr int kWidth = 640;

/// Enough to be staged. On a real GPU, also enough for a reader that does not wait to come first.
int height() { return on_cuda() && !on_stand_in() ? 360 : 104; }

const Picture& grey() {
  static const Picture picture = Picture("RGBx", kWidth, height()).fill({200, 200, 200});
  return picture;
}

BufferRef in_file(const Picture& picture, GstFdMemoryFlags flags) {
  const int file = memfd_create("frame", MFD_CLOEXEC);
  EXPECT_EQ(write(file, picture.bytes().data(), picture.bytes().size()),
            std::ssize(picture.bytes()));
  const ObjectRef<GstAllocator> allocator(gst_fd_allocator_new());
  BufferRef buffer(gst_buffer_new());
  gst_buffer_append_memory(
      buffer.get(), gst_fd_allocator_alloc(allocator.get(), file, picture.bytes().size(), flags));
  return buffer;
}

BufferRef in_offered_memory(Rig& rig, const Picture& picture) {
  const cudaops::QueryRef query(gst_query_new_allocation(
      cudaops::CapsRef(gst_pad_get_current_caps(rig.pad()->srcpad)).get(), TRUE));
  gst_pad_peer_query(rig.pad()->srcpad, query.get());
  GstAllocator* offered = nullptr;
  if (gst_query_get_n_allocation_params(query.get()) > 0)
    gst_query_parse_nth_allocation_param(query.get(), 0, &offered, nullptr);
  BufferRef buffer(gst_buffer_new_allocate(ObjectRef<GstAllocator>(offered).get(),
                                           picture.bytes().size(), nullptr));
  write_into(buffer.get(), picture);
  return buffer;
}

/// The first byte of the last row, as each kind of reader finds it.
class Reader {
 public:
  explicit Reader(GstBuffer* buffer)
      : buffer_(buffer), memory_(gst_buffer_peek_memory(buffer, 0)) {}

  int read(const std::string& how) const {
    if (how == "host") return to_picture(buffer_, grey()).code(0, 0, last_row_);
    guint8 value = 0;
    if (how == "descriptor") {
      EXPECT(gst_is_fd_memory(memory_));
      EXPECT_EQ(pread(gst_fd_memory_get_fd(memory_), &value, 1, last_row_ * kWidth * 4), 1);
      return value;
    }
#ifdef CUDAOPS_TEST_CUDA
    EXPECT(gst_is_cuda_memory(memory_));
    GstCudaMemory* cuda = GST_CUDA_MEMORY_CAST(memory_);
    // A map would send a write that is still in the staging copy, which such a reader must not
    // need.
    EXPECT(how != "sync" || !GST_MEMORY_FLAG_IS_SET(memory_, GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD));
    GstMapInfo map;
    EXPECT(gst_memory_map(memory_, &map, static_cast<GstMapFlags>(GST_MAP_READ | GST_MAP_CUDA)));
    gst_cuda_context_push(cuda->context);
    CUstream own = nullptr;
    CuStreamCreate(&own, CU_STREAM_DEFAULT);
    CUstream stream = own;
#if GST_CHECK_VERSION(1, 24, 0)
    if (how == "sync") gst_cuda_memory_sync(cuda);
    if (how == "cuda") stream = gst_cuda_stream_get_handle(gst_cuda_memory_get_stream(cuda));
#endif
    const CUDA_MEMCPY2D copy{
        .srcMemoryType = CU_MEMORYTYPE_DEVICE,
        .srcDevice = reinterpret_cast<CUdeviceptr>(map.data + last_row_ * cuda->info.stride[0]),
        .srcPitch = 1,
        .dstMemoryType = CU_MEMORYTYPE_HOST,
        .dstHost = &value,
        .dstPitch = 1,
        .WidthInBytes = 1,
        .Height = 1};
    EXPECT(CuMemcpy2DAsync(&copy, stream) == CUDA_SUCCESS &&
           CuStreamSynchronize(stream) == CUDA_SUCCESS);
    CuStreamDestroy(own);
    gst_cuda_context_pop(nullptr);
    gst_memory_unmap(memory_, &map);
#endif
    return value;
  }

 private:
  int last_row_ = height() - 1;
  GstBuffer* buffer_;
  GstMemory* memory_;
};

struct Case {
  std::string memory;
  bool shared;
  std::string backend;
  std::string reader;
};

BufferRef make_input(Rig& rig, const std::string& memory, const Picture& picture) {
  if (memory == "pinned") return in_offered_memory(rig, picture);
  if (memory == "file") return in_file(picture, GST_FD_MEMORY_FLAG_NONE);
  if (memory == "file, mapped privately") return in_file(picture, GST_FD_MEMORY_FLAG_MAP_PRIVATE);
#ifdef CUDAOPS_TEST_CUDA
  if (memory.starts_with("CUDA")) {
    // Only the stand-in has a second device, whose frames the element does not follow.
    BufferRef buffer = memory.ends_with("context")  ? CudaBuffers().upload(picture)
                       : memory.ends_with("device") ? CudaBuffers(1).upload(picture)
                                                    : CudaBuffers::shared().upload(picture);
    // As from a decoder: the pixels are on the device.
    Reader(buffer.get()).read("cuda");
    return buffer;
  }
#endif
  return to_buffer(picture);
}

void check(const Case& one, std::size_t (*pending)()) {
  const Note note(text(one.memory, one.shared ? ", shared" : ", writable", ", on ", one.backend,
                       ", read by ", one.reader));
  const bool is_cuda = one.memory.starts_with("CUDA");
  const bool under_cuda_caps =
      is_cuda ? one.memory != "CUDA under plain caps" : one.memory == "system under CUDA caps";
  const Picture& picture = grey();
  Rig rig("cudamulscale gain=0 cuda-device-id=0 backend=" + one.backend);
  rig.set_caps(caps_of(picture, under_cuda_caps ? Where::kCuda : Where::kSystem));
  // Several, so that the pool's frames come round again, and with and without a stream.
  for (int i = 0; i < 3; ++i) {
    BufferRef input = make_input(rig, one.memory, picture);
    const BufferRef kept = one.shared ? cudaops::share(input.get()) : nullptr;
    EXPECT(rig.push(std::move(input)) == GST_FLOW_OK, rig.messages().errors);
    const BufferRef output = rig.pull();
    const int seen = Reader(output.get()).read(one.reader);
    if (!on_stand_in() || one.backend == "cpu") EXPECT_EQ(seen, 0);
    if (pending != nullptr) EXPECT_EQ(pending(), 0);
    if (kept) EXPECT_EQ(Reader(kept.get()).read(one.reader), 200);
  }
}

}  // namespace

void check_every_memory(std::size_t (*pending)()) {
  Strings memories{"system", "pinned", "file", "file, mapped privately"};
  if (on_cuda())
    memories.insert(memories.end(), {"system under CUDA caps", "CUDA", "CUDA under plain caps",
                                     "CUDA of another context"});
  if (on_stand_in()) memories.emplace_back("CUDA of another device");
  for (const std::string& memory : memories) {
    Strings readers{"host"};
    if (memory.starts_with("CUDA")) readers.insert(readers.end(), {"cuda", "sync"});
    if (memory.starts_with("file")) readers.emplace_back("descriptor");
    for (const bool shared : {false, true}) {
      for (const std::string& backend : on_cuda() ? Strings{"cpu", "cuda"} : Strings{"cpu"}) {
        for (const std::string& reader : readers) check({memory, shared, backend, reader}, pending);
      }
    }
  }
}

}  // namespace test
