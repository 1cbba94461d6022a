// Tracker alone, on crowds whose paths cross. The frame is a square of kSide pixels.
#include "elements/redact/tracker.h"

#include "support/test.h"

namespace test {
namespace {

using cudaops::Area;
using cudaops::Time;
using cudaops::Tracker;

constexpr double kSide = 1000;
constexpr Time kHold = 500'000'000;
constexpr Time kLookAhead = 250'000'000;

/// Its box on each frame, in pixels.
struct Walker {
  std::vector<Area> boxes;
  int first = 0;
  int last = INT32_MAX;
  std::array<int, 2> missed{};
  int found_every = 1;  ///< The reports between say nothing of it.

  bool is_there(int n) const { return n >= first && n <= last; }
};

Walker walker(Random& random, int frames, bool is_steady) {
  const double side = random.between(20, 60);
  double x = random.real(300, 700);
  double y = random.real(300, 700);
  double across = 0;
  double down = 0;
  Walker one;
  for (int n = 0; n < frames; ++n) {
    if (n == 0 || (!is_steady && random.one_in(3))) {
      across = random.real(-1, 1) * (side / 4 - 1);
      down = random.real(-1, 1) * (side / 4 - 1);
    }
    x += across;
    y += down;
    one.boxes.push_back({std::floor(x), std::floor(y), std::floor(x) + side, std::floor(y) + side});
  }
  return one;
}

Area in_fractions(const Area& box) {
  return {box.left / kSide, box.top / kSide, box.right / kSide, box.bottom / kSide};
}

/// Whether each point of a fine grid over the box lies in some area.
bool covers(const std::vector<Area>& areas, const Area& box) {
  constexpr int kPoints = 6;
  for (int i = 0; i < kPoints * kPoints; ++i) {
    const auto [row, column] = std::div(i, kPoints);
    const double x = box.left + box.width() * column / (kPoints - 1);
    const double y = box.top + box.height() * row / (kPoints - 1);
    const auto holds = [&](const Area& one) {
      return x >= one.left && x <= one.right && y >= one.top && y <= one.bottom;
    };
    if (std::ranges::none_of(areas, holds)) return false;
  }
  return true;
}

/// Calls check(frame, areas) for each frame, with the reports of its look-ahead in.
template <typename Check>
void follow(const std::vector<Walker>& crowd, int fps, int every, Check check) {
  const auto frames = static_cast<int>(crowd[0].boxes.size());
  const auto time_of = [&](int n) { return n * Time{1'000'000'000} / fps; };
  Tracker tracker;
  tracker.set_footage({1, time_of(1), kHold});
  for (int n = 0, reported = 0; n < frames; ++n) {
    for (; reported < frames && time_of(reported) <= time_of(n) + kLookAhead; reported += every) {
      std::vector<Area> boxes;
      for (const Walker& one : crowd) {
        const bool is_missed = reported >= one.missed[0] && reported < one.missed[1];
        if (one.is_there(reported) && !is_missed && reported % one.found_every == 0)
          boxes.push_back(in_fractions(one.boxes[reported]));
      }
      tracker.add(time_of(reported), boxes, {1 / kSide, 1 / kSide});
    }
    std::vector<Area> areas;
    tracker.cover({time_of(n), time_of(n + 1), kLookAhead, kLookAhead, 0.15, 0, reported >= frames},
                  areas);
    check(n, areas);
    tracker.forget_before(time_of(n) - kHold);
  }
}

void expect_covered(const std::vector<Walker>& crowd, int fps, int every) {
  follow(crowd, fps, every, [&](int n, const std::vector<Area>& areas) {
    for (std::size_t i = 0; i < crowd.size(); ++i)
      EXPECT(!crowd[i].is_there(n) || covers(areas, in_fractions(crowd[i].boxes[n])), i,
             " on frame ", n);
  });
}

TEST(whoever_comes_goes_or_turns_between_two_reports_is_covered) {
  for (int seed = 0; seed < rounds(100); ++seed) {
    Random random(seed);
    const int fps = random.pick<int>({10, 25, 30, 60});
    const int every = random.between(1, fps / 5);
    std::vector<Walker> crowd;
    for (int i = random.between(1, 12); i > 0; --i) {
      Walker& one = crowd.emplace_back(walker(random, 60, false));
      one.first = random.between(0, 30);
      one.last = one.first + random.between(every, 60);
    }
    expect_covered(crowd, fps, every);
  }
}

TEST(a_detector_may_send_empty_reports_for_the_frames_that_it_skips) {
  for (int seed = 0; seed < rounds(100); ++seed) {
    Random random(seed);
    Walker one = walker(random, 61, false);
    one.found_every = random.between(2, 6);
    expect_covered({one}, 30, 1);
  }
}

TEST(one_who_is_missed_in_steady_motion_is_covered_among_others) {
  for (int seed = 0; seed < rounds(100); ++seed) {
    Random random(seed);
    const int fps = random.pick<int>({10, 25, 30, 60, 120});
    std::vector<Walker> crowd;
    for (int i = random.between(1, 6); i > 0; --i) {
      Walker& one = crowd.emplace_back(walker(random, fps + 9, true));
      one.missed[0] = random.between(1, fps);
      one.missed[1] = one.missed[0] + random.between(0, fps / 2);
    }
    expect_covered(crowd, fps, 1);
  }
}

TEST(a_still_face_that_is_found_now_and_then_hides_little_more_than_itself) {
  constexpr Time kPeriod = 33'333'333;
  Tracker tracker;
  tracker.set_footage({1, kPeriod, kHold});
  for (int n = 0; n < 30; ++n) {
    const bool is_found = n < 5 || n == 12 || n == 17 || n > 22;
    const Area box = in_fractions(Area{400, 400, 500, 500}.moved(n % 2, 0));
    tracker.add(n * kPeriod, std::span(&box, is_found ? 1 : 0), {1 / kSide, 1 / kSide});
  }
  for (int n = 0; n < 30; ++n) {
    std::vector<Area> areas;
    tracker.cover({n * kPeriod, (n + 1) * kPeriod, kLookAhead, kLookAhead, 0.15}, areas);
    EXPECT(covers(areas, in_fractions({400, 400, 501, 500})), n);
    for (const Area& area : areas) EXPECT(area.width() < 0.2, area.width(), " on frame ", n);
  }
}

TEST(five_hundred_who_move_take_a_few_boxes_each) {
  Random random(0);
  std::vector<Walker> crowd(500);
  for (Walker& one : crowd) {
    const double x = random.between(0, 900);
    const double y = random.between(0, 900);
    for (int n = 0; n < 60; ++n) one.boxes.push_back(Area{x, y, x + 16, y + 16}.moved(n, n));
  }
  follow(crowd, 60, 1, [](int n, const std::vector<Area>& areas) {
    EXPECT(areas.size() >= 500 && areas.size() <= 4096, areas.size(), " on frame ", n);
  });
}

}  // namespace
}  // namespace test
