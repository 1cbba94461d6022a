// Small cases with known results: the kinds of fault that people report against other tools.
#include "elements/rig.h"
#include "support/noise.h"

namespace test {
namespace {

using Codes = std::vector<int>;

Picture rgba(const Codes& pixel, int width = 2, int height = 2) {
  return Picture("RGBA", width, height).fill(pixel);
}

Picture yuv(const char* format, const Codes& pixel, int width = 2, int height = 2,
            const char* colorimetry = "bt709") {
  return Picture(format, width, height, text("colorimetry=(string)", colorimetry)).fill(pixel);
}

Picture row_of(const char* format, const Codes& greys) {
  Picture picture(format, static_cast<int>(greys.size()), 1);
  for (int x = 0; x < picture.width(); ++x)
    picture.set_pixel(x, 0, {greys[x], greys[x], greys[x], 255});
  return picture;
}

Codes first_components(const Picture& picture, int y = 0) {
  Codes codes(picture.width());
  for (int x = 0; x < picture.width(); ++x) codes[x] = picture.code(0, x, y);
  return codes;
}

Picture lay(const Picture& layer, const Picture& main, const std::string& pad = "",
            const std::string& element = "") {
  Rig rig("cudaalphacomp " + element);
  rig.still("layer_0", layer, pad);
  return rig.run(main);
}

Picture mask(const Picture& main, const Picture& by) {
  Rig rig("cudamulscale");
  rig.still("mask", by);
  return rig.run(main);
}

TEST(a_layer_is_read_premultiplied_or_straight) {
  const Picture layer = rgba({100, 50, 0, 128});
  const Picture main = rgba({40, 80, 200, 255});
  EXPECT_EQ(lay(layer, main, "alpha-mode=premultiplied").pixel(0, 0), {120, 90, 100, 255});
  EXPECT_EQ(lay(layer, main).pixel(0, 0), {70, 65, 100, 255});
}

TEST(a_scaled_edge_has_no_dark_fringe) {
  const Picture white = rgba({255, 255, 255, 255}, 8, 1);
  const Picture layer = rgba({0, 0, 0, 0}, 2, 1).set_pixel(0, 0, {255, 255, 255, 255});
  EXPECT(lay(layer, white, "width=8 height=1").bytes() == white.bytes());
}

TEST(white_over_white_stays_white) {
  const Picture white = rgba({255, 255, 255, 255}, 67, 3);
  for (int alpha = 0; alpha <= 255; ++alpha) {
    EXPECT(lay(rgba({255, 255, 255, alpha}, 67, 3), white).bytes() == white.bytes(), alpha);
  }
}

TEST(alpha_is_right_over_a_clear_background) {
  const Picture clear = rgba({0, 0, 0, 0});
  EXPECT_EQ(lay(rgba({200, 100, 50, 64}), clear).pixel(0, 0), {200, 100, 50, 64});
  EXPECT_EQ(lay(rgba({200, 100, 50, 64}), clear, "", "input-alpha-mode=premultiplied").pixel(0, 0),
            {50, 25, 13, 64});
  EXPECT_EQ(lay(rgba({255, 0, 0, 128}), rgba({0, 0, 255, 128})).pixel(0, 0), {170, 0, 85, 192});
  EXPECT_EQ(lay(rgba({200, 100, 50, 255}), clear, "alpha=0.25").pixel(0, 0), {200, 100, 50, 64});
}

TEST(rgba_goes_straight_onto_yuv) {
  for (const char* format : {"NV12", "I420"}) {
    const Picture main = yuv(format, {100, 110, 140});
    EXPECT_EQ(lay(rgba({200, 30, 60, 128}), main).pixel(1, 1), {87, 117, 171});
    EXPECT_EQ(lay(rgba({200, 30, 60, 0}), main).pixel(1, 1), {100, 110, 140});
  }
}

TEST(the_frames_matrix_and_range_are_used) {
  const auto on = [](const char* colorimetry) {
    return lay(rgba({200, 30, 60, 255}), yuv("NV12", {16, 128, 128}, 2, 2, colorimetry))
        .pixel(0, 0);
  };
  EXPECT_EQ(on("bt709"), {75, 124, 201});
  EXPECT_EQ(on("bt601"), {88, 116, 201});
  EXPECT_EQ(on("1:3:5:1"), {68, 124, 212});
}

TEST(p010_keeps_its_value_in_the_high_bits) {
  const Picture main = yuv("P010_10LE", {401, 450, 601});
  const Picture result = lay(rgba({255, 255, 255, 128}), main);
  EXPECT_EQ((Codes{result.word(0, 0, 0), result.word(1, 0, 0), result.word(2, 0, 0)}),
            {43008, 30784, 35584});
  EXPECT_EQ(lay(rgba({255, 255, 255, 0}), main).pixel(0, 0), {401, 450, 601});
}

TEST(a_layer_may_hang_off_either_edge) {
  const auto at = [](int x) {
    return first_components(
        lay(row_of("RGBA", {10, 20, 30}), row_of("RGBA", {99, 99, 99, 99}), text("xpos=", x)));
  };
  EXPECT_EQ(at(-2), {30, 99, 99, 99});
  EXPECT_EQ(at(3), {99, 99, 99, 10});
  EXPECT_EQ(at(-3), {99, 99, 99, 99});
}

TEST(an_odd_position_shares_chroma) {
  const Picture result = lay(rgba({200, 30, 60, 255}), yuv("I420", {16, 128, 128}, 4, 2), "xpos=1");
  for (const int y : {0, 1}) EXPECT_EQ(first_components(result, y), {16, 75, 75, 16});
  for (const int x : {0, 3}) EXPECT_EQ(result.pixel(x, 0), {16, 126, 165});
}

TEST(padded_planes_stay_out_of_the_picture) {
  Picture padded("NV12", 2048, 1088, "colorimetry=bt709");
  for (int i = 0; i < 1920 * 1080; ++i) padded.set_pixel(i % 1920, i / 1920, {100, 110, 140});
  const Picture shape("NV12", 1920, 1080, "colorimetry=bt709");
  for (const bool shared : {false, true}) {
    Rig rig("cudaalphacomp");
    rig.still("layer_0", rgba({200, 30, 60, 255}));
    rig.set_caps(caps_of(shape));
    BufferRef input = timed(to_buffer(padded), 0);
    const BufferRef kept = shared ? cudaops::share(input.get()) : nullptr;
    rig.push(std::move(input));
    const Picture result = to_picture(rig.pull().get(), shape);
    EXPECT_EQ(result.pixel(0, 0), {75, 124, 201});
    for (int i = 0; i < 1920; ++i) EXPECT_EQ(result.pixel(i, 1079), {100, 110, 140});
    for (int i = 0; i < 1080; ++i) EXPECT_EQ(result.pixel(1919, i), {100, 110, 140});
  }
}

TEST(odd_sizes_reach_the_last_chroma_sample) {
  const Picture result = lay(rgba({200, 30, 60, 255}, 3, 3), yuv("NV12", {16, 128, 128}, 3, 3));
  for (int i = 0; i < 9; ++i) EXPECT_EQ(result.pixel(i % 3, i / 3), {75, 124, 201});
}

TEST(a_grey_mask_fades_yuv_to_black) {
  const auto by = [](int grey) {
    return mask(yuv("NV12", {180, 90, 200}), Picture("GRAY8", 2, 2).fill({grey})).pixel(0, 0);
  };
  EXPECT_EQ(by(255), {180, 90, 200});
  EXPECT_EQ(by(128), {98, 109, 164});
  EXPECT_EQ(by(0), {16, 128, 128});
}

TEST(each_channel_meets_its_like) {
  EXPECT_EQ(
      mask(Picture("RGB", 1, 1).fill({220, 90, 30}), Picture("BGR", 1, 1).fill({51, 204, 128}))
          .pixel(0, 0),
      {44, 72, 15});
}

TEST(gain_saturates) {
  EXPECT_EQ(
      first_components(Rig("cudamulscale gain=1.2").run(row_of("GRAY8", {0, 101, 212, 213, 255}))),
      {0, 121, 254, 255, 255});
}

TEST(a_mask_still_fits_after_a_change_of_size) {
  Rig rig("cudamulscale");
  rig.still("mask", row_of("GRAY8", {0, 255}));
  EXPECT_EQ(first_components(rig.run(Picture("GRAY8", 4, 2).fill({200})), 1), {0, 50, 150, 200});
  EXPECT_EQ(first_components(rig.run(Picture("GRAY8", 8, 4).fill({200})), 3),
            {0, 0, 25, 75, 125, 175, 200, 200});
}

TEST(a_range_counts_even_where_the_caps_name_no_matrix) {
  const Picture camera = Picture("I420", 2, 2, "colorimetry=(string)1:0:0:0").fill({12, 128, 128});
  EXPECT_EQ(Rig("cudamulscale gain=2").run(camera).pixel(0, 0), {24, 128, 128});
  EXPECT_EQ(Rig("cudamulscale gain=0").run(camera).pixel(0, 0), {0, 128, 128});
  // The matrix is the default for the height.
  for (const auto& [height, luma] : {std::pair{2, 84}, {578, 68}}) {
    Rig rig("cudaalphacomp");
    rig.still("layer_0", Picture("RGB", 2, 2).fill({200, 30, 60}).set_pixel(1, 1, {255, 255, 255}));
    const Picture result = rig.run(Picture("I420", 2, height, "colorimetry=(string)1:0:5:1"));
    EXPECT_EQ(result.code(0, 0, 0), luma);
    EXPECT_EQ(result.code(0, 1, 1), 255);
  }
  Rig meter("cudasumln domain=normalized");
  meter.run(camera);
  EXPECT_NEAR(meter.messages().figures.at(0)["geometric-mean"], 12.0 / 255, 1e-7);
}

TEST(truncation_keeps_a_whole_product_whole) {
  Codes greys(128);
  Codes doubled(128);
  for (int i = 0; i < 128; ++i) doubled[i] = 2 * (greys[i] = i);
  for (const char* format : {"GRAY8", "GRAY16_LE"}) {
    EXPECT_EQ(
        first_components(Rig("cudamulscale gain=2 rounding=truncate").run(row_of(format, greys))),
        doubled);
  }
}

TEST(a_mixed_stream_is_interlaced_where_its_buffers_say) {
  const Picture fields =
      Picture("I420", 2, 4, "colorimetry=bt709,interlace-mode=interleaved").fill({16, 128, 128});
  for (const bool interlaced : {false, true}) {
    Rig rig("cudaalphacomp");
    rig.still("layer_0", rgba({200, 30, 60, 255}, 2, 1), "ypos=1");
    rig.set_caps(
        "video/x-raw,format=I420,width=2,height=4,framerate=25/"
        "1,colorimetry=bt709,interlace-mode=mixed");
    BufferRef input = timed(to_buffer(fields), 0);
    if (interlaced) GST_BUFFER_FLAG_SET(input.get(), GST_VIDEO_BUFFER_FLAG_INTERLACED);
    rig.push(std::move(input));
    const Picture result = to_picture(rig.pull().get(), fields);
    EXPECT_EQ((Codes{result.code(2, 0, 0), result.code(2, 0, 1)}),
              interlaced ? Codes{128, 165} : Codes{165, 128});
  }
}

TEST(a_mixed_layer_is_scaled_as_its_buffer_says) {
  const Picture main = Picture("I420", 16, 16, "colorimetry=bt709").fill({16, 128, 128});
  for (const bool interlaced : {false, true}) {
    Random random(0);
    const Picture layer = noise_in(
        random, "I420", 24, 24,
        text("colorimetry=bt709,interlace-mode=", interlaced ? "interleaved" : "progressive"));
    Rig rig("cudaalphacomp");
    rig.set_pad("layer_0", "width=12 height=12");
    rig.set_caps(
        "video/x-raw,format=I420,width=24,height=24,framerate=25/"
        "1,colorimetry=bt709,interlace-mode=mixed",
        "layer_0");
    BufferRef input = timed(to_buffer(layer), 0);
    if (interlaced) GST_BUFFER_FLAG_SET(input.get(), GST_VIDEO_BUFFER_FLAG_INTERLACED);
    rig.push(std::move(input), "layer_0");
    rig.end("layer_0");
    EXPECT(rig.run(main).bytes() == lay(layer, main, "width=12 height=12").bytes(), interlaced);
  }
}

TEST(a_held_layer_is_prepared_again_when_it_moves_or_grows) {
  Random random(0);
  const Picture logo = random_picture(random, "I420", 150, 40);
  const Picture main = random_picture(random, "RGBA", 60, 20);
  Rig rig("cudaalphacomp");
  rig.still("layer_0", logo);
  for (const char* place : {"xpos=0 ypos=0 width=0", "xpos=-90 ypos=-19 width=0",
                            "xpos=0 ypos=0 width=300", "xpos=-200 ypos=0 width=300",
                            "xpos=3 ypos=0 width=30", "xpos=0 ypos=0 width=30 alpha-mode=matte"}) {
    rig.set_pad("layer_0", place);
    EXPECT(rig.run(main).bytes() == lay(logo, main, place).bytes(), place);
  }
}

}  // namespace
}  // namespace test
