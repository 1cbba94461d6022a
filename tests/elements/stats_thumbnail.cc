// The sums that the events of cudastats go by, in any format, region and grid of zones. They are in
// no message, so each is held against a reference by the threshold at which an event comes and
// goes.
#include "elements/stats_watcher.h"
#include "reference/meters.h"
#include "support/noise.h"

namespace test {
namespace {

using CellMeans = std::vector<double>;

/// A frame of noise, and a way to look at it. The region is large enough for 32x18 cells.
struct NoiseRegion {
  explicit NoiseRegion(Random& random)
      : frame(random_picture(random, random_format(random),
                             random.between(140, random.one_in(4) ? 1100 : 260),
                             random.between(80, random.one_in(4) ? 130 : 90))),
        left(random.pick<int>({0, random.between(0, frame.width() - 135)})),
        top(random.pick<int>({0, random.between(0, 4)})),
        right(frame.width() - random.pick<int>({0, random.between(0, 5)})),
        bottom(frame.height() - random.pick<int>({0, random.between(0, 3)})),
        where(random.one_in(2) && fits_cuda_memory(frame) ? Where::kCuda : Where::kSystem),
        properties(text("roi-x=", left, " roi-y=", top, " roi-width=", right - left, " roi-height=",
                        bottom - top, " zone-columns=", random.pick<int>({1, 1, 3, 64}),
                        " zone-rows=", random.pick<int>({1, 1, 7}),
                        " domain=", random.pick<std::string>({"raw", "raw", "linear"}))),
        note(properties + " on " + frame.caps()) {}

  Events watch(const std::vector<const Picture*>& frames, const std::string& more,
               const std::string& kind, int period = 1) const {
    EventWatcher watcher(properties + " " + more);
    for (int i = 0; i < std::ssize(frames); ++i) {
      watcher.go_to(i * period);
      watcher.send(*frames[i], where);
    }
    return watcher.ended(kind);
  }

  /// The frame's squares of 4 pixels are dealt out evenly, in steps of 1/65536 of a cell.
  template <typename At>
  CellMeans cell_means(At at) const {
    const auto part = [](int position, int begin, int end, int parts) {
      return (position / 4 - begin / 4) * (parts * 65536 / ((end + 3) / 4 - begin / 4)) / 65536;
    };
    CellMeans sums(32 * 18);
    CellMeans counts = sums;
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        const int cell = part(y, top, bottom, 18) * 32 + part(x, left, right, 32);
        sums[cell] += at(x, y);
        ++counts[cell];
      }
    }
    std::ranges::transform(sums, counts, sums.begin(), std::divides());
    return sums;
  }

  Picture frame;
  int left;
  int top;
  int right;
  int bottom;
  Where where;
  std::string properties;
  Note note;
};

std::vector<int> codes_of(const Picture& picture, const reference::Colour& colour) {
  std::vector<int> codes;
  for (const double code : encode(picture, colour)) codes.push_back(std::lround(code));
  codes.resize(picture.components());
  return codes;
}

/// As the manual defines it, for pictures with no bars.
double reference_dissimilarity(const CellMeans& one, const CellMeans& other) {
  const double count = static_cast<double>(one.size());
  double mean_a = 0;
  double mean_b = 0;
  for (std::size_t i = 0; i < one.size(); ++i) {
    mean_a += one[i] / count;
    mean_b += other[i] / count;
  }
  double aa = 0;
  double bb = 0;
  double ab = 0;
  for (std::size_t i = 0; i < one.size(); ++i) {
    aa += (one[i] - mean_a) * (one[i] - mean_a) / count;
    bb += (other[i] - mean_b) * (other[i] - mean_b) / count;
    ab += (one[i] - mean_a) * (other[i] - mean_b) / count;
  }
  const double flat = 0.015 * 0.015;
  const double both = std::sqrt((aa + flat) * (bb + flat));
  return (aa / (aa + flat) + bb / (bb + flat) - 2 * ab / both) / 4 +
         std::abs(mean_a - mean_b) * flat / both;
}

TEST(the_means_of_the_cells_are_the_references) {
  for (int seed = 0; seed < rounds(24); ++seed) {
    Random random(seed);
    const NoiseRegion view(random);
    Picture other = view.frame;
    fill_with_noise(other, random);
    const auto means = [&](const Picture& picture) {
      const reference::Component luma(picture, "luma", "normalized");
      return view.cell_means([&](int x, int y) { return luma.at(x, y); });
    };
    const double wanted = reference_dissimilarity(means(view.frame), means(other));
    const auto cuts = [&](double threshold) {
      return view.watch({&view.frame, &other}, text("scene-threshold=", threshold), "scene");
    };
    EXPECT_EQ(cuts(wanted - 2e-6), {"scene-change 1"});
    EXPECT_EQ(cuts(wanted + 2e-6), {});
  }
}

TEST(the_motion_of_the_cells_is_the_references) {
  for (int seed = 0; seed < rounds(24); ++seed) {
    Random random(seed);
    const NoiseRegion view(random);
    Picture other = view.frame;
    const int width = random.between(1, 12);
    const int left = random.between(view.left, view.right - width);
    const int top = random.between(view.top, view.bottom - 6);
    for (int i = 0; i < 6 * width; ++i) {
      const int x = left + i % width;
      const int y = top + i / width;
      other.set_code(0, x, y, other.code(0, x, y) ^ 2 << (other.depth() - 8));
    }
    const reference::Component before(view.frame, "luma", "normalized");
    const reference::Component after(other, "luma", "normalized");
    const double most = std::ranges::max(
        view.cell_means([&](int x, int y) { return std::abs(after.at(x, y) - before.at(x, y)); }));
    // A cell that keeps moving by 2.5 thresholds is no freeze.
    const auto freezes = [&](double threshold) {
      return view.watch({&view.frame, &other, &view.frame, &other},
                        text("freeze-threshold=", threshold), "freeze-start", 25);
    };
    EXPECT_EQ(freezes(most / 2.5 * 1.005), {"freeze-start 0"});
    EXPECT_EQ(freezes(most / 2.5 * 0.995), {});
  }
}

TEST(bars_are_found_to_the_pixel) {
  for (int seed = 0; seed < rounds(24); ++seed) {
    Random random(seed);
    const NoiseRegion view(random);
    const int left = view.left + random.pick<int>({0, random.between(1, 30)});
    const int right = view.right - random.pick<int>({0, random.between(1, 30)});
    const int top = view.top + random.between(2, 20);
    const int bottom = view.bottom - random.between(1, 20);
    Picture frame = view.frame;
    const std::vector<int> black = codes_of(frame, {0, 0, 0, 1});
    const std::vector<int> lit = codes_of(frame, {0.7, 0.7, 0.7, 1});
    for (int y = view.top; y < view.bottom; ++y) {
      for (int x = view.left; x < view.right; ++x)
        frame.set_pixel(x, y, x >= left && x < right && y >= top && y < bottom ? lit : black);
    }
    // The second frame finds the sums as the first left them.
    const std::string picture = text(right - left, "x", bottom - top, "+", left, "+", top);
    EXPECT_EQ(view.watch({&frame, &frame}, "bars-duration=80000000", "bars"),
              {"bars-start 0 " + picture, "bars-end 2 +2 " + picture});
  }
}

TEST(blue_is_flat_and_not_black_in_every_format_that_has_colour) {
  Random random(1);
  for (const std::string& format : all_formats()) {
    Picture frame = random_picture(random, format, 38, 22);
    const Note note(frame.caps());
    for (const Where where : {Where::kSystem, Where::kCuda}) {
      if (where == Where::kCuda && !fits_cuda_memory(frame)) continue;
      EventWatcher watcher("black-duration=0 flat-duration=0 scene-threshold=1");
      watcher.send(frame.fill(codes_of(frame, {0, 0, 0, 1})), where);
      watcher.send(frame.fill(codes_of(frame, {0, 0, 0.7, 1})), where);
      EXPECT_EQ(watcher.ended(), frame.is_grey() ? Events{"black-start 0", "black-end 2 +2"}
                                                 : Events{"black-start 0", "black-end 1 +1",
                                                          "flat-start 1", "flat-end 2 +1"});
    }
  }
}

TEST(the_largest_sums_of_a_cell_do_not_overflow) {
  // Converted luma has 21 bits, so a few hundred pixels pass 32.
  Picture frame("RGBA", 4096, 288);
  std::ranges::fill(frame.bytes(), 0xFF);
  Picture dark = frame;
  std::ranges::fill(dark.bytes(), 0x33);
  for (const auto& [threshold, cuts] : {std::pair{0.7999, 1}, {0.8001, 0}}) {
    EventWatcher watcher(text("n-threads=3 scene-threshold=", threshold));
    watcher.send(frame);
    watcher.send(dark);
    EXPECT_EQ(watcher.ended().size(), cuts);
  }
}

}  // namespace
}  // namespace test
