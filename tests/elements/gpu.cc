// What only a real GPU can show. It reads the device's free memory, so it must run alone.
#include <dlfcn.h>
#include <unistd.h>

#include <fstream>

#include "elements/cuda_buffers.h"
#include "elements/pipeline.h"

namespace test {
namespace {

/// Calls a function of the driver that GStreamer does not wrap.
#define DRIVER(name, ...)                                                                      \
  EXPECT_EQ(reinterpret_cast<decltype(&name)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))( \
                __VA_ARGS__),                                                                  \
            CUDA_SUCCESS)

struct InContext {
  InContext() { gst_cuda_context_push(CudaBuffers::shared().context()); }
  ~InContext() { gst_cuda_context_pop(nullptr); }
};

std::size_t free_device_bytes() {
  const InContext current;
  std::size_t free = 0;
  std::size_t total = 0;
  DRIVER(cuMemGetInfo_v2, &free, &total);
  return free;
}

long resident_bytes() {
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

TEST(restarts_use_the_applications_context_and_leak_nothing) {
  std::size_t after_second = 0;
  for (int cycle = 1; cycle <= 100; ++cycle) {
    {
      Pipeline pipeline(all_in_a_row(10, "width=1280,height=720"));
      EXPECT_EQ(pipeline.play().frames().size(), 10);
      EXPECT(gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline.get()), GST_MESSAGE_HAVE_CONTEXT) ==
             nullptr);
    }
    if (cycle == 2) after_second = free_device_bytes();
  }
  EXPECT_EQ(free_device_bytes(), after_second);
}

TEST(memory_stays_flat_while_frames_flow) {
  const int frames = rounds(5000);
  Pipeline pipeline(all_in_a_row(-1));
  gst_bus_set_flushing(GST_ELEMENT_BUS(pipeline.play().get()), TRUE);
  pipeline.frames(2000);
  const std::size_t device = free_device_bytes();
  const long host = resident_bytes();
  for (int done = 0; done < frames; done += 1000) EXPECT_EQ(pipeline.frames(1000).size(), 1000);
  g_print("After %d frames the host holds %ld more bytes.\n", frames, resident_bytes() - host);
  EXPECT_EQ(free_device_bytes(), device);
  EXPECT(resident_bytes() - host < 1 << 20);
}

TEST(frames_from_another_context_are_right_on_either_pad) {
  CudaBuffers foreign;
  const Picture main = Picture("RGBA", 40, 4).fill({200, 100, 50, 255});
  const Picture mask = Picture("RGBA", 40, 4).fill({51, 102, 255, 255});
  Rig rig("cudamulscale");
  rig.set_caps(caps_of(main, Where::kCuda));
  rig.set_caps(caps_of(mask, Where::kCuda), "mask");
  for (int i = 0; i < 8; ++i) {
    const auto frame = [&](const Picture& picture, bool is_foreign) {
      BufferRef buffer = (is_foreign ? foreign : CudaBuffers::shared()).upload(picture);
      return timed(std::move(buffer), i * GST_SECOND, GST_SECOND);
    };
    rig.push(frame(mask, (i & 1) != 0), "mask");
    BufferRef input = frame(main, (i & 2) != 0);
    const BufferRef kept = (i & 4) != 0 ? cudaops::share(input.get()) : nullptr;
    EXPECT(rig.push(std::move(input)) == GST_FLOW_OK, rig.messages().errors);
    EXPECT_EQ(to_picture(rig.pull().get(), main).pixel(39, 3), {40, 40, 50, 255});
  }
}

/// A neighbour whose work waits some milliseconds on a stream of its own.
class SlowNeighbour {
 public:
  explicit SlowNeighbour(const Picture& shape)
      : pool_(gst_cuda_buffer_pool_new(CudaBuffers::shared().context())) {
    GstStructure* config = gst_buffer_pool_get_config(pool_.get());
    gst_buffer_pool_config_set_params(
        config, cudaops::CapsRef(gst_caps_from_string(caps_of(shape).c_str())).get(), 0, 0, 0);
#if GST_CHECK_VERSION(1, 24, 0)
    GstCudaStream* stream = gst_cuda_stream_new(CudaBuffers::shared().context());
    stream_ = gst_cuda_stream_get_handle(stream);
    gst_buffer_pool_config_set_cuda_stream(config, stream);
    gst_cuda_stream_unref(stream);
#endif
    EXPECT(gst_buffer_pool_set_config(pool_.get(), config) &&
           gst_buffer_pool_set_active(pool_.get(), TRUE));
  }
  ~SlowNeighbour() { gst_buffer_pool_set_active(pool_.get(), FALSE); }

  /// Returns before the frame is written. Before 1.24 that is on the default stream.
  BufferRef produce(int value, int milliseconds) {
    GstBuffer* buffer = nullptr;
    gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr);
    on_device(buffer, GST_MAP_WRITE, milliseconds, [&](CUdeviceptr pixels, std::size_t size) {
      DRIVER(cuMemsetD8Async, pixels, value, size, stream_);
    });
    return BufferRef(buffer);
  }

  int first_byte_of(GstBuffer* buffer, int milliseconds) {
    guint8 value = 0;
#if GST_CHECK_VERSION(1, 24, 0)
    gst_cuda_memory_sync(GST_CUDA_MEMORY_CAST(gst_buffer_peek_memory(buffer, 0)));
#endif
    on_device(buffer, GST_MAP_READ, milliseconds, [&](CUdeviceptr pixels, std::size_t) {
      DRIVER(cuMemcpyDtoHAsync_v2, &value, pixels, 1, stream_);
      CuStreamSynchronize(stream_);
    });
    return value;
  }

 private:
  template <typename Work>
  void on_device(GstBuffer* buffer, GstMapFlags access, int milliseconds, Work work) {
    const InContext current;
    GstMapInfo map;
    EXPECT(gst_buffer_map(buffer, &map, static_cast<GstMapFlags>(access | GST_MAP_CUDA)));
    const auto dawdle = [](void* time) { g_usleep(1000UL * GPOINTER_TO_UINT(time)); };
    if (milliseconds > 0) DRIVER(cuLaunchHostFunc, stream_, dawdle, GUINT_TO_POINTER(milliseconds));
    work(reinterpret_cast<CUdeviceptr>(map.data), map.size);
    gst_buffer_unmap(buffer, &map);
  }

  ObjectRef<GstBufferPool> pool_;
  CUstream stream_ = nullptr;
};

TEST(slow_neighbours_on_streams_of_their_own_see_right_frames) {
  const Picture shape("RGBx", 640, 360);
  SlowNeighbour main(shape);
  SlowNeighbour layer(shape);
  SlowNeighbour consumer(shape);
  Random random(0);
  Rig rig("cudaalphacomp operator=plus");
  for (const char* pad : {"sink", "layer_0"}) rig.set_caps(caps_of(shape, Where::kCuda), pad);
  // The consumer runs three frames behind, so that inputs are recycled under work in flight.
  for (int i = 0; i < 123; ++i) {
    rig.push(timed(layer.produce(i, random.between(0, 2)), i * GST_SECOND, GST_SECOND), "layer_0");
    BufferRef input = timed(main.produce(i, random.between(0, 4)), i * GST_SECOND, GST_SECOND);
    const BufferRef kept = random.one_in(2) ? cudaops::share(input.get()) : nullptr;
    rig.push(std::move(input));
    if (i >= 3)
      EXPECT_EQ(consumer.first_byte_of(rig.pull().get(), random.between(0, 1)), 2 * (i - 3));
  }
}

}  // namespace
}  // namespace test
