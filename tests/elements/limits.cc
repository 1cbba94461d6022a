// The limits, and what work just below them costs. The largest frames take 4 GiB of memory.
#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <fstream>

#include "elements/rig.h"

namespace test {
namespace {

constexpr int kSide = 16384;

/// While it lives, the process may use only so much more of a resource.
class Cap {
 public:
  Cap(int resource, rlim_t most) : resource_(resource) {
    getrlimit(resource, &before_);
    const rlimit capped{most, before_.rlim_max};
    EXPECT_EQ(setrlimit(resource, &capped), 0);
  }
  Cap(const Cap&) = delete;
  Cap& operator=(const Cap&) = delete;
  ~Cap() { setrlimit(resource_, &before_); }

 private:
  int resource_;
  rlimit before_{};
};

rlim_t data_bytes() {
  std::ifstream sizes("/proc/self/statm");
  rlim_t pages = 0;
  for (int field = 0; field < 6; ++field) sizes >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

/// Far less than one frame at the limit would take. A busy machine does not use up processor time.
struct Frugal {
  Cap memory{RLIMIT_DATA, data_bytes() + (128 << 20)};
  Cap seconds{RLIMIT_CPU, static_cast<rlim_t>(std::clock() / CLOCKS_PER_SEC + 10)};
};

std::string caps_of_size(const char* format, int width, int height) {
  return text("video/x-raw,framerate=1/1,format=", format, ",width=", width, ",height=", height);
}

/// Zeros, which take no memory until they are written. Rows are padded, so the last lie past 2^31.
BufferRef largest_frame() {
  std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{};
  std::array<int, GST_VIDEO_MAX_PLANES> strides{8 * kSide + 64};
  const gsize size = gsize{kSide} * strides[0];
  BufferRef buffer(gst_buffer_new_wrapped(g_malloc0(size), size));
  gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                 GST_VIDEO_FORMAT_RGBA64_LE, kSide, kSide, 1, offsets.data(),
                                 strides.data());
  return timed(std::move(buffer), 0);
}

using Pixel = std::vector<guint16>;

/// `back` pixels before the last.
Pixel corner_of(const BufferRef& buffer, int back = 0) {
  const gsize stride = gst_buffer_get_video_meta(buffer.get())->stride[0];
  Pixel pixel(4);
  gst_buffer_extract(buffer.get(), (kSide - 1) * stride + gsize{8} * (kSide - 1 - back),
                     pixel.data(), 8);
  return pixel;
}

TEST(limits_are_refused_by_name_and_at_no_cost) {
  const auto refused = [](const std::string& element, const std::string& caps, const char* pad,
                          const char* limit) {
    Rig rig(element);
    rig.pad();
    const Frugal frugal;
    rig.set_caps(caps, pad);
    rig.expect_refusal(rig.push(BufferRef(gst_buffer_new()), pad), limit);
  };
  for (const std::string& caps :
       {caps_of_size("RGBA", kSide + 1, 1), caps_of_size("RGBA", 1, kSide + 1),
        caps_of_size("RGBA", INT32_MAX, INT32_MAX)}) {
    for (const std::string& element : every_element())
      refused(element, caps, "sink", "limit is 16384");
    refused("cudaalphacomp", caps, "layer_0", "limit is 16384");
  }
  for (const int channels : {65, INT32_MAX}) {
    refused("cudasumln",
            text("audio/x-raw,format=S16LE,layout=interleaved,rate=8000,channels=", channels),
            "sink", "limit is 64");
  }

  Rig rig("cudaalphacomp");
  rig.still("layer_0", Picture("RGBA", 1, 3), "width=16384");
  const Frugal frugal;
  rig.expect_refusal(rig.push(Picture("RGBA", 2, 2), 0, 0), "16384x49152; the limit is 16384");
}

TEST(layers_scaled_to_the_limit_cost_only_what_shows) {
  Rig rig("cudaalphacomp");
  for (int i = 0; i < 64; ++i) {
    rig.still(text("layer_", i), Picture("RGBA", 64, 64).fill({i, 30, 60, 255}),
              "width=16384 height=16384 xpos=-16380 ypos=-9000");
  }
  const Picture main = Picture("RGBA", 8, 8).fill({0, 0, 0, 255});
  const Frugal frugal;
  const Picture result = rig.run(main);
  EXPECT_EQ(result.pixel(3, 7), {63, 30, 60, 255});
  EXPECT_EQ(result.pixel(4, 7), {0, 0, 0, 255});
}

TEST(scaling_costs_its_pixels_in_and_out_whatever_their_shape) {
  for (const bool tall : {false, true}) {
    const int across = tall ? 16 : kSide;
    const int down = tall ? kSide : 16;
    Rig rig("cudaalphacomp");
    rig.still("layer_0", Picture("RGBA", down, across).fill({10, 30, 60, 255}),
              text("width=", across, " height=", down));
    const Picture main("RGBA", across, down);
    const Frugal frugal;
    EXPECT_EQ(rig.run(main).pixel(across - 1, down - 1), {10, 30, 60, 255});
  }
}

TEST(running_out_of_host_memory_is_an_error) {
  // A shared frame needs an output from the pool, and an HDR layer needs room to be converted in.
  for (const bool shared : {true, false}) {
    Rig rig("cudaalphacomp backend=cpu");
    const std::string caps = caps_of_size("RGBA64_LE", kSide, kSide);
    rig.set_caps(caps + ",colorimetry=bt2100-pq", "layer_0");
    rig.push(largest_frame(), "layer_0");
    rig.end("layer_0");
    rig.set_caps(caps);
    BufferRef frame = largest_frame();
    const BufferRef kept = shared ? cudaops::share(frame.get()) : nullptr;
    const Frugal frugal;
    rig.expect_refusal(rig.push(std::move(frame)), "Out of host memory");
  }
}

TEST(the_largest_frame_is_worked_on_to_its_last_pixel) {
  const std::string caps = caps_of_size("RGBA64_LE", kSide, kSide);
  const auto through = [&](Rig& rig, BufferRef frame) {
    rig.set_caps(caps);
    EXPECT(rig.push(std::move(frame)) == GST_FLOW_OK, rig.messages().errors);
    return rig.pull();
  };
  Rig compositor("cudaalphacomp");
  compositor.still("layer_0", Picture("RGBA64_LE", 2, 2).fill({1000, 2000, 3000, 65535}),
                   "xpos=16383 ypos=16383");
  BufferRef frame = through(compositor, largest_frame());
  EXPECT_EQ(corner_of(frame), {1000, 2000, 3000, 65535});
  EXPECT_EQ(corner_of(frame, 1), {0, 0, 0, 0});

  Rig sums("cudasumln component=green");
  frame = through(sums, std::move(frame));
  EXPECT_EQ(sums.messages().figures.at(0)["floored"], double{kSide} * kSide - 1);
  Rig crossings("cudazerocrossing component=alpha zone-rows=2");
  frame = through(crossings, std::move(frame));
  EXPECT_EQ(crossings.messages().figures.at(0)["crossings"], 1);

  Rig multiplier("cudamulscale gain=2");
  EXPECT_EQ(corner_of(through(multiplier, cudaops::share(frame.get()))), {2000, 4000, 6000, 65535});

  Rig below("cudaalphacomp");
  below.set_pad("layer_0", "xpos=-16380 ypos=-16380");
  below.set_caps(caps, "layer_0");
  below.push(std::move(frame), "layer_0");
  below.end("layer_0");
  EXPECT_EQ(below.run(Picture("RGBA64_LE", 4, 4)).pixel(3, 3), {1000, 2000, 3000, 65535});
}

}  // namespace
}  // namespace test
