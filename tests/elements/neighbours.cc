// Timing among other people's elements, and with the timestamps that real sources give.
#include <gst/base/gstbasesrc.h>

#include <atomic>
#include <thread>

#include "elements/grey_frames.h"

namespace test {
namespace {

/// Replaces the times of what leaves an element.
void restamp(GstElement* element, std::function<void(GstBuffer*)> change) {
  using Change = decltype(change);
  gst_pad_add_probe(
      GST_PAD(element->srcpads->data), GST_PAD_PROBE_TYPE_BUFFER,
      [](GstPad*, GstPadProbeInfo* info, void* data) {
        (*static_cast<Change*>(data))(GST_PAD_PROBE_INFO_BUFFER(info));
        return GST_PAD_PROBE_OK;
      },
      new Change(std::move(change)), [](void* data) { delete static_cast<Change*>(data); });
}

void strip_times(GstBuffer* buffer) {
  GST_BUFFER_PTS(buffer) = GST_BUFFER_DTS(buffer) = GST_BUFFER_DURATION(buffer) = kNone;
}

const char* const kNoRate = "capssetter caps=video/x-raw,framerate=0/1";

TEST(the_duplicates_of_videorate_are_frames) {
  Pipeline pipeline(
      comp("videotestsrc num-buffers=30 pattern=white ! video/x-raw,format=GRAY8,framerate=30/1",
           "countersrc fps=10 ! videorate ! video/x-raw,framerate=30/1"));
  const Values values = pipeline.play().values();
  EXPECT_EQ(values.size(), 30);
  for (int n = 0; n < 30; ++n) EXPECT_EQ(values[n], (n + 1) / 3);
}

TEST(frames_with_no_timestamps_follow_on_at_their_rate) {
  for (const auto& [main, layer] : {std::pair{true, false}, {false, true}, {true, true}}) {
    Pipeline pipeline(
        comp("countersrc name=main frames=90 fps=30", "countersrc name=layer fps=60"));
    if (main) restamp(pipeline["main"], strip_times);
    if (layer) restamp(pipeline["layer"], strip_times);
    EXPECT_EQ(pipeline.play().values(), counting(0, 90, 2));
    EXPECT_EQ(pipeline.messages().warnings, {});
  }
}

TEST(with_no_frame_rate_either_there_is_one_warning) {
  Pipeline main(comp(text("countersrc name=it frames=20 ! ", kNoRate), "countersrc frames=2"));
  Pipeline layer(comp("countersrc frames=20", text("countersrc name=it frames=9 ! ", kNoRate)));
  for (Pipeline* pipeline : {&main, &layer}) {
    restamp((*pipeline)["it"], strip_times);
    // Slowly enough for the layer's second frame to come.
    restamp((*pipeline)["c"], [](GstBuffer*) { g_usleep(20'000); });
    EXPECT_EQ(pipeline->play().values().size(), 20);
    pipeline->messages().expect_warning("Put a framerate in");
  }
}

TEST(a_layer_whose_timestamps_stop_or_start_again_follows_on) {
  for (const GstClockTime period : {kFrame, 7 * kFrame}) {
    Pipeline pipeline(comp("countersrc frames=40", "countersrc name=layer"));
    restamp(pipeline["layer"], [=](GstBuffer* buffer) { GST_BUFFER_PTS(buffer) %= period; });
    EXPECT_EQ(pipeline.play().values(), counting(0, 40));
  }
  Pipeline pipeline(comp("countersrc frames=40", text("countersrc name=layer ! ", kNoRate)));
  restamp(pipeline["layer"], [](GstBuffer* buffer) {
    GST_BUFFER_PTS(buffer) = 0;
    GST_BUFFER_DURATION(buffer) = kNone;
  });
  EXPECT_EQ(pipeline.play().values().size(), 40);
  pipeline.messages().expect_warning("no timestamps that advance");
}

TEST(a_layer_whose_timestamps_stop_and_that_never_ends_is_held) {
  Rig rig("cudaalphacomp");
  for (const int value : {1, 2}) rig.push(grey(value), 0, kFrame, "layer_0");
  for (int n = 0; n < 30; ++n) EXPECT_EQ(show(rig, n), n == 0 ? 1 : 2);
  rig.messages().expect_warning("Going on as if it had ended");
}

TEST(one_repeated_timestamp_shifts_no_later_frame) {
  Pipeline pipeline(comp("countersrc frames=6", "countersrc name=layer"));
  restamp(pipeline["layer"], [](GstBuffer* buffer) {
    if (GST_BUFFER_PTS(buffer) > 2 * kFrame) GST_BUFFER_PTS(buffer) -= kFrame;
  });
  EXPECT_EQ(pipeline.play().values(), {0, 1, 2, 4, 5, 6});
}

TEST(gaps_on_the_main_stream_move_a_layer_of_the_same_tee_on) {
  Pipeline pipeline(
      "countersrc frames=500 ! tee name=t ! queue ! valve drop=true drop-mode=transform-to-gap "
      "! cudaalphacomp name=c ! fakesink t. ! queue max-size-buffers=2 ! c.layer_0");
  EXPECT(pipeline.play().wait_for().ended);
  EXPECT_EQ(pipeline.messages().warnings, {});
}

TEST(a_layer_does_not_starve_a_main_branch_that_drops_frames_unannounced) {
  Pipeline pipeline(
      "countersrc frames=45 ! tee name=t ! queue name=q ! cudaalphacomp name=c ! appsink name=out "
      "sync=false t. ! queue max-size-buffers=5 ! c.layer_0");
  const auto thin = [](GstPad*, GstPadProbeInfo* info, void*) {
    return GST_BUFFER_PTS(info->data) % (20 * kFrame) == 0 ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
  };
  gst_pad_add_probe(GST_PAD(pipeline["q"]->srcpads->data), GST_PAD_PROBE_TYPE_BUFFER, thin, nullptr,
                    nullptr);
  EXPECT_EQ(pipeline.play().values(), {0, 20, 40});
  pipeline.messages().expect_warning("Skipping frames on pad layer_0");
}

TEST(a_main_branch_does_not_starve_a_layer_that_needs_frames_ahead) {
  Pipeline pipeline(
      "countersrc frames=20 ! tee name=t ! queue max-size-buffers=1 ! cudaalphacomp name=c "
      "layer_0::required=true layer_0::on-missing=drop "
      "! appsink name=out sync=false t. ! queue ! videorate ! video/x-raw,framerate=5/1 ! identity "
      "name=thin ! c.layer_0");
  const auto late = [](GstPad*, GstPadProbeInfo* info, void*) {
    return GST_BUFFER_PTS(info->data) >= 15 * kFrame ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
  };
  gst_pad_add_probe(GST_PAD(pipeline["thin"]->srcpads->data), GST_PAD_PROBE_TYPE_BUFFER, late,
                    nullptr, nullptr);
  EXPECT_EQ(pipeline.play().values(), Values(5, 15));
  EXPECT(pipeline.messages().warnings.at(0).find("holds up their source") != std::string::npos);
}

TEST(one_elements_end_leaves_a_tee_running_for_another_until_both_have_ended) {
  for (const char* queue : {"", "queue !"}) {
    Pipeline pipeline(text(comp("countersrc frames=250",
                                text("countersrc name=layer ! tee name=t ! ", queue, " identity")),
                           " countersrc frames=5 ! cudaalphacomp name=short ! fakesink t. ! ",
                           queue, " short.layer_0"));
    EXPECT_EQ(pipeline.play().values(), counting(0, 250));
    EXPECT(pipeline.wait_for().ended);
    GstPad* source = GST_BASE_SRC_PAD(pipeline["layer"]);
    wait_until([&] { return gst_pad_get_task_state(source) != GST_TASK_STARTED; },
               "the layer goes on for ever");
  }
}

TEST(a_mask_and_a_later_elements_layer_may_share_a_thread) {
  Pipeline pipeline(
      "countersrc frames=30 ! cudamulscale name=m ! cudaalphacomp name=c ! appsink name=out "
      "sync=false "
      "countersrc ! tee name=t t. ! m.mask t. ! c.layer_0");
  EXPECT_EQ(pipeline.play().values(), counting(0, 30));
  EXPECT_EQ(pipeline.messages().warnings, {});
}

TEST(bursts_on_a_mask_do_not_starve_a_later_elements_layer_of_the_same_thread) {
  const std::string bursts = " t. ! videorate ! video/x-raw,framerate=250/1 ! ";
  Pipeline pipeline(
      text("countersrc frames=6 ! cudamulscale name=m ! cudaalphacomp name=c ! appsink name=out "
           "sync=false countersrc ! tee name=t",
           bursts, "m.mask", bursts, "c.layer_0"));
  const Values values = pipeline.play().values();
  EXPECT_EQ(values.size(), 6);
  // The middle of a main frame is halfway between two of the source's.
  for (int n = 0; n < 6; ++n) EXPECT(values[n] == n || values[n] == n + 1, values);
  EXPECT_EQ(pipeline.messages().warnings, {});
}

TEST(a_fast_file_layer_keeps_up_with_a_live_stream) {
  Rig rig("cudaalphacomp");
  gst_harness_set_live(rig.pad(), TRUE);
  rig.set_caps(caps_of(grey(0)), "layer_0");
  GstHarness* layer = rig.pad("layer_0");
  std::atomic<int> sent = 0;
  std::jthread file([&] {
    while (gst_harness_push(
               layer, timed(to_buffer(grey(sent)), sent * kFrame / 4, kFrame / 4).release()) ==
           GST_FLOW_OK)
      ++sent;
  });
  for (int n = 0; n < 25; ++n) {
    // The pace is known from the third frame on.
    wait_until([&] { return sent > (n < 2 ? 1 : 4 * n + 1); }, "the layer is not read ahead");
    const int value = show(rig, n);
    if (n != 1) EXPECT_EQ(value, 4 * n + 1);
  }
  gst_harness_push_event(layer, gst_event_new_flush_start());
}

TEST(a_silent_live_stream_holds_up_neither_a_layers_tee_nor_the_end) {
  for (const int main_frames : {0, 2}) {
    for (const char* live : {"0", "1"}) {
      Pipeline pipeline(
          text("appsrc name=main is-live=true format=time caps=\"", caps_of(grey(1)),
               "\" ! cudaalphacomp name=c ! fakesink async=false countersrc fps=100 live=", live,
               " ! tee name=t ! c.layer_0 t. ! appsink name=out sync=false async=false"));
      pipeline.play();
      for (int n = 0; n < main_frames; ++n) pipeline.push("main", grey(1), n * kFrame, kFrame);
      EXPECT_EQ(pipeline.values(40), counting(0, 40));
      // As gst-launch-1.0 -e does. It returns once each source has let go of its pad.
      gst_element_send_event(pipeline.get(), gst_event_new_eos());
      pipeline.values();
      EXPECT(pipeline.wait_for().ended);
    }
  }
}

TEST(a_pad_holds_no_more_frames_than_it_asks_the_pool_for) {
  for (const bool live : {false, true}) {
    Rig rig("cudaalphacomp");
    GstHarness* layer = rig.pad("layer_0");
    gst_harness_set_live(layer, live);
    rig.set_caps(caps_of(grey(0)), "layer_0");
    const cudaops::QueryRef query(gst_query_new_allocation(
        cudaops::CapsRef(gst_pad_get_current_caps(layer->srcpad)).get(), TRUE));
    EXPECT(gst_pad_peer_query(layer->srcpad, query.get()));
    guint asked = 0;
    gst_query_parse_nth_allocation_pool(query.get(), 0, nullptr, nullptr, &asked, nullptr);
    EXPECT_EQ(asked, live ? 18 : 6);

    // Becoming live later, it has upstream ask again before it holds more.
    gst_pad_check_reconfigure(layer->srcpad);
    gst_harness_set_live(layer, TRUE);
    const cudaops::QueryRef latency(gst_query_new_latency());
    gst_pad_peer_query(rig.pad()->sinkpad, latency.get());
    rig.push(grey(1), 0, kFrame, "layer_0");
    EXPECT_EQ(gst_pad_needs_reconfigure(layer->srcpad) != FALSE, !live);
  }
}

TEST(a_source_that_becomes_live_is_no_longer_waited_for) {
  for (const char* pad : {"sink", "layer_0"}) {
    Rig rig("cudaalphacomp");
    rig.push(grey(1), 0, kFrame, "layer_0");
    EXPECT_EQ(show(rig, 0), 1);
    gst_harness_set_live(rig.pad(pad), TRUE);
    // A pipeline asks this when an element announces a new latency.
    const cudaops::QueryRef query(gst_query_new_latency());
    EXPECT(gst_pad_peer_query(rig.pad()->sinkpad, query.get()));
    gst_harness_set_time(rig.pad(), GST_SECOND);
    EXPECT_EQ(show(rig, 1), 1);
    EXPECT_EQ(rig.messages().warnings, {});
  }
}

}  // namespace
}  // namespace test
