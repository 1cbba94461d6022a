#include "elements/cuda_buffers.h"
#include "elements/memory_matrix.h"
#include "elements/pipeline.h"
#include "fake_cuda/tidy.h"

namespace test {
namespace {

TEST(every_reader_of_every_memory_waits_for_all_the_work) {
  check_every_memory(fake_cuda::pending);
  EXPECT_EQ(fake_cuda::take_misuses(), {});
}

TEST(cudaipcsink_gets_no_frame_that_is_still_being_written) {
  // The real one needs a real driver.
  const GType fakesink = G_OBJECT_TYPE(
      ObjectRef<GstElement>(
          GST_ELEMENT(gst_object_ref_sink(gst_element_factory_make("fakesink", nullptr))))
          .get());
  GTypeQuery sizes;
  g_type_query(fakesink, &sizes);
  gst_element_register(nullptr, "ipcsink", GST_RANK_NONE,
                       g_type_register_static_simple(fakesink, "GstCudaIpcSink", sizes.class_size,
                                                     nullptr, sizes.instance_size, nullptr, {}));
  for (const auto& [sink, is_patient] :
       {std::pair{"fakesink", GST_CHECK_VERSION(1, 24, 0)}, {"ipcsink", false}}) {
    Pipeline pipeline(text("countersrc shape=4 frames=6 ! tee ! cudamulscale gain=2 ! tee ! ", sink,
                           " name=out signal-handoffs=true"));
    int unfinished = 0;
    const auto look = +[](GstElement*, GstBuffer*, GstPad*, int* count) {
      *count += fake_cuda::pending() > 0 ? 1 : 0;
    };
    g_signal_connect(pipeline["out"], "handoff", G_CALLBACK(look), &unfinished);
    EXPECT(pipeline.play().wait_for().ended);
    EXPECT_EQ(unfinished > 0, is_patient);
  }
}

TEST(with_no_pinned_memory_every_element_works_on_ordinary_memory_with_one_warning) {
  const Tidy tidy;
  fake_cuda::set_hook([](const std::string& call) {
    return call == "cuMemAllocHost" ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
  });
  const Picture picture = Picture("RGBA", 600, 600).fill({1, 2, 3, 4});
  for (const char* element : {"cudamulscale gain=2", "cudasumln"}) {
    Rig rig(element);
    for (const bool writable : {true, false, false})
      EXPECT(rig.run(picture, Where::kSystem, writable).bytes() == picture.bytes());
    rig.messages().expect_warning("Out of page-locked host memory");
  }
  fake_cuda::set_hook(nullptr);
}

}  // namespace
}  // namespace test
