#include <atomic>

#include "elements/grey_frames.h"

namespace test {
namespace {

constexpr int kFlush = GST_SEEK_FLAG_FLUSH;

/// The main stream is 4 s at 25 frames a second.
std::string on_clip(const std::string& layer, const std::string& main = "") {
  return text("countersrc frames=100 ", main,
              " ! cudaalphacomp name=c ! appsink name=out sync=false max-buffers=1 ", layer,
              " ! c.layer_0");
}

TEST(a_layer_follows_flushing_seeks_at_any_rate) {
  Pipeline pipeline(on_clip("countersrc fps=50"));
  pipeline.pause().seek(2);
  EXPECT_EQ(pipeline.play().values(3), {100, 102, 104});
  pipeline.seek(0.4, kFlush, 2);
  EXPECT_EQ(pipeline.values(3), {20, 22, 24});
  pipeline.seek(0, kFlush, -1, 1);
  EXPECT_EQ(pipeline.values(), counting(49, 25, -2));
  pipeline.seek(3.92);
  EXPECT_EQ(pipeline.values(), {196, 198});
}

TEST(a_layer_lands_where_a_key_unit_seek_takes_the_main_stream) {
  Pipeline pipeline(on_clip("countersrc key-interval=7", "key-interval=12"));
  pipeline.pause().seek(1.2, kFlush | GST_SEEK_FLAG_KEY_UNIT);
  EXPECT_EQ(pipeline.play().values(3), {24, 25, 26});
}

TEST(a_loop_of_segment_seeks_has_no_stale_frame) {
  const std::string shared =
      "countersrc ! tee name=t ! queue ! cudaalphacomp name=c ! appsink name=out sync=false t. ! "
      "queue ! c.layer_0";
  for (const std::string& description : {on_clip("countersrc"), shared}) {
    Pipeline pipeline(description);
    pipeline.pause().seek(0.4, kFlush | GST_SEEK_FLAG_SEGMENT, 1, 0.6);
    pipeline.play();
    for (int loop = 0; loop < 5; ++loop) {
      EXPECT_EQ(pipeline.values(5), counting(10, 5));
      pipeline.wait_for(GST_MESSAGE_SEGMENT_DONE);
      pipeline.seek(0.4, GST_SEEK_FLAG_SEGMENT, 1, 0.6);
    }
  }
}

TEST(a_still_survives_seeks) {
  Pipeline pipeline(on_clip(
      "videotestsrc num-buffers=1 pattern=white ! video/x-raw,format=RGB ! pngenc ! decodebin"));
  for (const double position : {2.0, 0.0, 3.0}) {
    pipeline.pause().seek(position);
    EXPECT_EQ(pipeline.play().values(2), {255, 255});
  }
}

TEST(a_still_that_starts_later_keeps_its_place) {
  Pipeline pipeline(on_clip("appsrc name=layer format=time"));
  pipeline.push("layer", Picture("GRAY8", 2, 2).fill({200}), 2 * GST_SECOND);
  gst_app_src_end_of_stream(GST_APP_SRC(pipeline["layer"]));
  EXPECT_EQ(pipeline.play().values(52).back(), 200);
  pipeline.seek(3);
  EXPECT_EQ(pipeline.values(1), {200});
  pipeline.seek(1.92);
  EXPECT_EQ(pipeline.values(3), {48, 49, 200});
}

TEST(a_clip_sought_past_its_end_holds_its_last_frame_and_is_no_still) {
  Pipeline pipeline(on_clip("countersrc frames=10"));
  EXPECT_EQ(pipeline.play().values(2), {0, 1});
  pipeline.seek(3);
  EXPECT_EQ(pipeline.values(2), {9, 9});
  pipeline.seek(0.2);
  EXPECT_EQ(pipeline.values(2), {5, 6});
}

TEST(a_pad_offset_holds_after_a_seek) {
  Pipeline pipeline(on_clip("countersrc fps=50"));
  gst_pad_set_offset(ObjectRef<GstPad>(gst_element_get_static_pad(pipeline["c"], "layer_0")).get(),
                     GST_SECOND);
  pipeline.pause().seek(2);
  EXPECT_EQ(pipeline.play().values(2), {50, 52});
  pipeline.seek(0.92);
  EXPECT_EQ(pipeline.values(4), {23, 24, 0, 2});
}

TEST(a_layer_that_cannot_seek_carries_on) {
  Pipeline pipeline(on_clip("countersrc seekable=0"));
  EXPECT_EQ(pipeline.play().values(50).back(), 49);
  pipeline.seek(0);
  const Values values = pipeline.values(4);
  EXPECT(values[0] >= 49 && values[0] < 56, values);
  EXPECT_EQ(values, counting(values[0], 4));
}

TEST(a_live_layer_goes_on_showing_after_a_seek) {
  Pipeline pipeline(on_clip("appsrc name=layer is-live=true format=time"));
  const auto shows = [&](int value) { return std::ranges::count(pipeline.values(10), value) > 0; };
  pipeline.play().push("layer", Picture("GRAY8", 2, 2).fill({200}), 0);
  EXPECT(shows(200));
  pipeline.values(15);
  pipeline.seek(0);
  EXPECT_EQ(pipeline.values(1), {200});
  // Stamped on the old running time, as by a source that counts its frames.
  pipeline.push("layer", Picture("GRAY8", 2, 2).fill({201}), GST_SECOND);
  EXPECT(shows(201));
}

TEST(one_clip_on_two_pads_loops_in_step_on_both) {
  for (const char* queue : {"", "queue !", "queue max-size-buffers=0 max-size-time=0 !"}) {
    Pipeline pipeline(
        text("countersrc frames=100 ! cudaalphacomp name=c layer_1::operator=plus ! appsink "
             "name=out sync=false "
             "countersrc frames=100 ! tee name=t t. ! ",
             queue, " c.layer_0 t. ! ", queue, " c.layer_1"));
    pipeline.pause().seek(1, kFlush | GST_SEEK_FLAG_SEGMENT, 1, 3);
    pipeline.play();
    for (int loop = 0; loop < 4; ++loop) {
      EXPECT_EQ(pipeline.values(50), counting(50, 50, 2));
      pipeline.wait_for(GST_MESSAGE_SEGMENT_DONE);
      pipeline.seek(1, GST_SEEK_FLAG_SEGMENT, 1, 3);
    }
  }
}

TEST(a_seek_after_the_end_may_reach_the_layer_first_by_another_sink) {
  Pipeline pipeline(on_clip(
      "countersrc frames=100 ! tee name=t ! queue ! appsink name=other sync=false t. ! queue"));
  EXPECT_EQ(pipeline.play().values().size(), 100);
  EXPECT_EQ(pipeline.values(SIZE_MAX, "other").size(), 100);
  GstEvent* seek = gst_event_new_seek(1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET,
                                      GST_SECOND, GST_SEEK_TYPE_NONE, 0);
  EXPECT(gst_element_send_event(pipeline["other"], gst_event_ref(seek)));
  g_usleep(100'000);
  EXPECT(gst_element_send_event(pipeline["out"], seek));
  EXPECT_EQ(pipeline.values(), counting(25, 75));
}

TEST(a_layer_that_cannot_seek_outlives_the_main_streams_end) {
  Pipeline pipeline(on_clip("countersrc seekable=0"));
  EXPECT_EQ(pipeline.play().values().size(), 100);
  g_usleep(200'000);
  pipeline.seek(0);
  const Values values = pipeline.values(20);
  EXPECT(values.at(0) >= 99, values);
  EXPECT_EQ(values, counting(values[0], 20));
}

TEST(in_reverse_a_shorter_clip_holds_its_last_frame_until_the_main_stream_reaches_it) {
  for (const auto& [properties, held] : {std::pair{"", true},
                                         {"layer_0::repeat-after-eos=false", false},
                                         {"layer_0::max-last-buffer-repeat=0", false}}) {
    // The main stream is 50 fps, so its own frames have twice the numbers.
    Pipeline pipeline(comp("countersrc fps=50", "countersrc frames=50", properties));
    pipeline.pause().seek(0, kFlush, -1, 3);
    Values wanted;
    for (int n = 149; n >= 0; --n) wanted.push_back(n < 100 ? n / 2 : held ? 49 : n);
    EXPECT_EQ(pipeline.play().values(), wanted);
    pipeline.seek(2.5, kFlush, -1, 2.56);
    EXPECT_EQ(pipeline.values(), held ? Values(3, 49) : counting(127, 3, -1));
  }
}

TEST(a_pad_offset_holds_at_any_rate) {
  Pipeline pipeline(comp("countersrc frames=100", "countersrc", "layer_0::offset=1000000000"));
  pipeline.pause().seek(2, kFlush, 2, 2.12);
  EXPECT_EQ(pipeline.play().values(), {25, 26, 27});
  pipeline.seek(0.92, kFlush, -1, 1.08);
  EXPECT_EQ(pipeline.values(), {1, 0, 24, 23});
}

TEST(a_mask_that_ended_before_the_position_sought_is_not_fresh) {
  Pipeline pipeline(comp("countersrc frames=100", "countersrc frames=10",
                         "layer_0::max-last-buffer-repeat=1000000000"));
  pipeline.pause().seek(1.32, kFlush, 1, 1.48);
  EXPECT_EQ(pipeline.play().values(), {9, 9, 35, 36});
}

TEST(a_layer_behind_a_closed_valve_follows_a_seek_all_the_same) {
  Pipeline pipeline(
      on_clip("countersrc fps=50 ! valve name=v drop=true drop-mode=transform-to-gap"));
  EXPECT_EQ(pipeline.play().values(50).back(), 49);
  // No flush comes, so until this segment does, the pad holds what was sent before the seek.
  pipeline.watch("v", "src", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, nullptr,
                 [](GstPad*, GstPadProbeInfo* info, void*) {
                   if (GST_EVENT_TYPE(info->data) == GST_EVENT_SEGMENT) g_usleep(50'000);
                   return GST_PAD_PROBE_OK;
                 });
  pipeline.seek(0.4);
  EXPECT_EQ(pipeline.values(3), {10, 11, 12});
  set_properties(pipeline["v"], "drop=false");
  EXPECT_EQ(pipeline.values(20).back(), 64);
}

TEST(a_seek_that_reaches_the_source_by_another_way_is_followed) {
  Pipeline pipeline(comp("countersrc name=main frames=100", "countersrc fps=50"));
  pipeline.pause();
  EXPECT(gst_element_seek(pipeline["main"], 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                          GST_SEEK_TYPE_SET, 2 * GST_SECOND, GST_SEEK_TYPE_NONE, 0));
  EXPECT_EQ(pipeline.play().values(3), {100, 102, 104});
}

/// Frame n is n, and so is its mask.
std::string masked(const std::string& mask, const std::string& properties = "") {
  return text("countersrc frames=100 ! cudamulscale name=m ", properties,
              " ! appsink name=out sync=false max-buffers=1 ", mask, " ! m.mask");
}

void expect_own_masks(const std::vector<Pipeline::Frame>& frames) {
  EXPECT(!frames.empty());
  for (const Pipeline::Frame& frame : frames) {
    const auto n = static_cast<int>(frame.timestamp / kFrame);
    EXPECT_EQ(frame.value, (n * n + 127) / 255);
  }
}

TEST(a_mask_that_cannot_follow_a_seek_has_nothing) {
  Pipeline pipeline(masked("countersrc seekable=0"));
  expect_own_masks(pipeline.play().frames(30));
  pipeline.seek(2);
  pipeline.wait_for(GST_MESSAGE_ERROR).expect_error("could not follow a seek");
}

TEST(a_mask_follows_a_seek_that_changes_only_the_rate) {
  Pipeline pipeline(masked("countersrc frames=100"));
  pipeline.play().frames(50);
  EXPECT(gst_element_seek(pipeline.get(), 2, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                          GST_SEEK_TYPE_NONE, 0, GST_SEEK_TYPE_NONE, 0));
  expect_own_masks(pipeline.frames());
  EXPECT_EQ(pipeline.messages().errors, {});
}

TEST(a_source_with_other_readers_is_not_sought_while_the_pipeline_is_busy) {
  Pipeline pipeline(
      masked("countersrc name=shared ! tee name=t ! queue ! fakesink async=false t. ! queue",
             "mask::on-missing=black"));
  pipeline.play().frames(1);
  std::atomic<int> seeks = 0;
  pipeline.watch("shared", "src", GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, &seeks,
                 [](GstPad*, GstPadProbeInfo* info, void* count) {
                   if (GST_EVENT_TYPE(info->data) == GST_EVENT_SEEK)
                     ++*static_cast<std::atomic<int>*>(count);
                   return GST_PAD_PROBE_OK;
                 });
  GST_STATE_LOCK(pipeline.get());
  EXPECT(gst_element_seek_simple(pipeline["out"], GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                 2 * GST_SECOND));
  wait_until([&] { return !pipeline.messages().warnings.empty(); },
             "no frame goes without its mask");
  EXPECT_EQ(seeks.load(), 0);
  GST_STATE_UNLOCK(pipeline.get());
  EXPECT_EQ(pipeline.values(1), {0});
  pipeline.frames(3);
  expect_own_masks(pipeline.frames(5));
}

TEST(a_shared_source_is_sought_once) {
  Pipeline pipeline(
      "countersrc frames=100 ! tee name=t ! queue ! cudaalphacomp name=c operator=plus ! appsink "
      "name=out sync=false max-buffers=1 t. ! queue ! c.layer_0");
  for (const int second : {2, 0, 3, 1}) {
    pipeline.pause().seek(second);
    EXPECT_EQ(pipeline.play().values(3), counting(50 * second, 3, 2));
  }
}

}  // namespace
}  // namespace test
