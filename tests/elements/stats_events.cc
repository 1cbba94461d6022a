// The events of cudastats in time: durations, seeks, holes and new caps.
#include <optional>
#include <set>

#include "elements/stats_watcher.h"

namespace test {
namespace {

/// States of three frames count. Its frames are all of one colour, so `flat` is left out.
class Watcher : public EventWatcher {
 public:
  explicit Watcher(const std::string& properties = "")
      : EventWatcher(
            "black-duration=120000000 freeze-duration=120000000 flat-duration=9000000000000 " +
            properties) {}

  Watcher& play(const Values& values, int width = 2) {
    for (const int value : values) send(grey(value, width));
    return *this;
  }

  Watcher& lose(int frames) {
    go_to(next() + frames);
    return *this;
  }

  Watcher& seek(int frame) {
    gst_harness_push_event(pad(), gst_event_new_flush_start());
    gst_harness_push_event(pad(), gst_event_new_flush_stop(TRUE));
    return start_segment(frame);
  }

  Watcher& start_segment(int frame) {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.start = segment.time = frame * kFrame;
    gst_harness_push_event(pad(), gst_event_new_segment(&segment));
    go_to(frame);
    return *this;
  }
};

TEST(black_starts_with_its_first_frame_once_it_has_lasted) {
  Watcher watcher;
  EXPECT_EQ(watcher.play({30, 20, 21, 30, 20, 25}).events(), {});
  EXPECT_EQ(watcher.play({20}).events(), {"black-start 4"});
  EXPECT_EQ(watcher.play({21, 26}).ended(), {"black-start 4", "black-end 8 +4"});
}

TEST(a_slow_drift_from_the_first_frame_ends_a_freeze) {
  for (const char* domain : {"raw", "linear"}) {
    Watcher watcher(text("freeze-threshold=0.01 domain=", domain));
    EXPECT_EQ(watcher.play({50, 60, 61, 62, 64, 66, 68, 72, 76}).ended(),
              {"freeze-start 1", "freeze-end 8 +7"});
  }
}

TEST(one_long_frame_is_no_freeze) {
  Watcher watcher;
  for (int i = 0; i < 3; ++i) watcher.push(grey(50 + i), i * GST_SECOND, GST_SECOND);
  EXPECT_EQ(watcher.ended(), {});
}

TEST(a_cut_is_motion_that_was_not_there_before) {
  EXPECT_EQ(Watcher().play({50, 51, 120, 121, 131, 161, 201, 241}).ended(), {"scene-change 2"});
}

TEST(motion_that_ends_among_dropped_frames_is_no_cut) {
  const auto across_hole = [](const Values& before) {
    return Watcher().play(before).lose(2).play({148, 149, 150, 151, 152}).ended("scene");
  };
  EXPECT_EQ(across_hole({50, 64, 78, 92, 106}), {});
  EXPECT_EQ(across_hole({102, 103, 104, 105, 106}), {"scene-change 7"});
}

TEST(a_cut_waits_for_at_most_six_frames_and_never_for_the_interval) {
  for (const Values& values :
       {Values{50, 150, 151, 152, 153, 154}, {50, 150, 150, 150, 150, 150, 150, 150}}) {
    EXPECT_EQ(Watcher("interval=9000000000 freeze-duration=9000000000").play(values).events(),
              {"scene-change 1"});
  }
  Watcher last;
  EXPECT_EQ(last.play({50, 51, 150}).events(), {});
  gst_harness_push_event(last.pad(), gst_event_new_segment_done(GST_FORMAT_TIME, 3 * kFrame));
  EXPECT_EQ(last.events(), {"scene-change 2"});
  EXPECT_EQ(Watcher().play({50, 51, 150}).seek(9).events(), {"scene-change 2"});
  EXPECT_EQ(Watcher().play({50, 51, 150}).play({50}, 4).events(), {"scene-change 2"});
}

TEST(the_end_a_seek_and_a_stop_each_end_an_open_state) {
  const Events wanted{"black-start 0", "freeze-start 0", "black-end 4 +4", "freeze-end 4 +4"};
  EXPECT_EQ(Watcher().play({0, 0, 0, 0}).ended(), wanted);
  EXPECT_EQ(Watcher().play({0, 0, 0, 0}).seek(90).play({200, 201}).ended(), wanted);
  Watcher stopped;
  stopped.play({0, 0, 0, 0}).stop();
  EXPECT_EQ(stopped.events(), wanted);
}

TEST(a_seek_joins_no_runs_and_is_no_cut_even_in_fast_motion) {
  EXPECT_EQ(Watcher().play({0, 0}).seek(90).play({0, 0}).ended(), {});
  EXPECT_EQ(Watcher().play({50, 70, 110, 150}).seek(0).play({250, 210, 170}).ended(), {});
}

TEST(after_a_seek_the_next_frame_tells_a_cut_from_fast_motion) {
  for (const auto seek : {&Watcher::seek, &Watcher::start_segment}) {
    EXPECT_EQ((Watcher().play({50, 51}).*seek)(20).play({250, 210, 170}).ended(), {});
    EXPECT_EQ((Watcher().play({50, 51}).*seek)(20).play({250, 50, 51}).ended(),
              {"scene-change 21"});
  }
  EXPECT_EQ(Watcher().play({50, 51}).start_segment(2).play({200}).ended(), {"scene-change 2"});
}

TEST(a_break_is_no_cut_and_makes_no_state_of_what_is_short) {
  EXPECT_EQ(Watcher().play({50, 51}).lose(5).play({200, 201}).ended(), {});
  EXPECT_EQ(Watcher().play({0, 0}).lose(5).play({200}).ended(), {});
  EXPECT_EQ(Watcher().play({0}).lose(100).play({0}).ended(), {});
  EXPECT_EQ(Watcher().play({1, 2, 3}).lose(100).play({4}).ended(),
            {"black-start 0", "black-end 104 +104"});
  EXPECT_EQ(Watcher().play({1}).lose(1).play({2}).ended(), {"black-start 0", "black-end 3 +3"});
}

TEST(new_caps_are_no_cut_and_end_only_a_state_that_is_over) {
  EXPECT_EQ(Watcher().play({50, 50}).play({200, 200}, 4).ended(), {});
  EXPECT_EQ(Watcher().play({1, 2}).play({3}, 4).ended(), {"black-start 0", "black-end 3 +3"});
  EXPECT_EQ(Watcher().play({50, 50, 50}).play({50, 50, 50, 50, 70}, 4).ended(),
            {"freeze-start 0", "freeze-end 7 +7"});
  EXPECT_EQ(Watcher().play({50, 50, 50}).play({90, 95, 110}, 4).ended(),
            {"freeze-start 0", "freeze-end 3 +3"});
}

TEST(frames_with_no_times_go_by_their_rate) {
  Watcher watcher;
  for (const int value : {1, 2, 3, 26}) watcher.push(grey(value), kNone, kNone);
  EXPECT_EQ(watcher.messages().figures.size(), 2);
  EXPECT_EQ(watcher.messages().figures[1]["duration"], 3 * kFrame);
}

TEST(backwards_a_state_lasts_as_long) {
  Pipeline pipeline(
      "countersrc frames=40 ! cudastats post-messages=false black-duration=1000000000 ! fakesink");
  pipeline.pause().seek(0, GST_SEEK_FLAG_FLUSH, -1, 1.6);
  const std::vector<Figures>& found = pipeline.play().wait_for().figures;
  EXPECT_EQ(found.size(), 2);
  EXPECT_EQ(found[0]["timestamp"], 25 * kFrame);
  EXPECT_EQ(found[1]["duration"], 26 * kFrame);
}

TEST(whatever_happens_each_start_has_one_end_and_no_two_overlap) {
  std::set<std::string> seen;
  for (int seed = 0; seed < rounds(60); ++seed) {
    Random random(seed);
    Watcher watcher("flat-duration=120000000 bars-duration=120000000");
    watcher.play({0});
    for (int step = 0; step < 30; ++step) {
      if (random.one_in(9)) watcher.seek(watcher.next() + random.between(0, 50));
      if (random.one_in(6)) watcher.lose(random.between(0, 50));
      if (random.one_in(9))
        set_properties(watcher.element(), text("roi-x=", random.pick<int>({0, 1, 99})));
      Picture picture = grey(0, random.one_in(6) ? 44 : 40, 40);
      const int value = random.pick<int>({0, 9, 200, 200});
      const int top = random.pick<int>({0, 6, 6, 12});
      for (int y = top; y < 40; ++y) {
        for (int x = 0; x < picture.width(); ++x) picture.set_code(0, x, y, value);
      }
      for (int i = random.between(1, 7); i > 0; --i) watcher.send(picture);
    }
    watcher.end();
    std::map<std::string, std::optional<double>> starts;
    std::map<std::string, double> ends;
    for (const Figures& one : watcher.messages().figures) {
      const std::string event = one.words("event");
      const std::string state = event.substr(0, event.find('-'));
      const Note note(text(event, " ", one["stream-time"] / kFrame));
      seen.insert(event);
      if (event.ends_with("-start")) {
        EXPECT(!starts[state] && one["stream-time"] >= ends[state]);
        starts[state] = one["stream-time"];
      } else if (event.ends_with("-end")) {
        EXPECT(starts[state].has_value());
        EXPECT_EQ(one["duration"], one["stream-time"] - *starts[state]);
        EXPECT(one["duration"] >= 3 * kFrame, one["duration"]);
        starts[state].reset();
        ends[state] = one["stream-time"];
      }
    }
    for (const auto& [state, start] : starts) EXPECT(!start, state);
  }
  EXPECT_EQ(seen.size(), 9);
}

}  // namespace
}  // namespace test
