// The main stream passes as it came, and pipelines link as people write them.
#include "elements/grey_frames.h"

namespace test {
namespace {

const std::string kWhitePng =
    "videotestsrc num-buffers=1 pattern=white ! video/x-raw,format=RGB,width=1,height=1 ! pngenc";

TEST(branches_of_a_tee_get_their_own_stills_at_every_size) {
  Pipeline pipeline(
      "appsrc name=in format=time ! tee name=t "
      "t. ! queue ! cudaalphacomp name=a layer_0::alpha=0.5 ! appsink name=out sync=false "
      "t. ! queue ! cudaalphacomp name=b layer_0::alpha=0.5 ! appsink name=other sync=false "
      "countersrc frames=1 ! a.layer_0 " +
      kWhitePng + " ! pngdec ! b.layer_0");
  pipeline.play();
  for (int i = 0; i < 9; ++i)
    pipeline.push("in", i / 3 == 1 ? grey(101, 32, 24) : grey(101, 64, 48), 40 * GST_MSECOND * i);
  gst_app_src_end_of_stream(GST_APP_SRC(pipeline["in"]));
  for (const auto& [sink, wanted] : {std::pair{"out", 50.5}, {"other", 178.0}}) {
    const auto frames = pipeline.frames(SIZE_MAX, sink);
    EXPECT_EQ(frames.size(), 9);
    for (int i = 0; i < 9; ++i) {
      EXPECT_EQ(frames[i].size, i / 3 == 1 ? 32 * 24 : 64 * 48);
      EXPECT_NEAR(frames[i].value, wanted, 0.5);
    }
  }
}

TEST(caps_metas_flags_and_tags_survive) {
  const Picture main(
      "P010_10LE", 8, 8,
      "colorimetry=bt2100-pq,content-light-level=(string)1000:400,"
      "mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:10000000:1");
  Rig rig("cudaalphacomp");
  rig.still("layer_0", Picture("RGBA", 2, 2).fill({1, 2, 3, 255}));
  rig.set_caps(caps_of(main));
  gst_harness_push_event(rig.pad(),
                         gst_event_new_tag(gst_tag_list_new(GST_TAG_TITLE, "kept", nullptr)));
  for (guint8 n = 0; n < 4; ++n) {
    BufferRef input = timed(to_buffer(main), n * GST_SECOND, 7);
    const std::array<guint8, 3> caption{0xFC, n, n};
    gst_buffer_add_video_time_code_meta_full(input.get(), 25, 1, nullptr,
                                             GST_VIDEO_TIME_CODE_FLAGS_NONE, 1, 2, 3, n, 0);
    gst_buffer_add_video_caption_meta(input.get(), GST_VIDEO_CAPTION_TYPE_CEA708_RAW,
                                      caption.data(), 3);
    gst_buffer_add_video_region_of_interest_meta(input.get(), "face", n, 0, 2, 2);
    GST_BUFFER_FLAG_SET(input.get(), GST_BUFFER_FLAG_MARKER);
    const BufferRef kept = n % 2 == 0 ? cudaops::share(input.get()) : nullptr;
    rig.push(std::move(input));

    const BufferRef output = rig.pull();
    EXPECT(GST_BUFFER_PTS(output.get()) == n * GST_SECOND &&
           GST_BUFFER_DURATION(output.get()) == 7);
    EXPECT(GST_BUFFER_FLAG_IS_SET(output.get(), GST_BUFFER_FLAG_MARKER));
    EXPECT_EQ(gst_buffer_get_n_meta(output.get(), GST_VIDEO_META_API_TYPE), 1);
    EXPECT_EQ(gst_buffer_get_n_meta(output.get(), GST_VIDEO_CAPTION_META_API_TYPE), 1);
    EXPECT_EQ(gst_buffer_get_video_time_code_meta(output.get())->tc.frames, n);
    EXPECT(gst_buffer_get_video_caption_meta(output.get())->data[2] == n);
    EXPECT_EQ(gst_buffer_get_video_region_of_interest_meta(output.get())->x, n);
  }
  EXPECT(gst_caps_is_equal(cudaops::CapsRef(gst_pad_get_current_caps(rig.pad()->sinkpad)).get(),
                           cudaops::CapsRef(gst_caps_from_string(caps_of(main).c_str())).get()));
  EXPECT(cudaops::EventRef(gst_pad_get_sticky_event(rig.pad()->sinkpad, GST_EVENT_TAG, 0)) !=
         nullptr);
}

TEST(shared_or_read_only_memory_is_never_written) {
  for (const bool read_only : {false, true}) {
    Rig rig("cudamulscale gain=0");
    rig.set_caps(caps_of(grey(9)));
    const BufferRef original = to_buffer(grey(9));
    BufferRef input = read_only ? to_buffer(grey(9)) : BufferRef(gst_buffer_copy(original.get()));
    if (read_only)
      GST_MINI_OBJECT_FLAG_SET(gst_buffer_peek_memory(input.get(), 0), GST_MEMORY_FLAG_READONLY);
    rig.push(std::move(input));
    const BufferRef output = rig.pull();
    EXPECT(output->pool != nullptr);
    EXPECT_EQ(to_picture(output.get(), grey(9)).code(0, 0, 0), 0);
    EXPECT_EQ(to_picture(original.get(), grey(0)).code(0, 0, 0), 9);
  }
}

TEST(a_layer_off_the_frame_leaves_even_a_shared_buffer_as_it_is) {
  Rig rig("cudaalphacomp");
  rig.still("layer_0", grey(1), "xpos=2 width=16384");
  rig.set_caps(caps_of(grey(9)));
  const BufferRef input = timed(to_buffer(grey(9)), 0);
  rig.push(cudaops::share(input.get()));
  EXPECT(rig.pull().get() == input.get());
}

TEST(a_pad_linked_late_keeps_its_properties_and_shows_on_the_first_frame) {
  Pipeline pipeline(
      "countersrc frames=2 ! cudaalphacomp name=c layer_0::alpha=0.2 ! appsink name=out "
      "sync=false " +
      kWhitePng + " ! identity sleep-time=300000 ! decodebin ! c.layer_0");
  EXPECT_EQ(pipeline.play().values(), {51, 52});
  EXPECT_EQ(pipeline.messages().warnings.size(), 0);
}

TEST(a_main_stream_linked_late_does_not_become_a_layer) {
  Pipeline pipeline(kWhitePng + " ! decodebin ! cudamulscale gain=0.2 ! appsink name=out");
  EXPECT_EQ(pipeline.play().values(), {51});
}

TEST(an_unlinked_layer_is_skipped_and_an_unlinked_mask_is_an_error) {
  Pipeline layer("countersrc frames=3 ! cudaalphacomp name=c ! appsink name=out sync=false");
  Pipeline mask("countersrc frames=3 ! cudamulscale name=c ! appsink name=out sync=false");
  const ObjectRef<GstPad> first(gst_element_request_pad_simple(layer["c"], "layer_%u"));
  const ObjectRef<GstPad> second(gst_element_request_pad_simple(mask["c"], "mask"));
  mask.play();
  EXPECT_EQ(layer.play().values(), {0, 1, 2});
  EXPECT_EQ(layer.messages().warnings,
            {"Pad layer_0 was not linked within 5 s; going on without it."});
  mask.wait_for(GST_MESSAGE_ERROR).expect_error("mask was not linked");
  EXPECT_EQ(mask.values(), {});
}

TEST(a_tee_without_queues_gets_a_warning_and_does_not_hang) {
  for (const char* branches : {"t. ! c.sink t. ! c.layer_0", "t. ! c.layer_0 t. ! c.sink",
                               "t. ! c.sink t. ! queue ! c.layer_0"}) {
    Pipeline pipeline(text(
        "countersrc frames=40 ! tee name=t cudaalphacomp name=c ! appsink name=out sync=false ",
        branches));
    EXPECT_EQ(pipeline.play().values().size(), 40);
    const auto& warnings = pipeline.messages().warnings;
    EXPECT(warnings.size() == 1 && warnings[0].find("queue") != std::string::npos, warnings);
  }
}

TEST(a_pipeline_stops_while_the_main_stream_waits) {
  Pipeline pipeline(
      "countersrc ! cudaalphacomp name=c ! appsink name=out appsrc format=time ! c.layer_0");
  pipeline.play();
  g_usleep(100'000);
  EXPECT_EQ(gst_element_set_state(pipeline.get(), GST_STATE_NULL), GST_STATE_CHANGE_SUCCESS);
  EXPECT_EQ(pipeline.messages().errors, {});
}

TEST(a_pipeline_plays_the_same_a_second_time) {
  Pipeline pipeline(
      "countersrc frames=3 ! cudaalphacomp name=c ! appsink name=out sync=false wait-on-eos=false "
      "countersrc fps=50 ! c.layer_0");
  for (const GstState state : {GST_STATE_READY, GST_STATE_NULL, GST_STATE_NULL}) {
    // appsink remembers the end of its last stream, so it is read once this one has ended too.
    EXPECT(pipeline.play().wait_for().errors.empty());
    EXPECT_EQ(pipeline.values(), {0, 2, 4});
    gst_element_set_state(pipeline.get(), state);
  }
}

TEST(only_a_meter_passes_on_the_offer_of_a_crop_meta) {
  for (const auto& [element, passes] : {std::pair{"cudamulscale", FALSE}, {"cudasumln", TRUE}}) {
    Rig rig(element);
    gst_harness_add_propose_allocation_meta(rig.pad(), GST_VIDEO_CROP_META_API_TYPE, nullptr);
    gst_harness_add_propose_allocation_meta(rig.pad(), GST_VIDEO_META_API_TYPE, nullptr);
    rig.set_caps(caps_of(grey(0)));
    const cudaops::QueryRef query(gst_query_new_allocation(
        cudaops::CapsRef(gst_pad_get_current_caps(rig.pad()->srcpad)).get(), TRUE));
    EXPECT(gst_pad_peer_query(rig.pad()->srcpad, query.get()));
    EXPECT(gst_query_find_allocation_meta(query.get(), GST_VIDEO_META_API_TYPE, nullptr));
    EXPECT_EQ(gst_query_find_allocation_meta(query.get(), GST_VIDEO_CROP_META_API_TYPE, nullptr),
              passes);
  }
}

TEST(auto_takes_the_gpu_for_video_if_there_is_one_and_never_for_audio) {
  const auto active_for = [](const std::string& caps) {
    Rig rig("cudasumln backend=auto");
    rig.set_caps(caps);
    int active = 0;
    g_object_get(rig.element(), "active-backend", &active, nullptr);
    return active;
  };
  constexpr int kCuda = 1;
  constexpr int kCpu = 2;
  EXPECT_EQ(active_for(caps_of(grey(0))), gpu_is_usable() ? kCuda : kCpu);
  EXPECT_EQ(active_for("audio/x-raw,format=S16LE,layout=interleaved,rate=8000,channels=1"), kCpu);
}

}  // namespace
}  // namespace test
