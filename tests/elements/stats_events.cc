// When cudastats says that the picture is black, frozen or cut.
#include <utility>

#include "elements/grey_frames.h"
#include "support/noise.h"

namespace test {
namespace {

using Events = std::vector<std::string>;

/// States of three frames count.
class Watcher : public Rig {
 public:
  explicit Watcher(const std::string& properties = "")
      : Rig("cudastats post-messages=false black-duration=120000000 freeze-duration=120000000 " +
            properties) {}

  Watcher& play(const Values& values, int width = 2) {
    for (const int value : values) push(grey(value, width), next_++ * kFrame, kFrame);
    return *this;
  }

  Watcher& lose(int frames) {
    next_ += frames;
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
    next_ = frame;
    return *this;
  }

  /// Each with its frame, and the frames that it lasted.
  Events events() {
    Events found;
    for (const Figures& one : messages().figures) {
      EXPECT_EQ(one.name(), "cudastats-event");
      found.push_back(text(one.words("event"), " ", one["stream-time"] / kFrame,
                           one["duration"] > 0 ? text(" +", one["duration"] / kFrame) : ""));
    }
    return found;
  }

  Events ended() {
    end();
    return events();
  }

 private:
  int next_ = 0;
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
    EXPECT_EQ(watcher.play({50, 60, 61, 62, 59, 63, 64, 70}).ended(),
              {"freeze-start 1", "freeze-end 5 +4"});
  }
}

TEST(one_long_frame_is_no_freeze) {
  Watcher watcher;
  for (int i = 0; i < 3; ++i) watcher.push(grey(50 + i), i * GST_SECOND, GST_SECOND);
  EXPECT_EQ(watcher.ended(), {});
}

TEST(a_cut_is_motion_that_was_not_there_before) {
  EXPECT_EQ(Watcher().play({50, 51, 120, 121, 141, 181, 221, 181}).ended(), {"scene-change 2"});
}

TEST(events_do_not_wait_for_the_interval) {
  EXPECT_EQ(Watcher("interval=9000000000").play({50, 150}).events(), {"scene-change 1"});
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

TEST(lost_frames_are_no_cut_and_make_no_state_of_what_is_short) {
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
  EXPECT_EQ(Watcher().play({50, 50, 50}).play({50, 50, 51}, 4).ended(),
            {"freeze-start 0", "freeze-end 5 +5"});
  EXPECT_EQ(Watcher().play({50, 50, 50}).play({90, 91}, 4).ended(),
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

TEST(drift_is_that_of_the_whole_picture_in_any_format) {
  for (int seed = 0; seed < rounds(40); ++seed) {
    Random random(seed);
    const Picture first = random_picture(random, random_format(random), random.between(70, 200), 9);
    Picture other = first;
    fill_with_noise(other, random);
    const Note note(first.caps());
    // The figure of the pair alone, which other tests hold against the reference.
    Rig pair("cudastats domain=normalized scene-threshold=1");
    for (const Picture* frame : {&first, &std::as_const(other)}) pair.run(*frame);
    for (const double error : {-1e-9, 1e-9}) {
      Watcher watcher(text("scene-threshold=1 freeze-threshold=",
                           pair.messages().figures[1]["motion"] + error));
      int n = 0;
      for (const Picture* frame : {&first, &first, &std::as_const(other), &std::as_const(other)})
        watcher.push(*frame, n++ * kFrame, kFrame);
      EXPECT_EQ(watcher.ended(),
                error > 0 ? Events{"freeze-start 0", "freeze-end 4 +4"} : Events{});
    }
  }
}

TEST(whatever_happens_each_start_has_one_end) {
  for (int seed = 0; seed < rounds(60); ++seed) {
    Random random(seed);
    Watcher watcher;
    watcher.play({0});
    for (int step = 0; step < 30; ++step) {
      if (random.one_in(6)) watcher.seek(random.between(0, 50));
      if (random.one_in(6)) watcher.lose(random.between(0, 50));
      if (random.one_in(9)) set_properties(watcher.element(), text("roi-x=", random.between(0, 2)));
      watcher.play(Values(random.between(1, 4), random.pick<int>({0, 9, 200})),
                   random.between(2, 3));
    }
    std::map<char, int> open;
    for (const std::string& event : watcher.ended()) {
      if (event[0] == 's') continue;
      open[event[0]] += event.find("-start") != std::string::npos ? 1 : -1;
      EXPECT(open[event[0]] == 0 || open[event[0]] == 1, event);
    }
    EXPECT(open.size() == 2 && open['b'] == 0 && open['f'] == 0);
  }
}

}  // namespace
}  // namespace test
