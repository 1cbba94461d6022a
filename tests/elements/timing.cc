// Which layer frame meets which main frame. An opaque layer of countersrc shows its number.
#include <gst/controller/controller.h>
#include <sys/resource.h>

#include "elements/grey_frames.h"

namespace test {
namespace {

TEST(the_main_stream_ends_an_endless_layer) {
  Pipeline pipeline(comp("countersrc frames=10", "countersrc"));
  EXPECT_EQ(pipeline.play().values(), counting(0, 10));
  EXPECT(pipeline.wait_for().ended);
}

TEST(a_still_is_on_every_frame_from_the_first) {
  Pipeline pipeline(comp("videotestsrc num-buffers=10 ! video/x-raw,format=GRAY8",
                         "countersrc frames=1 delay=200"));
  EXPECT_EQ(pipeline.play().values(), Values(10, 0));
}

TEST(the_main_stream_keeps_its_rate) {
  for (const auto& [main, layer, wanted] : {std::tuple{50, 25, Values{0, 0, 1, 1, 2}},
                                            {25, 50, {0, 2, 4, 6, 8}},
                                            {30, 60, {0, 2, 4, 6, 8}}}) {
    Pipeline pipeline(comp(text("countersrc frames=5 fps=", main), text("countersrc fps=", layer)));
    const auto frames = pipeline.play().frames();
    EXPECT_EQ(frames.size(), 5);
    for (int i = 0; i < 5; ++i) {
      EXPECT_EQ(frames[i].value, wanted[i]);
      EXPECT_EQ(frames[i].timestamp, gst_util_uint64_scale_ceil(i, GST_SECOND, main));
    }
  }
}

TEST(a_live_layer_that_falls_silent_stays) {
  Pipeline pipeline(comp("countersrc live=1 frames=30 fps=60",
                         "appsrc name=layer is-live=true format=time", "latency=10000000"));
  EXPECT_EQ(pipeline.play().values(3), counting(0, 3));
  const cudaops::QueryRef query(gst_query_new_latency());
  GstClockTime latency = 0;
  EXPECT(gst_element_query(pipeline["c"], query.get()));
  gst_query_parse_latency(query.get(), nullptr, &latency, nullptr);
  EXPECT_EQ(latency, 10 * GST_MSECOND);

  pipeline.push("layer", grey(200), 0);
  const Values values = pipeline.values();
  EXPECT_EQ(values.size(), 27);
  const auto first = std::ranges::find(values, 200);
  EXPECT(first != values.end() &&
             std::all_of(first, values.end(), [](int value) { return value == 200; }),
         values);
}

TEST(a_layer_that_never_sends_does_not_stall_a_live_stream) {
  for (const char* live : {"true", "false"}) {
    Pipeline pipeline(
        comp("countersrc live=1 frames=30 fps=200", text("appsrc format=time is-live=", live)));
    EXPECT_EQ(pipeline.play().values(), counting(0, 30));
  }
}

TEST(a_live_stream_loses_nothing_over_a_pause) {
  Pipeline pipeline(comp("countersrc live=1 frames=20 fps=50", "countersrc fps=50"));
  // A live source may itself drop the frame that it was waiting to send.
  std::vector<GstClockTime> received;
  const auto record = [](GstPad*, GstPadProbeInfo* info, void* times) {
    static_cast<decltype(&received)>(times)->push_back(GST_BUFFER_PTS(info->data));
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(GST_PAD(pipeline["c"]->sinkpads->data), GST_PAD_PROBE_TYPE_BUFFER, record,
                    &received, nullptr);
  auto frames = pipeline.play().frames(10);
  pipeline.pause();
  g_usleep(G_USEC_PER_SEC);
  for (const auto& frame : pipeline.play().frames()) frames.push_back(frame);
  EXPECT(frames.size() == received.size() && frames.size() > 10);
  for (std::size_t i = 0; i < frames.size(); ++i) EXPECT_EQ(frames[i].timestamp, received[i]);
}

TEST(a_silent_live_layer_does_not_stall_a_file) {
  Pipeline pipeline(comp("countersrc frames=5", "appsrc format=time is-live=true"));
  EXPECT_EQ(pipeline.play().values(), counting(0, 5));
}

TEST(latency_gives_a_late_layer_its_chance) {
  Pipeline pipeline(
      comp("countersrc live=1 frames=3", "countersrc frames=1 delay=200", "latency=5000000000"));
  EXPECT_EQ(pipeline.play().values(), {0, 0, 0});
}

TEST(no_frame_leaves_before_a_late_mask) {
  Pipeline pipeline(
      "videotestsrc num-buffers=10 pattern=white ! video/x-raw,format=RGB ! cudamulscale name=m ! "
      "appsink name=out sync=false "
      "countersrc frames=1 delay=1000 ! m.mask");
  EXPECT_EQ(pipeline.play().values(), Values(10, 0));
}

TEST(a_live_stream_drops_frames_until_its_mask_comes) {
  Pipeline pipeline(
      "videotestsrc is-live=true pattern=white ! video/x-raw,format=RGB ! cudamulscale name=m ! "
      "appsink name=out sync=false "
      "countersrc frames=1 delay=300 ! m.mask");
  EXPECT_EQ(pipeline.play().values(3), Values(3, 0));
  EXPECT_EQ(pipeline.messages().warnings.size(), 1);
}

TEST(a_gap_hides_a_layer_and_a_hole_does_not) {
  Rig rig("cudaalphacomp");
  rig.push(grey(1), 0, kFrame, "layer_0");
  EXPECT_EQ(show(rig, 0), 1);
  gst_harness_push_event(rig.pad("layer_0"), gst_event_new_gap(3 * kFrame, 2 * kFrame));
  EXPECT_EQ(show(rig, 1, 4), {1, 1, 200, 200});
  rig.push(grey(2), 6 * kFrame, kFrame, "layer_0");
  EXPECT_EQ(show(rig, 5, 2), {200, 2});
  BufferRef gap = timed(BufferRef(gst_buffer_new()), 7 * kFrame, kFrame);
  GST_BUFFER_FLAG_SET(gap.get(), GST_BUFFER_FLAG_GAP);
  rig.push(std::move(gap), "layer_0");
  EXPECT_EQ(show(rig, 7), 200);
}

TEST(an_ended_layer_is_held_or_not) {
  for (const auto& [repeat, wanted] :
       {std::pair{true, Values{200, 1, 2, 2}}, {false, {200, 1, 2, 200}}}) {
    Rig rig("cudaalphacomp");
    rig.set_pad("layer_0", text("repeat-after-eos=", repeat));
    for (const int n : {1, 2}) rig.push(grey(n), n * kFrame, kFrame, "layer_0");
    rig.end("layer_0");
    EXPECT_EQ(show(rig, 0, 4), wanted);
  }
}

TEST(a_still_with_no_duration_outlasts_repeat_after_eos) {
  for (const auto& [duration, wanted] :
       {std::pair{GST_CLOCK_TIME_NONE, Values{200, 1, 1}}, {kFrame, {200, 1, 200}}}) {
    Rig rig("cudaalphacomp");
    rig.set_pad("layer_0", "repeat-after-eos=false");
    rig.push(grey(1), kFrame, duration, "layer_0");
    rig.end("layer_0");
    EXPECT_EQ(show(rig, 0, 3), wanted);
  }
}

TEST(without_sync_the_newest_frame_shows_at_once) {
  Rig rig("cudaalphacomp");
  rig.set_pad("layer_0", "sync=false");
  EXPECT_EQ(show(rig, 0), 200);
  for (const int n : counting(1, 40)) rig.push(grey(n), 3600 * GST_SECOND + n, kFrame, "layer_0");
  EXPECT_EQ(show(rig, 1, 2), {40, 40});
}

TEST(missing_and_backward_timestamps_stall_nothing) {
  Rig rig("cudaalphacomp");
  rig.push(grey(1), GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, "layer_0");
  EXPECT_EQ(show(rig, 5), 1);
  rig.push(grey(2), 6 * kFrame, kFrame, "layer_0");
  EXPECT_EQ(rig.push(grey(200), GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE), GST_FLOW_OK);
  EXPECT_EQ(pulled(rig), 2);
  EXPECT_EQ(show(rig, 6), 2);
  EXPECT_EQ(show(rig, 2), 2);
}

TEST(queued_layer_frames_keep_the_caps_that_they_came_with) {
  Rig rig("cudaalphacomp");
  rig.push(grey(1), 0, kFrame, "layer_0");
  rig.push(Picture("GRAY16_BE", 5, 3).fill({2 * 257}), kFrame, kFrame, "layer_0");
  EXPECT_EQ(show(rig, 0, 2), {1, 2});
}

TEST(pads_come_and_go_while_playing) {
  Rig rig("cudaalphacomp");
  EXPECT_EQ(show(rig, 0), 200);
  rig.still("layer_7", grey(7));
  rig.still("layer_3", grey(3));
  EXPECT_EQ(show(rig, 1), 7);
  rig.release("layer_7");
  EXPECT_EQ(show(rig, 2), 3);
  rig.release("layer_3");
  EXPECT_EQ(show(rig, 3), 200);
}

void ramp(void* object, const char* property, double from, double to) {
  const ObjectRef<GstControlSource> source(gst_interpolation_control_source_new());
  g_object_set(source.get(), "mode", GST_INTERPOLATION_MODE_LINEAR, nullptr);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source.get()), 0, from);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source.get()), 4 * kFrame, to);
  gst_object_add_control_binding(
      GST_OBJECT(object),
      gst_direct_control_binding_new_absolute(GST_OBJECT(object), property, source.get()));
}

TEST(a_size_that_is_animated_to_nothing_hides_its_layer) {
  for (const auto& [property, whole] :
       {std::pair{"width", 4}, {"height", 4}, {"relative-width", 1}}) {
    for (const bool grows : {true, false}) {
      Rig rig("cudaalphacomp");
      rig.still("layer_0", grey(0));
      ramp(ObjectRef<GstPad>(gst_element_get_static_pad(rig.element(), "layer_0")).get(), property,
           grows ? 0 : whole, grows ? whole : 0);
      EXPECT_EQ(show(rig, 0, 5), grows ? Values{200, 0, 0, 0, 0} : Values{0, 0, 0, 0, 200});
    }
  }
}

TEST(a_paused_pipeline_sleeps) {
  std::string layers = "countersrc ! tee name=t";
  for (int i = 0; i < 8; ++i) layers += text(" t. ! queue ! c.layer_", i);
  Pipeline pipeline("countersrc ! cudaalphacomp name=c ! fakesink " + layers);
  pipeline.pause();
  const auto wakings = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
  };
  // Once the queues have filled. Eight pads that looked round every 20 ms would make it 80.
  wait_until(
      [&] {
        const long before = wakings();
        g_usleep(200'000);
        return wakings() - before < 20;
      },
      "threads keep waking");
}

TEST(controllers_follow_the_main_frames_stream_time) {
  Rig gain("cudamulscale");
  ramp(gain.element(), "gain", 0, 1);
  EXPECT_EQ(show(gain, 0, 5), {0, 50, 100, 150, 200});

  for (const auto& [property, from, to, wanted] :
       {std::tuple{"alpha", 0, 1, Values{200, 150, 100, 50, 0}},
        {"xpos", -3, 1, {200, 200, 0, 0, 200}}}) {
    Rig rig("cudaalphacomp");
    rig.still("layer_0", grey(0));
    ramp(ObjectRef<GstPad>(gst_element_get_static_pad(rig.element(), "layer_0")).get(), property,
         from, to);
    EXPECT_EQ(show(rig, 0, 5), wanted);
  }
}

}  // namespace
}  // namespace test
