// Each of these ends in one error that names its cause, and lets no frame out.
#include "elements/pipeline.h"

namespace test {
namespace {

const std::vector<std::string> kElements{"cudamulscale gain=2", "cudaalphacomp", "cudasumln",
                                         "cudazerocrossing"};

void expect_refusal(Rig& rig, GstFlowReturn flow, const std::string& cause) {
  EXPECT(flow == GST_FLOW_ERROR || flow == GST_FLOW_NOT_NEGOTIATED, gst_flow_get_name(flow));
  EXPECT(rig.pull() == nullptr);
  rig.messages().expect_error(cause);
}

void expect_frame_refused(const std::string& cause, const std::function<void(BufferRef&)>& spoil) {
  const Picture picture("NV12", 8, 8);
  const auto push_to = [&](Rig& rig, const char* pad) {
    BufferRef buffer = timed(to_buffer(picture), 0);
    spoil(buffer);
    rig.set_caps(caps_of(picture), pad);
    return rig.push(std::move(buffer), pad);
  };
  for (const std::string& element : kElements) {
    Rig rig(element);
    expect_refusal(rig, push_to(rig, "sink"), cause);
    EXPECT_EQ(rig.messages().errors.size(), 1);
  }
  Rig rig("cudamulscale");
  expect_refusal(rig, push_to(rig, "mask"), "pad mask");
  expect_refusal(rig, rig.push(picture, 0, 0), cause);
  EXPECT_EQ(rig.messages().errors.size(), 1);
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
  for (const std::string& element : kElements) {
    Rig rig(element);
    rig.set_caps(caps_of(Picture("NV12", 8, 8)));
    BufferRef gap = timed(BufferRef(gst_buffer_new()), 0);
    GST_BUFFER_FLAG_SET(gap.get(), GST_BUFFER_FLAG_GAP);
    EXPECT_EQ(rig.push(std::move(gap)), GST_FLOW_OK);
    EXPECT(rig.pull() != nullptr && rig.messages().figures.empty());
  }
}

TEST(limits_are_refused_by_name) {
  const auto refused = [](const std::string& element, const std::string& caps, const char* pad,
                          const char* limit) {
    Rig rig(element);
    rig.set_caps(caps, pad);
    expect_refusal(rig, rig.push(BufferRef(gst_buffer_new()), pad), limit);
  };
  for (const char* size : {"width=16385,height=1", "width=2147483647,height=2147483647"}) {
    const std::string caps = text("video/x-raw,format=RGBA,framerate=1/1,", size);
    for (const std::string& element : kElements) refused(element, caps, "sink", "limit is 16384");
    refused("cudaalphacomp", caps, "layer_0", "limit is 16384");
  }
  refused("cudasumln", "audio/x-raw,format=S16LE,layout=interleaved,rate=8000,channels=65", "sink",
          "limit is 64");

  Rig rig("cudaalphacomp");
  rig.still("layer_0", Picture("RGBA", 1, 3), "width=16384");
  expect_refusal(rig, rig.push(Picture("RGBA", 2, 2), 0, 0), "16384x49152; the limit is 16384");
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
  expect_refusal(rig, rig.push(Picture("RGB", 2, 2), 0, 0), "mask ended without a frame");
}

TEST(a_gap_in_a_mask_drops_frames_with_one_warning) {
  Rig rig("cudamulscale");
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
    expect_refusal(rig, rig.push(BufferRef(gst_buffer_new_allocate(nullptr, 6, nullptr))), cause);
  }
}

TEST(a_gpu_that_is_not_there_is_an_error) {
  for (const std::string& element : kElements) {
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
  expect_refusal(full, full.push(Picture("GRAY8", 2, 2), 0, 0), "\"/dev/full\": No space left");
}

}  // namespace
}  // namespace test
