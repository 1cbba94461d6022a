// Input that is valid, or harmless, but at the ends of its types.
#include <gst/audio/audio.h>

#include "elements/grey_frames.h"
#include "elements/scenes.h"

namespace test {
namespace {

Picture square(int value) { return grey(value, 4, 4); }

// Straight colour is then hundreds of times white, and chroma a difference of two such floats.
TEST(premultiplied_light_far_above_its_alpha_over_nearly_clear_yuv_has_a_bound_of_its_own) {
  for (const auto& [format, bound] : {std::pair{"A444_10LE", 0.6}, {"A444_12LE", 1.5}}) {
    if (std::ranges::count(all_formats(), format) == 0) continue;
    Random random(0);
    Picture main = noise_in(random, format, 128, 64, "");
    for (int i = 0; i < main.width() * main.height(); ++i)
      main.set_code(3, i % main.width(), i / main.width(), 1);
    reference::Layer light{Picture("RGBA", 128, 64).fill({255, 255, 255, 1})};
    light.mode = "premultiplied";
    reference::Expected expected = reference::composite(main, {light}, {});
    expected.tolerance = bound;
    check_scene(random, "cudaalphacomp", main, expected, 0,
                [&](Rig& rig, Where) { add_layers(random, rig, {light}); });
  }
}

TEST(a_layer_at_the_ends_of_int_is_off_the_frame_at_any_size) {
  for (const int position : {INT32_MIN, INT32_MIN + 1, -16384, INT32_MAX - 16383, INT32_MAX}) {
    for (const char* axis : {"xpos=", "ypos="}) {
      for (const int size : {0, 16384}) {
        Rig rig("cudaalphacomp operator=clear");
        rig.still("layer_0", square(1), text(axis, position, " width=", size));
        EXPECT(rig.run(square(200)).bytes() == square(200).bytes(), axis, position);
      }
    }
  }
}

TEST(a_region_at_the_ends_of_int_is_clipped) {
  for (const auto& [position, size, columns] : {std::tuple{INT32_MIN, 0, 4},
                                                {INT32_MIN, INT32_MAX, 0},
                                                {-INT32_MAX + 3, INT32_MAX, 3},
                                                {1, INT32_MAX, 3},
                                                {INT32_MAX, INT32_MAX, 0}}) {
    Rig rig(text("cudasumln zone-columns=64 zone-rows=64 roi-x=", position, " roi-width=", size));
    rig.run(square(9));
    EXPECT_EQ(rig.messages().figures.at(0)["count"], 4 * columns);
  }
}

TEST(any_times_in_any_order_let_every_frame_through) {
  const std::vector<GstClockTime> times{0, 1, GST_SECOND, INT64_MAX, 1ULL << 63, kNone - 1, kNone};
  for (int seed = 0; seed < rounds(30); ++seed) {
    Random random(seed);
    for (const std::string& element : every_element()) {
      Rig rig(element);
      if (element == "cudaalphacomp") {
        for (int i = 0; i < 2; ++i)
          rig.push(square(1), random.pick(times), random.pick(times), "layer_0");
        rig.end("layer_0");
      }
      for (int i = 0; i < 8; ++i) {
        const GstClockTime timestamp = random.pick(times);
        EXPECT_EQ(rig.push(square(9), timestamp, random.pick(times)), GST_FLOW_OK);
        EXPECT_EQ(GST_BUFFER_PTS(rig.pull().get()), timestamp);
      }
    }
  }
}

TEST(a_layer_whose_end_is_past_the_last_time_lasts) {
  Rig rig("cudaalphacomp");
  rig.set_pad("layer_0", "repeat-after-eos=false");
  rig.push(square(1), 5, kNone - 1, "layer_0");
  rig.end("layer_0");
  rig.push(square(200), 10, 1);
  EXPECT_EQ(to_picture(rig.pull().get(), square(0)).code(0, 0, 0), 1);
}

TEST(a_window_closes_when_time_goes_back_or_missing) {
  for (const GstClockTime third : {GstClockTime{0}, kNone}) {
    Rig rig("cudasumln interval=1000000000");
    rig.set_caps("video/x-raw,format=GRAY8,width=4,height=4,framerate=0/1");
    for (const GstClockTime timestamp : {9 * GST_SECOND, 9 * GST_SECOND + 1}) {
      rig.push(timed(to_buffer(square(9)), timestamp));
    }
    EXPECT(rig.messages().figures.empty());
    rig.push(timed(to_buffer(square(9)), third));
    EXPECT_EQ(rig.messages().figures.size(), 1);
  }
}

TEST(audio_without_samples_passes_and_measures_nothing) {
  for (const char* layout : {"interleaved", "non-interleaved"}) {
    const std::string caps = text("audio/x-raw,format=F32LE,rate=8000,channels=2,layout=", layout);
    GstAudioInfo info;
    gst_audio_info_from_caps(&info, cudaops::CapsRef(gst_caps_from_string(caps.c_str())).get());
    Rig rig("cudazerocrossing");
    rig.set_caps(caps);
    for (const gsize size : {0, 16}) {
      BufferRef buffer(gst_buffer_new_allocate(nullptr, size, nullptr));
      gst_buffer_add_audio_meta(buffer.get(), &info, 0, nullptr);
      EXPECT_EQ(rig.push(std::move(buffer)), GST_FLOW_OK);
      EXPECT(rig.pull() != nullptr && rig.messages().figures.empty());
    }
  }
}

TEST(nan_has_no_sign_and_infinities_have_theirs) {
  const std::vector<float> samples{HUGE_VALF, -HUGE_VALF, NAN, -NAN, HUGE_VALF};
  for (const auto& [mode, crossings] : {std::pair{"zcr", 1}, {"xor", 2}, {"zcc", 2}}) {
    Rig rig(text("cudazerocrossing mode=", mode));
    rig.set_caps("audio/x-raw,format=F32LE,rate=8000,channels=1,layout=interleaved");
    rig.push(BufferRef(gst_buffer_new_memdup(samples.data(), samples.size() * sizeof(float))));
    EXPECT_EQ(rig.messages().figures.at(0)["crossings"], crossings);
  }
}

TEST(the_largest_properties_work) {
  for (const auto& [element, field, wanted] :
       {std::tuple{"cudazerocrossing threshold=1e308", "crossings", 0},
        {"cudazerocrossing level=-1e308 domain=normalized", "crossings", 0},
        {"cudazerocrossing n-threads=2147483647 interval=18446744073709551615", "crossings", 2},
        {"cudasumln floor=1e308 domain=normalized", "floored", 16}}) {
    const Note note(element);
    Rig rig(element);
    rig.run(square(9).set_pixel(1, 1, {250}));
    rig.end();
    EXPECT_EQ(rig.messages().figures.at(0)[field], wanted);
  }
}

TEST(a_layer_after_the_highest_number_gets_a_free_one) {
  Rig rig("cudaalphacomp");
  for (const char* name : {"layer_0", "layer_4294967295", "layer_4294967294"}) rig.pad(name);
  EXPECT(ObjectRef<GstPad>(gst_element_request_pad_simple(rig.element(), "layer_%u")) != nullptr);
}

}  // namespace
}  // namespace test
