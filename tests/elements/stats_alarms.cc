// What cudastats says, at its defaults, of footage with faults and of healthy footage like it.
#include <numbers>

#include "elements/stats_watcher.h"

namespace test {
namespace {

constexpr int kShotWidth = 128;
constexpr int kShotHeight = 72;

/// A level from 0 to 1 at each pixel.
using Shading = std::function<double(int x, int y)>;

/// Shapes of many sizes, which repeat only after many widths of the frame.
class Scenery {
 public:
  explicit Scenery(int seed) : levels_(kLength * kShotHeight, 0.45) {
    std::mt19937 random(seed);
    const auto real = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
    for (int wave = 1; wave <= 12; ++wave) {
      const double across = 2 * std::numbers::pi * (wave * 2 + random() % 3) / kLength;
      const double down = (real() - 0.5) * 0.05 * wave;
      const double phase = 7 * real();
      for (int i = 0; i < std::ssize(levels_); ++i) {
        const int y = i / kLength;
        levels_[i] += 0.1 / std::sqrt(wave) * std::sin(across * (i % kLength) + down * y + phase);
      }
    }
  }

  Shading from(int left) const {
    return [this, left](int x, int y) { return levels_[y * kLength + (x + left) % kLength]; };
  }

 private:
  static constexpr int kLength = 512;
  std::vector<double> levels_;
};

Picture shot(const Shading& shading, int width = kShotWidth, int height = kShotHeight) {
  Picture picture("GRAY8", width, height);
  for (int y = 0; y < height; ++y) {
    std::uint8_t* row = &picture.bytes()[picture.address(0, 0, y)];
    for (int x = 0; x < width; ++x)
      row[x] = static_cast<std::uint8_t>(std::lround(255 * std::clamp(shading(x, y), 0.0, 1.0)));
  }
  return picture;
}

Shading dimmed(const Shading& shading, double gain) {
  return [=](int x, int y) { return gain * shading(x, y); };
}

Shading flashed(const Shading& shading, double light) {
  return [=](int x, int y) { return shading(x, y) + light; };
}

Shading boxed(const Shading& shading, int side, int top) {
  return [=](int x, int y) {
    const bool inside = x >= side && x < kShotWidth - side && y >= top && y < kShotHeight - top;
    return inside ? shading(x, y) : 0;
  };
}

Shading noisy(const Shading& shading, Random& random, double codes) {
  return [=, &random](int x, int y) { return shading(x, y) + random.real(-codes, codes) / 255; };
}

/// With white at 203 cd/m2.
Picture shot_in_pq(const Shading& shading) {
  Picture picture("P010_10LE", kShotWidth, kShotHeight, "colorimetry=bt2100-pq");
  picture.fill({64, 512, 512});
  for (int i = 0; i < kShotWidth * kShotHeight; ++i) {
    const int x = i % kShotWidth;
    const int y = i / kShotWidth;
    const double root = std::pow(0.0203 * std::pow(std::max(shading(x, y), 0.0), 2.4), 0.1593);
    const double signal = std::pow((0.8359 + 18.8516 * root) / (1 + 18.6875 * root), 78.84);
    picture.set_code(0, x, y, static_cast<int>(64.5 + 876 * signal));
  }
  return picture;
}

Picture filled_with(const reference::Colour& colour, const char* format = "I420") {
  Picture picture(format, kShotWidth, kShotHeight, format[0] == 'I' ? "colorimetry=bt709" : "");
  std::vector<int> codes;
  for (const double code : encode(picture, colour)) codes.push_back(std::lround(code));
  codes.resize(picture.components());
  return picture.fill(codes);
}

Events watch(int frames, const std::function<Picture(int)>& frame, const std::string& kind = "") {
  EventWatcher watcher;
  for (int n = 0; n < frames; ++n) watcher.send(frame(n));
  return watcher.ended(kind);
}

/// Three shots that pan slowly, with cuts at frames 10 and 20.
class Programme {
 public:
  Shading at(int n) const { return scenes_[n / 10].from(n); }

  static Events cuts() { return {"scene-change 10", "scene-change 20"}; }

 private:
  std::array<Scenery, 3> scenes_{Scenery(1), Scenery(2), Scenery(3)};
};

TEST(a_cut_is_found_on_its_frame_in_dim_boxed_and_pq_video) {
  const Programme programme;
  const std::map<std::string, std::function<Picture(const Shading&)>> versions{
      {"plain", [](const Shading& s) { return shot(s); }},
      {"dim", [](const Shading& s) { return shot(dimmed(s, 0.4)); }},
      {"letterboxed", [](const Shading& s) { return shot(boxed(s, 0, 13)); }},
      {"pillarboxed", [](const Shading& s) { return shot(boxed(s, 43, 0)); }},
      {"dim and boxed", [](const Shading& s) { return shot(boxed(dimmed(s, 0.4), 17, 9)); }},
      {"PQ", shot_in_pq}};
  for (const auto& version : versions) {
    const Note note(version.first);
    EXPECT_EQ(watch(30, [&](int n) { return version.second(programme.at(n)); }), Programme::cuts());
  }
}

TEST(a_cut_is_found_after_dropped_frames_and_a_drop_in_a_fast_pan_is_none) {
  const Programme programme;
  const Scenery scenery(4);
  for (const int lost : {1, 2}) {
    for (const bool is_flagged : {false, true}) {
      EventWatcher cut;
      EventWatcher pan;
      for (int n = 0; n < 30; ++n) {
        if (n % 10 >= 10 - lost) continue;
        cut.go_to(n);
        cut.send(shot(programme.at(n)), Where::kSystem, is_flagged && n % 10 == 0);
        pan.go_to(n);
        pan.send(shot(scenery.from(5 * n)), Where::kSystem, is_flagged && n % 10 == 0);
      }
      EXPECT_EQ(cut.ended(), Programme::cuts());
      EXPECT_EQ(pan.ended(), {});
    }
  }
}

TEST(a_flash_is_no_cut_and_hides_none) {
  const Programme programme;
  for (const double light : {0.3, 1.0, -1.0}) {
    for (const int length : {1, 2}) {
      for (const int first : {4, 7, 11, 12}) {
        const Note note(text(length, " frames of ", light, " from ", first));
        const auto frame = [&](int n) {
          return shot(flashed(programme.at(n), n >= first && n < first + length ? light : 0));
        };
        EXPECT_EQ(watch(18, frame), {"scene-change 10"});
      }
    }
  }
}

TEST(a_fast_pan_is_no_cut_in_any_cadence_and_hides_none) {
  const Scenery scenery(4);
  const Programme programme;
  for (const auto& cadence : {std::pair{1, 1}, {1, 2}, {4, 5}, {2, 5}, {5, 4}}) {
    const auto source = [&](int n) { return n * cadence.first / cadence.second; };
    for (const int speed : {4, 12, 40}) {
      const Note note(text(cadence.first, " in ", cadence.second, " at ", speed));
      // It starts and stops at once.
      const auto pan = [&](int n) {
        return shot(scenery.from(speed * std::clamp(source(n), 3, 12)));
      };
      EXPECT_EQ(watch(36, pan), {});
    }
    const int first = (10 * cadence.second + cadence.first - 1) / cadence.first;
    EXPECT_EQ(watch(first + 8, [&](int n) { return shot(programme.at(source(n))); }),
              {text("scene-change ", first)});
  }
}

TEST(a_fade_or_a_change_of_light_is_no_cut_and_a_blended_frame_leaves_one) {
  const Programme programme;
  for (const int frames : {5, 12}) {
    const auto fade = [&](int n) {
      return shot(dimmed(programme.at(n / 4), std::min(std::abs(n - 16.0) / frames, 1.0)));
    };
    EXPECT_EQ(watch(32, fade), {});
  }
  EXPECT_EQ(watch(10, [&](int n) { return shot(dimmed(programme.at(n), n < 5 ? 0.5 : 1)); }), {});
  const auto fields = [&](int n) {
    return shot([&](int x, int y) { return programme.at(n == 10 && y % 2 == 0 ? 9 : n)(x, y); });
  };
  EXPECT_EQ(watch(18, fields), {"scene-change 10"});
}

TEST(a_freeze_lasts_through_key_frames_and_has_the_frames_that_stood_still) {
  const Scenery scenery(5);
  for (const double coding_noise : {0, 2, 6}) {
    const auto frame = [&](int n) {
      Random random(n / 25);
      const int left = n < 10 ? n : std::max(10, n - 80);
      return shot(noisy(scenery.from(4 * left), random, coding_noise));
    };
    EXPECT_EQ(watch(100, frame), {"freeze-start 10", "freeze-end 91 +81"});
  }
}

TEST(a_quiet_camera_is_not_frozen_until_its_noise_stops) {
  const Scenery scenery(5);
  for (const int repeats : {1, 2, 3}) {
    const auto frame = [&](int n) {
      Random random(n < 72 ? n / repeats : std::max(n, 131) / repeats + 100);
      return shot(noisy(scenery.from(0), random, 1));
    };
    EXPECT_EQ(watch(180, frame), {"freeze-start 72", "freeze-end 132 +60"});
  }
}

TEST(faint_noise_or_a_slow_camera_is_no_freeze) {
  const Scenery scenery(5);
  for (const auto& camera : {std::pair{1, 0.2}, {5, 2}, {8, 2}}) {
    const auto frame = [&](int n) {
      Random random(n / camera.first);
      return shot(noisy(scenery.from(0), random, camera.second));
    };
    EXPECT_EQ(watch(90, frame), {});
  }
}

TEST(a_camera_whose_noise_shows_only_in_key_frames_is_not_frozen_while_its_light_wanders) {
  const Scenery scenery(5);
  const auto frame = [&](int n) {
    const int second = n / 25;
    Random random(second);
    return shot(noisy(flashed(scenery.from(0), second * 0.4 / 255), random, 2));
  };
  EXPECT_EQ(watch(140, frame), {});
}

TEST(a_still_whose_light_moves_only_as_it_is_first_refined_is_frozen) {
  const Scenery scenery(5);
  const auto frame = [&](int n) {
    Random random(n < 12 ? 9 : n / 25);
    return shot(noisy(flashed(scenery.from(0), n < 12 ? 0.3 / 255 : 0), random, 1));
  };
  EXPECT_EQ(watch(70, frame), {"freeze-start 0", "freeze-end 70 +70"});
}

TEST(a_slide_with_a_small_speaker_is_not_frozen) {
  const Scenery slide(6);
  const Scenery speaker(7);
  for (const double contrast : {1.0, 0.1}) {
    const auto frame = [&](int n) {
      const Shading still = slide.from(0);
      const Shading moving = dimmed(speaker.from(4 * std::abs(n % 6 - 3)), contrast);
      return shot([&](int x, int y) { return x >= 102 && y >= 58 ? moving(x, y) : still(x, y); });
    };
    EXPECT_EQ(watch(70, frame), {});
  }
}

TEST(a_speaker_who_moves_only_now_and_then_is_not_frozen) {
  const Scenery slide(6);
  const auto frame = [&](int n) {
    Random random(n / 25);
    const Shading still = noisy(slide.from(0), random, 4);
    // Too short and too faint a gesture to tell from coding, but for its coming back.
    const double gesture = n % 25 >= 8 && n % 25 < 14 ? 0.02 : 0;
    return shot([&](int x, int y) { return still(x, y) + (x >= 102 && y >= 58 ? gesture : 0); });
  };
  EXPECT_EQ(watch(140, frame), {});
}

TEST(a_still_whose_blocks_flicker_between_two_codings_is_frozen) {
  const auto frame = [](int n) {
    const auto flickers = [&](int x, int y) { return x / 4 == 9 && y == 20 && n % 2 == 1; };
    return shot([&](int x, int y) { return (50 + x + (flickers(x, y) ? 1 : 0)) / 255.0; });
  };
  EXPECT_EQ(watch(100, frame), {"freeze-start 0", "freeze-end 100 +100"});
}

TEST(a_camera_with_only_a_trace_of_noise_is_not_frozen) {
  // One code, in one of the 64 pixels of each cell.
  const auto frame = [](int n) {
    return shot(
        [&](int x, int y) { return (50 + (x >> 1) + (x % 8 + y % 8 == 0 ? n % 2 : 0)) / 255.0; },
        256, 144);
  };
  EXPECT_EQ(watch(70, frame), {});
}

TEST(a_camera_of_two_frames_a_second_with_each_doubled_is_not_frozen) {
  const Scenery scenery(5);
  Rig rig("cudastats post-messages=false");
  for (int n = 0; n < 24; ++n) {
    Random random(n / 2);
    rig.push(shot(noisy(scenery.from(0), random, 3)), n * GST_SECOND / 4, GST_SECOND / 4);
  }
  rig.end();
  EXPECT(rig.messages().figures.empty());
}

TEST(one_colour_is_flat_unless_it_is_black) {
  const Events flat{"flat-start 0", "freeze-start 0", "flat-end 50 +50", "freeze-end 50 +50"};
  for (const char* format : {"I420", "RGBA"}) {
    for (const reference::Colour& colour : {reference::Colour{0, 0, 1, 1},
                                            {0, 0, 0.5, 1},
                                            {0.3, 0, 0, 1},
                                            {0.5, 0.5, 0.5, 1},
                                            {1, 1, 1, 1}}) {
      const Picture picture = filled_with(colour, format);
      EXPECT_EQ(watch(50, [&](int) -> const Picture& { return picture; }), flat);
    }
    const Picture night = filled_with({0.03, 0.04, 0.1, 1}, format);
    EXPECT_EQ(watch(50, [&](int) -> const Picture& { return night; }),
              {"black-start 0", "freeze-start 0", "black-end 50 +50", "freeze-end 50 +50"});
  }
}

TEST(noise_a_caption_or_bars_leave_a_picture_flat_and_detail_does_not) {
  Random random(1);
  const Scenery scenery(8);
  const Shading wall = [](int, int) { return 0.3; };
  const auto is_flat = [](const Picture& picture) {
    return !watch(
                50, [&](int) -> const Picture& { return picture; }, "flat")
                .empty();
  };
  EXPECT(is_flat(shot(noisy(wall, random, 8))));
  EXPECT(is_flat(shot(boxed(wall, 16, 0))));
  EXPECT(is_flat(
      shot([](int x, int y) { return x / 32 == 1 && y / 6 == 5 && x % 3 == 0 ? 1 : 0.3; })));
  EXPECT(!is_flat(shot(dimmed(scenery.from(0), 0.4))));
  EXPECT(!is_flat(shot([](int x, int y) { return (x + y) % 2; })));
  EXPECT(!is_flat(shot([](int x, int) { return 0.3 + 0.001 * x; })));
  Picture one_luma = filled_with({0.5, 0.5, 0.5, 1});
  for (int i = 0; i < kShotWidth * kShotHeight / 2; ++i)
    one_luma.set_code(2, i % kShotWidth, i / kShotWidth, 200);
  EXPECT(!is_flat(one_luma));
}

TEST(bars_have_their_picture_and_last_through_black_flashes_and_subtitles) {
  const Scenery scenery(9);
  const auto frame = [&](int n) {
    const Shading picture = boxed(dimmed(scenery.from(n), n / 10 == 7 ? 0 : 1), 0, 10);
    if (n < 5 || n >= 100) return shot(scenery.from(n));
    if (n == 30 || n == 85) return shot(flashed(picture, 1));
    return shot([&](int x, int y) {
      return n / 10 % 2 == 1 && y / 2 == 34 && x % 3 == 0 ? 1 : picture(x, y);
    });
  };
  EXPECT_EQ(watch(110, frame, "bars"),
            {"bars-start 5 128x52+0+10", "bars-end 100 +95 128x52+0+10"});
}

TEST(bars_are_those_of_the_picture_that_a_crop_meta_leaves) {
  const Scenery scenery(9);
  EventWatcher watcher("bars-duration=0");
  watcher.set_caps(caps_of(shot(scenery.from(0))));
  BufferRef buffer = timed(to_buffer(shot(boxed(scenery.from(0), 20, 10))), 0, kFrame);
  GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(buffer.get());
  std::tie(crop->x, crop->y, crop->width, crop->height) = std::tuple(20, 3, 88, 66);
  watcher.push(std::move(buffer));
  EXPECT_EQ(watcher.events(), {"bars-start 0 88x52+0+7"});
}

TEST(bars_that_change_are_a_new_state) {
  const Scenery scenery(9);
  const auto frame = [&](int n) { return shot(boxed(scenery.from(n), 0, n / 60 == 1 ? 12 : 4)); };
  EXPECT_EQ(
      watch(180, frame, "bars"),
      {"bars-start 0 128x64+0+4", "bars-end 60 +60 128x64+0+4", "bars-start 60 128x48+0+12",
       "bars-end 120 +60 128x48+0+12", "bars-start 120 128x64+0+4", "bars-end 180 +60 128x64+0+4"});
}

TEST(thin_bars_shadows_and_titles_are_no_bars_and_a_dark_picture_may_have_them) {
  const Scenery scenery(9);
  const Shading plain = scenery.from(0);
  const auto bars_of = [](const Shading& shading) {
    const Picture picture = shot(shading);
    const Events events = watch(
        50, [&](int) -> const Picture& { return picture; }, "bars");
    return events.empty() ? "none" : events[0];
  };
  EXPECT_EQ(bars_of(boxed(plain, 1, 0)), "none");
  EXPECT_EQ(bars_of(boxed(plain, 2, 0)), "bars-start 0 124x72+2+0");
  EXPECT_EQ(bars_of([&](int x, int y) { return x < 5 ? 0 : plain(x, y); }),
            "bars-start 0 123x72+5+0");
  EXPECT_EQ(
      bars_of([&](int x, int y) { return plain(x, y) * std::clamp(x / 60.0 - 0.3, 0.0, 1.0); }),
      "none");
  EXPECT_EQ(bars_of([&](int x, int y) { return x < 20   ? 0
                                               : x < 50 ? 0.06
                                                        : plain(x, y); }),
            "none");
  EXPECT_EQ(bars_of(boxed([](int x, int y) { return (x + 2 * y) % 5 == 0 ? 1 : 0; }, 30, 20)),
            "none");
  EXPECT_EQ(bars_of(boxed([&](int x, int y) { return y < 25 ? 0.025 : plain(x, y); }, 0, 10)),
            "bars-start 0 128x52+0+10");
}

}  // namespace
}  // namespace test
