// What has not changed is neither sent to the device nor prepared again.
#include "elements/cuda_buffers.h"
#include "elements/overlay_metas.h"
#include "elements/rig.h"
#include "fake_cuda/tidy.h"

namespace test {
namespace {

/// Sends main frames that are in CUDA memory.
class Channel {
 public:
  Channel() {
    application_.give_context_to(rig_.element());
    rig_.set_caps(caps_of(main_, Where::kCuda));
  }

  Rig& rig() { return rig_; }

  /// The bytes uploaded and the kernels launched for so many frames. before(n, frame) sees each.
  std::vector<std::size_t> cost_of(int frames, const std::function<void(int, GstBuffer*)>& before) {
    std::vector<std::size_t> cost(2);
    for (int i = 0; i < frames; ++i, ++sent_) {
      BufferRef frame = timed(application_.upload(main_), sent_ * GST_SECOND, GST_SECOND);
      // GStreamer uploads the frame itself when it is first mapped on the device.
      GstMapInfo map;
      gst_buffer_map(frame.get(), &map, static_cast<GstMapFlags>(GST_MAP_READ | GST_MAP_CUDA));
      gst_buffer_unmap(frame.get(), &map);
      before(sent_, frame.get());
      const fake_cuda::Counts start = fake_cuda::counts();
      EXPECT(rig_.push(std::move(frame)) == GST_FLOW_OK, rig_.messages().errors);
      gst_pad_peer_query(rig_.pad()->srcpad, cudaops::QueryRef(gst_query_new_drain()).get());
      cost[0] += fake_cuda::counts().bytes_uploaded - start.bytes_uploaded;
      cost[1] += fake_cuda::counts().launches - start.launches;
      rig_.pull();
    }
    return cost;
  }

 private:
  const Tidy tidy_;
  CudaBuffers application_{0};
  Rig rig_{"cudaalphacomp"};
  const Picture main_{"NV12", 256, 128};
  int sent_ = 0;
};

TEST(a_held_layer_that_slides_in_and_fades_takes_one_kernel_and_no_upload) {
  for (const char* kind : {"width=0", "operator=screen relative-width=0.7",
                           "operator=screen width=100 alpha-mode=chroma-key"}) {
    const Note note(kind);
    Channel channel;
    channel.rig().still("layer_0", Picture("RGBA", 200, 60), text(kind, " fade-in=90000000000"));
    const auto slide = [&](int n, GstBuffer*) {
      channel.rig().set_pad("layer_0", text("relative-x=", -0.35 + 0.011 * n));
    };
    // Its edges round to two widths, and each is cached from its own fourth use.
    EXPECT(channel.cost_of(26, slide)[0] > 0);
    EXPECT_EQ(channel.cost_of(60, slide), {0, 60});
  }
}

TEST(a_short_loop_is_uploaded_once_and_soon_scaled_no_more) {
  Channel channel;
  channel.rig().set_pad("layer_0", "loop=true width=50 operator=screen");
  for (int n = 0; n < 5; ++n)
    channel.rig().push(Picture("RGBA", 64, 64), n * GST_SECOND, GST_SECOND, "layer_0");
  channel.rig().end("layer_0");
  EXPECT_EQ(channel.cost_of(5, [](int, GstBuffer*) {})[1], 5);
  // Its fourth pass keeps what it scales.
  EXPECT_EQ(channel.cost_of(15, [](int, GstBuffer*) {}), {0, 15 + 5});
  EXPECT_EQ(channel.cost_of(300, [](int, GstBuffer*) {}), {0, 300});
}

TEST(overlay_pixels_are_uploaded_once_even_in_new_rectangles) {
  constexpr std::size_t kListedBytes = 32;
  for (const std::size_t count : {1, 200}) {
    Channel channel;
    bool fades = false;
    const auto label = [&](int n, GstBuffer* frame) {
      std::vector<reference::Layer> labels;
      labels.reserve(count);
      for (int i = 0; i < static_cast<int>(count); ++i)
        labels.push_back(
            {Picture("BGRA", 16, 8).fill({i, 0, 0, 9}), i + n, n, 0, 0, fades ? 1 - 0.01 * n : 1});
      attaching(composition_of(labels))(frame);
    };
    EXPECT(channel.cost_of(1, label)[0] >= count * 16 * 8 * 4);
    EXPECT_EQ(channel.cost_of(10, label), {0, 10});
    fades = true;
    EXPECT_EQ(channel.cost_of(10, label), {count == 1 ? 0 : 10 * count * kListedBytes, 10});
  }
}

}  // namespace
}  // namespace test
