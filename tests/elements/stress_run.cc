#include "elements/stress_run.h"

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <thread>

#include "elements/concat_leak.h"
#include "elements/counter_source.h"
#include "elements/pipeline.h"
#include "elements/stress_layout.h"
#include "elements/visitor.h"

namespace test {
namespace {

using namespace std::chrono_literals;

constexpr int kThreads = 4;
constexpr int kOperationsPerThread = 250;
constexpr int kFrames = Layout::kFrames;

/// Leaves out those that the plugin lacks, so that an older one can be tried too.
void set_known(void* object,
               std::initializer_list<std::pair<const char*, const char*>> properties) {
  for (const auto& [name, value] : properties)
    gst_util_set_object_arg(G_OBJECT(object), name, value);
}

class Stress {
 public:
  explicit Stress(const Layout& layout) : layout_(layout), pipeline_(layout.description()) {
    set_known(pipeline_["multiplier"], {{"require-mask", "true"}});
    if (layout.mask == Layout::Mask::kSwapped) replace_mask();
    set_known(ObjectRef<GstPad>(gst_element_get_static_pad(pipeline_["multiplier"], "mask")).get(),
              {{"on-missing", layout.black ? "black" : "drop"},
               {"max-last-buffer-repeat", layout.mask == Layout::Mask::kSwapped ? "-1" : "0"}});
    pipeline_.watch("multiplier", "sink", GST_PAD_PROBE_TYPE_BUFFER, this,
                    [](GstPad*, GstPadProbeInfo*, void* self) {
                      ++static_cast<Stress*>(self)->frames_since_start_;
                      return GST_PAD_PROBE_OK;
                    });
    for (const char* name : {"main_concat", "mask_concat", "layer_concat"}) {
      if (GstElement* concat = pipeline_[name]) plug_leak_of(concat);
    }
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(pipeline_.get()), refuse_errors, this, nullptr);
    pipeline_.watch("mapper", "sink",
                    GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, this,
                    [](GstPad* pad, GstPadProbeInfo* info, void* self) {
                      static_cast<Stress*>(self)->inspect(pad, info);
                      return GST_PAD_PROBE_OK;
                    });
    pipeline_.watch("compositor", "sink",
                    GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_FLUSH |
                        GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                    this, [](GstPad*, GstPadProbeInfo* info, void* self) {
                      const bool is_frame = (info->type & GST_PAD_PROBE_TYPE_BUFFER) != 0;
                      if (is_frame || (info->type & GST_PAD_PROBE_TYPE_EVENT_FLUSH) != 0)
                        static_cast<Stress*>(self)->seek_has_landed_ = is_frame;
                      return GST_PAD_PROBE_OK;
                    });
    pipeline_.watch(pipeline_["mask"] != nullptr ? "mask" : "main", "src",
                    GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, this,
                    [](GstPad*, GstPadProbeInfo* info, void* self) {
                      static_cast<Stress*>(self)->masks_.note(info);
                      return GST_PAD_PROBE_OK;
                    });
    // Every third frame is shared, and so cannot be worked on in place.
    pipeline_.watch("main", "src", GST_PAD_PROBE_TYPE_BUFFER, this,
                    [](GstPad*, GstPadProbeInfo* info, void* self) {
                      GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
                      if (GST_BUFFER_OFFSET(buffer) % 3 == 0) {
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
    set_state(GST_STATE_NULL);
    for (const auto& of_thread : done) {
      for (const auto& [kind, count] : of_thread) counts[kind] += count;
    }
    counts["frames checked"] += frames_;
    counts["sources failed by a neighbour"] += failed_sources_;
  }

 private:
  static GstBusSyncReply refuse_errors(GstBus* /*bus*/, GstMessage* message, void* self) {
    if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ERROR) {
      gst_message_unref(message);
      return GST_BUS_DROP;
    }
    Stress& stress = *static_cast<Stress*>(self);
    if (stress.is_a_neighbours_doing(message)) {
      ++stress.failed_sources_;
      gst_message_unref(message);
      return GST_BUS_DROP;
    }
    const Note note(text(GST_MESSAGE_SRC_NAME(message), " in", stress.layout_.description()));
    const Note details(
        cudaops::take_string(gst_structure_to_string(gst_message_get_structure(message))));
    Messages seen;
    seen.add(message);
    EXPECT(
        stress.failed_sources_ > 0 && seen.errors[0].find("without a frame") != std::string::npos,
        seen.errors);
    return GST_BUS_DROP;
  }

  /// Flushed or stopped at the wrong moment, some neighbours fail the thread that feeds them,
  /// whatever follows them. A stream that then ends early is rightly an error of ours too.
  bool is_a_neighbours_doing(GstMessage* error) const {
    using enum Layout::Neighbour;
    if (g_str_has_prefix(G_OBJECT_TYPE_NAME(GST_MESSAGE_SRC(error)), "GstCudaOps")) return false;
    // These refuse caps once their source pads have stopped.
    const bool may_refuse = layout_.forks() || layout_.has(kSelector) || layout_.has(kValve);
    return layout_.has(kConcat) || layout_.has(kVideorate) || (is_stopping_ && may_refuse);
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
    const bool outside =
        GST_BUFFER_PTS(buffer) < segment_.start || GST_BUFFER_PTS(buffer) >= segment_.stop;
    if (outside && !layout_.live) return;
    // Sinks send a seek one by one, so that for a moment one stream has jumped and another has not.
    if (is_seeking_ && layout_.has(Layout::Neighbour::kTee)) return last_frame_.reset();
    const auto n = static_cast<int>(GST_BUFFER_OFFSET(buffer));
    // A sink that is being stopped may answer a frame with EOS, at which a queue drops what it
    // holds.
    if (is_stopping_) last_frame_.reset();
    const Note note(layout_.description());
    EXPECT(!layout_.is_lossless() || !last_frame_ || std::abs(n - *last_frame_) == 1, "frame ", n,
           " follows ", *last_frame_);
    last_frame_ = n;
    const cudaops::CapsRef caps(gst_pad_get_current_caps(pad));
    if (!on_stand_in()) layout_.check_frame(buffer, caps.get(), n, masks_);
    ++frames_;
  }

  void operate(int seed, std::map<std::string, long>& counts) {
    const Note note(layout_.description());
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
    // A camera cannot be sought.
    if (choice < 30) return layout_.live ? disturb(random) : seek(random);
    if (choice < 35) return layout_.is_plain() ? flush() : disturb(random);
    if (choice < 37) return replay();
    if (choice < 52) return change_caps(random);
    if (choice < 67) return change_properties(random);
    if (!visitor) {
      // It goes under the main stream, so an opaque frame must come out as it would without it.
      visitor.emplace(pipeline_["compositor"], "layer_%u", "operator=dest-over sync=false");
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
    set_state(state);
    return "state changes";
  }

  void set_state(GstState state) {
    std::unique_lock stopping(stopping_, std::defer_lock);
    if (state < GST_STATE_PAUSED) stopping.lock();
    is_stopping_ = state < GST_STATE_PAUSED;
    EXPECT(gst_element_set_state(pipeline_.get(), state) != GST_STATE_CHANGE_FAILURE);
    is_stopping_ = false;
    if (state < GST_STATE_PAUSED) frames_since_start_ = 0;
  }

  const char* seek(Random& random) {
    // Not every neighbour can go backwards, and a second sink would snap a layer elsewhere.
    const bool plain = layout_.is_plain();
    const auto rate = random.pick<double>({1, 1, 2, plain ? -1.0 : 1.0});
    const int flags =
        GST_SEEK_FLAG_FLUSH | random.pick<int>({0, GST_SEEK_FLAG_ACCURATE, GST_SEEK_FLAG_SEGMENT,
                                                plain && rate > 0 ? GST_SEEK_FLAG_KEY_UNIT : 0});
    const gint64 frame = static_cast<gint64>(layout_.frame_time());
    const gint64 start = random.between(0, kFrames - 1) * frame;
    const gint64 stop = std::min(start + random.between(1, kFrames) * frame, kFrames * frame);
    const std::scoped_lock lock(transport_);
    set_valves([] { return false; });
    // A pipeline that is stopped refuses.
    is_seeking_ = true;
    gst_element_seek(pipeline_.get(), rate, GST_FORMAT_TIME, static_cast<GstSeekFlags>(flags),
                     GST_SEEK_TYPE_SET, start, GST_SEEK_TYPE_SET, stop);
    is_seeking_ = false;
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

  /// Swaps the mask, or turns a valve.
  const char* disturb(Random& random) {
    const std::scoped_lock lock(transport_);
    // Having no mask pad at the first frame is an error.
    if (layout_.mask == Layout::Mask::kSwapped && frames_since_start_ > 1) {
      replace_mask();
      return "mask swaps";
    }
    // A valve that closes within a flush swallows its end, and stops the pipeline whatever follows
    // it.
    if (!layout_.has(Layout::Neighbour::kValve) || !seek_has_landed_) return "idle turns";
    set_valves([&] { return random.one_in(3); });
    return "valve turns";
  }

  void set_valves(const std::function<bool()>& drops) {
    for (const char* name : {"main_valve", "mask_valve", "layer_valve"}) {
      if (GstElement* valve = pipeline_[name]) set_properties(valve, text("drop=", drops()));
    }
  }

  void replace_mask() {
    mask_.reset();
    std::this_thread::sleep_for(200us);
    mask_.emplace(pipeline_["multiplier"], "mask", "sync=false upright=true on-missing=drop");
    send_mask();
  }

  void send_mask() {
    mask_->send(Picture("GRAY8", 3, 3).fill({Layout::kSwappedMask}), Where::kSystem);
  }

  /// Shows that the streaming threads are not stuck, which no other operation would notice.
  const char* replay() {
    const std::scoped_lock lock(transport_);
    set_valves([] { return false; });
    if (layout_.live) set_state(GST_STATE_READY);
    pipeline_.play();
    if (mask_) send_mask();
    const long before = frames_;
    is_seeking_ = true;
    // A source refuses a seek that meets another, as a second sink's may.
    const auto rewinds = [&] {
      return gst_element_seek(pipeline_.get(), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                              GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, 10 * GST_SECOND) != FALSE;
    };
    if (!layout_.live) wait_until(rewinds, "no seek is accepted");
    is_seeking_ = false;
    wait_until([&] { return frames_ > before + 10; }, "no frames come");
    return "replays";
  }

  const char* change_caps(Random& random) {
    int shape = 0;
    do {
      shape = random.between(0, kCounterShapes.size() - 1);
    } while (kCounterShapes[shape].where == Where::kCuda && !on_cuda());
    GstElement* source = pipeline_[random.pick<const char*>({"main", "mask", "layer"})];
    set_properties(source != nullptr ? source : pipeline_["main"], text("shape=", shape));
    return "caps changes";
  }

  const char* change_properties(Random& random) {
    const auto [element, name, most] = random.pick<std::tuple<const char*, const char*, int>>(
        {{"multiplier", "gain", layout_.is_plain() ? 2 : 1},
         {"multiplier", "n-threads", 4},
         {"compositor", "latency", 1'000'000},
         {"resizer", "method", 4},
         {"resizer", "video-direction", 8},
         {"resizer", "crop-left", 1},
         {"mapper", "exposure", 3},
         {"redactor", "style", 2},
         {"redactor", "block-size", 40},
         {"stats", "bins", 1024},
         {"stats", "domain", 2},
         {"stats", "roi-y", 9},
         {"sums", "zone-rows", 64},
         {"sums", "interval", GST_SECOND},
         {"crossings", "zone-columns", 8},
         {"crossings", "component", 4},
         {"crossings", "domain", 2},
         {"crossings", "roi-x", 80}});
    set_properties(pipeline_[element], text(name, "=", random.between(1, most)));
    if (random.one_in(20))
      set_properties(pipeline_["mapper"], text("exposure=0 auto-exposure=", random.one_in(2)));
    return "property changes";
  }

  const Layout layout_;
  std::atomic<int> operations_ = 0;
  std::atomic<int> frames_since_start_ = 0;
  std::atomic<bool> seek_has_landed_ = false;
  std::atomic<bool> is_seeking_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<long> frames_ = 0;
  std::atomic<int> failed_sources_ = 0;
  GstSegment segment_{};
  std::optional<int> last_frame_;
  MaskHistory<kFrames> masks_;
  BufferRef shared_frame_;
  /// GStreamer itself does a pipeline's state changes and seeks one at a time.
  std::mutex transport_;
  /// A pad that stops forgets its caps, and a visitor would then send a frame without them.
  std::shared_mutex stopping_;
  Pipeline pipeline_;
  std::optional<Visitor> mask_;
};

}  // namespace

void run_stress() {
  std::map<std::string, long> counts;
  const int seeds = rounds(12);
  const char* wanted = g_getenv("CUDAOPS_TEST_FIRST_SEED");
  const int first = wanted != nullptr ? std::stoi(wanted) : 0;
  for (int seed = first; seed < first + seeds; ++seed) {
    const Layout layout = Layout::draw(seed);
    const Note note(text("round ", seed, ":", layout.description()));
    if (wanted != nullptr) g_printerr("Round %d:%s\n", seed, layout.description().c_str());
    Stress(layout).run(seed, counts);
  }
  g_print("%d operations:\n", seeds * kThreads * kOperationsPerThread);
  for (const auto& [kind, count] : counts) g_print("%10ld %s\n", count, kind.c_str());
}

}  // namespace test
