#include "elements/grey_frames.h"
#include "elements/seeded_checks.h"
#include "reference/meters.h"
#include "support/noise.h"

namespace test {
namespace {

using Rows = std::vector<std::vector<double>>;

/// A random picture, component, domain, region and grid.
struct Subject {
  explicit Subject(Random& random)
      : picture(make_picture(random)),
        name(random.pick<std::string>({"luma", "luma", "luma", "red", "green", "blue", "alpha"})),
        domain(random.pick<std::string>({"raw", "raw", "normalized", "linear"})),
        component(picture, name, domain),
        where(random.one_in(2) && fits_cuda_memory(picture) ? Where::kCuda : Where::kSystem) {
    std::array<int, 4> roi{};
    if (random.one_in(2)) {
      roi = {random.between(-3, picture.width()), random.between(-3, picture.height()),
             random.between(0, 300), random.between(0, 20)};
    }
    const int columns = random.pick<int>({1, 1, 2, 7, 64});
    const int rows = random.pick<int>({1, 1, 3, 64});
    properties = text(" component=", name, " domain=", domain, " roi-x=", roi[0], " roi-y=", roi[1],
                      " roi-width=", roi[2], " roi-height=", roi[3], " zone-columns=", columns,
                      " zone-rows=", rows);

    const auto edge = [](int start, int size, int limit, int i, int parts) {
      const int first = std::clamp(start, 0, limit);
      return first +
             i * (std::clamp(size == 0 ? limit : start + size, first, limit) - first) / parts;
    };
    const auto x_edge = [&](int i) { return edge(roi[0], roi[2], picture.width(), i, columns); };
    const auto y_edge = [&](int i) { return edge(roi[1], roi[3], picture.height(), i, rows); };
    for (int z = 0; z < columns * rows; ++z) {
      Rows& zone = zones.emplace_back();
      for (int y = y_edge(z / columns); y < y_edge(z / columns + 1); ++y) {
        auto& row = zone.emplace_back();
        for (int x = x_edge(z % columns); x < x_edge(z % columns + 1); ++x)
          row.push_back(component.at(x, y));
      }
    }
  }

  static Picture make_picture(Random& random) {
    const std::string format = random_format(random);
    const int width = random_width(random);
    return random_picture(random, format, width, random.between(1, 40));
  }

  void measure(const std::string& element, const std::function<void(const Figures&)>& check) const {
    const Note note(element + properties + " on " + picture.caps());
    on_each_target([&] {
      Rig rig(element + properties);
      rig.run(picture, where);
      EXPECT_EQ(rig.messages().figures.size(), 1);
      EXPECT_EQ(rig.messages().figures[0].has("zones"), zones.size() > 1);
      check(rig.messages().figures[0]);
    });
  }

  Picture picture;
  std::string name;
  std::string domain;
  reference::Component component;
  Where where;
  std::string properties;
  std::vector<Rows> zones;
};

std::vector<double> flat(const Rows& rows) {
  std::vector<double> samples;
  for (const auto& row : rows) samples.insert(samples.end(), row.begin(), row.end());
  return samples;
}

TEST(sums_of_any_component_domain_and_zone_are_within_bounds) {
  for (int seed = 0; seed < rounds(400); ++seed) check_sums(seed);
}

TEST(crossings_of_any_component_domain_and_zone_are_exact) {
  for (int seed = 0; seed < rounds(400); ++seed) check_crossings(seed);
}

TEST(grey_rgb_at_the_level_or_the_floor_is_on_it_exactly) {
  const Picture deep = Picture("RGBA64_LE", 3, 1)
                           .fill({40001, 40001, 40001, 0})
                           .set_pixel(1, 0, {40001, 40001, 40000, 0});
  Rig crossings("cudazerocrossing mode=zcc level=7233.5");
  crossings.run(deep);
  EXPECT_EQ(crossings.messages().figures[0]["crossings"], 1);
  for (const char* domain : {"raw", "normalized", "linear"}) {
    Rig sum(text("cudasumln domain=", domain));
    sum.run(Picture("RGB", 3, 1).fill({1, 1, 1}).set_pixel(1, 0, {1, 1, 0}));
    EXPECT_EQ(sum.messages().figures[0]["floored"], 1);
  }
}

TEST(no_result_depends_on_the_number_of_threads) {
  Random random(0);
  const Picture picture = random_picture(random, "NV12", 2001, 1203);
  for (const auto& [element, field] : {std::pair{"cudasumln domain=linear", "sum-ln"},
                                       {"cudazerocrossing zone-rows=3", "crossings"}}) {
    Rig rig(element);
    for (const int threads : {1, 2, 3, 0}) {
      set_properties(rig.element(), text("n-threads=", threads));
      rig.run(picture);
      EXPECT_EQ(rig.messages().figures.back()[field], rig.messages().figures.front()[field]);
    }
  }
}

TEST(an_interval_covers_whole_frames_and_the_rest_comes_at_the_end) {
  Rig rig("cudasumln interval=100000000");
  for (int i = 0; i < 7; ++i)
    rig.push(Picture("GRAY8", 2, 2).fill({1 << i}), GST_SECOND + i * kFrame, kFrame);
  rig.end();
  const auto& figures = rig.messages().figures;
  EXPECT_EQ(figures.size(), 3);
  for (const auto& [i, frames, mean] : {std::tuple{0, 3, 2}, {1, 3, 16}, {2, 1, 64}}) {
    for (const char* time : {"timestamp", "stream-time", "running-time"})
      EXPECT_NEAR(figures[i][time], GST_SECOND + kFrame * 3 * i, 0);
    EXPECT_NEAR(figures[i]["duration"], frames * kFrame, 0);
    EXPECT_NEAR(figures[i]["count"], 4 * frames, 0);
    EXPECT_NEAR(figures[i]["geometric-mean"], mean, 1e-6);
  }
}

/// The frames in each window, for frames that start at these milliseconds.
std::vector<double> windows_of(const std::vector<int>& starts, GstClockTime duration, int interval,
                               std::vector<double>* lengths = nullptr) {
  Rig rig(text("cudasumln interval=", interval * GST_MSECOND));
  for (const int start : starts) rig.push(Picture("GRAY8", 1, 1), start * GST_MSECOND, duration);
  rig.end();
  std::vector<double> counts;
  for (const Figures& figures : rig.messages().figures) {
    counts.push_back(figures["count"]);
    if (lengths != nullptr) lengths->push_back(figures["duration"] / GST_MSECOND);
  }
  return counts;
}

TEST(a_window_goes_by_timestamps_whatever_the_durations_say) {
  std::vector<int> slowing;
  for (int time = 0; time < 6000; time += time < 1000 ? 100 : 500) slowing.push_back(time);
  std::vector<double> lengths;
  EXPECT_EQ(windows_of(slowing, 100 * GST_MSECOND, 1000, &lengths), {10, 2, 2, 2, 2, 2});
  EXPECT_EQ(lengths, {1000, 600, 600, 600, 600, 600});
  EXPECT_EQ(windows_of({0, 100, 200, 300, 400}, GST_SECOND, 300), {3, 2});
  EXPECT_EQ(windows_of({0, 33, 67, 100, 133, 167, 200}, GST_SECOND / 30, 100), {3, 3, 1});
}

TEST(a_full_window_of_a_steady_stream_does_not_wait_for_the_next_frame) {
  Rig rig(text("cudasumln interval=", 3 * kFrame));
  for (int i = 0; i < 3; ++i) rig.push(Picture("GRAY8", 1, 1), i * kFrame, kFrame);
  EXPECT_EQ(rig.messages().figures.size(), 1);
}

TEST(neither_a_discontinuity_nor_a_stop_loses_a_sample) {
  Rig rig("cudasumln interval=400000000");
  rig.set_caps(caps_of(Picture("GRAY8", 2, 2)));
  for (int i = 0; i < 53; ++i) {
    BufferRef buffer = timed(to_buffer(Picture("GRAY8", 2, 2)), i * kFrame, kFrame);
    if (i % 7 == 0) GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
    rig.push(std::move(buffer));
  }
  rig.stop();
  std::vector<double> counts;
  for (const Figures& figures : rig.messages().figures) counts.push_back(figures["count"]);
  EXPECT_EQ(counts, {40, 40, 40, 40, 40, 12});
  EXPECT_EQ(rig.messages().figures.back()["running-time"], 50 * kFrame);
}

TEST(a_change_of_grid_or_caps_closes_the_window) {
  Rig rig("cudasumln interval=1000000000");
  rig.push(Picture("GRAY8", 2, 2), 0, kFrame);
  set_properties(rig.element(), "zone-rows=2");
  rig.push(Picture("GRAY8", 2, 2), kFrame, kFrame);
  rig.push(Picture("GRAY8", 4, 2), 2 * kFrame, kFrame);
  rig.end();
  const auto& figures = rig.messages().figures;
  EXPECT(figures.size() == 3 && !figures[0].has("zones") && figures[1]["count"] == 4 &&
         figures[2]["count"] == 8);
}

BufferRef with_crop(BufferRef buffer, guint x, guint y, guint width, guint height) {
  GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(buffer.get());
  std::tie(crop->x, crop->y, crop->width, crop->height) = std::tuple(x, y, width, height);
  return buffer;
}

TEST(a_crop_meta_gives_the_figures_of_the_cropped_picture) {
  for (int seed = 0; seed < rounds(40); ++seed) {
    Random random(seed);
    const std::string format = random.pick<std::string>({"NV12", "P010_10LE", "RGBA", "UYVY"});
    const Picture frame = noise_in(random, format, 70, 40, "");
    const int x = random.between(0, 30);
    const int y = random.between(0, 20);
    Picture part(format, random.between(8, 40), random.between(8, 20));
    for (int i = 0; i < part.width() * part.height(); ++i) {
      const auto [row, column] = std::div(i, part.width());
      for (int c = 0; c < (frame.is_yuv() ? 1 : 3); ++c)
        part.set_code(c, column, row, frame.code(c, x + column, y + row));
    }
    const auto [element, field] = random.pick<std::pair<std::string, const char*>>(
        {{"cudasumln", "sum-ln"}, {"cudazerocrossing", "crossings"}, {"cudastats", "sharpness"}});
    const std::string description = element + random.pick<std::string>({"", " roi-x=3 roi-y=-1"});
    const Note note(description + " on " + frame.caps());
    Rig plain(description);
    plain.run(part);
    const Figures& wanted = plain.messages().figures.at(0);
    // The caps have the size before the crop, as from a decoder, or after it, as from videocrop.
    const Where where = random.one_in(2) && fits_cuda_memory(frame) ? Where::kCuda : Where::kSystem;
    for (const Picture* sized : std::array<const Picture*, 2>{&frame, &part}) {
      if (where == Where::kCuda && !fits_cuda_memory(*sized)) continue;
      Rig rig(description);
      rig.set_caps(caps_of(*sized, where));
      EXPECT(rig.push(with_crop(to_buffer(frame, where), x, y, part.width(), part.height())) ==
                 GST_FLOW_OK,
             rig.messages().errors);
      const Figures& found = rig.messages().figures.at(0);
      EXPECT_EQ(found["count"], wanted["count"]);
      EXPECT_NEAR(found[field], wanted[field], 1e-6 * wanted[field]);
      EXPECT(gst_buffer_get_video_crop_meta(rig.pull().get()) != nullptr);
    }
  }
}

TEST(a_crop_may_change_or_go_and_one_outside_the_frame_is_refused) {
  Rig rig("cudasumln");
  rig.set_caps(caps_of(grey(9, 8, 6)));
  rig.push(with_crop(to_buffer(grey(9, 8, 6)), 1, 1, 7, 5));
  rig.push(with_crop(to_buffer(grey(9, 8, 6)), 8, 6, 0, 0));
  rig.push(to_buffer(grey(9, 8, 6)));
  std::vector<double> counts;
  for (const Figures& figures : rig.messages().figures) counts.push_back(figures["count"]);
  EXPECT_EQ(counts, {35, 0, 48});
  for (int i = 0; i < 3; ++i) EXPECT(rig.pull() != nullptr);
  rig.expect_refusal(rig.push(with_crop(to_buffer(grey(9, 8, 6)), G_MAXUINT, 0, 4, 4)),
                     "reaches outside its 8x6 frame");
}

TEST(the_meta_holds_the_figures_of_its_own_frame) {
  Rig rig("cudasumln attach-meta=true post-messages=false interval=1000000000");
  rig.set_caps(caps_of(Picture("GRAY8", 2, 2)));
  for (const int value : {10, 20}) {
    const BufferRef shared =
        timed(to_buffer(Picture("GRAY8", 2, 2).fill({value})), value * kFrame, kFrame);
    rig.push(cudaops::share(shared.get()));
    const BufferRef output = rig.pull();
    const Figures figures(gst_custom_meta_get_structure(
        gst_buffer_get_custom_meta(output.get(), "GstCudaOpsSumLnMeta")));
    EXPECT_NEAR(figures["geometric-mean"], value, 1e-6);
    EXPECT_NEAR(figures["timestamp"], value * kFrame, 0);
    EXPECT(gst_buffer_peek_memory(output.get(), 0) == gst_buffer_peek_memory(shared.get(), 0));
    EXPECT(gst_buffer_get_custom_meta(shared.get(), "GstCudaOpsSumLnMeta") == nullptr);
  }
  rig.end();
  EXPECT(rig.messages().figures.empty());
}

}  // namespace

void check_sums(int seed) {
  Random random(seed);
  const Subject subject(random);
  const bool plain = subject.component.is_plain();
  // Without a floor, a computed value a hair either side of zero would decide the whole sum.
  const double asked = random.pick<double>(
      {-1, -1, plain ? 0.0 : -1.0, random.real(0.1, 0.9) * subject.component.middle()});
  const double floor = asked < 0 ? subject.component.default_floor() : asked;
  const auto bound = [&](const reference::LogSum& sum, long double n) {
    return plain ? 2e-7 * std::max(n, sum.magnitude) : 1e-4 * n;
  };

  Rows zones;
  for (const Rows& zone : subject.zones) zones.push_back(flat(zone));
  const std::vector<double> all = flat(zones);
  const reference::LogSum whole = reference::sum_ln(all, floor);
  subject.measure(text("cudasumln floor=", asked), [&](const Figures& figures) {
    EXPECT_NEAR(figures["count"], all.size(), 0);
    EXPECT_NEAR(figures["sum-ln"], whole.sum, bound(whole, all.size()));
    if (plain) EXPECT_NEAR(figures["floored"], whole.floored, 0);
    const auto means =
        zones.size() > 1 ? figures.array("zones") : std::vector{figures["geometric-mean"]};
    for (std::size_t z = 0; z < zones.size(); ++z) {
      const reference::LogSum sum = reference::sum_ln(zones[z], floor);
      const long double n = zones[z].size();
      EXPECT_NEAR(std::log(means.at(z)), sum.sum / n, bound(sum, n) / n);
    }
  });
}

void check_crossings(int seed) {
  Random random(seed);
  const Subject subject(random);
  const auto mode = random.pick<std::string>({"zcr", "xor", "zcc"});
  const double middle = subject.component.middle();
  // Whole and half codes meet samples exactly.
  const bool ties = subject.domain == "raw" && subject.component.is_plain();
  const auto draw = [&](double least) {
    const double value = random.real(least, 0.5) * middle;
    return ties ? std::round(2 * value) / 2 : value;
  };
  const double level = draw(-0.5);
  const double threshold = random.one_in(2) ? 0 : draw(0);

  std::vector<double> rates;
  double total = 0;
  double all_pairs = 0;
  for (const Rows& zone : subject.zones) {
    double crossings = 0;
    double pairs = 0;
    for (const auto& row : zone) {
      crossings += reference::crossings(row, mode, middle + level, threshold);
      pairs += std::max(0.0, static_cast<double>(row.size()) - 1);
    }
    rates.push_back(pairs > 0 ? crossings / pairs : 0);
    total += crossings;
    all_pairs += pairs;
  }
  subject.measure(
      text("cudazerocrossing mode=", mode, " level=", level, " threshold=", threshold),
      [&](const Figures& figures) {
        EXPECT_EQ(figures["count"], all_pairs);
        EXPECT_EQ(figures["crossings"], total);
        EXPECT_EQ(rates.size() > 1 ? figures.array("zones") : std::vector{figures["rate"]}, rates);
        EXPECT(!figures.has("frequency"));
      });
}

}  // namespace test
