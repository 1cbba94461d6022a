// The routes that plan() chooses. It needs no pipeline, pixel or device.
#include "base/render/plan.h"

#include "support/test.h"

namespace {

using namespace cudaops;

Image shape(const char* name, int width, int height, LumaWeights matrix = kBt709) {
  const Format& format = *find_format(name);
  return {.width = width,
          .height = height,
          .format = format,
          .coding = make_coding(format, {format.model != Model::kYuv, matrix})};
}

Item item(const Image& image, const Rect& rect, const SourceOptions& options = {},
          double alpha = 1) {
  return {std::make_shared<Source>(Source{options, image}), rect, Opacity::of(alpha)};
}

const Image kFrame = shape("NV12", 1920, 1080);
constexpr Rect kInset{100, 100, 740, 460};

std::string routes(const Pass& pass, const Image& frame = kFrame, bool is_held = false) {
  const Item* first = pass.items.data();
  const std::string words = describe(plan({frame, {}}, pass, {&first, is_held ? 1U : 0U}));
  return words.substr(words.find('\n') + 3);
}

TEST(an_opaque_layer_of_the_frames_matrix_is_blitted_and_any_other_is_composited) {
  EXPECT_EQ(routes({{item(kFrame, kInset)}}), "NV12 1920x1080 > blit, bilinear2 to 640x360");
  EXPECT_EQ(routes({{item(shape("UYVY", 720, 576), kInset)}}),
            "UYVY 720x576 > blit, bilinear2 to 640x360");
  for (const Item& other :
       {item(kFrame, kInset, {}, 0.5), item(shape("NV12", 1920, 1080, kBt2020), kInset)})
    EXPECT_EQ(routes({{other}}), "NV12 1920x1080 > composite, bilinear2 to 640x360");
}

TEST(a_layers_blit_does_not_depend_on_the_other_layers) {
  const Pass alone{{item(kFrame, kInset.moved(1, 1))}};
  Pass covered = alone;
  covered.items.push_back(item(shape("RGBA", 1920, 1080), kFrame.bounds()));
  covered.items.back().op = operators::blend(Blend::kScreen);
  for (const Pass& pass : {alone, covered}) {
    const Plan made = plan({kFrame, {}}, pass);
    EXPECT(made.direct.at(0).parts == std::vector({Rect{102, 102, 740, 460}}));
    EXPECT(made.layers.at(0).steps.back().layer.blitted == made.direct[0].parts[0]);
  }
}

TEST(each_pixel_is_blitted_once_and_what_is_hidden_is_not_read) {
  std::uint8_t other = 0;
  const Pass pass{
      {item(kFrame, kInset), item(kFrame, {0, 0, 960, 540}), item(kFrame, {500, 300, 1460, 840})}};
  const Plan made = plan({kFrame, {Plane{&other}}}, pass);
  EXPECT(!made.composites());
  EXPECT_EQ(made.direct.size(), 2);
  std::vector<Rect> parts = made.copies;
  for (const Route& route : made.direct)
    parts.insert(parts.end(), route.parts.begin(), route.parts.end());
  int pixels = 0;
  for (const Rect& part : parts) {
    pixels += part.width() * part.height();
    EXPECT_EQ(std::ranges::count_if(parts, [&](const Rect& one) { return one.overlaps(part); }), 1);
  }
  EXPECT_EQ(pixels, 1920 * 1080);
}

TEST(a_key_is_fused_unless_a_conversion_follows) {
  SourceOptions options{.orientation = {.transposes = true}, .key = ChromaKey{}};
  EXPECT_EQ(routes({{item(kFrame, {0, 0, 540, 960}, options)}}),
            "NV12 1920x1080 > rotate > composite, keyed, bilinear2 to 540x960");
  options.colour = ColourChange{};
  EXPECT_EQ(routes({{item(kFrame, {0, 0, 540, 960}, options)}}),
            "NV12 1920x1080 > rotate > key > convert > composite, bilinear2 to 540x960");
}

TEST(a_held_layer_is_scaled_in_a_step_that_is_cached_unless_it_grows_large) {
  const Image logo = shape("RGBA", 1000, 1000);
  EXPECT_EQ(routes({{item(logo, kInset)}}, kFrame, true),
            "RGBA 1000x1000 > scale, bilinear2 to 640x360 > composite");
  EXPECT_EQ(routes({{item(kFrame, kInset)}}, kFrame, true),
            "NV12 1920x1080 > blit, bilinear2 to 640x360 > blit");
  EXPECT_EQ(routes({{item(logo, kFrame.bounds())}}, kFrame, true),
            "RGBA 1000x1000 > composite, bilinear2 to 1920x1080");
}

TEST(a_lopsided_or_steep_scaling_takes_one_direction_first) {
  EXPECT_EQ(routes({{item(shape("RGBA", 16384, 16), {0, 0, 16, 16384})}}),
            "RGBA 16384x16 > scale, bilinear2 to 16x16 > composite, bilinear2 to 16x16384");
  EXPECT_EQ(routes({{item(kFrame, {0, 0, 32, 18})}}),
            "NV12 1920x1080 > scale, bilinear2 to 1920x18 > scale, bilinear2 to 32x18 > composite");
}

TEST(a_shrink_with_many_taps_is_a_step_of_its_own_unless_it_is_blitted) {
  const Image screen = shape("RGBA", 1920, 1080);
  EXPECT_EQ(routes({{item(screen, kInset)}}),
            "RGBA 1920x1080 > scale, bilinear2 to 640x360 > composite");
  EXPECT_EQ(routes({{item(screen, {0, 0, 960, 540})}}),
            "RGBA 1920x1080 > composite, bilinear2 to 960x540");
  EXPECT_EQ(routes({{item(screen, kInset, {.method = ScaleMethod::kBilinear})}}),
            "RGBA 1920x1080 > composite, bilinear to 640x360");
  const Plan edges = plan({kFrame, {}}, {{item(kFrame, {1, 1, 321, 181})}});
  EXPECT_EQ(edges.layers.at(0).steps.size(), 1);
}

TEST(resizing_is_a_pass_whose_one_item_fills_a_target_of_any_format) {
  const SourceOptions options{.method = ScaleMethod::kCatrom, .site = ChromaSite{true, false}};
  const auto resize = [&](const char* from, const char* to,
                          const Conversion* conversion = nullptr) {
    const Image target = shape(to, 640, 360);
    return routes(
        {{item(shape(from, 1280, 720), target.bounds(), options)}, {}, Resampling{{}, conversion}},
        target);
  };
  const Conversion conversion{};
  EXPECT_EQ(resize("P010_10LE", "I420"), "P010_10LE 1280x720 > blit, catrom to 640x360");
  EXPECT_EQ(resize("P010_10LE", "NV12", &conversion),
            "P010_10LE 1280x720 > blit, catrom to 640x360 > convert");
  EXPECT_EQ(resize("NV12", "RGBP"), "NV12 1280x720 > composite, catrom to 640x360");
  // Luma, and then chroma.
  EXPECT_EQ(
      resize("RGB", "NV12"),
      "RGB 1280x720 > composite, catrom to 640x360\n  RGB 1280x720 > composite, catrom to 640x360");
}

TEST(many_overlays_share_an_atlas_and_few_are_layers) {
  const auto label =
      std::make_shared<Source>(Source{.image = shape("BGRA", 640, 360), .is_overlay = true});
  EXPECT_EQ(routes({std::vector(200, Item{label, kInset})}), "200 overlays > composite");
  EXPECT_EQ(routes({{Item{label, kInset}}}), "BGRA 640x360 > composite");
}

}  // namespace
