#include "bench/pipelines.h"

#include <gst/app/app.h>
#include <gst/video/video.h>

#include <atomic>
#include <list>

#include "support/error.h"
#include "support/refs.h"

namespace bench {
namespace {

using cudaops::BufferRef;
using cudaops::ObjectRef;
using cudaops::text;

constexpr GstClockTime kFrameTime = GST_SECOND / 25;

/// A pool of frames full of noise, of at least `least_bytes` in all.
class Frames {
 public:
  Frames(const Feed& feed, std::size_t least_bytes, const Device* device)
      : kind_(feed.kind),
        caps_(gst_caps_from_string(
            text("video/x-raw", feed.in_cuda_memory ? "(memory:CUDAMemory)" : "",
                 ",format=", feed.format, ",width=", feed.size.width, ",height=", feed.size.height,
                 ",framerate=25/1", feed.more_caps)
                .c_str())),
        pool_(feed.in_cuda_memory ? device->make_pool(caps_.get()) : make_pool(caps_.get())) {
    gst_buffer_pool_set_active(pool_.get(), TRUE);
    for (std::size_t bytes = 0;
         bytes == 0 || (bytes < least_bytes && kind_ != Feed::Kind::kStill);) {
      GstBuffer* buffer = frames_.emplace_back(acquire()).get();
      GstMapInfo map;
      gst_buffer_map(buffer, &map, GST_MAP_WRITE);
      fill_with_noise(map.data, map.size);
      bytes += map.size;
      gst_buffer_unmap(buffer, &map);
      // This flag means "on the device" to CUDA memory, and so uploads the noise now.
      gst_buffer_map(buffer, &map, static_cast<GstMapFlags>(GST_MAP_READ | GST_MAP_FLAG_LAST << 1));
      gst_buffer_unmap(buffer, &map);
    }
    if (device != nullptr) device->wait();
    if (kind_ == Feed::Kind::kWritable) frames_.clear();
  }
  ~Frames() { gst_buffer_pool_set_active(pool_.get(), FALSE); }

  GstCaps* caps() const { return caps_.get(); }
  bool is_still() const { return kind_ == Feed::Kind::kStill; }
  GstBuffer* next() {
    return frames_.empty() ? acquire() : gst_buffer_copy(frames_[taken_++ % frames_.size()].get());
  }

 private:
  static GstBufferPool* make_pool(GstCaps* caps) {
    GstBufferPool* pool = gst_video_buffer_pool_new();
    GstVideoInfo info;
    gst_video_info_from_caps(&info, caps);
    GstStructure* config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_set_params(config, caps, info.size, 0, 0);
    gst_buffer_pool_set_config(pool, config);
    return pool;
  }

  GstBuffer* acquire() {
    GstBuffer* buffer = nullptr;
    if (gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr) != GST_FLOW_OK)
      give_up("out of memory");
    return buffer;
  }

  Feed::Kind kind_;
  cudaops::CapsRef caps_;
  ObjectRef<GstBufferPool> pool_;
  std::vector<BufferRef> frames_;
  std::atomic<std::size_t> taken_ = 0;
};

struct Feeder {
  Frames* frames;
  const Feed* feed;
  int count;
  int sent = 0;

  static void send(GstAppSrc* source, guint /*length*/, void* data) {
    Feeder& self = *static_cast<Feeder*>(data);
    if (self.sent == self.count) {
      gst_app_src_end_of_stream(source);
      return;
    }
    GstBuffer* buffer = self.frames->next();
    if (self.feed->dress) self.feed->dress(buffer, self.sent);
    GST_BUFFER_PTS(buffer) = self.sent++ * kFrameTime;
    GST_BUFFER_DURATION(buffer) = kFrameTime;
    gst_app_src_push_buffer(source, buffer);
  }
};

ObjectRef<GstElement> parse(const Scene& scene) {
  std::string description;
  for (std::size_t i = 0; i < scene.feeds.size(); ++i)
    description += text("appsrc format=time name=in", i, " ");
  description += scene.description + " ! fakesink sync=false enable-last-sample=false";
  GstElement* pipeline =
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, nullptr);
  return ObjectRef<GstElement>(pipeline != nullptr ? GST_ELEMENT(gst_object_ref_sink(pipeline))
                                                   : nullptr);
}

void wait_for(GstElement* pipeline, GstMessageType type) {
  GstMessage* message =
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE,
                                 static_cast<GstMessageType>(type | GST_MESSAGE_ERROR));
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
    give_up(gst_structure_to_string(gst_message_get_structure(message)));
  gst_message_unref(message);
}

struct Cost {
  double seconds;
  double device_bytes;
};

/// The first frame, with its set-up, is done in PAUSED and left out of the time.
Cost run_once(const Scene& scene, std::list<Frames>& inputs) {
  const auto bytes_in_use = [&] {
    return scene.device != nullptr ? scene.device->bytes_in_use() : 0;
  };
  const double bytes_before = bytes_in_use();
  std::vector<ObjectRef<GstElement>> pipelines;
  std::list<Feeder> feeders;
  auto next_input = inputs.begin();
  for (int copy = 0; copy < scene.copies; ++copy) {
    GstElement* pipeline = pipelines.emplace_back(parse(scene)).get();
    if (scene.device != nullptr) gst_element_set_context(pipeline, scene.device->context);
    // As an application that reads its measurements on the streaming thread.
    const auto consume = [](GstBus*, GstMessage* message, void*) {
      if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ELEMENT) return GST_BUS_PASS;
      gst_message_unref(message);
      return GST_BUS_DROP;
    };
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(pipeline), consume, nullptr, nullptr);
    for (std::size_t index = 0; index < scene.feeds.size(); ++index) {
      Frames& frames = *next_input++;
      const ObjectRef<GstElement> source(
          gst_bin_get_by_name(GST_BIN(pipeline), text("in", index).c_str()));
      gst_app_src_set_caps(GST_APP_SRC(source.get()), frames.caps());
      GstAppSrcCallbacks callbacks{.need_data = Feeder::send};
      gst_app_src_set_callbacks(
          GST_APP_SRC(source.get()), &callbacks,
          &feeders.emplace_back(
              Feeder{&frames, &scene.feeds[index], frames.is_still() ? 1 : scene.frames + 1}),
          nullptr);
    }
    gst_element_set_state(pipeline, GST_STATE_PAUSED);
    wait_for(pipeline, GST_MESSAGE_ASYNC_DONE);
  }

  const gint64 start = g_get_monotonic_time();
  for (const auto& pipeline : pipelines) gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  for (const auto& pipeline : pipelines) wait_for(pipeline.get(), GST_MESSAGE_EOS);
  if (scene.device != nullptr) scene.device->wait();
  const auto elapsed = static_cast<double>(g_get_monotonic_time() - start);
  const Cost cost{1e-6 * elapsed / scene.frames / scene.copies, bytes_in_use() - bytes_before};
  for (const auto& pipeline : pipelines) gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  return cost;
}

Timing measure(const Scene& scene, double Cost::*figure) {
  if (!parse(scene)) return nullptr;
  return [scene, figure] {
    // Kept from one repetition or column to the next, as making them takes longer than the run.
    static auto& inputs = *new std::list<Frames>;
    static std::string inputs_are;
    std::string wanted = text(scene.copies);
    for (const Feed& feed : scene.feeds)
      wanted += text(feed.format, feed.size.width, "x", feed.size.height,
                     static_cast<int>(feed.kind), feed.in_cuda_memory, feed.more_caps);
    if (wanted != inputs_are) {
      inputs.clear();
      // Together, more than a cache holds.
      const std::size_t share =
          (std::size_t{320} << 20) / std::max<std::size_t>(scene.feeds.size() * scene.copies, 2);
      // Each copy has pools of its own, and so a CUDA stream, as a decoder has.
      for (int copy = 0; copy < scene.copies; ++copy) {
        for (const Feed& feed : scene.feeds) inputs.emplace_back(feed, share, scene.device);
      }
      inputs_are = wanted;
    }
    return run_once(scene, inputs).*figure;
  };
}

}  // namespace

Timing time_pipeline(const Scene& scene) { return measure(scene, &Cost::seconds); }
Timing weigh_pipeline(const Scene& scene) { return measure(scene, &Cost::device_bytes); }

std::string mixer(const std::string& element, int inputs, const std::string& between) {
  const bool ours = element.starts_with("cudaalphacomp");
  std::string description = element + " name=c ";
  for (int i = 0; i < inputs; ++i) {
    const std::string pad = ours ? (i == 0 ? "sink" : text("layer_", i)) : text("sink_", i);
    description += text("in", i, ". ! ", between, "c.", pad, " ");
  }
  return description + "c.";
}

void add_cpu_pipelines() {
  add_scenes({"CPU scenes on one thread", "compositor", ""},
             "cudaalphacomp backend=cpu n-threads=1", "compositor background=black max-threads=1",
             nullptr);
  add_graphics({"CPU work beside its plainest kind", "Plain", ""},
               "cudaalphacomp backend=cpu n-threads=1", nullptr);
  add_cpu_tone_mapping();
  add_cpu_resizing();
  add_cpu_redaction();
  add_cpu_stats();
  const Table table{"CPU pipelines", "Peer", ""};
  const std::string one_thread = " backend=cpu n-threads=1";
  for (const Size& size : kSizes) {
    const int frames = static_cast<int>(4 * k8k.pixels() / size.pixels());
    const auto timed = [&](const std::string& description, const std::vector<Feed>& feeds) {
      return time_pipeline({description, feeds, frames});
    };
    const std::vector<Feed> pair(2, {"BGRA", size});
    const auto compositor = [&](int threads) {
      return timed(mixer(text("compositor background=black max-threads=", threads), 2) +
                       " ! video/x-raw,format=BGRA",
                   pair);
    };
    add_row(table, size, "Straight over on BGRA, one thread; compositor",
            timed(mixer("cudaalphacomp" + one_thread, 2), pair), compositor(1));
    add_row(table, size, "The same, all threads",
            timed(mixer("cudaalphacomp backend=cpu", 2), pair), compositor(0));
    for (const std::string element : {"cudasumln", "cudazerocrossing"}) {
      add_row(table, size, element + " on I420, one thread; videoanalyse",
              timed(text("in0. ! ", element, one_thread), {{"I420", size}}),
              timed("in0. ! videoanalyse", {{"I420", size}}));
    }
    add_row(table, size, "256x256 logo on writable NV12",
            time_pipeline({mixer("cudaalphacomp" + one_thread, 2),
                           {{"NV12", size, Feed::Kind::kWritable},
                            {"RGBA", {"", 256, 256}, Feed::Kind::kStill}},
                           1000}),
            nullptr);
  }
}

}  // namespace bench
