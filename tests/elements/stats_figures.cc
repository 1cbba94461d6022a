// The figures of cudastats, against a sample-by-sample reference.
#include <numeric>

#include "elements/grey_frames.h"
#include "elements/seeded_checks.h"
#include "reference/meters.h"
#include "support/noise.h"

namespace test {
namespace {

using Samples = std::vector<double>;

double mean_of(const Samples& samples) {
  return static_cast<double>(std::accumulate(samples.begin(), samples.end(), 0.0L) /
                             samples.size());
}

/// A random stream, component, domain, region and grid.
struct StatsCase {
  explicit StatsCase(Random& random)
      : name(random.pick<std::string>({"luma", "luma", "luma", "luma", "red", "blue", "alpha"})),
        domain(random.pick<std::string>({"raw", "raw", "normalized", "linear"})),
        columns(random.pick<int>({1, 1, 1, 2, 7, 64})),
        rows(random.pick<int>({1, 1, 3, 64})),
        bins(random.pick<int>({0, 1, 7, 256, 1024})) {
    const std::string format = random_format(random);
    const int width = random.between(1, random.one_in(3) ? 600 : 70);
    frames.push_back(random_picture(random, format, width, random.between(1, 40)));
    // A frame that repeats keeps the anchor, so that both planes come to be read.
    frames.push_back(frames[0]);
    for (int i = 0; i < 2; ++i) fill_with_noise(frames.emplace_back(Picture(frames[0])), random);
    right = width;
    bottom = frames[0].height();
    if (random.one_in(2)) {
      left = random.between(0, right - 1);
      top = random.between(0, bottom - 1);
      right = random.between(left + 1, right);
      bottom = random.between(top + 1, bottom);
    }
    where = random.one_in(2) && fits_cuda_memory(frames[0]) ? Where::kCuda : Where::kSystem;
    dark = random.pick<double>({0.1, 0, 1, 0.6});
    bright = random.pick<double>({0.98, 0, 1, 0.3});
  }

  std::string description() const {
    return text("cudastats component=", name, " domain=", domain, " roi-x=", left, " roi-y=", top,
                " roi-width=", right - left, " roi-height=", bottom - top,
                " zone-columns=", columns, " zone-rows=", rows, " bins=", bins,
                " dark-level=", dark, " bright-level=", bright);
  }

  std::vector<Figures> run(const std::string& more = "") const {
    Rig rig(description() + more);
    for (const Picture& frame : frames) rig.run(frame, where);
    std::vector<Figures> all = std::move(rig.messages().figures);
    std::erase_if(all, [](const Figures& one) { return one.name() != "cudastats"; });
    EXPECT_EQ(all.size(), frames.size());
    return all;
  }

  /// With a zone of -1, of the whole region.
  template <typename At>
  Samples collect(At at, int zone = -1) const {
    const auto x_edge = [&](int i) { return left + i * (right - left) / columns; };
    const auto y_edge = [&](int i) { return top + i * (bottom - top) / rows; };
    const bool whole = zone < 0;
    Samples samples;
    for (int y = y_edge(whole ? 0 : zone / columns); y < y_edge(whole ? rows : zone / columns + 1);
         ++y) {
      for (int x = x_edge(whole ? 0 : zone % columns);
           x < x_edge(whole ? columns : zone % columns + 1); ++x)
        samples.push_back(at(x, y));
    }
    return samples;
  }

  void check_values(const Figures& figures, int n) const {
    const reference::Component now(frames[n], name, domain);
    const reference::Component before(frames[std::max(n - 1, 0)], name, domain);
    const double white = domain == "raw" ? frames[n].max_code() : 1;
    const double bound = white * (now.is_plain() ? 1e-13 : domain == "linear" ? 1e-5 : 1e-6);
    const auto value = [&](int x, int y) { return now.at(x, y); };
    const auto motion = [&](int x, int y) { return std::abs(now.at(x, y) - before.at(x, y)); };
    const Samples all = collect(value);
    const double mean = mean_of(all);
    EXPECT_EQ(figures["count"], all.size());
    EXPECT_NEAR(figures["mean"], mean, bound);
    EXPECT_NEAR(
        figures["stddev"],
        std::sqrt(mean_of(collect([&](int x, int y) { return std::pow(value(x, y) - mean, 2); }))),
        bound);
    EXPECT_NEAR(figures["min"], std::ranges::min(all), bound);
    EXPECT_NEAR(figures["max"], std::ranges::max(all), bound);
    EXPECT_NEAR(figures["motion"], mean_of(collect(motion)), 2 * bound);
    Samples squares;
    for (int y = top + 1; y < bottom - 1; ++y) {
      for (int x = left + 1; x < right - 1; ++x) {
        squares.push_back(std::pow(
            value(x - 1, y) + value(x + 1, y) + value(x, y - 1) + value(x, y + 1) - 4 * value(x, y),
            2));
      }
    }
    EXPECT_NEAR(std::sqrt(figures["sharpness"]), squares.empty() ? 0 : std::sqrt(mean_of(squares)),
                8 * bound);
    EXPECT_EQ(figures.has("zones"), columns * rows > 1);
    if (columns * rows == 1) return;
    const Samples zones = figures.array("zones");
    const Samples zone_motion = figures.array("zone-motion");
    for (int zone = 0; zone < columns * rows; ++zone) {
      EXPECT_NEAR(zones[zone], mean_of(collect(value, zone)), bound);
      EXPECT_NEAR(zone_motion[zone], mean_of(collect(motion, zone)), 2 * bound);
    }
  }

  /// A converted sample within its bound of a level may fall on either side.
  void check_counts(const Figures& figures, int n) const {
    const reference::Component signal(frames[n], name, "normalized");
    const reference::Component raw(frames[n], name, "raw");
    const double doubt = signal.is_plain() ? 0 : 1e-6;
    const auto check = [&](double share, auto passes_by) {
      const auto share_with = [&](double slack) {
        return mean_of(collect([&](int x, int y) { return passes_by(x, y) >= slack ? 1.0 : 0.0; }));
      };
      EXPECT(
          share >= share_with(doubt - 1e-12) - 1e-12 && share <= share_with(-doubt - 1e-12) + 1e-12,
          share);
    };
    check(figures["dark"], [&](int x, int y) { return dark - signal.at(x, y); });
    check(figures["bright"], [&](int x, int y) { return signal.at(x, y) - bright; });
    check(figures["out-of-range"],
          [&](int x, int y) { return std::abs(signal.at(x, y) - 0.5) - 0.55 - 1e-10; });
    EXPECT_EQ(figures.has("histogram"), bins > 0);
    if (bins == 0) return;
    const Samples histogram = figures.array("histogram");
    EXPECT_EQ(std::accumulate(histogram.begin(), histogram.end(), 0.0), figures["count"]);
    for (const int edge : {1, bins / 3, bins / 2, bins - 1}) {
      if (edge < 1 || edge >= bins) continue;
      check(std::accumulate(histogram.begin() + edge, histogram.end(), 0.0) / figures["count"],
            [&](int x, int y) {
              return raw.at(x, y) / (frames[n].max_code() + 1) - 1.0 * edge / bins;
            });
    }
  }

  std::string name;
  std::string domain;
  int columns;
  int rows;
  int bins;
  std::vector<Picture> frames;
  int left = 0;
  int top = 0;
  int right;
  int bottom;
  Where where;
  double dark;
  double bright;
};

void expect_same(const Figures& one, const Figures& other) {
  for (const char* field :
       {"mean", "stddev", "min", "max", "dark", "bright", "out-of-range", "sharpness", "motion"})
    EXPECT(one[field] == other[field], field);
}

TEST(every_figure_is_the_references_and_the_same_on_both_back_ends) {
  for (int seed = 0; seed < rounds(150); ++seed) check_statistics(seed);
}

TEST(the_widest_rows_of_the_sharpest_pattern_overflow_nothing_on_any_number_of_threads) {
  for (const char* format : {"GRAY8", "GRAY16_LE", "GRAY16_BE"}) {
    Picture board(format, 16384, 70);
    const double top = board.max_code();
    for (int i = 0; i < 16384 * 70; ++i)
      board.set_code(0, i % 16384, i / 16384, (i + i / 16384) % 2 * board.max_code());
    on_each_target([&] {
      Rig rig("cudastats n-threads=3 scene-threshold=1");
      rig.run(board);
      rig.run(Picture(format, 16384, 70));
      const std::vector<Figures>& found = rig.messages().figures;
      EXPECT_EQ(found[0]["sharpness"], 16 * top * top);
      EXPECT_EQ(found[0]["stddev"], top / 2);
      EXPECT_EQ(found[1]["motion"], top / 2);
    });
  }
}

TEST(a_window_covers_all_its_frames_and_a_meta_only_its_own) {
  Rig rig("cudastats interval=120000000 bins=2 attach-meta=true scene-threshold=1");
  BufferRef last;
  for (const auto& [n, value] : {std::pair{0, 10}, {1, 40}, {2, 250}}) {
    rig.push(grey(value), n * kFrame, kFrame);
    last = rig.pull();
  }
  EXPECT_EQ(rig.messages().figures.size(), 1);
  const Figures& window = rig.messages().figures[0];
  EXPECT_EQ(
      (Samples{window["count"], window["mean"], window["min"], window["max"], window["motion"]}),
      {12, 100, 10, 250, 80});
  EXPECT_NEAR(window["stddev"], std::sqrt(11400), 1e-12);
  EXPECT_EQ(window.array("histogram"), {8, 4});
  EXPECT_EQ(Figures(gst_custom_meta_get_structure(
                gst_buffer_get_custom_meta(last.get(), "GstCudaOpsStatsMeta")))["motion"],
            210);
}

TEST(a_change_of_bins_closes_the_window_and_one_of_the_region_forgets_the_last_frame) {
  Rig rig("cudastats interval=1000000000 bins=2");
  rig.push(grey(10), 0, kFrame);
  set_properties(rig.element(), "bins=4 zone-rows=2");
  rig.push(grey(11), kFrame, kFrame);
  set_properties(rig.element(), "bins=8");
  rig.push(grey(13), 2 * kFrame, kFrame);
  set_properties(rig.element(), "roi-x=1");
  rig.push(grey(19), 3 * kFrame, kFrame);
  rig.end();
  Samples found;
  for (const Figures& one : rig.messages().figures)
    found.insert(found.end(), {1.0 * one.array("histogram").size(), one["motion"]});
  EXPECT_EQ(found, {2, 0, 4, 1, 8, 2, 8, 0});
}

TEST(a_region_off_the_frame_has_no_figures_and_no_events) {
  Rig rig("cudastats roi-x=9 black-duration=0 freeze-duration=0");
  show(rig, 0, 3);
  EXPECT_EQ(rig.messages().figures.size(), 3);
  EXPECT_EQ(rig.messages().figures[2]["count"], 0);
  EXPECT(std::isnan(rig.messages().figures[2]["mean"]));
}

TEST(light_levels_are_the_greatest_channels_since_the_stream_began) {
  const auto nits = [](double signal) {
    const double root = std::pow(std::clamp(signal, 0.0, 1.0), 32.0 / 2523);
    return 1e4 * std::pow(std::max(128 * root - 107, 0.0) / (2413 - 2392 * root), 16384.0 / 2610);
  };
  Random random(1);
  for (const char* format : {"P010_10LE", "I420_10LE", "RGBA64_LE"}) {
    const std::string caps =
        format[0] == 'R' ? "colorimetry=(string)1:1:14:7" : "colorimetry=bt2100-pq";
    Picture frame(format, 37, 9, caps);
    Samples light;
    for (int i = 0; i < 37 * 9 * 3; ++i) {
      frame.set_code(i % 3, i / 3 % 37, i / 3 / 37,
                     random.between(45, 55) * frame.max_code() / 100);
    }
    for (int i = 0; i < 37 * 9; ++i) {
      const reference::Colour colour = reference::read(frame, i % 37, i / 37);
      light.push_back(nits(std::max({colour[0], colour[1], colour[2]})));
    }
    Rig rig("cudastats light-levels=true scene-threshold=1");
    rig.run(frame);
    rig.run(Picture(format, 4, 4, caps)
                .fill({0, format[0] == 'R' ? 0 : 512, format[0] == 'R' ? 0 : 512, 0}));
    EXPECT_NEAR(rig.messages().figures[1]["max-cll"], std::ranges::max(light), 0.01);
    EXPECT_NEAR(rig.messages().figures[1]["max-fall"], mean_of(light), 0.01);
    rig.run(grey(0));
    EXPECT(!rig.messages().figures[2].has("max-cll"));
  }
}

TEST(it_keeps_no_frame_of_its_input) {
  Rig rig("cudastats");
  rig.set_caps(caps_of(grey(0)));
  const BufferRef frame = to_buffer(grey(0));
  rig.push(cudaops::share(frame.get()));
  rig.pull();
  EXPECT(gst_buffer_is_writable(frame.get()));
}

}  // namespace

void check_statistics(int seed) {
  Random random(seed);
  const StatsCase one(random);
  const Note note(one.description() + " on " + one.frames[0].caps());
  const std::vector<Figures> found = one.run();
  for (const int n : {0, 2, 3}) {
    one.check_values(found[n], n);
    one.check_counts(found[n], n);
  }
  EXPECT_EQ(found[1]["motion"], 0);
  if (on_cuda()) expect_same(one.run(" backend=cpu")[3], found[3]);
  if (on_cuda() || !reference::Component(one.frames[0], one.name, one.domain).is_plain()) return;
  on_each_target([&] { expect_same(one.run()[3], found[3]); });
}

}  // namespace test
