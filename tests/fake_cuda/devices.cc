// Machines that cannot do the work, and the choice among those that can. Each test has a process
// of its own, and so meets the driver for the first time.
#include "elements/cuda_buffers.h"
#include "elements/pipeline.h"
#include "fake_cuda/tidy.h"

namespace test {
namespace {

Picture shade(int value) { return Picture("RGBx", 8, 8).fill({value, value, value}); }

void expect_no_start(const std::string& properties, const std::string& cause) {
  for (const std::string& element : every_element()) {
    Rig rig(text(element, " ", properties));
    EXPECT_EQ(gst_element_set_state(rig.element(), GST_STATE_PAUSED), GST_STATE_CHANGE_FAILURE);
    rig.messages().expect_error(cause);
    EXPECT_EQ(rig.messages().errors.size(), 1);
  }
}

/// `cuda` is an error that gives the cause, and `auto` works on the CPU.
void expect_unusable(const std::string& cause, bool warns) {
  const Tidy tidy;
  expect_no_start("backend=cuda", "backend=cuda needs a GPU, but " + cause);
  Rig rig("cudamulscale gain=2 backend=auto");
  for (int i = 0; i < 2; ++i) EXPECT_EQ(rig.run(shade(30)).code(0, 7, 7), 60);
  const auto& warnings = rig.messages().warnings;
  EXPECT_EQ(warnings.size(), warns ? 1 : 0);
  EXPECT(!warns || warnings[0].starts_with("Running on the CPU: " + cause), warnings);
}

TEST(a_driver_that_counts_no_gpu) {
  fake_cuda::set_machine({.devices = 0});
  expect_unusable("the NVIDIA driver finds no GPU", false);
}

TEST(a_driver_that_does_not_start_for_want_of_a_gpu) {
  fake_cuda::set_hook([](const std::string& call) {
    EXPECT_EQ(call, "cuInit");
    return CUDA_ERROR_NO_DEVICE;
  });
  expect_unusable("cuInit failed: CUDA_ERROR_NO_DEVICE", false);
}

TEST(a_driver_that_does_not_match_its_kernel_module) {
  fake_cuda::set_hook([](const std::string&) { return CUDA_ERROR_SYSTEM_DRIVER_MISMATCH; });
  expect_unusable("cuInit failed: CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", true);
}

TEST(a_driver_from_before_cuda_12) {
  fake_cuda::set_machine({.driver_version = 11080});
  expect_unusable("the NVIDIA driver is for CUDA 11.8", true);
}

TEST(a_driver_too_old_for_the_builds_code) {
  for (const CUresult result : {CUDA_ERROR_UNSUPPORTED_PTX_VERSION, CUDA_ERROR_INVALID_IMAGE}) {
    fake_cuda::set_machine({.kernel_loading = result});
    expect_unusable("the NVIDIA driver cannot read this build's code", true);
  }
}

TEST(a_card_too_old_for_the_build) {
  fake_cuda::set_machine({.kernel_loading = CUDA_ERROR_NO_BINARY_FOR_GPU});
  expect_unusable("this build has no code for the compute capability of CUDA device 0", true);
}

TEST(a_card_that_only_the_ptx_serves_gets_one_warning_that_names_the_option) {
  const Tidy tidy;
  for (const auto& [capability, warnings] :
       {std::pair{fake_cuda::Machine().capability, 0}, {231, 1}, {231, 0}}) {
    fake_cuda::set_machine({.capability = capability});
    Rig rig("cudamulscale gain=2");
    rig.run(shade(1));
    EXPECT_EQ(rig.messages().warnings.size(), warnings);
    if (warnings > 0) rig.messages().expect_warning("-Dgpu_architectures=231");
  }
}

TEST(a_device_that_does_not_exist_is_an_error_and_makes_no_context) {
  expect_no_start("cuda-device-id=2", "There is no CUDA device 2: cuda-device-id must be below 2.");
  EXPECT_EQ(fake_cuda::counts().contexts_made, 0);
}

TEST(the_cpu_back_end_and_audio_under_auto_leave_the_driver_alone) {
  int calls = 0;
  fake_cuda::set_hook([&](const std::string&) {
    ++calls;
    return CUDA_SUCCESS;
  });
  EXPECT_EQ(Rig("cudamulscale gain=2 backend=cpu").run(shade(30)).code(0, 0, 0), 60);
  Pipeline audio("audiotestsrc num-buffers=2 ! cudasumln name=meter ! fakesink");
  set_properties(audio["meter"], "backend=auto");
  EXPECT_EQ(audio.play().wait_for().figures.size(), 2);
  EXPECT_EQ(calls, 0);
}

TEST(the_device_asked_for_wins_over_the_pipelines_and_may_change_in_ready) {
  const Tidy tidy;
  const CudaBuffers application(0);
  Rig rig("cudamulscale gain=2");
  application.give_context_to(rig.element());
  for (const int device : {1, 0, 1}) {
    gst_element_set_state(rig.element(), GST_STATE_READY);
    set_properties(rig.element(), text("cuda-device-id=", device));
    gst_element_set_state(rig.element(), GST_STATE_PLAYING);
    rig.run(shade(1));
    EXPECT_EQ(fake_cuda::counts().last_launch_device, device);
  }
}

TEST(the_main_streams_context_is_adopted_and_a_masks_is_not) {
  const Tidy tidy;
  CudaBuffers first(0);
  CudaBuffers second(1);
  Rig rig("cudamulscale");
  first.give_context_to(rig.element());
  for (const char* pad : {"sink", "mask"}) rig.set_caps(caps_of(shade(0), Where::kCuda), pad);
  for (int i = 0; i < 8; ++i) {
    const int main_device = i / 2 % 2;
    const int mask_device = i % 2;
    rig.push(timed((mask_device == 0 ? first : second).upload(shade(9)), i, 1), "mask");
    BufferRef main = timed((main_device == 0 ? first : second).upload(shade(9)), i, 1);
    const BufferRef kept = i >= 4 ? cudaops::share(main.get()) : nullptr;
    EXPECT(rig.push(std::move(main)) == GST_FLOW_OK, rig.messages().errors);
    EXPECT_EQ(fake_cuda::counts().last_launch_device, main_device);
    EXPECT(GST_CUDA_MEMORY_CAST(gst_buffer_peek_memory(rig.pull().get(), 0))->context ==
           (main_device == 0 ? first : second).context());
  }
  EXPECT_EQ(fake_cuda::counts().contexts_made, 2);
}

TEST(a_frame_on_another_device_than_the_one_asked_for_goes_by_the_host) {
  const Tidy tidy;
  CudaBuffers other(1);
  Rig rig("cudamulscale gain=2 cuda-device-id=0");
  rig.set_caps(caps_of(shade(0), Where::kCuda));
  for (const bool shared : {false, true}) {
    BufferRef main = other.upload(shade(77));
    const BufferRef kept = shared ? cudaops::share(main.get()) : nullptr;
    EXPECT(rig.push(std::move(main)) == GST_FLOW_OK, rig.messages().errors);
    EXPECT_EQ(fake_cuda::counts().last_launch_device, 0);
    EXPECT_EQ(to_picture(rig.pull().get(), shade(0)).code(0, 7, 7), 77);
  }
}

TEST(a_change_of_context_loses_no_frame_from_a_measurement) {
  const Tidy tidy;
  CudaBuffers first;
  CudaBuffers second;
  Rig rig("cudasumln interval=1000000000");
  rig.set_caps(caps_of(shade(0), Where::kCuda));
  for (int i = 0; i < 5; ++i) rig.push(timed((i < 3 ? first : second).upload(shade(9)), i, 1));
  rig.end();
  double samples = 0;
  for (const Figures& figures : rig.messages().figures) samples += figures["count"];
  EXPECT_EQ(samples, 5 * 64);
}

TEST(out_of_device_memory_is_said_so_and_passes) {
  const Tidy tidy;
  CudaBuffers application;
  for (const Where where : {Where::kSystem, Where::kCuda}) {
    const BufferRef main =
        where == Where::kCuda ? application.upload(shade(9)) : to_buffer(shade(9));
    Rig rig("cudamulscale gain=2");
    for (const bool full : {true, false}) {
      fake_cuda::set_machine({.device_bytes = full ? 0 : SIZE_MAX});
      rig.set_caps(caps_of(shade(9), where));
      EXPECT_EQ(rig.push(cudaops::share(main.get())), full ? GST_FLOW_ERROR : GST_FLOW_OK);
      EXPECT_EQ(rig.pull() == nullptr, full);
      rig.messages().expect_error("Out of device memory");
      EXPECT_EQ(rig.messages().errors.size(), 1);
      rig.stop();
    }
  }
}

}  // namespace
}  // namespace test
