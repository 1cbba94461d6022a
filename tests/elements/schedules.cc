// Start and end times, fades, loops, and ending with the layers.
#include <atomic>

#include "elements/grey_frames.h"

namespace test {
namespace {

/// The main stream is all 200, at 25 frames a second, and has no end. Properties are layer_0's.
std::string scheduled(const std::string& layer, std::initializer_list<const char*> properties,
                      const std::string& element = "") {
  std::string set = element;
  for (const char* property : properties) set += text(" layer_0::", property);
  return text(
      "videotestsrc pattern=solid-color foreground-color=0xffc8c8c8"
      " ! video/x-raw,format=RGB,width=2,height=2,framerate=25/1 ! cudaalphacomp name=c ",
      set, " ! appsink name=out sync=false max-buffers=1 ", layer, " ! c.layer_0");
}

Values cycle(int first, int count, int length) {
  Values values = counting(first, count);
  for (int& value : values) value %= length;
  return values;
}

/// Counts what passes the source pad of the element named "clip".
class Traffic {
 public:
  explicit Traffic(const Pipeline& pipeline) {
    const auto count = [](GstPad*, GstPadProbeInfo* info, void* self) {
      auto& traffic = *static_cast<Traffic*>(self);
      if ((info->type & GST_PAD_PROBE_TYPE_BUFFER) != 0) {
        ++traffic.frames;
      } else if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) == GST_EVENT_SEEK) {
        ++traffic.seeks;
      }
      return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(
        GST_BASE_SRC_PAD(pipeline["clip"]),
        static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_UPSTREAM),
        count, this, nullptr);
  }

  std::atomic<int> frames = 0;
  std::atomic<int> seeks = 0;
};

TEST(a_clip_starts_at_its_time_whatever_its_timestamps_and_after_any_seek) {
  for (const char* offset : {"offset=0", "offset=700000000"}) {
    Pipeline pipeline(scheduled("countersrc frames=150", {"start-time=80000000", offset}));
    EXPECT_EQ(pipeline.play().values(5), {200, 200, 0, 1, 2});
    pipeline.seek(4);
    EXPECT_EQ(pipeline.values(2), {98, 99});
    pipeline.seek(3.92);
    EXPECT_EQ(pipeline.values(2), {96, 97});
    pipeline.seek(0.04);
    EXPECT_EQ(pipeline.values(3), {200, 0, 1});
    pipeline.seek(100);
    EXPECT_EQ(pipeline.values(2), {149, 149});
    pipeline.seek(1, GST_SEEK_FLAG_FLUSH, 0.25);
    EXPECT_EQ(pipeline.values(2), {23, 24});
    pipeline.seek(0, GST_SEEK_FLAG_FLUSH, -1, 0.2);
    const std::vector<Pipeline::Frame> backwards = pipeline.frames();
    EXPECT(backwards.size() >= 5);
    for (const Pipeline::Frame& frame : backwards) {
      const auto n = static_cast<int>(frame.timestamp / kFrame);
      EXPECT_EQ(frame.value, n < 2 ? 200 : n - 2);
    }
    EXPECT_EQ(pipeline.messages().warnings, {});
  }
}

TEST(a_still_fades_in_and_out_and_is_neither_missed_nor_lost) {
  Rig rig("cudaalphacomp");
  rig.set_pad(
      "layer_0",
      "start-time=80000000 fade-in=160000000 end-time=400000000 fade-out=80000000 required=true");
  rig.push(grey(100), 7 * GST_SECOND, kNone, "layer_0");
  rig.end("layer_0");
  EXPECT_EQ(show(rig, 0, 12), {200, 200, 200, 175, 150, 125, 100, 100, 100, 150, 200, 200});
  EXPECT_EQ(show(rig, 4), 150);
  guint64 missed = 1;
  gst_child_proxy_get(GST_CHILD_PROXY(rig.element()), "layer_0::missed", &missed, nullptr);
  EXPECT(missed == 0 && rig.messages().figures.empty() && rig.messages().warnings.empty());
}

TEST(without_a_start_time_a_layer_fades_in_from_when_it_first_shows) {
  Rig rig("cudaalphacomp");
  show(rig, 0, 50);
  rig.still("layer_0", grey(100), "fade-in=80000000");
  EXPECT_EQ(show(rig, 50, 4), {200, 150, 100, 100});
}

TEST(a_still_that_has_faded_in_stays_where_files_are_joined) {
  for (const int first_start : {0, 250}) {
    Rig rig("cudaalphacomp");
    rig.still("layer_0", grey(100), "fade-in=80000000");
    rig.set_caps(caps_of(grey(200)));
    for (const int clip : {0, 1}) {
      GstSegment segment;
      gst_segment_init(&segment, GST_FORMAT_TIME);
      const int first = clip == 0 ? first_start : 0;
      segment.start = segment.time = first * kFrame;
      segment.base = 3 * kFrame * clip;
      gst_harness_push_event(rig.pad(), gst_event_new_segment(&segment));
      EXPECT_EQ(show(rig, first, 3), clip == 0 ? Values{200, 150, 100} : Values(3, 100));
    }
  }
}

TEST(without_an_end_time_a_clip_fades_out_at_its_own_end_and_a_still_gets_a_warning) {
  const std::string black =
      " ! video/x-raw,format=RGB,width=2,height=2,framerate=25/1 ! identity name=clip";
  for (const bool states_duration : {true, false}) {
    for (const char* start : {"start-time=-1", "start-time=0"}) {
      Pipeline pipeline(scheduled("videotestsrc pattern=black num-buffers=12" + black,
                                  {"fade-out=320000000", start}));
      const auto refuse = [](GstPad*, GstPadProbeInfo* info, void*) {
        return GST_QUERY_TYPE(info->data) == GST_QUERY_DURATION ? GST_PAD_PROBE_DROP
                                                                : GST_PAD_PROBE_OK;
      };
      if (!states_duration)
        pipeline.watch("clip", "src", GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, nullptr, refuse);
      EXPECT_EQ(pipeline.play().values(14),
                {0, 0, 0, 0, 0, 25, 50, 75, 100, 125, 150, 175, 200, 200});
      EXPECT_EQ(pipeline.messages().warnings, {});
    }
  }
  Rig rig("cudaalphacomp");
  rig.still("layer_0", grey(100), "fade-out=80000000");
  EXPECT_EQ(show(rig, 0, 3), Values(3, 100));
  rig.messages().expect_warning("layer_0::end-time");
}

TEST(a_live_layer_is_only_hidden_until_its_time) {
  Pipeline pipeline(comp("countersrc frames=12 live=1", "countersrc live=1 fps=50",
                         "layer_0::start-time=200000000 layer_0::loop=true latency=1000000000"));
  const std::vector<Pipeline::Frame> frames = pipeline.play().frames();
  EXPECT_EQ(frames.size(), 12);
  // Live sources each start their clock where they happen to, so the layer is known by its pace.
  for (int n = 0; n < 12; ++n) {
    if (frames[n].timestamp + 2 * kFrame / 5 < 5 * kFrame) EXPECT_EQ(frames[n].value, n);
  }
  EXPECT_EQ(frames[11].value - frames[9].value, 4);
  EXPECT(frames[11].value > 14, frames[11].value);
}

TEST(a_short_clip_is_decoded_once_and_is_in_phase_after_any_seek) {
  for (const char* source : {"seekable=1", "seekable=0"}) {
    Pipeline pipeline(
        scheduled(text("countersrc name=clip frames=7 ", source),
                  {"loop=true", "repeat-after-eos=false", "max-last-buffer-repeat=0"}));
    const Traffic traffic(pipeline);
    pipeline.pause().seek(2);
    EXPECT_EQ(pipeline.play().values(20), cycle(50, 20, 7));
    pipeline.seek(3600);
    EXPECT_EQ(pipeline.values(9), cycle(90000, 9, 7));
    pipeline.seek(0);
    EXPECT_EQ(pipeline.values(9), cycle(0, 9, 7));
    gst_element_set_state(pipeline.get(), GST_STATE_NULL);
    EXPECT(traffic.frames == 7 && traffic.seeks == 0, traffic.frames, " frames, ", traffic.seeks,
           " seeks");
  }
}

TEST(a_loop_counts_from_its_start_time_or_its_offset) {
  for (const char* start : {"start-time=120000000", "offset=120000000"}) {
    Pipeline pipeline(scheduled("countersrc frames=2", {"loop=true", start, "end-time=320000000"}));
    EXPECT_EQ(pipeline.play().values(10), {200, 200, 200, 0, 1, 0, 1, 0, 200, 200});
  }
}

TEST(timestamps_in_whole_milliseconds_do_not_make_a_loop_drift) {
  Rig rig("cudaalphacomp");
  rig.set_pad("layer_0", "loop=true");
  for (int n = 0; n < 14; ++n) {
    rig.push(Picture("GRAY8", 2, 2, "framerate=30/1").fill({n}), (n * 1000 + 15) / 30 * GST_MSECOND,
             33 * GST_MSECOND, "layer_0");
  }
  rig.end("layer_0");
  for (const int n : {0, 13, 14, 108000, 108001, 2592000}) {
    rig.push(grey(200), gst_util_uint64_scale(n, GST_SECOND, 30), GST_SECOND / 30);
    EXPECT_EQ(pulled(rig), n % 14);
  }
}

TEST(a_gap_is_part_of_a_loop_only_between_its_frames) {
  Rig rig("cudaalphacomp");
  rig.set_pad("layer_0", "loop=true");
  const auto gap = [&](int n) {
    gst_harness_push_event(rig.pad("layer_0"), gst_event_new_gap(n * kFrame, kFrame));
  };
  rig.push(grey(0), 0, kFrame, "layer_0");
  gap(1);
  rig.push(grey(2), 2 * kFrame, kFrame, "layer_0");
  gap(5);
  rig.push(grey(3), 3 * kFrame, kFrame + 3 * GST_MSECOND, "layer_0");
  gap(6);
  rig.end("layer_0");
  EXPECT_EQ(show(rig, 0, 6), {0, 200, 2, 3, 0, 200});
  EXPECT_EQ(show(rig, 4000, 3), {0, 200, 2});
  // As when a seek reaches the clip's source by way of its sound.
  gst_harness_push_event(rig.pad("layer_0"), gst_event_new_flush_start());
  gst_harness_push_event(rig.pad("layer_0"), gst_event_new_flush_stop(TRUE));
  EXPECT_EQ(show(rig, 4003, 2), {3, 0});
}

TEST(a_file_that_starts_later_is_still_awaited_before_the_first_frame) {
  Pipeline pipeline(scheduled("countersrc name=clip delay=200", {"start-time=9000000000"}));
  const Traffic traffic(pipeline);
  pipeline.pause();
  EXPECT(traffic.frames > 0);
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
}

/// So that what a seek causes is likely to come before it returns.
void return_late_from_seeks(GstElement* source) {
  const auto return_late = [](GstPad* pad, GstPadProbeInfo* info, void*) {
    GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info);
    if (GST_EVENT_TYPE(event) != GST_EVENT_SEEK) return GST_PAD_PROBE_OK;
    GST_PAD_EVENTFUNC(pad)(pad, GST_OBJECT_PARENT(pad), event);
    g_usleep(100'000);
    return GST_PAD_PROBE_HANDLED;
  };
  gst_pad_add_probe(GST_BASE_SRC_PAD(source), GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, return_late,
                    nullptr, nullptr);
}

TEST(a_clip_behind_a_closed_valve_is_in_step_after_a_seek) {
  for (const bool returns_late : {false, true}) {
    Pipeline pipeline(
        scheduled("countersrc name=clip frames=150 ! valve name=v drop-mode=transform-to-gap",
                  {"start-time=0"}));
    if (returns_late) return_late_from_seeks(pipeline["clip"]);
    EXPECT_EQ(pipeline.play().values(50).back(), 49);
    set_properties(pipeline["v"], "drop=true");
    // No flush comes, so until this segment does, the pad holds what was sent before the seek.
    pipeline.watch("v", "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, nullptr,
                   [](GstPad* pad, GstPadProbeInfo* info, void*) {
                     if (GST_EVENT_TYPE(info->data) != GST_EVENT_SEGMENT) return GST_PAD_PROBE_OK;
                     g_usleep(50'000);
                     g_object_set(GST_PAD_PARENT(pad), "drop", FALSE, nullptr);
                     return GST_PAD_PROBE_OK;
                   });
    pipeline.seek(0.4);
    EXPECT_EQ(pipeline.values(3), {10, 11, 12});
  }
}

TEST(a_clip_that_was_stopped_before_its_first_frame_plays_after_a_seek) {
  for (const char* schedule : {"loop=true", "start-time=0"}) {
    const Note note(schedule);
    Pipeline pipeline(scheduled("countersrc frames=9 name=clip", {schedule}));
    gst_element_set_locked_state(pipeline["clip"], TRUE);
    const ObjectRef<GstPad> main(gst_element_get_static_pad(pipeline["c"], "sink"));
    const gulong cut = gst_pad_add_probe(
        main.get(), GST_PAD_PROBE_TYPE_BUFFER,
        [](GstPad*, GstPadProbeInfo* info, void*) {
          gst_buffer_unref(GST_PAD_PROBE_INFO_BUFFER(info));
          GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_EOS;
          return GST_PAD_PROBE_HANDLED;
        },
        nullptr, nullptr);
    EXPECT_EQ(pipeline.play().values(), {});

    gst_element_set_state(pipeline["clip"], GST_STATE_PLAYING);
    wait_until(
        [&] {
          return cudaops::EventRef(gst_pad_get_sticky_event(GST_BASE_SRC_PAD(pipeline["clip"]),
                                                            GST_EVENT_EOS, 0)) != nullptr;
        },
        "it goes on");
    gst_element_set_locked_state(pipeline["clip"], FALSE);
    gst_pad_remove_probe(main.get(), cut);
    pipeline.seek(0.2);
    EXPECT_EQ(pipeline.values(3), {5, 6, 7});
  }
}

TEST(a_schedule_may_be_set_while_a_clip_plays) {
  Pipeline pipeline(scheduled("countersrc name=clip frames=10", {}));
  const Traffic traffic(pipeline);
  // Frames that are on their way have the old settings.
  const auto follows = [&](const char* setting, const auto& wanted) {
    set_properties(ObjectRef<GstPad>(gst_element_get_static_pad(pipeline["c"], "layer_0")).get(),
                   setting);
    pipeline.frames(3);
    for (const Pipeline::Frame& frame : pipeline.frames(30))
      EXPECT_EQ(frame.value, wanted(static_cast<int>(frame.timestamp / kFrame)));
  };
  EXPECT_EQ(pipeline.play().values(15).back(), 9);
  follows("loop=true", [](int n) { return n % 10; });
  follows("start-time=120000000", [](int n) { return (n - 3) % 10; });
  follows("loop=false", [](int) { return 9; });
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  EXPECT_EQ(traffic.seeks.load(), 1);
}

TEST(a_clip_that_cannot_go_back_says_so) {
  Pipeline pipeline(scheduled("countersrc seekable=0", {"start-time=0"}));
  pipeline.play().seek(4);
  EXPECT_EQ(pipeline.values(2), {100, 101});
  pipeline.seek(0);
  pipeline.values(2);
  pipeline.messages().expect_warning("cannot seek");
}

/// Each tiny frame counts for 16 KiB, so that 32768 fill the loop buffer.
constexpr int kLongClip = 40000;

TEST(a_clip_too_long_to_keep_loops_by_seeking) {
  Pipeline pipeline(scheduled(text("countersrc name=clip frames=", kLongClip), {"loop=true"}));
  const Traffic traffic(pipeline);
  const auto expect_from = [&](int first, int count) {
    pipeline.seek(first / 25.0);
    Values wanted = cycle(first, count, kLongClip);
    for (int& value : wanted) value %= 256;
    EXPECT_EQ(pipeline.values(count), wanted);
  };
  pipeline.pause().play();
  expect_from(3 * kLongClip + 35000, 5);
  expect_from(kLongClip - 5, 80);
  expect_from(2 * kLongClip - 5, 80);
  expect_from(1000, 5);
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  EXPECT(traffic.seeks <= 8, traffic.seeks);
}

TEST(it_loops_even_if_its_end_comes_before_the_seek_to_it_has_returned) {
  Pipeline pipeline(scheduled(text("countersrc name=clip frames=", kLongClip), {"loop=true"}));
  return_late_from_seeks(pipeline["clip"]);
  pipeline.pause().play();
  pipeline.seek((3 * kLongClip + 35000) / 25.0);
  EXPECT_EQ(pipeline.values(5), counting(35000 % 256, 5));
}

TEST(one_that_cannot_seek_either_is_refused) {
  Pipeline pipeline(scheduled(text("countersrc seekable=0 frames=", kLongClip), {"loop=true"}));
  pipeline.play().wait_for(GST_MESSAGE_ERROR).expect_error("512 MiB");
}

TEST(a_loop_on_a_live_stream_goes_round) {
  Pipeline pipeline(comp("countersrc frames=60 fps=100 live=1", "countersrc frames=3 fps=100",
                         "layer_0::loop=true layer_0::required=true"));
  const std::vector<Pipeline::Frame> frames = pipeline.play().frames();
  EXPECT(frames.size() > 10);
  for (const Pipeline::Frame& frame : {frames.back(), frames[frames.size() - 2]})
    EXPECT_EQ(frame.value, (frame.timestamp + 4 * GST_MSECOND) / (10 * GST_MSECOND) % 3);
}

TEST(the_stream_ends_with_its_longest_clip_and_again_after_a_seek) {
  Pipeline pipeline(
      scheduled("countersrc frames=3 ! c.layer_1 countersrc frames=1 ! c.layer_2 countersrc "
                "frames=2 ! c.layer_3 countersrc frames=5",
                {"zorder=9", "start-time=80000000"}, "end-with=layers layer_3::loop=true"));
  EXPECT_EQ(pipeline.play().values(20), {0, 1, 0, 1, 2, 3, 4});
  EXPECT_EQ(pipeline.wait_for().errors, {});
  pipeline.seek(0.2);
  EXPECT_EQ(pipeline.values(20), {3, 4});
}

TEST(an_end_time_ends_an_endless_clip_and_stills_end_nothing) {
  EXPECT_EQ(Pipeline(scheduled("countersrc", {"end-time=120000000"}, "end-with=layers"))
                .play()
                .values(20),
            {0, 1, 2});
  EXPECT_EQ(Pipeline(scheduled("countersrc frames=1", {}, "end-with=layers")).play().values(20),
            Values(20, 0));
}

TEST(it_ends_behind_a_tee_whose_other_branch_goes_on) {
  Pipeline pipeline(
      comp("countersrc frames=200 ! tee name=t ! queue ! appsink name=rest sync=false t. ! queue",
           "countersrc frames=4", "end-with=layers"));
  EXPECT_EQ(pipeline.play().values(), {0, 1, 2, 3});
  EXPECT_EQ(pipeline.values(SIZE_MAX, "rest"), counting(0, 200));
  EXPECT_EQ(pipeline.wait_for().errors, {});
}

}  // namespace
}  // namespace test
