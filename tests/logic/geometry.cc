// Where a layer lands, without an element: what a viewer measures must be what was asked for.
#include "elements/alphacomp/geometry.h"

#include "reference/views.h"
#include "support/test.h"

namespace test {
namespace {

using namespace cudaops::alphacomp;
using cudaops::FrameShape;
using cudaops::Orientation;
using cudaops::SizingPolicy;

/// In the order of reference::orientation_tags().
constexpr std::array<Orientation, 8> kOrientations{{{false, false, false},
                                                    {true, true, false},
                                                    {false, true, true},
                                                    {true, false, true},
                                                    {false, true, false},
                                                    {true, true, true},
                                                    {false, false, true},
                                                    {true, false, false}}};

struct Screen {
  FrameShape stored;
  std::string tag;

  /// The length that a viewer sees of one stored pixel, across and down.
  std::array<double, 2> pixel() const {
    return reference::swaps_sides(tag) ? std::array{1.0, stored.pixel_aspect}
                                       : std::array{stored.pixel_aspect, 1.0};
  }

  /// Left, top, right and bottom, as a viewer measures them.
  std::array<double, 4> measure(int left, int top, int right, int bottom) const {
    const auto first = reference::seen_place(tag, left, top, stored.width, stored.height);
    const auto last =
        reference::seen_place(tag, right - 1, bottom - 1, stored.width, stored.height);
    std::array<double, 4> edges{};
    for (int axis = 0; axis < 2; ++axis) {
      edges[axis] = std::min(first[axis], last[axis]) * pixel()[axis];
      edges[axis + 2] = (std::max(first[axis], last[axis]) + 1) * pixel()[axis];
    }
    return edges;
  }

  std::array<double, 2> size() const {
    const auto edges = measure(0, 0, stored.width, stored.height);
    return {edges[2], edges[3]};
  }
};

Screen random_screen(Random& random) {
  const int way = random.between(0, 7);
  return {{random.between(200, 2000), random.between(200, 2000),
           random.pick<double>({1, 64.0 / 45, 10.0 / 11, 2}), kOrientations[way]},
          reference::orientation_tags()[way]};
}

LayerGeometry random_placing(Random& random) {
  const auto maybe = [&](double least, double most) {
    return random.one_in(2) ? 0 : random.real(least, most);
  };
  const auto pixels = [&](int least, int most) { return static_cast<int>(maybe(least, most)); };
  return {pixels(-300, 300),
          pixels(-300, 300),
          pixels(50, 900),
          pixels(50, 900),
          static_cast<Anchor>(random.between(0, 9)),
          maybe(-0.5, 0.5),
          maybe(-0.5, 0.5),
          maybe(0.3, 1.5),
          maybe(0.3, 1.5),
          static_cast<SizingPolicy>(random.between(0, 2)),
          pixels(0, 40),
          pixels(0, 40),
          pixels(0, 40),
          pixels(0, 40)};
}

/// Left, top, right and bottom of the box, from the words of the manual.
std::array<double, 4> wanted_box(const LayerGeometry& placing, std::array<double, 2> own,
                                 std::array<double, 2> picture) {
  std::array<double, 2> size{
      placing.relative_width > 0 ? placing.relative_width * picture[0] : placing.width,
      placing.relative_height > 0 ? placing.relative_height * picture[1] : placing.height};
  if (size[0] == 0) size[0] = size[1] == 0 ? own[0] : size[1] * own[0] / own[1];
  if (size[1] == 0) size[1] = size[0] * own[1] / own[0];
  const std::array offset{placing.x + placing.relative_x * picture[0],
                          placing.y + placing.relative_y * picture[1]};
  const std::array<std::string_view, 2> sides{"<<|><|><|>", "<<<<|||>>>"};
  std::array<double, 4> box{};
  for (int axis = 0; axis < 2; ++axis) {
    const char side = sides[axis][static_cast<int>(placing.anchor)];
    box[axis] = offset[axis];
    if (side == '|') box[axis] += picture[axis] / 2 - size[axis] / 2;
    if (side == '>') box[axis] = picture[axis] - offset[axis] - size[axis];
    box[axis + 2] = box[axis] + size[axis];
  }
  return box;
}

void expect_upright(const Placement& placement, const Screen& layer, const Screen& frame) {
  const auto [width, height] = placement.rotation.size(3, 2);
  for (int x = 0; x < 2; ++x) {
    const cudaops::Rect rotated = placement.rotation.apply(cudaops::Rect{x, 0, x + 1, 1}, 3, 2);
    EXPECT(reference::seen_place(frame.tag, rotated.left, rotated.top, width, height) ==
           reference::seen_place(layer.tag, x, 0, 3, 2));
  }
}

TEST(a_viewer_sees_the_layer_upright_and_where_it_was_asked_for) {
  for (int seed = 0; seed < rounds(20000); ++seed) {
    Random random(seed);
    Screen frame = random_screen(random);
    Screen layer = random_screen(random);
    const LayerGeometry placing = random_placing(random);
    const Placement placement = *place(placing, layer.stored, frame.stored);
    for (Screen* screen : {&frame, &layer}) {
      if (placing.anchor == Anchor::kNone)
        *screen = {{screen->stored.width, screen->stored.height}, "rotate-0"};
    }
    EXPECT(placement.crop == (cudaops::Rect{placing.crop_left, placing.crop_top,
                                            layer.stored.width - placing.crop_right,
                                            layer.stored.height - placing.crop_bottom}));
    layer.stored.width = placement.crop.width();
    layer.stored.height = placement.crop.height();
    expect_upright(placement, layer, frame);

    const auto own = layer.size();
    const auto box = wanted_box(placing, own, frame.size());
    const std::array scales{(box[2] - box[0]) / own[0], (box[3] - box[1]) / own[1]};
    const auto& [left, top, right, bottom] = placement.whole;
    const auto whole = frame.measure(static_cast<int>(left), static_cast<int>(top),
                                     static_cast<int>(right), static_cast<int>(bottom));
    const cudaops::Rect& area = placement.area;
    bool shows = true;
    for (int edge = 0; edge < 4; ++edge) {
      const int axis = edge % 2;
      double scale = scales[axis];
      if (placing.policy == SizingPolicy::kFit) scale = std::ranges::min(scales);
      if (placing.policy == SizingPolicy::kFill) scale = std::ranges::max(scales);
      const double half_pixel = frame.pixel()[axis] / 2 + 1e-5;
      const double drawn =
          (box[axis] + box[axis + 2] + (edge < 2 ? -1 : 1) * scale * own[axis]) / 2;
      EXPECT_NEAR(whole[edge], drawn, half_pixel);
      const double visible =
          std::clamp(std::clamp(drawn, box[axis], box[axis + 2]), 0.0, frame.size()[axis]);
      shows = shows && (edge < 2 ? visible < frame.size()[axis] - 2 : visible > 2);
      if (!area.empty())
        EXPECT_NEAR(frame.measure(area.left, area.top, area.right, area.bottom)[edge], visible,
                    half_pixel);
    }
    EXPECT(!shows || !area.empty());
  }
}

TEST(halves_go_up_and_nothing_overflows) {
  const FrameShape logo{10, 10};
  const FrameShape frame{1925, 101};
  EXPECT_EQ(place({.anchor = Anchor::kCenter}, logo, frame)->whole.top, 46);
  EXPECT_EQ(place({.relative_x = 0.3}, logo, frame)->whole.left, 578);
  EXPECT_EQ(place({.relative_x = -0.3}, logo, frame)->whole.left, -577);
  EXPECT_EQ(place({.width = 1}, {1000, 1}, frame)->whole.height(), 1);
  EXPECT(!place({.crop_left = 4, .crop_right = 6}, logo, frame));
  EXPECT(!place({.crop_top = INT32_MAX, .crop_bottom = INT32_MAX}, logo, frame));
  for (const int far : {INT32_MIN, INT32_MAX}) {
    const Placement placement =
        *place({.x = far, .y = far, .anchor = Anchor::kBottomRight}, logo, frame);
    EXPECT(placement.area.empty() && placement.whole.width() == 10);
  }
}

}  // namespace
}  // namespace test
