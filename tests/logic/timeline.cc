// Timeline alone, with numbers for frames.
#include "base/side/timeline.h"

#include "logic/numbered_frame.h"
#include "support/test.h"

namespace test {
namespace {

using cudaops::Time;
using cudaops::Timeline;

constexpr Time kSecond = 1'000'000'000;
constexpr int kNothing = -1;
constexpr int kUnsettled = -2;

/// Times are in seconds.
void push(Timeline& timeline, int number, std::optional<Time> start, std::optional<Time> end = {}) {
  if (start) *start *= kSecond;
  if (end) *end *= kSecond;
  timeline.push({number == kNothing
                     ? nullptr
                     : std::make_shared<cudaops::SourceFrame>(cudaops::SourceFrame{number}),
                 start, end, start});
}

int showing(Timeline& timeline, bool repeat = true) {
  const auto frame = timeline.show(repeat).frame;
  return frame ? frame->number : kNothing;
}

int at(Timeline& timeline, Time running, bool repeat = true) {
  timeline.begin({running * kSecond, running * kSecond});
  return timeline.advance() ? showing(timeline, repeat) : kUnsettled;
}

TEST(a_frame_is_settled_by_its_duration_a_successor_a_promise_or_the_end) {
  Timeline timeline;
  EXPECT_EQ(at(timeline, 0), kUnsettled);
  push(timeline, 1, 1, 3);
  EXPECT_EQ(at(timeline, 0), kNothing);
  EXPECT_EQ(at(timeline, 2), 1);
  EXPECT_EQ(at(timeline, 3), kUnsettled);
  push(timeline, 2, 5);
  EXPECT_EQ(at(timeline, 4), 1);
  EXPECT_EQ(at(timeline, 5), kUnsettled);
  timeline.promise(7 * kSecond);
  EXPECT_EQ(at(timeline, 6), 2);
  EXPECT_EQ(at(timeline, 7), kUnsettled);
  timeline.end_stream();
  EXPECT_EQ(at(timeline, 7), 2);
}

TEST(durations_that_overlap_are_no_longer_believed) {
  Timeline timeline;
  push(timeline, 1, 0, 10);
  push(timeline, 2, 1, 11);
  EXPECT_EQ(at(timeline, 2), kUnsettled);
}

TEST(a_main_frame_takes_the_frame_with_its_timestamp_however_uneven_those_are) {
  Timeline timeline;
  const auto chosen = [&] { return timeline.advance() ? showing(timeline) : kUnsettled; };
  const auto own_of = [&](Time start) {
    const Time moment = (start + 4) * kSecond;
    timeline.begin({moment, moment}, Timeline::Original{start * kSecond});
    return chosen();
  };
  push(timeline, 1, 0, 10);
  push(timeline, 2, 1, 11);
  for (int again = 0; again < 2; ++again) EXPECT_EQ(again == 0 ? own_of(0) : chosen(), 1);
  EXPECT_EQ(own_of(1), 2);
  EXPECT_EQ(own_of(1), kUnsettled);
  push(timeline, 3, 1, 11);
  push(timeline, 4, 2);
  push(timeline, 5, 7, 17);
  EXPECT_EQ(chosen(), 3);
  EXPECT_EQ(own_of(2), 4);
  EXPECT_EQ(timeline.show(true).overdue.value_or(-1), 0);
  EXPECT_EQ(own_of(6), kUnsettled);
}

TEST(a_gap_hides_and_a_frame_without_a_time_shows_at_once) {
  Timeline timeline;
  push(timeline, 1, 0, 1);
  push(timeline, kNothing, 1, 5);
  EXPECT_EQ(at(timeline, 2), kNothing);
  push(timeline, 2, std::nullopt);
  EXPECT_EQ(at(timeline, 2), 2);
}

TEST(a_last_frame_is_shown_once_even_if_it_is_not_repeated) {
  Timeline timeline;
  push(timeline, 1, 0);
  push(timeline, 2, 1);
  timeline.end_stream();
  EXPECT_EQ(at(timeline, 5, false), 2);
  EXPECT_EQ(at(timeline, 6, false), kNothing);
  EXPECT_EQ(at(timeline, 7, true), 2);
}

TEST(a_still_is_one_frame_over_the_whole_stream_and_survives_a_flush) {
  for (const int second_start : {0, 1}) {
    Timeline timeline;
    push(timeline, 1, 0);
    timeline.flush(false);
    push(timeline, 1, second_start);
    timeline.end_stream();
    EXPECT_EQ(timeline.is_still(), second_start == 0);
    timeline.flush(false);
    EXPECT_EQ(at(timeline, 9), second_start == 0 ? 1 : kUnsettled);
  }
}

TEST(a_clip_sought_to_one_frame_before_it_has_sent_another_is_no_still) {
  for (const auto& [start, end] : {std::pair<Time, std::optional<Time>>{0, 1}, {9, {}}}) {
    Timeline timeline;
    timeline.flush(false);
    push(timeline, 1, start, end);
    timeline.end_stream();
    EXPECT(!timeline.is_still());
  }
}

TEST(a_pinned_still_goes_by_the_main_streams_position) {
  Timeline timeline;
  push(timeline, 1, 5);
  timeline.end_stream();
  EXPECT_EQ(at(timeline, 1), kNothing);
  timeline.pin_still();
  timeline.begin({0, 5 * kSecond});
  EXPECT_EQ(showing(timeline), 1);
  timeline.begin({9 * kSecond, 4 * kSecond});
  EXPECT_EQ(showing(timeline), kNothing);
}

TEST(a_frame_kept_over_a_flush_shows_but_settles_nothing) {
  Timeline timeline;
  push(timeline, 1, 0, 100);
  push(timeline, 2, 100, 101);
  EXPECT_EQ(at(timeline, 0), 1);
  timeline.flush(true);
  EXPECT_EQ(at(timeline, 0), kUnsettled);
  EXPECT_EQ(showing(timeline), 1);
  EXPECT_EQ(timeline.waiting(), 0);
}

TEST(a_stream_that_cannot_seek_keeps_its_pace_from_the_new_time) {
  Timeline timeline;
  push(timeline, 1, 10, 12);
  push(timeline, 2, 12, 14);
  EXPECT_EQ(at(timeline, 11), 1);
  EXPECT_EQ(timeline.carry_on_at(0), -11 * kSecond);
  EXPECT_EQ(at(timeline, 0), 1);
  EXPECT_EQ(at(timeline, 1), 2);
}

TEST(whenever_frames_arrive_a_settled_moment_has_the_last_that_starts_by_then) {
  for (int seed = 0; seed < rounds(200); ++seed) {
    Random random(seed);
    std::vector<Time> starts{random.between(0, 3)};
    for (int i = 0; i < 20; ++i) starts.push_back(starts.back() + random.between(1, 4));
    Timeline timeline;
    int sent = 0;
    for (Time now = 0; now < 90; now += random.between(0, 5)) {
      while (at(timeline, now) == kUnsettled || random.one_in(3)) {
        if (sent == std::ssize(starts)) {
          timeline.end_stream();
        } else {
          push(timeline, sent, starts[sent],
               random.one_in(2) ? std::optional(starts[sent] + 1) : std::nullopt);
          ++sent;
        }
      }
      EXPECT_EQ(at(timeline, now), std::ranges::upper_bound(starts, now) - starts.begin() - 1);
    }
  }
}

}  // namespace
}  // namespace test
