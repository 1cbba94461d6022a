// A side pad that has nothing to show.
#include "elements/grey_frames.h"

namespace test {
namespace {

constexpr int kHalf = 100;  ///< What a mask of 128 makes of a main frame.

ObjectRef<GstPad> pad_of(Rig& rig, const char* name) {
  return ObjectRef<GstPad>(gst_element_get_static_pad(rig.element(), name));
}

guint64 missed(Rig& rig, const char* name) {
  guint64 count = 0;
  g_object_get(pad_of(rig, name).get(), "missed", &count, nullptr);
  return count;
}

/// As "layer-lost mask 3", with the time in frames.
std::vector<std::string> news(Rig& rig) {
  std::vector<std::string> lines;
  for (const Figures& one : rig.messages().figures) {
    lines.push_back(text(one.name(), " ", one.words("pad"), " ", one["running-time"] / kFrame));
  }
  return lines;
}

TEST(a_mask_that_stalls_or_ends_is_lost_and_its_frames_are_dropped_or_black) {
  for (const auto& [how, missing] : {std::pair{"drop", kDropped}, {"black", 0}}) {
    Rig rig("cudamulscale");
    rig.set_pad("mask", text("max-last-buffer-repeat=0 on-missing=", how));
    for (const int n : {0, 3}) rig.push(grey(128), n * kFrame, kFrame, "mask");
    rig.end("mask");
    EXPECT_EQ(show(rig, 0, 5), {kHalf, missing, missing, kHalf, missing});
    EXPECT_EQ(news(rig), {"layer-lost mask 1", "layer-restored mask 3", "layer-lost mask 4"});
    EXPECT_EQ(missed(rig, "mask"), 3);
    rig.messages().expect_warning("the required pad mask has nothing");
  }
}

TEST(the_limit_counts_from_a_frames_end_or_else_its_start_to_the_40_percent_point) {
  constexpr GstClockTime kPoint = 2 * kFrame + kFrame * 2 / 5;
  for (const auto& [duration, limit, shown] : {std::tuple{kFrame, kPoint - kFrame, 2},
                                               {kFrame, kPoint - kFrame + 1, 3},
                                               {kNone, kPoint - 1, 2},
                                               {kNone, kPoint, 3}}) {
    for (const bool is_still : {true, false}) {
      Rig rig("cudaalphacomp");
      rig.set_pad("layer_0", text("max-last-buffer-repeat=", limit));
      rig.push(grey(1), 0, duration, "layer_0");
      is_still ? rig.end("layer_0") : void(rig.push(grey(2), GST_SECOND, kFrame, "layer_0"));
      EXPECT_EQ(std::ranges::count(show(rig, 0, 5), 1), shown);
      EXPECT_EQ(rig.messages().warnings, {});
    }
  }
}

TEST(without_sync_the_limit_counts_from_the_arrival) {
  Rig rig("cudaalphacomp");
  rig.set_pad("layer_0", text("sync=false max-last-buffer-repeat=", kFrame));
  EXPECT_EQ(show(rig, 0, 2), {200, 200});
  rig.push(grey(1), 0, 3600 * GST_SECOND, "layer_0");
  EXPECT_EQ(show(rig, 2, 3), {1, 1, 200});
  rig.push(grey(2), 0, kNone, "layer_0");
  EXPECT_EQ(show(rig, 5, 3), {2, 2, 200});
  EXPECT_EQ(news(rig),
            {"layer-lost layer_0 4", "layer-restored layer_0 5", "layer-lost layer_0 7"});
  EXPECT_EQ(missed(rig, "layer_0"), 4);
}

TEST(a_black_frame_is_opaque_and_tells_nothing_of_the_picture) {
  for (const auto& [format, black] : {std::pair{"BGRA", Values{0, 0, 0, 255}},
                                      {"NV12", {16, 128, 128}},
                                      {"A444_10LE", {64, 512, 512, 1023}},
                                      {"Y41B", {16, 128, 128}}}) {
    for (const auto& [element, pad] :
         {std::pair{"cudamulscale gain=3", "mask"}, {"cudaalphacomp", "layer_0"}}) {
      const Picture main = Picture(format, 37, 6).fill({200, 9, 30, 77});
      Rig rig(element);
      rig.set_pad(pad, "sync=false required=true on-missing=black");
      for (const bool writable : {true, false}) {
        const Picture result = rig.run(
            main, fits_cuda_memory(main) && writable ? Where::kCuda : Where::kSystem, writable);
        for (int i = 0; i < 37 * 6; ++i) EXPECT_EQ(result.pixel(i % 37, i / 37), black);
      }
    }
  }
}

TEST(a_forgotten_mask_is_an_error_with_require_mask) {
  Rig rig("cudamulscale require-mask=true");
  rig.expect_refusal(rig.push(grey(200), 0, kFrame),
                     "require-mask is set, and there is no mask pad");
}

TEST(no_frame_is_bare_while_a_required_mask_is_swapped) {
  for (const auto& [how, missing] : {std::pair{"drop", kDropped}, {"black", 0}}) {
    Rig rig("cudamulscale require-mask=true");
    rig.still("mask", grey(128), text("on-missing=", how));
    EXPECT_EQ(show(rig, 0), kHalf);
    rig.release("mask");
    EXPECT_EQ(show(rig, 1, 2), {missing, missing});
    rig.set_pad("mask", "sync=false required=false on-missing=drop");
    EXPECT_EQ(show(rig, 3), kDropped);
    rig.still("mask", grey(64));
    EXPECT_EQ(show(rig, 4), 50);
    EXPECT_EQ(news(rig), {"layer-lost mask 1", "layer-restored mask 4"});
  }
}

TEST(a_bad_picture_only_hides_an_optional_layer_of_a_live_stream) {
  const std::vector<std::pair<const char*, std::function<void(Rig&, int)>>> faults{
      {"limit is 16384",
       [](Rig& rig, int n) { rig.push(grey(1, 17000, 1), n * kFrame, kFrame, "layer_0"); }},
      {"too short",
       [](Rig& rig, int n) {
         rig.push(timed(BufferRef(gst_buffer_new()), n * kFrame, kFrame), "layer_0");
       }},
      {"would be scaled",
       [](Rig& rig, int n) { rig.push(grey(1, 9000, 1), n * kFrame, kFrame, "layer_0"); }}};
  for (const auto& [cause, send] : faults) {
    const Note note(cause);
    Rig rig("cudaalphacomp");
    gst_harness_set_live(rig.pad(), TRUE);
    rig.set_pad("layer_0", "height=2");
    rig.push(grey(1), 0, kFrame, "layer_0");
    for (const int n : {1, 2}) send(rig, n);
    rig.push(grey(2), 3 * kFrame, kFrame, "layer_0");
    EXPECT_EQ(show(rig, 0, 4), {1, 200, 200, 2});
    rig.messages().expect_warning(cause);
    EXPECT_EQ(rig.messages().errors, {});
  }
}

TEST(a_layer_whose_file_has_no_picture_is_an_error_unless_the_stream_is_live) {
  for (const char* schedule : {"", "layer_0::start-time=9000000000"}) {
    const std::string nothing = "videotestsrc num-buffers=0";
    Pipeline file(comp("countersrc frames=3", nothing, schedule));
    file.play().wait_for().expect_error("pad layer_0 ended without a frame");
    Pipeline camera(comp("countersrc frames=20 fps=100 live=1", nothing, schedule));
    EXPECT_EQ(camera.play().values().size(), 20);
    camera.messages().expect_warning("pad layer_0 ended without a frame");
  }
}

TEST(a_camera_that_is_dead_from_the_start_is_lost_after_a_second) {
  Rig rig("cudaalphacomp");
  gst_harness_set_live(rig.pad(), TRUE);
  gst_harness_set_live(rig.pad("layer_0"), TRUE);
  show(rig, 0, 27);
  rig.push(grey(1), 27 * kFrame, kFrame, "layer_0");
  EXPECT_EQ(show(rig, 27), 1);
  EXPECT_EQ(news(rig), {"layer-lost layer_0 25", "layer-restored layer_0 27"});
}

TEST(on_a_live_stream_a_required_pad_that_has_ended_is_an_error_unless_black) {
  for (const char* ending : {"repeat-after-eos=false", "max-last-buffer-repeat=0"}) {
    for (const bool black : {false, true}) {
      Rig rig("cudamulscale");
      gst_harness_set_live(rig.pad(), TRUE);
      rig.set_pad("mask", text(ending, black ? " on-missing=black" : ""));
      rig.push(grey(128), kFrame, kFrame, "mask");
      rig.end("mask");
      EXPECT_EQ(show(rig, 0, 2), {black ? 0 : kDropped, kHalf});
      if (black) {
        EXPECT_EQ(show(rig, 2), 0);
      } else {
        rig.expect_refusal(rig.push(grey(200), 2 * kFrame, kFrame), "required pad mask has ended");
      }
      EXPECT_EQ(news(rig), {"layer-lost mask 2"});
    }
  }
}

}  // namespace
}  // namespace test
