// With default properties, no face shows: in the situations that people meet, and in random ones.
#include "elements/face_scene.h"

namespace test {
namespace {

using Stamps = FaceScene::Stamps;

const std::string kScaler =
    "videoconvertscale method=nearest-neighbour ! video/x-raw,pixel-aspect-ratio=1/1,";
const std::string kTurned = "taginject tags=image-orientation=rotate-90";

FaceOutcome expect_all_hidden(const FaceScene& scene, std::optional<int> frames = {}) {
  const Note note(scene.description());
  FaceOutcome outcome = play(scene);
  EXPECT_EQ(outcome.errors, {});
  EXPECT_EQ(outcome.warnings, {});
  EXPECT_EQ(outcome.leaks, {});
  EXPECT_EQ(outcome.blacks, {});
  EXPECT(outcome.frames == scene.frames || std::abs(outcome.frames - frames.value_or(-9)) <= 1,
         outcome.frames);
  return outcome;
}

FaceOutcome expect_error(const FaceScene& scene, const std::string& cause) {
  const Note note(scene.description());
  FaceOutcome outcome = play(scene);
  EXPECT_EQ(outcome.leaks, {});
  EXPECT(!outcome.errors.empty() && outcome.errors[0].find(cause) != std::string::npos,
         outcome.errors);
  return outcome;
}

FaceScene with_a_new_face(Random& random) {
  FaceScene scene{.faces = {erratic_face(random, 60, 0, 72), erratic_face(random, 60, 72, 144)}};
  scene.faces[1].first = random.between(1, 40);
  scene.faces[1].last = scene.faces[1].first + random.between(6, 30);
  return scene;
}

TEST(a_face_that_is_reported_on_every_frame_hides_little_more_than_its_path) {
  for (const char* pad : {"detections", ""}) {
    FaceScene scene{.properties = "require-source=false", .pad = pad};
    // 23 frames of 4 pixels, and the margin.
    constexpr int kPath = (16 + 22 * 4 + 6) * 22;
    EXPECT_EQ(expect_all_hidden(scene).most_hidden, kPath);
    scene.faces[0].first = 12;
    scene.faces[0].last = 40;
    EXPECT(expect_all_hidden(scene).most_hidden < 2 * kPath);
  }
}

TEST(a_detector_may_skip_frames) {
  for (int seed = 0; seed < rounds(12); ++seed) {
    Random random(seed);
    FaceScene scene = with_a_new_face(random);
    scene.every = seed % 2 == 0 ? 6 : 3;
    if (seed % 3 == 0) {
      scene.pad = "";
      scene.properties = "require-source=false";
    }
    expect_all_hidden(scene);
  }
}

TEST(it_may_miss_a_face_in_steady_motion_for_the_hold_at_any_rate) {
  for (const int fps : {10, 30, 120}) {
    for (const int first : {0, 1, 2, 9}) {
      const int frames = fps * 3 / 4 + 9;
      const double pace = std::min(4.0, 230.0 / frames);
      expect_all_hidden({.frames = frames,
                         .fps = fps,
                         .faces = {steady_face(frames, 2, 2, pace, pace / 2)},
                         .misses = {first, first + (first == 0 ? fps / 10 : fps / 2)}});
    }
  }
}

TEST(reports_add_up_whether_they_share_a_timestamp_or_a_frame) {
  Random random(0);
  FaceScene scene = with_a_new_face(random);
  scene.reports_twice = true;
  for (const char* properties : {"", "hold=0 look-ahead=0"}) {
    scene.properties = properties;
    expect_all_hidden(scene);
  }
  scene.properties = "";
  scene.main = "videorate ! video/x-raw,framerate=5/1";
  expect_all_hidden(scene, 10);
}

TEST(it_may_run_behind_videorate) {
  for (const int rate : {5, 7, 25, 60}) {
    Random random(rate);
    FaceScene scene = with_a_new_face(random);
    scene.branch = text("videorate ! video/x-raw,framerate=", rate, "/1");
    expect_all_hidden(scene);
  }
}

TEST(a_detector_or_a_mask_that_stalls_or_ends_is_an_error_on_a_file) {
  for (const char* pad : {"detections", "mask"}) {
    const int vouched = pad == std::string("mask") ? 20 : 27;
    EXPECT_EQ(expect_error({.pad = pad, .ends_at = 20}, "its stream has ended").frames, vouched);
    EXPECT_EQ(expect_error({.pad = pad, .stalls = {20, 60}}, "has nothing for the frame at").frames,
              vouched);
  }
}

TEST(on_a_live_stream_their_frames_are_dropped_until_they_are_back) {
  for (const char* pad : {"detections", "mask"}) {
    const FaceOutcome outcome = play({.live = true, .pad = pad, .stalls = {10, 40}});
    EXPECT_EQ(outcome.leaks, {});
    EXPECT_EQ(outcome.errors, {});
    EXPECT(outcome.frames > 10 && outcome.frames < 50, outcome.frames);
    EXPECT(outcome.warnings.at(0).starts_with("Dropping frames"), outcome.warnings);
  }
}

TEST(a_live_detector_may_take_its_time) {
  for (const auto& [pad, milliseconds, properties] :
       {std::tuple{"detections", 200, ""},
        {"detections", 15, "detections::max-last-buffer-repeat=0"}}) {
    expect_all_hidden({.frames = 30,
                       .live = true,
                       .after_detector = text("clocksync ts-offset=", milliseconds * GST_MSECOND),
                       .properties = properties,
                       .pad = pad});
  }
  const FaceOutcome late = play({.frames = 30,
                                 .live = true,
                                 .after_detector = "clocksync ts-offset=150000000",
                                 .pad = "mask"});
  EXPECT(late.leaks.empty() && late.frames > 0, late.leaks, late.frames);
}

TEST(a_copy_of_another_shape_needs_its_fit) {
  const std::string square = "width=96,height=96";
  for (const std::string pad : {"detections", "mask"}) {
    for (const auto& [fit, branch] : {std::pair{"letterbox", kScaler + square},
                                      {"stretch",
                                       "videoconvertscale method=nearest-neighbour "
                                       "add-borders=false ! video/x-raw,pixel-aspect-ratio=1/1," +
                                           square},
                                      {"letterbox", kScaler + "width=200,height=50"},
                                      {"crop", std::string("videocrop left=56 right=56")},
                                      {"crop", std::string("videocrop top=40 bottom=40")}}) {
      FaceScene scene{.faces = {steady_face(60, 2, 2, 4, 2)}, .branch = branch, .pad = pad};
      EXPECT_EQ(expect_error(scene, pad + "::fit").frames, 0);
      scene.properties = text(pad, "::fit=", fit);
      const int outside = fit == std::string("crop") ? FaceScene::kWidth * 84 : 0;
      EXPECT(expect_all_hidden(scene).most_hidden < outside + 7000);
    }
    // Its pixels are not square, so its shape is the video's.
    expect_all_hidden(
        {.branch = "videoconvertscale method=nearest-neighbour ! video/x-raw," + square,
         .pad = pad});
  }
}

TEST(either_branch_may_be_turned) {
  for (const char* pad : {"detections", "mask"}) {
    for (const char* direction : {"identity", "auto", "90r", "180", "horiz"}) {
      const std::string flip = text("videoflip video-direction=", direction);
      const std::vector<Face> faces{steady_face(20, 2, 2, 4, 2)};
      expect_all_hidden(
          {.frames = 20, .faces = faces, .source = kTurned, .branch = flip, .pad = pad});
      expect_all_hidden(
          {.frames = 20, .faces = faces, .source = kTurned, .main = flip, .pad = pad});
    }
  }
}

TEST(a_flip_that_changes_on_one_branch_is_an_error) {
  for (const char* pad : {"detections", "mask"}) {
    for (std::string FaceScene::*branch : {&FaceScene::main, &FaceScene::branch}) {
      FaceScene scene{.pad = pad};
      scene.*branch = "videoflip name=flip ! queue";
      const FaceOutcome outcome = play(scene, [](Pipeline& pipeline) {
        gst_util_set_object_arg(G_OBJECT(pipeline["flip"]), "video-direction", "horiz");
      });
      EXPECT_EQ(outcome.leaks, {});
      EXPECT(
          !outcome.errors.empty() && outcome.errors[0].find("before the tee") != std::string::npos,
          outcome.errors);
    }
  }
}

TEST(boxes_that_are_not_upright_are_taken_as_they_are) {
  // This detector does not turn its boxes back, so they miss the face.
  const FaceScene scene{.frames = 5,
                        .branch = "videoflip video-direction=horiz",
                        .properties = "detections::upright=false"};
  EXPECT_EQ(play(scene).leaks.size(), 5);
}

TEST(frames_of_one_tee_find_their_own_whatever_their_timestamps_or_none_leaves) {
  for (const char* pad : {"detections", "mask"}) {
    for (const Stamps stamps :
         {Stamps::kRestart, Stamps::kOverlap, Stamps::kRepeat, Stamps::kStumble}) {
      const Note note(text("stamps ", static_cast<int>(stamps)));
      expect_all_hidden({.stamps = stamps, .properties = "margin=0 hold=0", .pad = pad});
    }
    for (const int every : {1, 3})
      EXPECT_EQ(expect_error({.stamps = Stamps::kAbsent, .pad = pad, .every = every}, "timestamps")
                    .frames,
                0);
  }
  EXPECT_EQ(
      expect_error({.stamps = Stamps::kOverlap, .pad = "mask", .stalls = {9, 10}}, "has nothing")
          .frames,
      9);
}

TEST(detections_that_ignore_timestamps_need_a_live_stream) {
  expect_error({.properties = "detections::sync=false"}, "not live");
  const FaceOutcome outcome =
      play({.frames = 30, .live = true, .properties = "detections::sync=false"});
  EXPECT(outcome.leaks.empty() && outcome.frames > 0, outcome.leaks, outcome.errors);
}

/// A scene that the manual says is safe. It tells whether frames may be withheld.
struct RandomScene {
  explicit RandomScene(Random& random) {
    scene.fps = random.pick<int>({24, 25, 30, 30, 60});
    scene.live = random.one_in(12);
    scene.frames = scene.live ? 24 : 60;
    if (random.one_in(5)) scene.pad = "mask";
    scene.faces.clear();
    for (int lane = random.between(0, 2); lane < 3; ++lane)
      scene.faces.push_back(erratic_face(random, scene.frames, 48 * lane, 48 * lane + 48));
    draw_neighbours(random);
    draw_mishap(random);
  }

  void draw_neighbours(Random& random) {
    if (random.one_in(4)) scene.source = kTurned;
    const int kind = random.between(0, 5);
    if (kind == 1) scene.branch = kScaler + "width=128,height=72";
    if (kind == 2) scene.branch = kScaler + "width=160,height=160";
    if (kind == 2) scene.properties = scene.pad + "::fit=letterbox";
    if (kind == 3) scene.branch = "videoflip video-direction=auto";
    if (kind == 4) scene.main = "videoflip video-direction=horiz";
    if (random.one_in(3)) {
      scene.after_detector =
          scene.live ? text("clocksync ts-offset=", random.between(0, 200) * GST_MSECOND)
                     : text("identity sleep-time=", random.between(0, 500));
    }
  }

  void draw_mishap(Random& random) {
    const bool detects = scene.pad != "mask";
    if (detects) scene.every = random.between(1, scene.fps / 5);
    const int kind = scene.live ? random.between(0, 1) * 3 : random.between(0, 6);
    if (kind == 0 && !scene.live) {
      for (Face& face : scene.faces) {
        face.first = random.between(0, scene.frames - 2 * scene.every);
        face.last = face.first + random.between(scene.every, 40);
      }
    } else if (kind == 1 && detects) {
      scene.every = 1;
      for (std::size_t i = 0; i < scene.faces.size(); ++i)
        scene.faces[i] = steady_face(scene.frames, 2, 48.0 * static_cast<double>(i) + 2,
                                     random.real(0, 3.9), random.real(0, 0.4));
      scene.misses[0] = random.between(1, 40);
      scene.misses[1] = scene.misses[0] + random.between(1, scene.fps / 2);
    } else if (kind == 2 && detects) {
      scene.every = 1;
      scene.branch += text(scene.branch.empty() ? "" : " ! ",
                           "videorate ! video/x-raw,framerate=", random.between(5, 70), "/1");
    } else if (kind == 3) {
      scene.stalls[0] = random.between(1, scene.frames);
      scene.stalls[1] = scene.stalls[0] + random.between(1, 20);
      if (random.one_in(3)) scene.ends_at = scene.stalls[0];
      // Long queues, or the tee would be found starved only after a while.
      scene.main += text(scene.main.empty() ? "" : " ! ", "queue max-size-time=0");
      scene.properties += text(" ", scene.pad, "::on-missing=black");
      may_withhold = true;
    } else if (kind == 4) {
      scene.stamps = random.pick<Stamps>(
          {Stamps::kRestart, Stamps::kOverlap, Stamps::kRepeat, Stamps::kStumble});
      scene.every = std::min(scene.every, 3);
    } else if (kind >= 5) {
      seeks = random.between(1, 3);
    }
  }

  FaceScene scene;
  int seeks = 0;
  bool may_withhold = false;
};

TEST(no_pixel_of_a_face_leaves_and_no_frame_is_withheld_without_a_reason) {
  long frames = 0;
  for (int seed = 0; seed < rounds(40); ++seed) {
    Random random(seed);
    const RandomScene drawn(random);
    const FaceScene& scene = drawn.scene;
    const Note note(text(scene.description(), "; every ", scene.every, ", stamps ",
                         static_cast<int>(scene.stamps), ", ", drawn.seeks, " seeks"));
    const auto seek = [&](Pipeline& pipeline) {
      for (int i = 0; i < drawn.seeks; ++i) {
        pipeline.play();
        g_usleep(random.between(0, 3000));
        const double start = random.real(0, 30.0 / scene.fps);
        pipeline.seek(start, GST_SEEK_FLAG_FLUSH, random.pick<double>({1, 1, 0.25, 3, -1}),
                      start + 25.0 / scene.fps);
        // The end of an earlier part must not be taken for that of the last.
        pipeline.pause().messages();
      }
    };
    const FaceOutcome outcome = drawn.seeks > 0 ? play(scene, seek) : play(scene);
    EXPECT_EQ(outcome.leaks, {});
    EXPECT_EQ(outcome.errors, {});
    frames += outcome.frames;
    // A busy machine makes any live detector late.
    if (scene.live) continue;
    EXPECT(outcome.frames == scene.frames || (drawn.seeks > 0 && outcome.frames > 20),
           outcome.frames);
    const gint64 reach = scene.pad == "mask" ? 0 : 250 * GST_MSECOND - 1;
    for (const GstClockTime time : outcome.blacks) {
      const auto vouches = [&](GstClockTime report) {
        return std::abs(GST_CLOCK_DIFF(report, time)) <= reach;
      };
      EXPECT(drawn.may_withhold && std::ranges::none_of(outcome.reports, vouches), "at ", time);
    }
  }
  g_print("%d scenes, and %ld frames.\n", rounds(40), frames);
}

}  // namespace
}  // namespace test
