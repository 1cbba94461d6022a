#include "elements/resize/geometry.h"
#include "support/test.h"

namespace test {
namespace {

namespace resize = cudaops::resize;
using cudaops::Rect;
using cudaops::SizingPolicy;

std::vector<int> edges_of(const Rect& rect) {
  return {rect.left, rect.top, rect.right, rect.bottom};
}

resize::Cutout random_cutout(Random& random) {
  const int most = random.one_in(2) ? 20 : 4000;
  const Rect crop{0, 0, random.between(1, most), random.between(1, most)};
  return {crop.moved(random.between(0, 9), random.between(0, 9)),
          {random.one_in(2)},
          random.pick<double>({1, 1, 64.0 / 45, 8.0 / 9})};
}

TEST(a_wide_picture_is_boxed_or_cut_evenly) {
  const resize::Cutout wide{{0, 0, 1920, 1080}};
  EXPECT_EQ(edges_of(fit_into(wide, {640, 640}, 1, {1, 1}, SizingPolicy::kFit).place),
            {0, 140, 640, 500});
  EXPECT_EQ(edges_of(fit_into(wide, {720, 576}, 16.0 / 15, {2, 4}, SizingPolicy::kFit).place),
            {0, 72, 720, 504});
  EXPECT_EQ(edges_of(fit_into(wide, {500, 500}, 1, {2, 2}, SizingPolicy::kFill).crop),
            {420, 0, 1500, 1080});
  const resize::Cutout rotated{{0, 0, 1920, 1080}, {true, true, false}};
  EXPECT_EQ(edges_of(fit_into(rotated, {1280, 720}, 1, {2, 2}, SizingPolicy::kFit).place),
            {438, 0, 842, 720});
  EXPECT_EQ(edges_of(fit_into(rotated, {200, 100}, 1, {2, 2}, SizingPolicy::kFill).crop),
            {690, 0, 1230, 1080});
}

TEST(a_size_that_was_left_open_gets_no_border) {
  Random random(0);
  for (int round = 0; round < rounds(20000); ++round) {
    const resize::Cutout cutout = random_cutout(random);
    const int step = random.between(1, 2);
    const int side = random.between(40, 2000);
    const int fixed = random.between(0, 2);
    const auto size = choose_size(
        cutout, 1, {step, step}, [&](int width) { return fixed == 1 ? side : width; },
        [&](int height) { return fixed == 2 ? side : height; });
    const auto [across, down] = cutout.orientation.size<double>(
        cutout.crop.width() * cutout.pixel_aspect, cutout.crop.height());
    const Rect place = fit_into(cutout, size, 1, {step, step}, SizingPolicy::kFit).place;
    EXPECT((fixed == 1 || size.width % step == 0) && (fixed == 2 || size.height % step == 0));
    EXPECT(
        std::min(size.width, size.height) == step || place == (Rect{0, 0, size.width, size.height}),
        across, "x", down, " in ", size.width, "x", size.height);
  }
}

TEST(a_picture_lies_within_its_frame_and_cuts_no_chroma_sample) {
  Random random(0);
  for (int round = 0; round < rounds(20000); ++round) {
    const resize::Cutout cutout = random_cutout(random);
    const Rect frame{0, 0, random_cutout(random).crop.width(), random_cutout(random).crop.width()};
    const resize::Size unit{1 << random.between(0, 2), 1 << random.between(0, 2)};
    const auto [crop, place] = fit_into(cutout, {frame.right, frame.bottom}, 1, unit,
                                        static_cast<SizingPolicy>(round % 3));
    EXPECT(!crop.empty() && !place.empty() && cutout.crop.contains(crop) && frame.contains(place));
    EXPECT(place.left % unit.width == 0 &&
           (place.right % unit.width == 0 || place.right == frame.right));
    EXPECT(place.top % unit.height == 0 &&
           (place.bottom % unit.height == 0 || place.bottom == frame.bottom));
  }
}

}  // namespace
}  // namespace test
