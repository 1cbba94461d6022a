// Layers that are anchored, cropped, turned and keyed, and masks that are upright.
#include "elements/pipeline.h"
#include "elements/scenes.h"

namespace test {
namespace {

/// Left, top, width and height of what is not 0.
std::vector<int> marked_box(const Picture& picture) {
  std::vector<int> box{INT32_MAX, INT32_MAX, 0, 0};
  for (int i = 0; i < picture.width() * picture.height(); ++i) {
    const int x = i % picture.width();
    const int y = i / picture.width();
    if (picture.code(0, x, y) != 0)
      box = {std::min(box[0], x), std::min(box[1], y), std::max(box[2], x + 1),
             std::max(box[3], y + 1)};
  }
  return {box[0], box[1], box[2] - box[0], box[3] - box[1]};
}

std::vector<int> box_on(const Picture& main, Picture layer, const std::string& properties) {
  Rig rig("cudaalphacomp");
  rig.still("layer_0", layer.fill({255}), properties);
  return marked_box(rig.run(main));
}

TEST(an_anchor_heeds_pixel_shapes_and_none_does_not) {
  const Picture anamorphic("GRAY8", 720, 576, "pixel-aspect-ratio=64/45");
  const Picture square("GRAY8", 64, 64);
  EXPECT_EQ(box_on(anamorphic, square, "anchor=top-left height=64"), {0, 0, 45, 64});
  EXPECT_EQ(box_on(anamorphic, square, "height=64"), {0, 0, 64, 64});
  EXPECT_EQ(box_on(Picture("GRAY8", 640, 360), anamorphic, "anchor=top-left width=320"),
            {0, 0, 320, 180});
}

TEST(policies_fit_or_fill_a_box) {
  const Picture main("GRAY8", 100, 100);
  const Picture wide("GRAY8", 40, 10);
  const std::string box = "xpos=10 ypos=20 width=60 height=60 sizing-policy=";
  EXPECT_EQ(box_on(main, wide, box + "none"), {10, 20, 60, 60});
  EXPECT_EQ(box_on(main, wide, box + "keep-aspect-ratio"), {10, 43, 60, 15});
  EXPECT_EQ(box_on(main, wide, box + "keep-aspect-ratio-with-crop"), {10, 20, 60, 60});

  Picture stripes("GRAY8", 6, 2);
  for (int i = 0; i < 12; ++i) stripes.set_code(0, i % 6, i / 6, 10 + i % 6);
  Rig rig("cudaalphacomp");
  rig.still("layer_0", stripes, "width=2 height=2 sizing-policy=keep-aspect-ratio-with-crop");
  const Picture result = rig.run(main);
  EXPECT_EQ((std::vector{result.code(0, 0, 0), result.code(0, 1, 1), result.code(0, 2, 0)}),
            {12, 13, 0});
}

TEST(a_layer_follows_a_change_of_resolution) {
  Rig rig("cudaalphacomp");
  rig.still("layer_0", Picture("GRAY8", 64, 32).fill({255}),
            "anchor=top-right relative-x=0.05 relative-y=0.1 relative-width=0.1");
  EXPECT_EQ(marked_box(rig.run(Picture("GRAY8", 640, 360))), {544, 36, 64, 32});
  EXPECT_EQ(marked_box(rig.run(Picture("GRAY8", 320, 180))), {272, 18, 32, 16});
}

TEST(a_relative_size_past_the_limit_is_refused) {
  Rig rig("cudaalphacomp");
  rig.still("layer_0", Picture("GRAY8", 4, 4), "relative-width=200");
  rig.expect_refusal(rig.push(Picture("GRAY8", 100, 100), 0, 1), "limit is 16384");
}

TEST(videoflip_shows_an_anchored_layer_upright_under_every_tag) {
  Picture logo("GRAY8", 16, 8);
  for (int i = 0; i < 128; ++i) logo.set_code(0, i % 16, i / 16, i + 1);
  for (const std::string& tag : reference::orientation_tags()) {
    for (const bool turned_before : {false, true}) {
      const Note note(text(tag, turned_before ? ", turned before" : ""));
      const std::string flip = " ! videoflip video-direction=auto";
      Pipeline pipeline(
          text("appsrc name=main format=time ! taginject tags=image-orientation=", tag,
               turned_before ? flip : "",
               " ! cudaalphacomp name=c layer_0::anchor=top-left layer_0::xpos=4 layer_0::ypos=4",
               turned_before ? "" : flip,
               " ! appsink name=out sync=false appsrc name=logo format=time ! c.layer_0"));
      pipeline.push("logo", logo, 0);
      gst_app_src_end_of_stream(GST_APP_SRC(pipeline["logo"]));
      pipeline.push("main", Picture("GRAY8", 128, 64), 0);
      GstSample* sample = gst_app_sink_pull_sample(GST_APP_SINK(pipeline.play()["out"]));
      const bool swaps = reference::swaps_sides(tag);
      const Picture seen = to_picture(gst_sample_get_buffer(sample),
                                      Picture("GRAY8", swaps ? 64 : 128, swaps ? 128 : 64));
      gst_sample_unref(sample);
      EXPECT_EQ(marked_box(seen), {4, 4, 16, 8});
      for (int i = 0; i < 128; ++i) EXPECT_EQ(seen.code(0, 4 + i % 16, 4 + i / 16), i + 1);
    }
  }
}

reference::Key random_key(Random& random) {
  const auto colour = random.pick<unsigned>(
      {0x00FF00, 0x0000FF, 0x808080, static_cast<unsigned>(random.between(0, 0xFFFFFF))});
  return {colour, random.real(0, 0.5), random.real(0.05, 0.4),
          random.one_in(2) ? 0 : random.real(0, 1)};
}

/// Often in the frame's own format and colorimetry, as those have kernels of their own.
reference::Layer placed_layer(Random& random, const Picture& main) {
  const int width = random.between(1, 90);
  const int height = random.between(1, 44);
  const std::string colorimetry = main.caps().substr(main.caps().find("colorimetry"));
  reference::Layer layer{
      random.one_in(2)
          ? noise_in(random, GST_VIDEO_INFO_NAME(&main.info()), width, height, colorimetry)
          : random_picture(random, video_format(random), width, height)};
  for (int side = 0; side < 4; ++side) {
    if (random.one_in(2)) layer.crop[side] = random.between(0, (side < 2 ? width : height) / 2);
  }
  layer.x = random.between(-10, 20);
  layer.y = random.between(-10, 10);
  if (random.one_in(2)) {
    layer.width = random.between(1, random.one_in(4) ? 4 : 100);
    layer.height = random.between(1, 50);
  }
  if (!random.one_in(3)) layer.tag = random.pick(reference::orientation_tags());
  if (random.one_in(4)) layer.alpha = random.real(0, 1);
  if (random.one_in(12)) layer.op = random.pick<std::string>({"plus", "screen", "over-premul"});
  layer.mode = random.pick<std::string>(
      {"auto", "auto", "auto", "auto", "matte", "chroma-key", "chroma-key"});
  layer.key = random_key(random);
  return layer;
}

TEST(cropped_turned_and_keyed_layers_are_within_bounds_new_or_held) {
  for (int seed = 0; seed < rounds(400); ++seed) {
    Random random(seed);
    const std::string format = video_format(random);
    const int width = random.between(1, 80);
    const Picture main = random_picture(random, format, width, random.between(1, 40));
    std::vector<reference::Layer> layers;
    for (int count = random.pick<int>({1, 1, 1, 2, 3}); count > 0; --count)
      layers.push_back(placed_layer(random, main));
    check_composite(random, main, layers, {.tag = random.pick(reference::orientation_tags())},
                    random.one_in(3) ? kHeldRepeats : 0);
  }
}

TEST(every_format_can_be_turned_and_keyed) {
  Random random(0);
  for (const std::string& format : all_formats()) {
    const Picture main = random_picture(random, format, 44, 38);
    reference::Layer layer{random_picture(random, format, 36, 40)};
    layer.tag = "rotate-90";
    check_composite(random, main, {layer}, {});
    layer.mode = "chroma-key";
    layer.tag.clear();
    layer.key = {0x20C040, 0.2, 0.1, 0.5};
    check_composite(random, main, {layer}, {.output_mode = "premultiplied"});
  }
}

TEST(a_held_layer_is_right_wherever_it_moves) {
  for (int seed = 0; seed < rounds(40); ++seed) {
    Random random(seed);
    const Picture main = random_picture(random, video_format(random), 70, 36);
    reference::Layer layer = placed_layer(random, main);
    Rig rig("cudaalphacomp");
    add_layers(random, rig, {layer});
    for (int step = 0; step < 12; ++step) {
      layer.x = random.between(-60, 60);
      layer.y = random.between(-30, 30);
      if (layer.width != 0 && random.one_in(5)) ++layer.width;
      if (random.one_in(6)) layer.key = random_key(random);
      rig.set_pad("layer_0", properties_of(layer));
      const auto wrong = mismatch(reference::composite(main, {layer}, {}), main, rig.run(main));
      EXPECT(!wrong, "step ", step, ", ", properties_of(layer), ": ", *wrong);
    }
  }
}

TEST(an_upright_mask_hides_what_a_viewer_sees_under_it) {
  for (int seed = 0; seed < rounds(120); ++seed) {
    Random random(seed);
    const Picture main = random_main(random);
    reference::MultiplyOptions options{.upright_on = reference::orientation_tags()[1 + seed % 7]};
    std::array size{main.width(), main.height()};
    if (reference::swaps_sides(options.upright_on)) std::swap(size[0], size[1]);
    if (random.one_in(2)) size = {random.between(1, 40), random.between(1, 40)};
    const auto format = random.pick<std::string>({"GRAY8", "RGBA", random_format(random)});
    const Picture mask = random_picture(random, format, size[0], size[1]);
    if (mask.has_alpha() && random.one_in(2)) options.channel = "inverse-alpha";
    check_multiply(random, main, &mask, options, random.one_in(4) ? kHeldRepeats : 0);
  }
}

TEST(a_subsampled_mask_of_odd_size_stays_in_place_however_it_is_rotated) {
  Random random(0);
  for (const char* format : {"RGBA", "NV12", "RGB"}) {
    for (const std::string& tag : reference::orientation_tags()) {
      Picture main(format, 9, 9);
      Picture mask("NV12", 9, 9);
      fill_with_noise(main, random);
      fill_with_noise(mask, random);
      check_multiply(random, main, &mask, {.upright_on = tag});
    }
  }
}

TEST(an_upright_mask_gets_no_warning) {
  Rig rig("cudamulscale");
  const Picture main("GRAY8", 4, 2);
  rig.still("mask", main, "upright=true");
  rig.set_orientation(caps_of(main), "rotate-90");
  rig.run(main);
  EXPECT_EQ(rig.messages().warnings, {});
}

}  // namespace
}  // namespace test
