// Text, subtitles and boxes that come as overlay composition metas.
#include "elements/overlay_metas.h"
#include "elements/pipeline.h"
#include "elements/scenes.h"
#include "elements/seeded_checks.h"

namespace test {
namespace {

constexpr const char* kDrawer = "cudaalphacomp draw-overlays=always";

/// With `plain`, BGRA at its own size.
std::vector<reference::Layer> random_rectangles(Random& random, const Picture& main, int count,
                                                bool plain) {
  std::vector<reference::Layer> layers;
  for (int i = 0; i < count; ++i) {
    const int width = random.between(1, 30);
    const int height = random.between(1, 12);
    // By the main frame's matrix, in the limited range.
    const bool yuv = !plain && random.one_in(5);
    const std::string colorimetry =
        text("colorimetry=(string)2:",
             main.is_yuv() ? main.info().colorimetry.matrix : GST_VIDEO_COLOR_MATRIX_BT709, ":5:1");
    reference::Layer layer{
        noise_in(random, yuv ? "AYUV" : "BGRA", width, height, yuv ? colorimetry : "")};
    for (int n = 0; yuv && n < width * height; ++n) {
      layer.picture.set_pixel(n % width, n / width,
                              {random.between(70, 180), random.between(108, 148),
                               random.between(108, 148), random.between(0, 255)});
    }
    layer.x = random.between(-width, main.width());
    layer.y = random.between(-height, main.height());
    if (random.one_in(3)) layer.alpha = random.between(0, 16) / 16.0;
    if (!yuv && random.one_in(2)) layer.mode = "premultiplied";
    if (!plain && random.one_in(3)) {
      layer.width = random.between(1, 50);
      layer.height = random.between(1, 20);
    }
    layers.push_back(layer);
  }
  return layers;
}

void check_overlays(Random& random, const Picture& main, std::vector<reference::Layer> rectangles,
                    const std::vector<reference::Layer>& layers, double further_error) {
  const Note note(text(rectangles.size(), " rectangles under ", layers.size(), " layers"));
  const Composition composition = composition_of(rectangles);
  for (reference::Layer& rectangle : rectangles) rectangle.convert = "auto";
  rectangles.insert(rectangles.end(), layers.begin(), layers.end());
  reference::Expected expected = reference::composite(main, rectangles, {});
  expected.tolerance += further_error;
  check_scene(random, kDrawer, main, expected, 1, [&](Rig& rig, Where) {
    add_layers(random, rig, layers);
    rig.set_dresser(attaching(composition));
  });
}

TEST(rectangles_are_drawn_in_order_under_the_layers_and_rounded_once) {
  for (int seed = 0; seed < rounds(120); ++seed) check_rectangles(seed);
}

TEST(hundreds_are_within_bounds_on_every_format) {
  Random random(0);
  for (const std::string& format : all_formats()) {
    const Picture main = random_picture(random, format, 301, 43);
    std::vector<reference::Layer> rectangles = random_rectangles(random, main, 150, true);
    // On this format, premultiplied noise needs the wider bound that extremes.cc asserts.
    if (format == "A444_12LE") {
      for (reference::Layer& rectangle : rectangles) rectangle.mode = "straight";
    }
    check_overlays(random, main, rectangles, {}, 0);
  }
}

TEST(a_few_that_lie_far_apart_and_in_heaps_are_within_bounds) {
  Random random(0);
  for (int round = 0; round < rounds(2); ++round) {
    for (const char* format : {"NV12", "P010_10LE", "RGBA", "Y41B", "I420"}) {
      const Picture main =
          noise_in(random, format, 700, 171, round % 2 == 0 ? "" : "interlace-mode=interleaved");
      std::vector<reference::Layer> rectangles = random_rectangles(random, main, 16, true);
      for (std::size_t i = 0; i < rectangles.size(); ++i) {
        const bool is_far = i % 4 == 1;
        if (i % 4 > 1) continue;
        rectangles[i].x = (is_far ? 635 : 122) + random.between(-10, 10);
        rectangles[i].y = (is_far ? 160 : 0) + random.between(-4, 6);
      }
      rectangles[0].x = 0;
      check_overlays(random, main, rectangles, {}, 0);
    }
  }
}

TEST(the_faintest_keep_their_converted_colour_on_clear_hdr_video) {
  Random random(0);
  const Picture main("RGBA64_LE", 200, 40, "colorimetry=(string)1:1:14:7");
  std::vector<reference::Layer> rectangles = random_rectangles(random, main, 100, true);
  for (reference::Layer& rectangle : rectangles) {
    Picture& pixels = rectangle.picture;
    for (int i = 0; i < pixels.width() * pixels.height(); ++i)
      pixels.set_code(3, i % pixels.width(), i / pixels.width(), 1);
    rectangle.mode = "straight";
  }
  check_overlays(random, main, rectangles, {}, 0);
}

TEST(many_that_are_scaled_or_yuv_pass_through_sixteen_bits) {
  for (int seed = 0; seed < rounds(20); ++seed) {
    Random random(seed);
    const Picture main =
        noise_in(random, random.pick<std::string>({"NV12", "BGRx", "P010_10LE"}), 290, 50, "");
    check_overlays(random, main, random_rectangles(random, main, 70, false), {},
                   2.0 * main.max_code() / 65535);
  }
}

TEST(a_pixel_under_a_layer_is_rounded_once_however_many_there_are) {
  Random random(0);
  const Picture main = noise_in(random, "BGRx", 120, 30, "");
  std::vector<reference::Layer> rectangles = random_rectangles(random, main, 100, true);
  for (reference::Layer& rectangle : rectangles) rectangle.mode = "straight";
  check_overlays(random, main, rectangles, {{noise_in(random, "RGBA", 60, 20, ""), 5, 5}}, 0);
}

TEST(gstreamers_own_blending_differs_only_by_its_rounding) {
  for (int seed = 0; seed < rounds(20); ++seed) {
    Random random(seed);
    // With no padding: GStreamer's code needs aligned rows.
    Picture main("BGR", 64, 32);
    fill_with_noise(main, random);
    std::vector<reference::Layer> rectangle = random_rectangles(random, main, 1, true);
    Picture& pixels = rectangle[0].picture;
    pixels = Picture("BGRA", 24, 10);
    for (int i = 0; i < 240; ++i) {
      const int alpha = random.between(0, 255);
      pixels.set_pixel(i % 24, i / 24,
                       {random.between(0, alpha), random.between(0, alpha), alpha, alpha});
    }
    const Composition composition = composition_of(rectangle);
    Rig rig(kDrawer);
    rig.set_dresser(attaching(composition));
    const Picture ours = rig.run(main);

    const BufferRef buffer = to_buffer(main);
    GstVideoFrame frame;
    EXPECT(gst_video_frame_map(&frame, &main.info(), buffer.get(), GST_MAP_READWRITE));
    EXPECT(gst_video_overlay_composition_blend(composition.get(), &frame));
    gst_video_frame_unmap(&frame);
    const Picture theirs = to_picture(buffer.get(), main);
    for (int i = 0; i < 64 * 32 * 3; ++i)
      EXPECT_NEAR(ours.code(i % 3, i / 3 % 64, i / 192), theirs.code(i % 3, i / 3 % 64, i / 192),
                  2);
  }
}

reference::Layer white_dot(int x, double alpha = 1) {
  return {Picture("BGRA", 1, 1).fill({255, 255, 255, 255}), x, 0, 0, 0, alpha};
}

std::vector<int> row_of(const Picture& picture) {
  return {picture.bytes().begin(), picture.bytes().begin() + picture.width()};
}

TEST(a_rectangle_that_keeps_its_number_is_drawn_where_it_is_now) {
  for (const int count : {1, 9}) {
    const Composition composition = composition_of(std::vector(count, white_dot(0)));
    Rig rig(kDrawer);
    rig.set_dresser(attaching(composition));
    EXPECT_EQ(row_of(rig.run(Picture("GRAY8", 4, 1))), {255, 0, 0, 0});
    GstVideoOverlayRectangle* last =
        gst_video_overlay_composition_get_rectangle(composition.get(), count - 1);
    gst_video_overlay_rectangle_set_render_rectangle(last, 2, 0, 2, 1);
    EXPECT_EQ(row_of(rig.run(Picture("GRAY8", 4, 1))), {count == 1 ? 0 : 255, 0, 255, 255});
  }
}

TEST(a_copy_in_a_second_meta_is_not_drawn_even_once_it_is_out_of_date) {
  Composition first = composition_of({white_dot(0, 0.25)});
  const Composition second(gst_video_overlay_composition_copy(first.get()));
  gst_video_overlay_composition_add_rectangle(
      second.get(),
      gst_video_overlay_composition_get_rectangle(composition_of({white_dot(1, 0.25)}).get(), 0));
  Rig rig(kDrawer);
  rig.set_dresser([&](GstBuffer* frame) {
    attaching(first)(frame);
    attaching(second)(frame);
  });
  EXPECT_EQ(row_of(rig.run(Picture("GRAY8", 3, 1))), {64, 64, 0});
  first = composition_of({white_dot(2, 0.25)});
  EXPECT_EQ(row_of(rig.run(Picture("GRAY8", 3, 1))), {0, 64, 64});
}

TEST(a_rectangle_that_two_metas_held_is_drawn_once_and_later_alone) {
  for (const bool is_copy : {false, true}) {
    const Composition first = composition_of({white_dot(0, 0.25)});
    const Composition second(
        is_copy ? gst_video_overlay_composition_copy(first.get())
                : gst_video_overlay_composition_new(
                      gst_video_overlay_composition_get_rectangle(first.get(), 0)));
    Rig rig(kDrawer);
    for (const auto& metas : {std::vector{&first, &second}, {&first}, {&second}}) {
      rig.set_dresser([&](GstBuffer* frame) {
        for (const Composition* one : metas) attaching (*one)(frame);
      });
      EXPECT_EQ(row_of(rig.run(Picture("GRAY8", 2, 1))), {64, 0});
    }
  }
}

TEST(premultiplied_ayuv_has_its_codes_multiplied_as_gstreamer_does) {
  const Picture main = Picture("Y444", 1, 1).fill({126, 128, 128});
  for (const auto& [stored, wanted] :
       {std::pair{std::vector{0, 0, 0, 0}, std::vector{126, 128, 128}},
        {{40, 20, 30, 51}, {141, 122, 132}}}) {
    for (const int count : {1, 9}) {
      reference::Layer dot{Picture("AYUV", 1, 1).fill(stored)};
      dot.mode = "premultiplied";
      std::vector layers(count, dot);
      for (int i = 1; i < count; ++i) layers[i].picture.fill({0, 0, 0, 0});
      const Composition composition = composition_of(layers);
      Rig rig(kDrawer);
      rig.set_dresser(attaching(composition));
      EXPECT_EQ(rig.run(main).pixel(0, 0), wanted);
    }
  }
}

TEST(the_meta_goes_only_if_the_element_draws_it) {
  const Picture main("GRAY8", 2, 1);
  for (const std::string when : {"always", "auto", "never"}) {
    for (const int x : {0, 9}) {
      const Composition composition = composition_of({white_dot(x)});
      Rig rig("cudaalphacomp draw-overlays=" + when);
      rig.set_caps(caps_of(main));
      const BufferRef input = timed(to_buffer(main), 0);
      attaching(composition)(input.get());
      EXPECT_EQ(rig.push(cudaops::share(input.get())), GST_FLOW_OK);
      const BufferRef output = rig.pull();
      EXPECT_EQ(gst_buffer_get_video_overlay_composition_meta(output.get()) == nullptr,
                when == "always");
      EXPECT_EQ(to_picture(output.get(), main).code(0, 0, 0), when == "always" && x == 0 ? 255 : 0);
      EXPECT(gst_buffer_get_video_overlay_composition_meta(input.get()) != nullptr);
    }
  }
}

TEST(the_feature_and_the_meta_are_offered_as_the_property_says) {
  const std::string feature = "meta:GstVideoOverlayComposition";
  for (const std::string when : {"auto", "always", "never"}) {
    for (const std::string memory : {"", "memory:SystemMemory,", "memory:CUDAMemory,"}) {
      const bool cuda = memory == "memory:CUDAMemory,";
      if (cuda && !on_cuda()) continue;
      const Note note(text(when, " ", memory));
      const bool offered = when == "always" || (when == "auto" && cuda);
      const std::string caps =
          text("video/x-raw(", memory, feature, "),format=NV12,width=8,height=8,framerate=25/1");
      const cudaops::CapsRef parsed(gst_caps_from_string(caps.c_str()));
      Rig rig("cudaalphacomp draw-overlays=" + when);
      GstPad* upstream = rig.pad()->srcpad;
      EXPECT_EQ(
          gst_caps_is_empty(
              cudaops::CapsRef(gst_pad_peer_query_caps(upstream, parsed.get())).get()) == FALSE,
          offered);
      EXPECT_EQ(gst_pad_peer_query_accept_caps(upstream, parsed.get()) != FALSE, offered);
      rig.set_caps(offered ? caps
                           : caps_of(Picture("NV12", 8, 8), cuda ? Where::kCuda : Where::kSystem));
      const cudaops::QueryRef query(gst_query_new_allocation(
          cudaops::CapsRef(gst_pad_get_current_caps(upstream)).get(), FALSE));
      gst_pad_peer_query(upstream, query.get());
      EXPECT_EQ(gst_query_find_allocation_meta(
                    query.get(), GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr) != FALSE,
                offered);
      const std::string out = cudaops::take_string(
          gst_caps_to_string(cudaops::CapsRef(gst_pad_get_current_caps(rig.pad()->sinkpad)).get()));
      EXPECT(out.starts_with(cuda ? "video/x-raw(memory:CUDAMemory), " : "video/x-raw, "), out);
    }
  }
}

TEST(the_limits_are_4096_rectangles_and_their_size) {
  const auto send = [](const std::vector<reference::Layer>& rectangles, int side,
                       const char* refusal) {
    const Composition composition = composition_of(rectangles);
    const Picture main("GRAY8", 4096, side);
    Rig rig(kDrawer);
    rig.set_dresser(attaching(composition));
    if (refusal == nullptr) return EXPECT(row_of(rig.run(main)) == std::vector(4096, 255));
    rig.set_caps(caps_of(main));
    BufferRef frame = timed(to_buffer(main), 0);
    attaching(composition)(frame.get());
    rig.expect_refusal(rig.push(std::move(frame)), refusal);
  };
  std::vector<reference::Layer> dots;
  dots.reserve(4097);
  for (int x = 0; x < 4096; ++x) dots.push_back(white_dot(x));
  send(dots, 1, nullptr);
  for (reference::Layer& dot : dots) {
    dot.width = 4096 - dot.x;
    dot.height = 64;
  }
  send(dots, 64, "limit is 512 MiB");
  dots.push_back(white_dot(0));
  send(dots, 1, "limit is 4096");
  send({{white_dot(0).picture, 0, 0, 16385, 1}}, 1, "limit is 16384");
}

TEST(labels_that_come_go_fade_and_leave_the_frame_are_right_on_each_frame) {
  Random random(0);
  Rig rig(kDrawer);
  const Picture main("GRAY8", 500, 1);
  std::vector<reference::Layer> labels;
  for (int frame = 0; frame < 60; ++frame) {
    // A GPU is given more than 384 in another way.
    const std::size_t count =
        frame % 2 == 0 ? random.pick<std::size_t>({5, 9, 400}) : labels.size();
    while (labels.size() < count) {
      Picture picture("BGRA", 2, 1);
      for (int x = 0; x < 2; ++x) {
        const int grey = random.between(0, 255);
        picture.set_pixel(x, 0, {grey, grey, grey, 255});
      }
      labels.push_back({picture, random.between(0, 498)});
    }
    labels.erase(labels.begin() + static_cast<std::ptrdiff_t>(count), labels.end());
    labels.back().x = random.between(-1, 1);
    if (random.one_in(3)) labels.front().alpha = random.real(0.1, 1);
    const Composition composition = composition_of(labels);
    rig.set_dresser(attaching(composition));
    const auto wrong = mismatch(reference::composite(main, labels, {}), main, rig.run(main));
    EXPECT(!wrong, "frame ", frame, ": ", *wrong);
  }
}

TEST(pictures_that_keep_changing_stay_right_as_their_memory_is_used_again) {
  Rig rig(kDrawer);
  const Picture main("GRAY8", 8, 1);
  for (int frame = 0; frame < 30; ++frame) {
    std::vector<reference::Layer> rectangles;
    rectangles.reserve(8);
    for (int x = 0; x < 8; ++x) {
      const int value = x < 2 ? x : 8 * frame + x;
      rectangles.push_back({Picture("BGRA", 200, 100).fill({value, value, value, 255}), x});
    }
    const Composition composition = composition_of(rectangles);
    rig.set_dresser(attaching(composition));
    std::vector<int> wanted = counting(8 * frame, 8);
    wanted[0] = 0;
    wanted[1] = 1;
    EXPECT_EQ(row_of(rig.run(main)), wanted);
  }
}

}  // namespace

void check_rectangles(int seed) {
  Random random(seed);
  const Picture main = random_main(random);
  const int count = random.pick<int>({1, 2, 4, 5, 20, 60});
  std::vector<reference::Layer> layers;
  if (random.one_in(2)) layers.push_back(random_layer(random, main, true, "RGBA"));
  check_overlays(random, main,
                 random_rectangles(random, main, count, count > 4 || random.one_in(2)), layers, 0);
}

}  // namespace test
