// Each of these ends in one error that names its cause, and lets no frame out.
#include <gst/audio/audio.h>

#include "elements/pipeline.h"

namespace test {
namespace {

void expect_frame_refused(const std::string& cause, const std::function<void(BufferRef&)>& spoil) {
  const Picture picture("NV12", 8, 8);
  const auto push_to = [&](Rig& rig, const char* pad) {
    BufferRef buffer = timed(to_buffer(picture), 0);
    spoil(buffer);
    rig.set_caps(caps_of(picture), pad);
    return rig.push(std::move(buffer), pad);
  };
  for (const std::string& element : every_element()) {
    Rig rig(element);
    rig.expect_refusal(push_to(rig, "sink"), cause);
  }
  Rig rig("cudamulscale");
  rig.expect_refusal(push_to(rig, "mask"), "pad mask");
  rig.expect_refusal(rig.push(picture, 0, 0), cause);
}

GstVideoMeta& meta_of(const BufferRef& buffer) { return *gst_buffer_get_video_meta(buffer.get()); }

TEST(short_and_empty_buffers_are_refused) {
  expect_frame_refused("too short, at 95 bytes of 96", [](BufferRef& buffer) {
    buffer.reset(gst_buffer_new_allocate(nullptr, 95, nullptr));
  });
  expect_frame_refused("too short, at 0 bytes",
                       [](BufferRef& buffer) { buffer.reset(gst_buffer_new()); });
  expect_frame_refused("for plane 1",
                       [](BufferRef& buffer) { gst_buffer_set_size(buffer.get(), 95); });
}

TEST(a_meta_that_overruns_its_memory_is_refused) {
  expect_frame_refused("for plane 0",
                       [](BufferRef& buffer) { meta_of(buffer).stride[0] = INT32_MAX; });
  expect_frame_refused("for plane 1",
                       [](BufferRef& buffer) { meta_of(buffer).offset[1] = SIZE_MAX - 3; });
  expect_frame_refused("stride of plane 1 is -8",
                       [](BufferRef& buffer) { meta_of(buffer).stride[1] = -8; });
  expect_frame_refused("stride of plane 0 is 7",
                       [](BufferRef& buffer) { meta_of(buffer).stride[0] = 7; });
  expect_frame_refused("video meta is for 4x8",
                       [](BufferRef& buffer) { meta_of(buffer).width = 4; });
  expect_frame_refused("I420",
                       [](BufferRef& buffer) { meta_of(buffer).format = GST_VIDEO_FORMAT_I420; });
}

TEST(an_empty_gap_buffer_passes) {
  for (const std::string& element : every_element()) {
    Rig rig(element);
    rig.set_caps(caps_of(Picture("NV12", 8, 8)));
    BufferRef gap = timed(BufferRef(gst_buffer_new()), 0);
    GST_BUFFER_FLAG_SET(gap.get(), GST_BUFFER_FLAG_GAP);
    EXPECT_EQ(rig.push(std::move(gap)), GST_FLOW_OK);
    EXPECT(rig.pull() != nullptr && rig.messages().figures.empty());
  }
}

TEST(the_sixty_fifth_layer_and_a_taken_name_are_refused) {
  Rig rig("cudaalphacomp");
  const auto request = [&](const char* name) {
    return ObjectRef<GstPad>(gst_element_request_pad_simple(rig.element(), name));
  };
  for (int i = 0; i < 64; ++i)
    EXPECT_EQ(std::string(GST_PAD_NAME(request("layer_%u").get())), text("layer_", i));
  EXPECT(request("layer_%u") == nullptr);
  EXPECT_EQ(rig.messages().warnings, {"No pad layer_64: the limit is 64 layers."});

  Rig masked("cudamulscale");
  masked.pad("mask");
  EXPECT(gst_element_request_pad(masked.element(),
                                 gst_element_get_pad_template(masked.element(), "mask"), nullptr,
                                 nullptr) == nullptr);
}

TEST(a_mask_that_ends_with_no_frame_is_an_error) {
  Rig rig("cudamulscale");
  rig.end("mask");
  rig.expect_refusal(rig.push(Picture("RGB", 2, 2), 0, 0), "mask ended without a frame");
}

TEST(a_gap_in_a_mask_drops_frames_with_one_warning) {
  Rig rig("cudamulscale");
  rig.set_pad("mask", "on-missing=drop");
  rig.push(Picture("GRAY8", 2, 2), 0, 10, "mask");
  gst_harness_push_event(rig.pad("mask"), gst_event_new_gap(10, 100));
  for (const int time : {0, 10, 20})
    EXPECT_EQ(rig.push(Picture("RGB", 2, 2), time, 10), GST_FLOW_OK);
  EXPECT_EQ(gst_harness_buffers_received(rig.pad()), 1);
  EXPECT_EQ(rig.messages().warnings.size(), 1);
}

TEST(malformed_audio_is_refused) {
  for (const auto& [layout, cause] : {std::pair{"interleaved", "ends within a frame of 4"},
                                      {"non-interleaved", "no GstAudioMeta"}}) {
    Rig rig("cudazerocrossing");
    rig.set_caps(text("audio/x-raw,format=S16LE,rate=8000,channels=2,layout=", layout));
    rig.expect_refusal(rig.push(BufferRef(gst_buffer_new_allocate(nullptr, 6, nullptr))), cause);
  }
}

TEST(an_audio_meta_that_overruns_its_memory_is_refused) {
  const char* caps = "audio/x-raw,format=S16LE,rate=8000,channels=2,layout=non-interleaved";
  GstAudioInfo info;
  gst_audio_info_from_caps(&info, cudaops::CapsRef(gst_caps_from_string(caps)).get());
  for (const auto& [samples, offset] :
       {std::pair<gsize, gsize>{5, 8}, {SIZE_MAX / 2 + 2, 8}, {4, 9}, {4, 16}, {4, SIZE_MAX - 3}}) {
    Rig rig("cudasumln");
    rig.set_caps(caps);
    BufferRef buffer(gst_buffer_new_allocate(nullptr, 16, nullptr));
    GstAudioMeta* meta = gst_buffer_add_audio_meta(buffer.get(), &info, 4, nullptr);
    meta->samples = samples;
    meta->offsets[1] = offset;
    rig.expect_refusal(rig.push(std::move(buffer)), "of 16 bytes is too short");
  }
}

TEST(an_error_is_posted_again_after_a_flush_or_a_restart) {
  Rig rig("cudasumln");
  const auto errors_after_two_bad_frames = [&] {
    rig.set_caps(caps_of(Picture("RGB", 2, 2)));
    for (int i = 0; i < 2; ++i) EXPECT_EQ(rig.push(BufferRef(gst_buffer_new())), GST_FLOW_ERROR);
    return rig.messages().errors.size();
  };
  EXPECT_EQ(errors_after_two_bad_frames(), 1);
  gst_harness_push_event(rig.pad(), gst_event_new_flush_stop(FALSE));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_harness_push_event(rig.pad(), gst_event_new_segment(&segment));
  EXPECT_EQ(errors_after_two_bad_frames(), 2);
  rig.stop();
  EXPECT_EQ(errors_after_two_bad_frames(), 3);
}

TEST(a_gpu_that_is_not_there_is_an_error) {
  for (const std::string& element : every_element()) {
    Rig rig(element + " backend=cuda cuda-device-id=99");
    EXPECT_EQ(gst_element_set_state(rig.element(), GST_STATE_PAUSED), GST_STATE_CHANGE_FAILURE);
    rig.messages().expect_error(gpu_is_usable() ? "no CUDA device 99"
                                                : "backend=cuda needs a GPU, but ");
  }
}

TEST(a_log_that_cannot_be_written_is_named) {
  Rig missing("cudasumln location=/no/such/folder/log.csv");
  EXPECT_EQ(gst_element_set_state(missing.element(), GST_STATE_PAUSED), GST_STATE_CHANGE_FAILURE);
  missing.messages().expect_error("/no/such/folder/log.csv");

  Rig full("cudasumln location=/dev/full");
  full.expect_refusal(full.push(Picture("GRAY8", 2, 2), 0, 0), "\"/dev/full\": No space left");
}

}  // namespace
}  // namespace test
