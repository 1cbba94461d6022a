// Contexts, pools, mapping and lifetimes. Kernels do nothing here, so a frame that has been to the
// device and back is as it was.
#include <thread>

#include "elements/cuda_buffers.h"
#include "elements/pipeline.h"
#include "fake_cuda/tidy.h"
#include "support/noise.h"

namespace test {
namespace {

constexpr bool kMemoryHasStream = GST_CHECK_VERSION(1, 24, 0);

TEST(the_elements_of_a_pipeline_share_one_context) {
  const Tidy tidy;
  Pipeline pipeline(all_in_a_row(3) + " countersrc frames=1 ! cudasumln ! fakesink");
  EXPECT_EQ(pipeline.play().frames().size(), 3);
  EXPECT_EQ(fake_cuda::counts().contexts_made, 1);
}

TEST(restarts_use_the_applications_context_and_keep_nothing_else) {
  const Tidy tidy;
  const CudaBuffers application;
  Pipeline pipeline(all_in_a_row(3));
  application.give_context_to(pipeline.get());
  set_properties(pipeline["out"], "drop=true wait-on-eos=false");
  for (const GstState state : {GST_STATE_READY, GST_STATE_NULL, GST_STATE_READY}) {
    EXPECT_EQ(pipeline.play().wait_for().errors, {});
    gst_element_set_state(pipeline.get(), state);
    // In READY the sink keeps the frames that it has queued.
    gst_element_set_state(pipeline["out"], GST_STATE_NULL);
    EXPECT_EQ(fake_cuda::alive(), {"context"});
  }
  EXPECT_EQ(fake_cuda::counts().contexts_made, 1);
}

TEST(the_context_is_offered_on_every_pad) {
  const Tidy tidy;
  const CudaBuffers application;
  Rig rig("cudaalphacomp");
  application.give_context_to(rig.element());
  for (GstPad* neighbour : {rig.pad()->srcpad, rig.pad()->sinkpad, rig.pad("layer_0")->srcpad}) {
    const cudaops::QueryRef query(gst_query_new_context(GST_CUDA_CONTEXT_TYPE));
    EXPECT(gst_pad_peer_query(neighbour, query.get()));
    GstContext* answer = nullptr;
    gst_query_parse_context(query.get(), &answer);
    EXPECT(g_value_get_object(gst_structure_get_value(
               gst_context_get_structure(answer), GST_CUDA_CONTEXT_TYPE)) == application.context());
  }
}

TEST(a_context_given_while_the_element_makes_its_own_is_not_lost) {
  const Tidy tidy;
  const CudaBuffers application;
  Rig rig("cudamulscale gain=2");
  fake_cuda::set_hook([&](const std::string& call) {
    if (call == "cuCtxCreate") std::jthread([&] { application.give_context_to(rig.element()); });
    return CUDA_SUCCESS;
  });
  rig.run(Picture("RGB", 2, 2));
  fake_cuda::set_hook(nullptr);
  EXPECT_EQ(fake_cuda::counts().contexts_made, 2);
}

TEST(any_frame_in_system_memory_comes_back_whole) {
  const Tidy tidy;
  for (int seed = 0; seed < rounds(100); ++seed) {
    Random random(seed);
    const Picture main =
        random_picture(random, random_format(random), random_width(random), random.between(1, 20));
    const Note note(main.caps());
    Rig rig(random.one_in(2) ? "cudamulscale gain=2" : "cudaalphacomp");
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(rig.element()), "operator") != nullptr) {
      rig.still("layer_0", random_picture(random, random_format(random), 9, 7),
                text("xpos=", random.between(0, main.width() - 1), " ypos=",
                     random.between(0, main.height() - 1), " width=", random.between(0, 1) * 20));
    }
    const int launches = fake_cuda::counts().launches;
    EXPECT(rig.run(main, Where::kSystem, random.one_in(2)).bytes() ==
           to_picture(to_buffer(main).get(), main).bytes());
    EXPECT(fake_cuda::counts().launches > launches);
  }
}

TEST(a_frame_larger_than_the_bounce_buffer_comes_back_whole) {
  const Tidy tidy;
  Picture main("RGBA", 2500, 2000);
  for (std::size_t i = 0; i < main.bytes().size(); ++i) main.bytes()[i] = i % 251;
  Rig rig("cudamulscale gain=2 n-threads=3");
  for (const bool writable : {true, false}) {
    EXPECT(rig.run(main, Where::kSystem, writable).bytes() == main.bytes());
  }
}

TEST(a_held_layer_is_uploaded_once_and_only_what_it_covers_crosses_the_bus) {
  const Tidy tidy;
  Rig rig("cudaalphacomp");
  rig.still("layer_0", Picture("RGBA", 640, 480), "xpos=-608 ypos=-472");
  for (int i = 0; i < 3; ++i) rig.run(Picture("RGBA", 640, 480));
  constexpr std::size_t kCovered = 32 * 8 * 4;
  EXPECT_EQ(fake_cuda::counts().bytes_uploaded, (3 + 1) * kCovered);
  EXPECT_EQ(fake_cuda::counts().bytes_downloaded, 3 * kCovered);
}

TEST(once_frames_flow_nothing_is_allocated_and_cuda_memory_stays_on_the_device) {
  const Tidy tidy;
  CudaBuffers application;
  const Picture picture("NV12", 64, 48);
  for (const auto& [element, side] : {std::pair{"cudamulscale", "mask"},
                                      {"cudaalphacomp", "layer_0"},
                                      {"cudasumln domain=linear zone-rows=3", ""},
                                      {"cudazerocrossing", ""}}) {
    for (const Where where : {Where::kSystem, Where::kCuda}) {
      const Note note(text(element, " with ", caps_of(picture, where)));
      const auto make = [&](const Picture& shape) {
        return where == Where::kCuda ? application.allocate(shape) : to_buffer(shape);
      };
      const Picture small("RGBA", 5, 4);
      const BufferRef layer = make(small);
      const BufferRef shared = make(picture);
      BufferRef writable = make(picture);
      Rig rig(element);
      application.give_context_to(rig.element());
      rig.set_caps(caps_of(picture, where));
      if (*side != 0) rig.set_caps(caps_of(small, where), side);
      if (g_str_equal(side, "mask")) rig.set_pad(side, "channel=color");
      fake_cuda::Counts warm;
      for (int i = 0; i < 100; ++i) {
        if (i == 10) warm = fake_cuda::counts();
        if (*side != 0) rig.push(cudaops::share(layer.get()), side);
        rig.push(i % 2 == 0 ? cudaops::share(shared.get()) : std::move(writable));
        BufferRef output = rig.pull();
        if (i % 2 != 0) writable = std::move(output);
      }
      const fake_cuda::Counts now = fake_cuda::counts();
      EXPECT(now.launches >= warm.launches + 90, rig.messages().errors);
      EXPECT_EQ(now.allocations, warm.allocations);
      if (where == Where::kSystem) continue;
      EXPECT_EQ(now.bytes_uploaded + now.bytes_downloaded,
                warm.bytes_uploaded + warm.bytes_downloaded);
    }
  }
}

TEST(an_input_is_held_until_its_kernel_has_run) {
  const Tidy tidy;
  CudaBuffers application;
  const Picture picture("RGBA", 8, 8);
  for (GstEvent* event : {gst_event_new_eos(), gst_event_new_flush_stop(TRUE)}) {
    Rig rig("cudamulscale gain=2");
    rig.set_caps(caps_of(picture, Where::kCuda));
    const BufferRef input = application.allocate(picture);
    rig.push(cudaops::share(input.get()));
    // Before 1.24 nothing downstream would wait, so the element has.
    EXPECT_EQ(fake_cuda::pending() > 0, kMemoryHasStream);
    EXPECT_EQ(gst_buffer_is_writable(input.get()) != 0, !kMemoryHasStream);
    gst_harness_push_event(rig.pad(), event);
    EXPECT(fake_cuda::pending() == 0 && gst_buffer_is_writable(input.get()));
  }
}

TEST(a_drain_on_a_side_pad_gives_back_the_frame_that_a_kernel_reads) {
  const Tidy tidy;
  CudaBuffers application;
  const Picture picture("RGBA", 8, 8);
  Rig rig("cudaalphacomp");
  application.give_context_to(rig.element());
  for (const char* pad : {"sink", "layer_0"}) rig.set_caps(caps_of(picture, Where::kCuda), pad);
  const BufferRef layer = timed(application.allocate(picture), 0, GST_SECOND);
  rig.push(cudaops::share(layer.get()), "layer_0");
  const BufferRef main = timed(application.allocate(picture), 0, 1);
  rig.push(cudaops::share(main.get()));
  EXPECT(!gst_buffer_is_writable(layer.get()));
  gst_pad_peer_query(rig.pad("layer_0")->srcpad, cudaops::QueryRef(gst_query_new_drain()).get());
  EXPECT(gst_buffer_is_writable(layer.get()));
}

TEST(interlaced_cuda_memory_of_486_rows_is_read_and_written_within_its_bounds) {
  const Tidy tidy;
  CudaBuffers application;
  for (const std::string& element : every_element()) {
    const Picture picture("I420", 8, 6, "interlace-mode=interleaved");
    Rig rig(element);
    application.give_context_to(rig.element());
    rig.set_caps(caps_of(picture, Where::kCuda));
    for (const bool is_shared : {false, true}) {
      BufferRef frame = application.allocate(picture);
      const BufferRef kept = is_shared ? cudaops::share(frame.get()) : nullptr;
      EXPECT(rig.push(std::move(frame)) == GST_FLOW_OK, rig.messages().errors);
    }
  }
}

TEST(buffers_outlive_their_element_and_its_context) {
  const Tidy tidy;
  const Picture picture = Picture("RGBA", 8, 8).fill({1, 2, 3, 4});
  std::vector<BufferRef> outputs;
  for (const Where where : {Where::kSystem, Where::kCuda}) {
    const BufferRef input =
        where == Where::kCuda ? CudaBuffers().upload(picture) : to_buffer(picture);
    Rig rig("cudamulscale gain=2");
    rig.set_caps(caps_of(picture, where));
    rig.push(cudaops::share(input.get()));
    outputs.push_back(rig.pull());
  }
  EXPECT_EQ(std::ranges::count(fake_cuda::alive(), "context"), 2);
  EXPECT(to_picture(outputs[0].get(), picture).bytes() == picture.bytes());
  write_into(outputs[1].get(), picture);
}

ObjectRef<GstAllocator> allocator_offered_on(Rig& rig, const char* pad) {
  const std::string caps = caps_of(Picture("RGBA", 8, 8));
  rig.set_caps(caps, pad);
  const cudaops::QueryRef query(
      gst_query_new_allocation(cudaops::CapsRef(gst_caps_from_string(caps.c_str())).get(), TRUE));
  EXPECT(gst_pad_peer_query(rig.pad(pad)->srcpad, query.get()));
  GstAllocator* allocator = nullptr;
  gst_query_parse_nth_allocation_param(query.get(), 0, &allocator, nullptr);
  return ObjectRef<GstAllocator>(allocator);
}

TEST(upstream_is_offered_pinned_memory_and_gets_ordinary_memory_when_that_runs_out) {
  const Tidy tidy;
  for (const char* pad : {"sink", "mask"}) {
    Rig rig("cudamulscale gain=2");
    const ObjectRef<GstAllocator> allocator = allocator_offered_on(rig, pad);
    for (const bool runs_out : {false, true}) {
      fake_cuda::set_hook([=](const std::string& call) {
        return runs_out && call == "cuMemAllocHost" ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
      });
      GstAllocationParams params{.flags = GST_MEMORY_FLAG_ZERO_PADDED, .align = 8191, .padding = 2};
      const BufferRef buffer(gst_buffer_new_allocate(allocator.get(), 100, &params));
      EXPECT(buffer != nullptr);
      EXPECT_EQ(std::ranges::count(fake_cuda::alive(), "pinned memory"), runs_out ? 0 : 1);
      GstMapInfo map;
      EXPECT(gst_buffer_map(buffer.get(), &map, GST_MAP_READ));
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(map.data) % 8192, 0);
      EXPECT(map.size == 100 && map.data[100] == 0 && map.data[101] == 0);
      gst_buffer_unmap(buffer.get(), &map);
    }
    fake_cuda::set_hook(nullptr);
    if (std::string_view(pad) == "mask") rig.still(pad, Picture("RGB", 8, 8));
    rig.run(Picture("RGBA", 8, 8));
    rig.messages().expect_warning("Out of page-locked host memory");
  }
}

}  // namespace
}  // namespace test
