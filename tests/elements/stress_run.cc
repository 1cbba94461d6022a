#include "elements/stress_run.h"

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <thread>

#include "elements/counter_source.h"
#include "elements/pipeline.h"
#include "elements/visitor.h"

namespace test {
namespace {

using namespace std::chrono_literals;

constexpr int kThreads = 4;
constexpr int kOperationsPerThread = 250;
constexpr int kFrames = 250;
constexpr GstClockTime kFrameTime = GST_SECOND / 25;

/// Main frame n, its mask and its layer are all of value n, and the layer covers the first pixel.
std::string description() {
  const std::string source = text(" countersrc frames=", kFrames, " name=");
  return text(source,
              "main key-interval=5 ! cudamulscale name=multiplier ! queue max-size-buffers=2",
              " ! cudaalphacomp name=compositor layer_0::width=1 layer_0::height=1",
              " ! cudasumln name=sums attach-meta=true ! cudazerocrossing name=crossings",
              " ! fakesink name=out", source, "mask ! multiplier.mask", source,
              "layer ! compositor.layer_0");
}

void check_pixels(GstBuffer* buffer, const GstCaps* caps, int n) {
  GstVideoInfo info;
  EXPECT(gst_video_info_from_caps(&info, caps));
  const Picture frame =
      to_picture(buffer, Picture(GST_VIDEO_INFO_NAME(&info), info.width, info.height));
  const Note note(text("frame ", n, ", ", frame.caps()));
  const auto product = [&](int gain) { return std::min(255, (2 * gain * n * n + 255) / 510); };
  const int rest = frame.code(0, 1, 1);
  EXPECT(rest == product(1) || rest == product(2), rest);
  for (int y = 0; y < info.height; ++y) {
    for (int x = 0; x < info.width; ++x) {
      EXPECT_EQ(frame.pixel(x, y), std::vector(frame.components(), x + y == 0 ? n : rest));
    }
  }
  const Figures figures(
      gst_custom_meta_get_structure(gst_buffer_get_custom_meta(buffer, "GstCudaOpsSumLnMeta")));
  const int pixels = info.width * info.height;
  EXPECT_NEAR(figures["sum-ln"],
              std::log(std::max(n, 1)) + (pixels - 1) * std::log(std::max(rest, 1)), 1e-4 * pixels);
}

class Stress {
 public:
  Stress() {
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(pipeline_.get()), refuse_errors, nullptr, nullptr);
    watch("out", "sink", GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
          [](GstPad* pad, GstPadProbeInfo* info, void* self) {
            static_cast<Stress*>(self)->inspect(pad, info);
            return GST_PAD_PROBE_OK;
          });
    // Every third frame is shared, and so cannot be worked on in place.
    watch("main", "src", GST_PAD_PROBE_TYPE_BUFFER, [](GstPad*, GstPadProbeInfo* info, void* self) {
      GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
      if (GST_BUFFER_PTS(buffer) / kFrameTime % 3 == 0) {
        static_cast<Stress*>(self)->shared_frame_ = cudaops::share(buffer);
      }
      return GST_PAD_PROBE_OK;
    });
    pipeline_.play();
  }

  /// Adds to `counts`. The calling thread is the watchdog.
  void run(int seed, std::map<std::string, long>& counts) {
    std::vector<std::map<std::string, long>> done(kThreads);
    std::vector<std::jthread> threads(kThreads);
    for (int t = 0; t < kThreads; ++t) {
      threads[t] = std::jthread([&, t] { operate(seed * kThreads + t, done[t]); });
    }
    for (int seen = 0; seen < kThreads * kOperationsPerThread; seen = operations_) {
      wait_until([&] { return operations_ > seen; }, "no operation has returned");
    }
    threads.clear();
    replay();
    gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
    for (const auto& of_thread : done) {
      for (const auto& [kind, count] : of_thread) counts[kind] += count;
    }
    counts["frames checked"] += frames_;
  }

 private:
  static GstBusSyncReply refuse_errors(GstBus* /*bus*/, GstMessage* message, void* /*data*/) {
    EXPECT(GST_MESSAGE_TYPE(message) != GST_MESSAGE_ERROR, GST_MESSAGE_SRC_NAME(message), ": ",
           gst_structure_to_string(gst_message_get_structure(message)));
    gst_message_unref(message);
    return GST_BUS_DROP;
  }

  /// Only a hang outlasts this.
  template <typename Condition>
  static void wait_until(Condition condition, const char* hang) {
    const auto deadline = std::chrono::steady_clock::now() + 60s;
    while (!condition()) {
      EXPECT(std::chrono::steady_clock::now() < deadline, hang);
      std::this_thread::sleep_for(500us);
    }
  }

  void watch(const char* element, const char* name, int types, GstPadProbeCallback callback) {
    const ObjectRef<GstPad> pad(gst_element_get_static_pad(pipeline_[element], name));
    gst_pad_add_probe(pad.get(), static_cast<GstPadProbeType>(types), callback, this, nullptr);
  }

  void inspect(GstPad* pad, GstPadProbeInfo* info) {
    if ((info->type & GST_PAD_PROBE_TYPE_BUFFER) == 0) {
      GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info);
      if (GST_EVENT_TYPE(event) != GST_EVENT_SEGMENT) return;
      gst_event_copy_segment(event, &segment_);
      last_frame_.reset();
      return;
    }
    GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
    // Flushed at its segment's end, the source sends one frame more, which a sink never shows.
    if (GST_BUFFER_PTS(buffer) < segment_.start || GST_BUFFER_PTS(buffer) >= segment_.stop) return;
    const auto n = static_cast<int>(GST_BUFFER_PTS(buffer) / kFrameTime);
    EXPECT(!last_frame_ || std::abs(n - *last_frame_) == 1, "frame ", n, " follows ", *last_frame_);
    last_frame_ = n;
    const cudaops::CapsRef caps(gst_pad_get_current_caps(pad));
    if (!on_stand_in()) check_pixels(buffer, caps.get(), n);
    ++frames_;
  }

  void operate(int seed, std::map<std::string, long>& counts) {
    Random random(seed);
    std::optional<Visitor> visitor;
    for (int i = 0; i < kOperationsPerThread; ++i) {
      ++counts[operate_once(random, visitor)];
      ++operations_;
      std::this_thread::sleep_for(random.between(0, 4) * 500us);
    }
  }

  const char* operate_once(Random& random, std::optional<Visitor>& visitor) {
    const int choice = random.between(0, 99);
    if (choice < 15) return change_state(random);
    if (choice < 30) return seek(random);
    if (choice < 35) return flush();
    if (choice < 37) return replay();
    if (choice < 52) return change_caps(random);
    if (choice < 67) return change_properties(random);
    if (!visitor) {
      visitor.emplace(pipeline_["compositor"]);
      return "pad requests";
    }
    if (choice < 77) {
      visitor.reset();
      return "pad releases";
    }
    if (choice < 87) {
      visitor->move(random);
      return "property changes";
    }
    const std::shared_lock not_stopping(stopping_);
    visitor->send(random);
    return "layer streams";
  }

  const char* change_state(Random& random) {
    const auto state = random.pick<GstState>(
        {GST_STATE_NULL, GST_STATE_READY, GST_STATE_PAUSED, GST_STATE_PAUSED, GST_STATE_PLAYING,
         GST_STATE_PLAYING, GST_STATE_PLAYING, GST_STATE_PLAYING});
    const std::scoped_lock lock(transport_);
    std::unique_lock stopping(stopping_, std::defer_lock);
    if (state < GST_STATE_PAUSED) stopping.lock();
    EXPECT(gst_element_set_state(pipeline_.get(), state) != GST_STATE_CHANGE_FAILURE);
    return "state changes";
  }

  const char* seek(Random& random) {
    const auto rate = random.pick<double>({1, 1, 2, -1});
    const int flags =
        GST_SEEK_FLAG_FLUSH | random.pick<int>({0, GST_SEEK_FLAG_ACCURATE, GST_SEEK_FLAG_SEGMENT,
                                                rate > 0 ? GST_SEEK_FLAG_KEY_UNIT : 0});
    const gint64 start = random.between(0, kFrames - 1) * kFrameTime;
    const gint64 stop =
        std::min<gint64>(start + random.between(1, kFrames) * kFrameTime, kFrames * kFrameTime);
    const std::scoped_lock lock(transport_);
    // A pipeline that is stopped refuses.
    gst_element_seek(pipeline_.get(), rate, GST_FORMAT_TIME, static_cast<GstSeekFlags>(flags),
                     GST_SEEK_TYPE_SET, start, GST_SEEK_TYPE_SET, stop);
    return "seeks";
  }

  /// Of the main stream alone, which then carries on from where it was.
  const char* flush() {
    const std::scoped_lock lock(transport_);
    if (GST_PAD_IS_ACTIVE(GST_BASE_SRC_PAD(pipeline_["main"]))) {
      gst_element_send_event(pipeline_["main"], gst_event_new_flush_start());
      gst_element_send_event(pipeline_["main"], gst_event_new_flush_stop(FALSE));
    }
    return "flushes";
  }

  /// Shows that the streaming threads are not stuck, which no other operation would notice.
  const char* replay() {
    const std::scoped_lock lock(transport_);
    pipeline_.play().seek(0, GST_SEEK_FLAG_FLUSH, 1, 10);
    const long before = frames_;
    wait_until([&] { return frames_ > before + 10; }, "no frames come");
    return "replays";
  }

  const char* change_caps(Random& random) {
    int shape = 0;
    do {
      shape = random.between(0, kCounterShapes.size() - 1);
    } while (kCounterShapes[shape].where == Where::kCuda && !on_cuda());
    set_properties(pipeline_[random.pick<const char*>({"main", "mask", "layer"})],
                   text("shape=", shape));
    return "caps changes";
  }

  const char* change_properties(Random& random) {
    const auto [element, name, most] = random.pick<std::tuple<const char*, const char*, int>>(
        {{"multiplier", "gain", 2},
         {"multiplier", "n-threads", 4},
         {"compositor", "latency", 1'000'000},
         {"sums", "zone-rows", 64},
         {"sums", "interval", GST_SECOND},
         {"crossings", "zone-columns", 8},
         {"crossings", "component", 4},
         {"crossings", "domain", 2},
         {"crossings", "roi-x", 80}});
    set_properties(pipeline_[element], text(name, "=", random.between(1, most)));
    return "property changes";
  }

  std::atomic<int> operations_ = 0;
  std::atomic<long> frames_ = 0;
  GstSegment segment_{};
  std::optional<int> last_frame_;
  BufferRef shared_frame_;
  /// GStreamer itself does a pipeline's state changes and seeks one at a time.
  std::mutex transport_;
  /// A pad that stops forgets its caps, and a visitor would then send a frame without them.
  std::shared_mutex stopping_;
  Pipeline pipeline_{description()};
};

}  // namespace

void run_stress() {
  std::map<std::string, long> counts;
  const int seeds = rounds(4);
  for (int seed = 0; seed < seeds; ++seed) {
    const Note note(text("round ", seed));
    Stress().run(seed, counts);
  }
  g_print("%d operations:\n", seeds * kThreads * kOperationsPerThread);
  for (const auto& [kind, count] : counts) g_print("%10ld %s\n", count, kind.c_str());
}

}  // namespace test
