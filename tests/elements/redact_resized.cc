// Boxes and masks that were made on a cudaresize's copy of the video.
#include "elements/detections.h"
#include "elements/pipeline.h"
#include "elements/resizer.h"

namespace test {
namespace {

constexpr int kFace = 250;
constexpr int kScene = 100;

struct ResizedScene {
  std::string before = "identity";  ///< The tee.
  std::string main = "identity";
  std::string side = "identity";
  bool is_mask = false;
  bool drops_metas = false;
};

/// Finds the face, and says where it is by a box or by the frame itself, as a mask.
GstPadProbeReturn find_bright_face(GstPad* pad, GstPadProbeInfo* info, void* data) {
  const auto& scene = *static_cast<const ResizedScene*>(data);
  GstVideoInfo video;
  gst_video_info_from_caps(&video, cudaops::CapsRef(gst_pad_get_current_caps(pad)).get());
  const BufferRef frame(gst_pad_probe_info_get_buffer(info));
  Picture picture = to_picture(frame.get(), Picture("GRAY8", video.width, video.height));
  std::array<int, 4> box{video.width, video.height, 0, 0};
  for (int i = 0; i < video.width * video.height; ++i) {
    const auto [y, x] = std::div(i, video.width);
    const bool is_face = picture.code(0, x, y) > kScene + 10;
    picture.set_code(0, x, y, is_face ? 255 : 0);
    if (is_face) box = {std::min(box[0], x), std::min(box[1], y), std::max(box[2], x + 1), y + 1};
  }
  BufferRef result = to_buffer(picture);
  gst_buffer_copy_into(result.get(), frame.get(),
                       scene.drops_metas ? GST_BUFFER_COPY_TIMESTAMPS : GST_BUFFER_COPY_METADATA, 0,
                       SIZE_MAX);
  if (box[2] > 0 && !scene.is_mask)
    attach(result.get(), {{box[0], box[1], box[2] - box[0], box[3] - box[1]}});
  info->data = result.release();
  return GST_PAD_PROBE_OK;
}

struct Outcome {
  int face = 0;       ///< Pixels of it that show.
  double hidden = 0;  ///< A share of the frame.
  std::vector<std::string> errors;
};

/// Three frames of 160x96 with a face of 16x16, of which the last is judged.
Outcome redact_resized(ResizedScene scene, const char* tag = "rotate-0") {
  Picture picture = Picture("GRAY8", 160, 96).fill({kScene});
  for (int i = 0; i < 16 * 16; ++i) picture.set_code(0, 48 + i % 16, 24 + i / 16, kFace);
  Pipeline pipeline(text("appsrc name=in format=time ! taginject tags=image-orientation=", tag,
                         " ! ", scene.before, " ! tee name=fork ! queue ! ", scene.main,
                         " ! cudaredact name=redact margin=0 color=0x202020 ! appsink name=out "
                         "sync=false wait-on-eos=false "
                         "fork. ! queue ! ",
                         scene.side, " ! identity name=model ! redact.",
                         scene.is_mask ? "mask" : "detections"));
  pipeline.watch("model", "src", GST_PAD_PROBE_TYPE_BUFFER, &scene, find_bright_face);
  pipeline.play();
  for (int n = 0; n < 3; ++n) pipeline.push("in", picture, n * 40 * GST_MSECOND, 40 * GST_MSECOND);
  gst_app_src_end_of_stream(GST_APP_SRC(pipeline["in"]));
  Outcome outcome{.errors = pipeline.wait_for().errors};
  int frames = 0;
  while (GstSample* sample = gst_app_sink_try_pull_sample(GST_APP_SINK(pipeline["out"]), 0)) {
    GstVideoInfo video;
    gst_video_info_from_caps(&video, gst_sample_get_caps(sample));
    const Picture result =
        to_picture(gst_sample_get_buffer(sample), Picture("GRAY8", video.width, video.height));
    gst_sample_unref(sample);
    outcome.face += static_cast<int>(
        std::ranges::count_if(result.bytes(), [](int code) { return code > 175; }));
    outcome.hidden =
        static_cast<double>(std::ranges::count(result.bytes(), 0x20)) / video.width / video.height;
    ++frames;
  }
  EXPECT_EQ(frames, outcome.errors.empty() ? 3 : 0);
  return outcome;
}

constexpr double kFaceShare = 1.0 / 60;
constexpr const char* kSquareCopy = "cudaresize ! video/x-raw,width=80,height=80";

void check_hidden(const ResizedScene& scene, double share, const char* tag = "rotate-0") {
  for (const bool is_mask : {false, true}) {
    const Note note(text(scene.before, " | ", scene.main, " | ", scene.side, " | ", tag,
                         is_mask ? ", mask" : ""));
    const Outcome outcome =
        redact_resized({scene.before, scene.main, scene.side, is_mask, scene.drops_metas}, tag);
    EXPECT(outcome.errors.empty(), outcome.errors);
    EXPECT_EQ(outcome.face, 0);
    EXPECT(outcome.hidden >= share - 1e-9 && outcome.hidden < share + 0.025, outcome.hidden);
  }
}

TEST(a_face_on_a_letterboxed_or_turned_copy_is_hidden_in_its_own_place) {
  for (const char* tag : {"rotate-0", "rotate-90", "flip-rotate-180"}) {
    check_hidden({.side = kSquareCopy}, kFaceShare, tag);
    check_hidden({.side = "cudaresize video-direction=ul-lr"}, kFaceShare, tag);
    check_hidden({.main = "cudaresize video-direction=180", .side = kSquareCopy}, kFaceShare, tag);
    check_hidden({.main = "cudaresize video-direction=90l"}, kFaceShare, tag);
  }
  check_hidden({.side = text("cudaresize video-direction=vert ! ", kSquareCopy,
                             " ! videoscale ! video/x-raw,width=120,height=120")},
               kFaceShare);
  check_hidden({.side = "cudaresize sizing-policy=none ! video/x-raw,width=80,height=80"},
               kFaceShare);
}

TEST(what_a_cropped_copy_leaves_out_is_hidden_too) {
  check_hidden({.side = "cudaresize crop-right=80 crop-bottom=48"}, 0.75 + kFaceShare);
  check_hidden({.side = "cudaresize crop-bottom=48 ! video/x-raw,width=80,height=80"},
               0.5 + kFaceShare);
  check_hidden(
      {.side =
           "cudaresize sizing-policy=keep-aspect-ratio-with-crop ! video/x-raw,width=48,height=48"},
      0.4 + kFaceShare);
}

TEST(a_crop_counts_only_after_the_tee) {
  const char* crop = "cudaresize crop-right=80 crop-bottom=48";
  check_hidden({.main = crop}, 4 * kFaceShare);
  check_hidden({.before = crop}, 4 * kFaceShare);
  check_hidden({.before = crop, .drops_metas = true}, 4 * kFaceShare);
  check_hidden({.before = crop, .side = "cudaresize video-direction=horiz"}, 4 * kFaceShare);
}

TEST(without_the_meta_a_copy_counts_only_if_its_caps_and_tags_tell_all) {
  check_hidden({.side = "cudaresize ! video/x-raw,height=80", .drops_metas = true}, kFaceShare,
               "rotate-180");
  for (const bool is_mask : {false, true}) {
    for (const auto& [side, drops, cause] :
         {std::tuple{"cudaresize crop-right=80 crop-bottom=48", true, "lost"},
          {"cudaresize video-direction=horiz", true, "lost"},
          {kSquareCopy, true, "fit="},
          {"videoflip video-direction=horiz ! cudaresize crop-left=2", false, "videoflip"}}) {
      const Outcome outcome =
          redact_resized({.side = side, .is_mask = is_mask, .drops_metas = drops});
      EXPECT(!outcome.errors.empty() && outcome.errors[0].find(cause) != std::string::npos, side,
             outcome.errors);
    }
  }
}

/// Once a frame has left, puts a cudaresize that moves no pixel in the place of the videoflip.
GstPadProbeReturn replace_flip(GstPad* /*pad*/, GstPadProbeInfo* /*info*/, void* data) {
  const auto& pipeline = *static_cast<const Pipeline*>(data);
  GstSample* sample = gst_app_sink_try_pull_sample(GST_APP_SINK(pipeline["out"]), 0);
  if (sample == nullptr) return GST_PAD_PROBE_OK;
  gst_sample_unref(sample);
  GstElement* flip = pipeline["flip"];
  GstElement* resize = gst_element_factory_make("cudaresize", nullptr);
  gst_element_set_state(flip, GST_STATE_NULL);
  gst_bin_remove(GST_BIN(pipeline.get()), flip);
  gst_bin_add(GST_BIN(pipeline.get()), resize);
  gst_element_link_many(pipeline["branch"], resize, pipeline["model"], nullptr);
  gst_element_sync_state_with_parent(resize);
  return GST_PAD_PROBE_REMOVE;
}

TEST(a_flip_that_is_taken_out_while_playing_is_an_error_and_not_mirrored_boxes) {
  Pipeline pipeline(
      "appsrc name=in format=time ! tee name=fork ! queue ! cudaredact name=redact look-ahead=0 ! "
      "appsink name=out sync=false async=false wait-on-eos=false fork. ! queue name=branch ! "
      "videoflip name=flip video-direction=horiz ! identity name=model ! redact.detections");
  pipeline.watch("branch", "src", GST_PAD_PROBE_TYPE_BUFFER, &pipeline, replace_flip);
  pipeline.play();
  // More than the main branch holds, so that the other has frames to come once one has left.
  for (int n = 0; n < 100; ++n)
    pipeline.push("in", Picture("GRAY8", 16, 16), n * 40 * GST_MSECOND, 40 * GST_MSECOND);
  gst_app_src_end_of_stream(GST_APP_SRC(pipeline["in"]));
  const std::vector<std::string> errors = pipeline.wait_for().errors;
  EXPECT(!errors.empty() && errors[0].find("changed while playing") != std::string::npos, errors);
}

}  // namespace
}  // namespace test
