#include "elements/face_scene.h"

#include <span>

#include "elements/detections.h"

namespace test {
namespace {

constexpr int kBackground = 100;
constexpr int kFirstFace = 200;

/// The pixels of the GRAY8 frame in a probe.
class Pixels {
 public:
  Pixels(GstPad* pad, GstPadProbeInfo* probe, bool writes) {
    if (writes) probe->data = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(probe));
    GstVideoInfo info;
    gst_video_info_from_caps(&info, cudaops::CapsRef(gst_pad_get_current_caps(pad)).get());
    const int flags =
        (writes ? GST_MAP_READWRITE : GST_MAP_READ) | int{GST_VIDEO_FRAME_MAP_FLAG_NO_REF};
    EXPECT(gst_video_frame_map(&frame_, &info, GST_PAD_PROBE_INFO_BUFFER(probe),
                               static_cast<GstMapFlags>(flags)));
  }
  Pixels(const Pixels&) = delete;
  Pixels& operator=(const Pixels&) = delete;
  ~Pixels() { gst_video_frame_unmap(&frame_); }

  int width() const { return frame_.info.width; }
  int height() const { return frame_.info.height; }
  std::span<std::uint8_t> row(int y) const {
    return {static_cast<std::uint8_t*>(frame_.data[0]) + std::ptrdiff_t{y} * frame_.info.stride[0],
            static_cast<std::size_t>(width())};
  }

 private:
  GstVideoFrame frame_{};
};

class Player {
 public:
  explicit Player(const FaceScene& scene) : scene_(scene), pipeline_(scene.description()) {
    watch<&Player::draw>("camera", "src");
    watch<&Player::detect>("detector", "src");
    watch<&Player::inspect>("out", "sink");
  }

  FaceOutcome run(const std::function<void(Pipeline&)>& drive) {
    if (drive) drive(pipeline_.pause());
    const Messages& messages = pipeline_.play().wait_for();
    gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
    outcome_.errors = pipeline_.messages().errors;
    outcome_.warnings = messages.warnings;
    return outcome_;
  }

 private:
  template <GstPadProbeReturn (Player::*kMethod)(GstPad*, GstPadProbeInfo*)>
  void watch(const char* element, const char* pad) {
    pipeline_.watch(element, pad, GST_PAD_PROBE_TYPE_BUFFER, this,
                    [](GstPad* own, GstPadProbeInfo* probe, void* self) {
                      return (static_cast<Player*>(self)->*kMethod)(own, probe);
                    });
  }

  GstPadProbeReturn draw(GstPad* pad, GstPadProbeInfo* probe) {
    const auto n = static_cast<int>(GST_BUFFER_OFFSET(probe->data));
    if (n >= scene_.frames) return refuse(probe);
    const Pixels pixels(pad, probe, true);
    for (int y = 0; y < pixels.height(); ++y) std::ranges::fill(pixels.row(y), kBackground);
    for (std::size_t i = 0; i < scene_.faces.size(); ++i) {
      const Face& face = scene_.faces[i];
      if (n < face.first || n > face.last) continue;
      const auto [left, top] = face.corners[n];
      for (int y = top; y < top + face.side; ++y)
        std::ranges::fill(pixels.row(y).subspan(left, face.side), kFirstFace + i);
    }
    restamp(GST_PAD_PROBE_INFO_BUFFER(probe), n);
    return GST_PAD_PROBE_OK;
  }

  void restamp(GstBuffer* buffer, int n) const {
    using enum FaceScene::Stamps;
    const auto time_of = [&](int frame) {
      return gst_util_uint64_scale(frame, GST_SECOND, scene_.fps);
    };
    if (scene_.stamps == kAbsent)
      GST_BUFFER_PTS(buffer) = GST_BUFFER_DURATION(buffer) = GST_CLOCK_TIME_NONE;
    if (scene_.stamps == kRestart) GST_BUFFER_PTS(buffer) = time_of(n % 25);
    if (scene_.stamps == kOverlap) GST_BUFFER_DURATION(buffer) *= 10;
    if (scene_.stamps == kRepeat && n % 7 == 3) GST_BUFFER_PTS(buffer) = time_of(n - 1);
    if (scene_.stamps == kStumble && n % 7 == 3)
      GST_BUFFER_PTS(buffer) = time_of(n - 1) - 5 * GST_MSECOND;
  }

  static GstPadProbeReturn refuse(GstPadProbeInfo* probe) {
    gst_buffer_unref(GST_PAD_PROBE_INFO_BUFFER(probe));
    GST_PAD_PROBE_INFO_FLOW_RETURN(probe) = GST_FLOW_EOS;
    return GST_PAD_PROBE_HANDLED;
  }

  /// A scaler may have lost a pixel at each edge.
  Detections find(const Pixels& pixels) const {
    const int doubt = scene_.branch.find("scale") != std::string::npos ? 1 : 0;
    std::vector<std::array<int, 4>> edges(scene_.faces.size(), {INT32_MAX, INT32_MAX, -1, -1});
    for (int y = 0; y < pixels.height(); ++y) {
      const std::uint8_t* row = pixels.row(y).data();
      for (int x = 0, width = pixels.width(); x < width; ++x) {
        if (row[x] < kFirstFace) continue;
        auto& one = edges[row[x] - kFirstFace];
        one = {std::min(one[0], x), std::min(one[1], y), std::max(one[2], x + 1), y + 1};
      }
    }
    Detections found;
    for (const auto& [left, top, right, bottom] : edges) {
      if (right > 0)
        found.push_back(
            {left - doubt, top - doubt, right - left + 2 * doubt, bottom - top + 2 * doubt});
    }
    return found;
  }

  GstPadProbeReturn detect(GstPad* pad, GstPadProbeInfo* probe) {
    const int n = seen_++;
    const auto is_in = [&](std::array<int, 2> span) { return n >= span[0] && n < span[1]; };
    // Not by way of its own pad, whose refusals would then end the whole tee.
    if (n == scene_.ends_at)
      gst_pad_send_event(ObjectRef<GstPad>(gst_pad_get_peer(pad)).get(), gst_event_new_eos());
    if (n >= scene_.ends_at || n % scene_.every != 0 || is_in(scene_.stalls))
      return scene_.pad.empty() ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
    outcome_.reports.push_back(GST_BUFFER_PTS(probe->data));
    const Pixels pixels(pad, probe, true);
    GstBuffer* frame = GST_PAD_PROBE_INFO_BUFFER(probe);
    Detections found = is_in(scene_.misses) ? Detections() : find(pixels);
    if (scene_.pad == "mask") {
      for (int y = 0; y < pixels.height(); ++y) std::ranges::fill(pixels.row(y), 0);
      for (const Detection& box : found) {
        const gint64 left = std::max<gint64>(box.x, 0);
        const gint64 right = std::min<gint64>(box.x + box.width, pixels.width());
        for (gint64 y = std::max<gint64>(box.y, 0);
             y < std::min<gint64>(box.y + box.height, pixels.height()); ++y)
          std::ranges::fill(pixels.row(static_cast<int>(y)).subspan(left, right - left), 255);
      }
      return GST_PAD_PROBE_OK;
    }
    if (scene_.reports_twice && !found.empty()) {
      GstBuffer* first = gst_buffer_new();
      gst_buffer_copy_into(first, frame, GST_BUFFER_COPY_TIMESTAMPS, 0, 0);
      attach(first, {found[0]});
      found.erase(found.begin());
      gst_pad_chain(ObjectRef<GstPad>(gst_pad_get_peer(pad)).get(), first);
    }
    attach(frame, found);
    return GST_PAD_PROBE_OK;
  }

  GstPadProbeReturn inspect(GstPad* pad, GstPadProbeInfo* probe) {
    const Pixels pixels(pad, probe, false);
    int hidden = 0;
    bool shows = false;
    for (int y = 0; y < pixels.height(); ++y) {
      for (const std::uint8_t value : pixels.row(y)) {
        hidden += value < kBackground ? 1 : 0;
        shows = shows || value >= kFirstFace;
      }
    }
    if (shows) outcome_.leaks.push_back(static_cast<int>(GST_BUFFER_OFFSET(probe->data)));
    // The fill is not black, so that a frame that is withheld can be told.
    if (pixels.row(0)[0] == 0) {
      outcome_.blacks.push_back(GST_BUFFER_PTS(probe->data));
    } else {
      outcome_.most_hidden = std::max(outcome_.most_hidden, hidden);
    }
    ++outcome_.frames;
    return GST_PAD_PROBE_OK;
  }

  const FaceScene& scene_;
  FaceOutcome outcome_;
  int seen_ = 0;
  Pipeline pipeline_;
};

}  // namespace

Face steady_face(int frames, double x, double y, double across, double down, int side) {
  Face face{side};
  for (int n = 0; n < frames; ++n) {
    face.corners.push_back(
        {std::clamp(static_cast<int>(x + n * across), 0, FaceScene::kWidth - side),
         std::clamp(static_cast<int>(y + n * down), 0, FaceScene::kHeight - side)});
  }
  return face;
}

Face erratic_face(Random& random, int frames, int top, int bottom) {
  Face face{random.between(12, 24)};
  const int pace = face.side / 4;
  std::array<int, 2> corner{random.between(0, FaceScene::kWidth - face.side),
                            random.between(top, bottom - face.side)};
  std::array<int, 2> velocity{};
  for (int n = 0; n < frames; ++n) {
    if (n == 0 || random.one_in(4))
      velocity = {random.pick<int>({-pace, pace, 1}), random.between(-pace, pace)};
    corner = {std::clamp(corner[0] + velocity[0], 0, FaceScene::kWidth - face.side),
              std::clamp(corner[1] + velocity[1], top, bottom - face.side)};
    face.corners.push_back(corner);
  }
  return face;
}

/// The queues hold one frame, as plain ones do at 4K.
std::string FaceScene::description() const {
  const auto then = [](const std::string& elements) {
    return elements.empty() ? "" : " ! " + elements;
  };
  const std::string queue = live ? " ! queue" : " ! queue max-size-buffers=1";
  const std::string camera =
      text("videotestsrc pattern=black is-live=", live,
           " ! video/x-raw,format=GRAY8,width=", kWidth, ",height=", kHeight,
           ",pixel-aspect-ratio=1/1,framerate=", fps, "/1 ! identity name=camera", then(source));
  const std::string redact =
      text(" ! cudaredact name=r color=0x202020 ", properties, " ! fakesink name=out");
  if (pad.empty()) return text(camera, " ! identity name=detector", redact);
  return text(camera, " ! tee name=t", queue, then(main), redact, " t.", queue, then(branch),
              " ! identity name=detector", then(after_detector), " ! r.", pad);
}

FaceOutcome play(const FaceScene& scene, const std::function<void(Pipeline&)>& drive) {
  const Note note(scene.description());
  return Player(scene).run(drive);
}

}  // namespace test
