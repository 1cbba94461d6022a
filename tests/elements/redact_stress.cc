// Seeded mishaps around a playing cudaredact, while every frame that leaves it is checked.
#include <atomic>
#include <thread>

#include "elements/counter_source.h"
#include "elements/detections.h"
#include "elements/pipeline.h"
#include "elements/visitor.h"

namespace test {
namespace {

constexpr int kFrames = 250;
constexpr const char* kMask = "sync=false on-missing=black fit=stretch upright=true";

/// Frame n has a face in its top left quarter if n is even, and else in its top right one. The mask
/// hides the bottom right one.
class RedactStress {
 public:
  explicit RedactStress(bool live)
      : live_(live),
        pipeline_(text("countersrc name=main", source(),
                       " ! cudaredact name=redactor margin=0 hold=0",
                       " color=0xFFFFFF latency=2000000 look-ahead=", live ? 4000000 : 0,
                       " detections::fit=stretch detections::max-last-buffer-repeat=0",
                       " detections::on-missing=black ! fakesink name=out async=false",
                       " countersrc name=detector", source(), " ! queue ! redactor.detections")) {
    pipeline_.watch("detector", "src", GST_PAD_PROBE_TYPE_BUFFER, this,
                    [](GstPad* pad, GstPadProbeInfo* info, void* self) {
                      return static_cast<RedactStress*>(self)->detect(pad, info);
                    });
    // At a stop, a filter's source pad may forget its caps under a frame. A sink pad waits.
    pipeline_.watch("out", "sink", GST_PAD_PROBE_TYPE_BUFFER, this,
                    [](GstPad* pad, GstPadProbeInfo* info, void* self) {
                      static_cast<RedactStress*>(self)->inspect(pad,
                                                                GST_PAD_PROBE_INFO_BUFFER(info));
                      return GST_PAD_PROBE_OK;
                    });
    mask_.emplace(pipeline_["redactor"], "mask", kMask);
    restart();
  }

  void operate(Random& random) {
    const int choice = random.between(0, 9);
    if (choice < 3) {
      mishap_ = static_cast<Mishap>(random.between(0, 3));
    } else if (choice < 5) {
      int shape = 0;
      do {
        shape = random.between(0, kCounterShapes.size() - 1);
      } while (kCounterShapes[shape].where == Where::kCuda && !on_cuda());
      set_properties(pipeline_[random.one_in(2) ? "main" : "detector"], text("shape=", shape));
    } else if (choice < 7) {
      mask_.reset();
      pause(random);
      mask_.emplace(pipeline_["redactor"], "mask", kMask);
      pause(random);
      send_mask();
    } else if (choice < 9 && !live_) {
      gst_element_seek_simple(pipeline_.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                              random.between(0, kFrames - 1) * GST_SECOND / 25);
    } else if (random.one_in(2)) {
      restart();
    }
    pause(random);
  }

  /// Returns how many frames have left with their picture.
  int finish() {
    gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
    return shown_;
  }

 private:
  enum class Mishap { kNone, kStalls, kEnds, kFails };

  std::string source() const {
    return text(" frames=", kFrames, " live=", live_, " fps=", live_ ? 500 : 25);
  }

  static void pause(Random& random) {
    std::this_thread::sleep_for(std::chrono::microseconds(random.between(0, 1500)));
  }

  /// The visitor tags it as turned right.
  void send_mask() { mask_->send(Picture("GRAY8", 2, 2).set_pixel(1, 0, {255}), Where::kSystem); }

  /// Until a frame has seen the mask's pad, nothing would miss it.
  void restart() {
    gst_element_set_state(pipeline_.get(), GST_STATE_READY);
    mishap_ = Mishap::kNone;
    const int before = frames_;
    pipeline_.play();
    send_mask();
    wait_until([&] { return frames_ > before; }, "no frames come");
  }

  static GstVideoInfo info_of(GstPad* pad) {
    GstVideoInfo info;
    gst_video_info_from_caps(&info, cudaops::CapsRef(gst_pad_get_current_caps(pad)).get());
    return info;
  }

  GstPadProbeReturn detect(GstPad* pad, GstPadProbeInfo* probe) {
    GstBuffer* frame = GST_PAD_PROBE_INFO_BUFFER(probe);
    const Mishap mishap = mishap_;
    if (mishap == Mishap::kStalls) return GST_PAD_PROBE_DROP;
    if (mishap != Mishap::kNone) {
      gst_buffer_unref(frame);
      GST_PAD_PROBE_INFO_FLOW_RETURN(probe) =
          mishap == Mishap::kEnds ? GST_FLOW_EOS : GST_FLOW_ERROR;
      return GST_PAD_PROBE_HANDLED;
    }
    const GstVideoInfo info = info_of(pad);
    const int left = GST_BUFFER_OFFSET(frame) % 2 == 0 ? 0 : info.width / 2;
    attach(frame, {{left, 0, (info.width + 1) / 2, (info.height + 1) / 2}});
    return GST_PAD_PROBE_OK;
  }

  void inspect(GstPad* pad, GstBuffer* buffer) {
    const GstVideoInfo info = info_of(pad);
    const Picture frame =
        to_picture(buffer, Picture(GST_VIDEO_INFO_NAME(&info), info.width, info.height));
    const auto n = static_cast<int>(GST_BUFFER_OFFSET(buffer));
    const auto is_hidden = [&](int x, int y) { return frame.code(0, x, y) == 255; };
    const bool is_black =
        frame.code(0, 0, 0) == 0 && frame.code(0, info.width - 1, info.height - 1) == 0;
    ++frames_;
    if (is_black) return;
    const bool left = is_hidden(0, 0);
    const bool right = is_hidden(info.width - 1, 0);
    // Live sources each start their clock where they happen to.
    EXPECT(live_ ? left || right : n % 2 == 0 ? left : right, "the face is bare on frame ", n);
    EXPECT(is_hidden(info.width - 1, info.height - 1), "the mask is missing from frame ", n);
    ++shown_;
  }

  const bool live_;
  std::atomic<Mishap> mishap_ = Mishap::kNone;
  std::atomic<int> frames_ = 0;
  std::atomic<int> shown_ = 0;
  Pipeline pipeline_;
  std::optional<Visitor> mask_;
};

TEST(no_frame_leaves_with_a_region_bare) {
  int shown = 0;
  for (int seed = 0; seed < rounds(8); ++seed) {
    Random random(seed);
    RedactStress stress(seed % 4 == 3);
    for (int i = 0; i < 250; ++i) stress.operate(random);
    shown += stress.finish();
  }
  g_print("%d frames left with their picture.\n", shown);
  EXPECT(shown > 0);
}

}  // namespace
}  // namespace test
