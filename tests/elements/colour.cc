// Conversions between SDR, PQ and HLG, of layers and by cudatonemap, against the reference.
#include "elements/overlay_metas.h"
#include "elements/pipeline.h"
#include "elements/seeded_checks.h"
#include "elements/tone_mapper.h"

namespace test {
namespace {

std::vector<int> laid_on(const char* signal, const std::vector<int>& rgb,
                         const std::string& element = "", const std::string& pad = "") {
  Rig rig("cudaalphacomp " + element);
  rig.still("layer_0", Picture("RGB", 2, 2, "colorimetry=sRGB").fill(rgb), pad);
  return rig.run(Picture("P010_10LE", 2, 2, signal)).pixel(1, 1);
}

TEST(sdr_graphics_on_hdr_video_have_the_codes_of_bt2408) {
  EXPECT_EQ(laid_on(kPq, {255, 255, 255}), {573, 512, 512});
  EXPECT_EQ(laid_on(kHlg, {255, 255, 255}), {721, 512, 512});
  EXPECT_EQ(laid_on(kPq, {255, 255, 255}, "graphics-white=100")[0], 509);
  EXPECT_EQ(laid_on(kPq, {128, 128, 128})[0], 429);
  EXPECT_EQ(laid_on(kHlg, {128, 128, 128})[0], 456);
  EXPECT_EQ(laid_on(kPq, {255, 0, 0}), {392, 438, 608});
  EXPECT_EQ(laid_on(kHlg, {255, 0, 0}), {392, 395, 715});
  EXPECT_EQ(laid_on(kPq, {200, 30, 60}), {361, 483, 595});
  EXPECT_EQ(laid_on(kHlg, {200, 30, 60}), {347, 456, 685});
  EXPECT_EQ(laid_on(kPq, {255, 255, 255}, "", "convert-color=never"), {940, 512, 512});
  EXPECT(laid_on("colorimetry=bt2020", {255, 0, 0}) !=
         laid_on("colorimetry=bt2020", {255, 0, 0}, "", "convert-color=always"));
}

std::vector<int> sdr_of(const Picture& greys, const std::string& properties = "") {
  return lumas_of(ToneMapper(properties, Picture("Y444", greys.width(), 1, kSdr)).map(greys));
}

TEST(hdr_greys_roll_off_by_the_peak_that_is_believed) {
  EXPECT_EQ(sdr_of(hdr_greys(kPq, {64, 200, 400, 500, 573, 723, 940})),
            {16, 41, 102, 143, 176, 235, 235});
  EXPECT_EQ(sdr_of(hdr_greys(kHlg, {200, 502, 721, 940})), {53, 122, 176, 235});
  EXPECT_EQ(
      lumas_of(
          ToneMapper("", hdr_greys(kPq, {0, 0, 0, 0})).map(hdr_greys(kHlg, {200, 502, 721, 940}))),
      {252, 451, 573, 723});

  const auto with = [](const std::string& content, const std::string& display,
                       const std::string& properties = "") {
    return sdr_of(
        hdr_greys(text(kPq, content.empty() ? "" : ",content-light-level=(string)", content,
                       display.empty() ? ""
                                       : ",mastering-display-info=(string)35400:14600:8500:39850:"
                                         "6550:2300:15635:16450:",
                       display),
                  {573, 650, 723}),
        properties);
  };
  const std::vector<int> for_4000{178, 203, 220};
  EXPECT_EQ(with("", "", "source-peak=4000"), for_4000);
  EXPECT_EQ(with("600:100", "", "source-peak=4000"), for_4000);
  EXPECT_EQ(with("4000:400", "10000000:1"), for_4000);
  EXPECT_EQ(with("0:0", "40000000:1"), for_4000);
  EXPECT_EQ(with("99:0", "1000:1"), with("", ""));
  EXPECT_EQ(with("nonsense", "x"), with("", ""));
  EXPECT_EQ(with("65535:0", "4294967295:0"), with("", "", "source-peak=10000"));
}

TEST(every_sdr_grey_returns_from_pq) {
  Picture greys("Y444", 220, 1, kSdr);
  for (int x = 0; x < 220; ++x) greys.set_pixel(x, 0, {16 + x, 128, 128});
  on_each_target([&] {
    const Picture deep = ToneMapper("", Picture("Y444_10LE", 220, 1, kPq)).map(greys);
    EXPECT(ToneMapper("source-peak=203", greys).map(deep).bytes() == greys.bytes());
  });
}

/// PQ, HLG or SDR, with any of the usual primaries and either range.
std::string random_signal(Random& random, const std::string& format) {
  const Picture shape(format, 1, 1);
  const int matrix = shape.is_yuv() ? random.pick<int>({3, 4, 6}) : shape.is_grey() ? 0 : 1;
  return text("colorimetry=(string)", shape.is_yuv() ? random.between(1, 2) : 1, ":", matrix, ":",
              random.pick<int>({5, 7, 14, 14, 15, 15}), ":", random.pick<int>({1, 1, 4, 7, 7, 11}));
}

void check_mapping(Random& random, const Picture& input, const Picture& shape,
                   reference::Grading grading) {
  grading.is_peak_set = true;
  const std::string properties = text("sdr-white=", grading.white, " source-peak=", grading.pq_peak,
                                      " exposure=", grading.stops);
  const Note note(text(properties, " from ", input.caps(), " to ", shape.caps()));
  reference::Expected expected{.tolerance = reference::conversion_tolerance(shape)};
  for (int i = 0; i < input.width() * input.height(); ++i) {
    reference::Colour colour = reference::convert(read(input, i % input.width(), i / input.width()),
                                                  input, shape, grading);
    for (int c = 0; c < 3 && !shape.has_alpha(); ++c) colour[c] *= colour[3];
    expected.pixels.push_back({colour});
  }
  const Where where = fits_cuda_memory(shape) ? random_place(random, input) : Where::kSystem;
  on_each_target([&] {
    const Picture result = ToneMapper(properties, shape, where).map(input);
    const auto wrong = mismatch(expected, shape, result);
    EXPECT(!wrong, *wrong);
    for (int dither = 0; on_cuda() && dither < 2; ++dither) {
      const std::string set = text(properties, " dither=", dither);
      EXPECT(ToneMapper(set, shape, where).map(input).bytes() ==
                 ToneMapper(set + " backend=cpu", shape).map(input).bytes(),
             "the back ends differ");
    }
  });
}

TEST(any_signal_becomes_any_other_within_bounds) {
  for (int seed = 0; seed < rounds(200); ++seed) check_conversion(seed);
}

TEST(every_format_is_a_source_and_a_result_and_a_tall_frame_is_whole) {
  Random random(0);
  for (const std::string& format : all_formats()) {
    const std::string signal = random_signal(random, format);
    check_mapping(random, noise_in(random, format, 37, 5, signal), Picture("NV12", 37, 5, kSdr),
                  {.stops = 0.5});
    check_mapping(random, noise_in(random, "P010_10LE", 37, 5, kPq), Picture(format, 37, 5, signal),
                  {.stops = -10});
  }
  check_mapping(random, noise_in(random, "P010_10LE", 6, 16001, kPq),
                Picture("NV12", 6, 16001, kSdr), {});
}

TEST(wide_rows_of_deep_video_are_within_bounds_as_frames_and_as_fields) {
  Random random(0);
  for (const std::string from : {"P010_10LE", "P016_LE", "I420_10LE", "I422_10LE"}) {
    for (const auto& [to, fields] :
         {std::pair{"I420", ""}, {"P010_10LE", ",interlace-mode=interleaved"}}) {
      // A CPU reads the whole vectors of a span in another way than the rest.
      check_mapping(random, noise_in(random, from, 294, 8, text(kPq, fields)),
                    Picture(to, 294, 8, text(kSdr, fields)), {});
    }
  }
}

TEST(a_new_frames_padding_byte_is_opaque) {
  Rig rig("cudatonemap");
  gst_harness_set_sink_caps_str(rig.pad(), "video/x-raw,format=xRGB");
  rig.push(Picture("RGBA", 1, 1).fill({255, 255, 255, 51}), 0, 1);
  EXPECT(gst_buffer_memcmp(rig.pull().get(), 0, "\xff\x33\x33\x33", 4) == 0);
}

TEST(dither_keeps_the_mean_between_two_codes) {
  for (const int code : {401, 402, 403}) {
    const Picture flat = Picture("I420_10LE", 16, 16, kSdr).fill({code, 512 + code % 4, 512});
    const Picture result = ToneMapper("dither=true", Picture("I420", 16, 16, kSdr)).map(flat);
    std::array<double, 2> means{};
    for (int i = 0; i < 512; ++i)
      means[i / 256] += result.code(i / 256, i % 16, i / 16 % 16) / 256.0;
    EXPECT_NEAR(means[0], code / 4.0, 0.02);
    EXPECT_NEAR(means[1], 128 + code % 4 / 4.0, 0.02);
  }
}

TEST(converted_layers_are_within_bounds_new_or_held) {
  for (int seed = 0; seed < rounds(150); ++seed) {
    Random random(seed);
    const auto format =
        random.pick<std::string>({"P010_10LE", "P010_10LE", "I420_10LE", "NV12", "BGRx"});
    const Picture main = noise_in(random, format, 50, 14, random_signal(random, format));
    const auto white = random.pick<double>({203, 100});
    std::vector<reference::Layer> layers;
    for (int count = random.pick<int>({1, 1, 2}); count > 0; --count) {
      const std::string own = random.one_in(2) ? "RGBA" : video_format(random);
      reference::Layer layer{noise_in(random, own, 40, 12, random_signal(random, own)),
                             random.between(-5, 20), random.between(-3, 5)};
      if (random.one_in(2)) layer.width = random.between(2, 70);
      if (random.one_in(3)) layer.tag = "rotate-90";
      layer.crop[0] = random.between(0, 3);
      layer.mode = random.pick<std::string>(
          {"auto", "auto", "auto", "premultiplied", "matte", "chroma-key"});
      layer.convert = random.pick<std::string>({"auto", "always"});
      layer.grading.white = white;
      layers.push_back(layer);
    }
    check_composite(random, main, layers, {}, random.one_in(3) ? kHeldRepeats : 0);
  }
}

// A GPU converts these as it draws them, until they prove to be held.
TEST(graphics_on_hdr_video_are_the_same_new_or_held) {
  for (int seed = 0; seed < rounds(40); ++seed) {
    Random random(seed);
    const int height = random.between(1, 30);
    const bool is_interlaced = random.one_in(4) && has_room_for_fields("P010_10LE", height);
    const std::string fields = is_interlaced ? ",interlace-mode=interleaved" : "";
    const Picture main = noise_in(random, "P010_10LE", random.between(1, 400), height,
                                  (random.one_in(2) ? kPq : kHlg) + fields);
    reference::Layer layer =
        random_layer(random, main, true, random.pick<std::string>({"RGBA", "BGRA", "xRGB"}));
    layer.crop[0] = random.between(0, 1);
    check_composite(random, main, {layer}, {}, 2);
  }
}

TEST(stills_and_overlays_follow_a_change_of_graphics_white) {
  const Picture main("P010_10LE", 4, 2, kPq);
  const Picture white = Picture("BGRA", 2, 2).fill({255, 255, 255, 255});
  for (const int count : {1, 9}) {
    const Composition text = composition_of(std::vector(count, reference::Layer{white}));
    Rig rig("cudaalphacomp draw-overlays=always");
    rig.set_dresser(attaching(text));
    rig.still("layer_0", white, "xpos=3");
    if (count > 1) rig.release("layer_0");
    EXPECT_EQ(lumas_of(rig.run(main)), {573, 573, 0, count > 1 ? 0 : 573});
    set_properties(rig.element(), "graphics-white=100");
    EXPECT_EQ(lumas_of(rig.run(main)), {509, 509, 0, count > 1 ? 0 : 509});
  }
}

}  // namespace

void check_conversion(int seed) {
  Random random(seed);
  const int width = random_width(random);
  const int height = random.between(1, 12);
  const bool is_interlaced = random.one_in(4);
  const auto format = [&] {
    return random.one_in(2) ? random_format(random)
                            : random.pick<std::string>({"NV12", "P010_10LE", "RGBA64_LE"});
  };
  const std::string from = format();
  const std::string to = format();
  const std::string fields =
      is_interlaced && has_room_for_fields(to, height) ? ",interlace-mode=interleaved" : "";
  const Picture input = noise_in(random, from, width, height, random_signal(random, from) + fields);
  const Picture shape(to, width, height, random_signal(random, to) + fields);
  // With no exposure, an input of the same signal would pass untouched.
  const bool differs = reference::differs_in_transfer(input, shape);
  check_mapping(
      random, input, shape,
      {random.pick<double>({203, 203, 50, 1000}), random.pick<double>({1000, 210, 4000, 10000}),
       differs && random.one_in(2) ? 0 : random.real(-4, 4)});
}

}  // namespace test
