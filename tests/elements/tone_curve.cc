// What a viewer gets of HDR in SDR: the outcomes that the formulas are there to give.
#include <numbers>
#include <numeric>

#include "elements/tone_mapper.h"

namespace test {
namespace {

using Triple = std::array<double, 3>;
using Matrix = std::array<Triple, 3>;

Triple operator*(const Matrix& matrix, const Triple& vector) {
  Triple product{};
  for (int i = 0; i < 9; ++i) product[i / 3] += matrix[i / 3][i % 3] * vector[i % 3];
  return product;
}

Triple operator*(double factor, const Triple& vector) {
  return {factor * vector[0], factor * vector[1], factor * vector[2]};
}

constexpr Triple kGrey{1, 1, 1};

/// A row of PQ. Light is in cd/m2 of BT.709's primaries, which it may lie outside.
Picture pq_row(const std::vector<Triple>& lights, const std::string& levels = "") {
  constexpr Matrix kToBt2020{{{0.627404, 0.329283, 0.043313},
                              {0.069097, 0.919540, 0.011362},
                              {0.016391, 0.088013, 0.895595}}};
  Picture row("RGBA64_LE", static_cast<int>(lights.size()), 1, "colorimetry=1:1:14:7" + levels);
  for (int x = 0; x < row.width(); ++x) {
    std::vector<int> codes;
    for (const double light : kToBt2020* lights[x])
      codes.push_back(
          static_cast<int>(std::lround(65535 * reference::pq_inverse_eotf(std::max(light, 0.0)))));
    codes.push_back(65535);
    row.set_pixel(x, 0, codes);
  }
  return row;
}

std::vector<Triple> at_levels(const Triple& colour, const std::vector<double>& levels) {
  std::vector<Triple> lights(levels.size());
  std::ranges::transform(levels, lights.begin(), [&](double level) { return level * colour; });
  return lights;
}

Picture in_sdr(const Picture& row, const std::string& properties = "", const char* format = "RGB") {
  return ToneMapper(properties, Picture(format, row.width(), 1, "colorimetry=sRGB")).map(row);
}

double luma_at(const Picture& row, int x) { return 255 * reference::bt709_luma(read(row, x, 0)); }

void expect_steps_of_at_least(double least, const Picture& row) {
  for (int x = 1; x < row.width(); ++x)
    EXPECT(luma_at(row, x) - luma_at(row, x - 1) > least - 1e-6, row.pixel(x - 1, 0), " and then ",
           row.pixel(x, 0));
}

std::string max_cll(int level) { return text(",content-light-level=(string)", level, ":50"); }

TEST(greys_leave_room_for_highlights) {
  const std::vector<int> codes =
      lumas_of(in_sdr(pq_row(at_levels(kGrey, {0, 26, 203, 400, 600, 1000}))));
  EXPECT_EQ(codes[0], 0);
  EXPECT(codes[1] >= 85 && codes[1] <= 112, codes);
  EXPECT(codes[2] >= 175 && codes[2] <= 210, codes);
  EXPECT(codes[3] <= 235 && codes[4] <= 246, codes);
  EXPECT_EQ(codes[5], 255);
}

TEST(a_high_stated_peak_does_not_dim_the_picture) {
  const std::vector<Triple> greys = at_levels(kGrey, {26, 100, 203});
  const Picture usual = in_sdr(pq_row(greys));
  for (const int peak : {2000, 4000, 10000}) {
    const Picture result = in_sdr(pq_row(greys, max_cll(peak)));
    for (int x = 0; x < 3; ++x) EXPECT_NEAR(luma_at(result, x), luma_at(usual, x) + 3, 4);
    EXPECT_EQ(in_sdr(pq_row({peak * kGrey}, max_cll(peak))).code(0, 0, 0), 255);
  }
}

TEST(a_low_stated_peak_brightens_the_picture_and_cuts_nothing_off) {
  for (const int peak : {100, 200, 400}) {
    expect_steps_of_at_least(
        4, in_sdr(pq_row(at_levels(kGrey, {250, 400, 600, 1000}), max_cll(peak))));
    EXPECT(in_sdr(pq_row({203 * kGrey}, max_cll(peak))).code(0, 0, 0) > 200);
  }
}

// As a phone exposes the three lightest greys of a colour chart.
TEST(light_greys_of_hlg_stay_apart) {
  expect_steps_of_at_least(6, in_sdr(hdr_greys(kHlg, {778, 835, 859})));
}

TEST(lamps_of_any_colour_keep_their_shape) {
  for (const Triple& colour : {Triple{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0.3, 0}, {1, 0, 1}})
    expect_steps_of_at_least(10, in_sdr(pq_row(at_levels(colour, {200, 400, 1000}))));
}

// Hable's curve on the greatest channel leaves 17 codes between these.
TEST(a_sunlit_orange_wall_keeps_its_ribs) {
  expect_steps_of_at_least(28, in_sdr(pq_row(at_levels({1, 0.39, 0.07}, {450, 900}))));
}

double oklab_hue(const Triple& light) {
  constexpr Matrix kToCones{{{0.4122214708, 0.5363325363, 0.0514459929},
                             {0.2119034982, 0.6806995451, 0.1073969566},
                             {0.0883024619, 0.2817188376, 0.6299787005}}};
  constexpr Matrix kToLab{{{0.2104542553, 0.7936177850, -0.0040720468},
                           {1.9779984951, -2.4285922050, 0.4505937099},
                           {0.0259040371, 0.7827717662, -0.8086757660}}};
  Triple cones = kToCones * light;
  for (double& cone : cones) cone = std::cbrt(cone);
  const Triple lab = kToLab * cones;
  return std::atan2(lab[2], lab[1]) * 180 / std::numbers::pi;
}

TEST(skin_sky_and_the_primaries_of_p3_keep_their_hue) {
  for (const Triple& colour : {Triple{1, 0.57, 0.41},
                               {1, 0.47, 0.31},
                               {1, 0.56, 0.19},
                               {0.35, 0.57, 1},
                               {0.07, 0.28, 1},
                               {1.2249, -0.0421, -0.0196},
                               {-0.2249, 1.0421, -0.0786}}) {
    const Picture result = in_sdr(pq_row(at_levels(colour, {20, 100, 203, 400, 700, 1000})));
    for (int x = 0; x < result.width(); ++x) {
      const Note note(text(result.pixel(x, 0)));
      Triple light{};
      for (int c = 0; c < 3; ++c) light[c] = std::pow(read(result, x, 0)[c], 2.4);
      EXPECT_NEAR(oklab_hue(light), oklab_hue(colour), 8);
    }
  }
}

TEST(a_grey_ramp_never_falls_or_jumps) {
  std::vector<int> codes(1024);
  std::iota(codes.begin(), codes.end(), 0);
  for (const std::string& signal :
       {text(kHlg), text(kPq), kPq + max_cll(200), kPq + max_cll(600), kPq + max_cll(10000)}) {
    for (const char* properties : {"", "exposure=1", "exposure=-2.29", "source-peak=250"}) {
      const Note note(text(signal, " ", properties));
      const std::vector<int> ramp = lumas_of(in_sdr(hdr_greys(signal, codes), properties));
      EXPECT(std::ranges::is_sorted(ramp));
      EXPECT(std::ranges::adjacent_find(ramp, [](int a, int b) { return b - a > 2; }) ==
             ramp.end());
    }
  }
}

TEST(a_peak_from_the_caps_is_within_bounds) {
  Random random(0);
  std::vector<Triple> lights(300);
  for (Triple& light : lights)
    light = std::exp2(random.real(0, 13)) *
            Triple{random.real(0, 1), random.real(0, 1), random.real(0, 1)};
  for (const int peak : {100, 300, 800, 4000}) {
    const double stops = random.real(-3, 3);
    const Picture input = pq_row(lights, max_cll(peak));
    const Picture result = in_sdr(input, text("exposure=", stops), "RGBA64_LE");
    for (int x = 0; x < input.width(); ++x) {
      const reference::Colour wanted = reference::convert(read(input, x, 0), input, result,
                                                          {.pq_peak = 1.0 * peak, .stops = stops});
      for (int c = 0; c < 3; ++c)
        EXPECT_NEAR(result.code(c, x, 0), 65535 * wanted[c],
                    reference::conversion_tolerance(result));
    }
  }
}

TEST(sdr_colours_return_from_hdr_whose_peak_is_known) {
  Random random(0);
  Picture colours("RGB", 300, 1, "colorimetry=sRGB");
  for (int i = 0; i < 900; ++i) colours.set_code(i % 3, i / 3, 0, random.between(32, 255));
  for (const char* signal : {"colorimetry=1:1:14:7", "colorimetry=1:1:15:7"}) {
    const Picture deep = ToneMapper("", Picture("RGBA64_LE", 300, 1, signal)).map(colours);
    const Picture back = in_sdr(deep, "source-peak=203");
    for (int i = 0; i < 900; ++i)
      EXPECT_NEAR(back.code(i % 3, i / 3, 0), colours.code(i % 3, i / 3, 0), 1);
  }
}

}  // namespace
}  // namespace test
