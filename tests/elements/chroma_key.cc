// What a chroma key clears and what it keeps. placing.cc holds it to the reference.
#include "elements/scenes.h"

namespace test {
namespace {

using Rgb = std::array<int, 3>;
using Colours = std::vector<Rgb>;

constexpr std::array kGreenScreens{Rgb{20, 184, 52}, Rgb{70, 160, 90}, Rgb{90, 150, 100}};
constexpr std::array kBlueScreens{Rgb{20, 52, 184}, Rgb{70, 90, 160}, Rgb{90, 100, 150}};

Colours grey_and_skin() {
  return {{48, 48, 48},    {128, 128, 128}, {220, 220, 220}, {246, 237, 228}, {255, 224, 196},
          {234, 192, 134}, {198, 134, 66},  {160, 140, 90},  {96, 65, 52},    {41, 36, 32}};
}

Colours presenter() {
  Colours colours = grey_and_skin();
  colours.insert(colours.end(),
                 {{255, 255, 255}, {0, 0, 0}, {230, 200, 120}, {250, 240, 190}, {184, 151, 120}});
  return colours;
}

Colours lit_unevenly(const Rgb& screen) {
  Colours colours;
  for (const int percent : {120, 100, 70, 45})
    colours.push_back(
        {screen[0] * percent / 100, screen[1] * percent / 100, screen[2] * percent / 100});
  return colours;
}

std::string key_of(const Rgb& screen) {
  return text("key-color=", screen[0] << 16 | screen[1] << 8 | screen[2]);
}

/// Each colour fills two rows, so that 4:2:0 holds it. YUV's codes are off by up to `noise`.
Picture stripes(const std::string& format, const Colours& colours, int noise = 0) {
  Random random(0);
  Picture picture(format, 64, 2 * static_cast<int>(colours.size()),
                  format == "RGB" ? "colorimetry=sRGB" : "colorimetry=bt709");
  for (int i = 0; i < picture.width() * picture.height(); ++i) {
    const Rgb& rgb = colours[i / 128];
    const reference::Colour codes =
        encode(picture, {rgb[0] / 255.0, rgb[1] / 255.0, rgb[2] / 255.0, 1});
    for (int c = 0; c < 3; ++c)
      picture.set_code(c, i % 64, i / 64,
                       static_cast<int>(std::lround(codes[c])) + random.between(-noise, noise));
  }
  return picture;
}

/// Straight RGBA.
Picture keyed(const Picture& layer, const std::string& properties) {
  Rig rig("cudaalphacomp");
  rig.still("layer_0", layer, "alpha-mode=chroma-key " + properties);
  return rig.run(Picture("RGBA", layer.width(), layer.height()).fill({0, 0, 0, 0}));
}

void expect_key(const std::string& properties, Colours clear, const Colours& opaque) {
  const int rows_clear = 2 * static_cast<int>(clear.size());
  clear.insert(clear.end(), opaque.begin(), opaque.end());
  for (const auto& [format, noise] : {std::pair{"RGB", 0}, {"NV12", 1}, {"I420", 1}}) {
    const Picture result = keyed(stripes(format, clear, noise), properties);
    for (int i = 0; i < result.width() * result.height(); ++i) {
      const int alpha = result.code(3, i % 64, i / 64);
      const Rgb& colour = clear[i / 128];
      EXPECT(i / 64 < rows_clear ? alpha <= 5 : alpha >= 250, properties, " gives ",
             std::vector(colour.begin(), colour.end()), " in ", format, " an alpha of ", alpha);
    }
  }
}

TEST(a_screens_own_colour_clears_its_shadows_and_keeps_the_presenter) {
  for (const auto& screens : {kGreenScreens, kBlueScreens}) {
    for (const Rgb& screen : screens) expect_key(key_of(screen), lit_unevenly(screen), presenter());
  }
}

TEST(the_default_clears_any_green_screen_and_pure_blue_any_blue_one) {
  for (const Rgb& screen : kGreenScreens) expect_key("", lit_unevenly(screen), presenter());
  expect_key("", {{0, 255, 0}, {0, 177, 64}, {85, 174, 42}, {22, 143, 92}, {145, 223, 117}},
             presenter());
  for (const Rgb& screen : kBlueScreens)
    expect_key("key-color=255", lit_unevenly(screen), presenter());
}

TEST(black_and_white_clear_only_themselves) {
  Colours others = grey_and_skin();
  others.push_back({255, 255, 255});
  expect_key("key-color=0", {{0, 0, 0}, {8, 8, 8}, {2, 8, 3}}, others);
  others.back() = {0, 0, 0};
  expect_key("key-color=0xffffff", {{255, 255, 255}, {247, 247, 247}, {253, 247, 252}}, others);
}

TEST(a_noisy_screen_does_not_sparkle) {
  for (const Rgb& screen : kGreenScreens) {
    for (const std::string& key : {key_of(screen), std::string()}) {
      Colours lit = lit_unevenly(screen);
      lit.pop_back();
      const Picture result = keyed(stripes("NV12", lit, 3), key);
      for (int i = 0; i < result.width() * result.height(); ++i)
        EXPECT(result.code(3, i % 64, i / 64) <= 5, key, " at ", i);
    }
  }
}

TEST(an_edge_is_soft_and_has_no_green_fringe) {
  constexpr int kSteps = 100;
  for (const Rgb& screen : kGreenScreens) {
    Colours mixes(kSteps + 1);
    for (int i = 0; i < 3 * (kSteps + 1); ++i)
      mixes[i / 3][i % 3] = screen[i % 3] + (140 - screen[i % 3]) * (i / 3) / kSteps;
    for (const auto& [key, least_soft] : {std::pair{key_of(screen), 30}, {"", 10}}) {
      const Picture result = keyed(stripes("RGB", mixes), key);
      int soft = 0;
      int last = 0;
      for (int y = 0; y < result.height(); y += 2) {
        const std::vector<int> pixel = result.pixel(0, y);
        EXPECT(pixel[3] >= last - 8 && pixel[3] <= last + 48, key, ": ", last, " and then ", pixel);
        EXPECT(pixel[1] <= std::max(pixel[0], pixel[2]) + 1, key, ": ", pixel);
        soft += pixel[3] > 5 && pixel[3] < 250 ? 1 : 0;
        last = pixel[3];
      }
      EXPECT(soft >= least_soft, key, ": ", soft);
    }
  }
}

TEST(a_tight_key_keeps_thin_dark_hair) {
  const Picture result = keyed(stripes("RGB", {{20, 184, 52}, {20, 102, 36}}),
                               "key-color=0x14b834 key-similarity=0.05 key-blend=0.3");
  EXPECT_EQ(result.code(3, 0, 0), 0);
  EXPECT(result.code(3, 0, 2) > 80 && result.code(3, 0, 2) < 160, result.pixel(0, 2));
}

TEST(spill_goes_and_the_presenters_own_colours_stay) {
  const Picture plain = stripes("RGB", presenter());
  for (const std::string& key :
       {std::string(), key_of(kGreenScreens[0]), key_of(kBlueScreens[2])}) {
    const Picture result = keyed(plain, key);
    for (int i = 0; i < 3 * plain.height(); ++i)
      EXPECT_EQ(result.code(i % 3, 0, i / 3), plain.code(i % 3, 0, i / 3));
  }
  const Picture shirt = stripes("RGB", {{220, 232, 216}});
  EXPECT_EQ(keyed(shirt, "").pixel(0, 0), {220, 220, 216, 255});
  EXPECT_EQ(keyed(shirt, "key-spill=0").pixel(0, 0), {220, 232, 216, 255});
}

TEST(a_key_with_no_blend_is_a_hard_edge) {
  const std::string hard = " key-similarity=0 key-blend=0 key-spill=0";
  for (const Rgb& screen : {Rgb{30, 200, 90}, Rgb{200, 30, 90}, Rgb{90, 90, 90}}) {
    const Rgb paler{screen[0] + 1, screen[1] + 1, screen[2] + 1};
    const Picture result = keyed(stripes("RGB", {screen, paler}), key_of(screen) + hard);
    EXPECT_EQ(result.code(3, 0, 0), 0);
    EXPECT_EQ(result.pixel(0, 2), {paler[0], paler[1], paler[2], 255});
  }
}

}  // namespace
}  // namespace test
