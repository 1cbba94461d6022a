#include <gst/audio/audio.h>

#include "elements/rig.h"
#include "elements/seeded_checks.h"
#include "reference/meters.h"

namespace test {
namespace {

using Samples = std::vector<double>;
constexpr int kRate = 48000;

struct Audio {
  std::string format;
  std::vector<Samples> channels;
  bool interleaved = true;

  std::string caps() const {
    return text(
        "audio/x-raw,format=", format, ",rate=", kRate, ",channels=", channels.size(),
        ",channel-mask=(bitmask)0,layout=", interleaved ? "interleaved" : "non-interleaved");
  }

  /// The value of full scale.
  double unit() const {
    return format[0] == 'S' ? std::ldexp(1, std::stoi(format.substr(1)) - 1) : 1;
  }

  /// Planes are in reverse order, with room between them.
  BufferRef buffer(std::size_t first, std::size_t count) const {
    GstAudioInfo info;
    gst_audio_info_from_caps(&info, cudaops::CapsRef(gst_caps_from_string(caps().c_str())).get());
    const std::size_t bytes = GST_AUDIO_INFO_WIDTH(&info) / 8;
    BufferRef buffer(
        gst_buffer_new_allocate(nullptr, (count + (interleaved ? 0 : 3)) * info.bpf, nullptr));
    std::vector<gsize> offsets(channels.size());
    for (std::size_t c = 0; c < channels.size(); ++c) {
      offsets[c] = (channels.size() - 1 - c) * (count + 3) * bytes;
      for (std::size_t i = 0; i < count; ++i) {
        const double value = channels[c][first + i];
        const auto single = static_cast<float>(value);
        const bool is_integer = GST_AUDIO_INFO_IS_INTEGER(&info);
        // Its low bytes come first.
        const auto code = static_cast<gint32>(is_integer ? value : 0);
        const void* real = bytes == 4 ? static_cast<const void*>(&single) : &value;
        gst_buffer_fill(buffer.get(),
                        interleaved ? i * info.bpf + c * bytes : offsets[c] + i * bytes,
                        is_integer ? &code : real, bytes);
      }
    }
    if (!interleaved) gst_buffer_add_audio_meta(buffer.get(), &info, count, offsets.data());
    return timed(std::move(buffer), GST_FRAMES_TO_CLOCK_TIME(first, kRate));
  }

  /// Sends all of it, in buffers whose lengths cycle through `cuts`.
  std::vector<Figures> measure(const std::string& element,
                               const std::vector<std::size_t>& cuts = {SIZE_MAX}) const {
    Rig rig(element);
    rig.set_caps(caps());
    for (std::size_t first = 0, i = 0; first < channels[0].size(); ++i) {
      const std::size_t count = std::min(cuts[i % cuts.size()], channels[0].size() - first);
      EXPECT(rig.push(buffer(first, count)) == GST_FLOW_OK, rig.messages().errors);
      first += count;
    }
    rig.end();
    return std::move(rig.messages().figures);
  }
};

void expect_logs(const Samples& samples, const std::string& properties, double sum, double mean,
                 int floored) {
  const auto figures = Audio{"F32LE", {samples}}.measure("cudasumln " + properties);
  EXPECT_NEAR(figures.at(0)["sum-ln"], sum, 1e-6 * std::abs(sum));
  EXPECT_NEAR(figures[0]["geometric-mean"], mean, 1e-6 * mean);
  EXPECT_NEAR(figures[0]["floored"], floored, 0);
}

/// In the modes zcr, xor and zcc.
Samples crossings(const char* format, const Samples& samples,
                  const std::vector<std::size_t>& cuts = {SIZE_MAX}) {
  Samples totals;
  for (const char* mode : {"zcr", "xor", "zcc"}) {
    double& total = totals.emplace_back();
    for (const Figures& figures :
         Audio{format, {samples}}.measure(text("cudazerocrossing mode=", mode), cuts))
      total += figures["crossings"];
  }
  return totals;
}

TEST(the_floor_raises_samples_and_counts_them) {
  expect_logs({0, 0.5, 0.5, 1}, "floor=0.0009765625", -8.317766, 0.125, 1);
  expect_logs({0, 0.5, 0.5, 1}, "floor=0", -HUGE_VAL, 0, 0);
  expect_logs({0, 0, 0, 0}, "floor=0", -HUGE_VAL, 0, 0);
  for (int k = 0; k <= 4; ++k) {
    Samples samples(4, 1);
    std::fill_n(samples.begin(), k, 0);
    expect_logs(samples, "floor=0.0625", k * std::log(0.0625), std::pow(0.5, k), k);
  }
}

TEST(a_long_sum_does_not_drift) {
  Rig rig("cudasumln");
  rig.set_caps(Audio{"F32LE", {{}}}.caps());
  const std::vector samples(8294400, 0.5F);
  rig.push(BufferRef(gst_buffer_new_memdup(samples.data(), 4 * samples.size())));
  EXPECT_NEAR(rig.messages().figures.at(0)["sum-ln"], -5749239.97, 0.01);
  EXPECT_NEAR(rig.messages().figures[0]["geometric-mean"], 0.5, 1e-9);
}

TEST(signs_nan_and_infinity_follow_the_floor_and_absolute) {
  expect_logs({-0.5, NAN}, "", -25 * M_LN2, std::exp2(-12.5), 1);
  expect_logs({-0.5, 0.5}, "absolute=false", -25 * M_LN2, std::exp2(-12.5), 1);
  expect_logs({-0.5, 0.5}, "absolute=false floor=0", NAN, NAN, 0);
  expect_logs({-HUGE_VAL, 0.5}, "", HUGE_VAL, HUGE_VAL, 0);
}

TEST(the_three_modes_treat_zero_differently) {
  EXPECT_EQ(crossings("S16LE", {3, 0, -2, 5}), {1, 2, 2});
  EXPECT_EQ(crossings("S16LE", {4, 0, 4}), {0, 0, 1});
  EXPECT_EQ(crossings("S16LE", {-4, 0, -4}), {0, 2, 1});
  EXPECT_EQ(crossings("S16LE", {0, 0, 0, 0}), {0, 0, 0});
  Samples tone(kRate);
  for (int n = 0; n < kRate; ++n) tone[n] = std::round(16384 * std::sin(2 * M_PI * n / 48));
  EXPECT_EQ(crossings("S16LE", tone), {0, 1999, 1999.5});
  EXPECT_NEAR((Audio{"S16LE", {tone}}.measure("cudazerocrossing")[0]["frequency"]),
              1999.0 / 47999 * 24000, 1e-9);
  for (const std::size_t cut : {5, 3, 1})
    EXPECT_EQ(crossings("S16LE", {1, -1, 1, -1, 1}, {cut}), {4, 4, 4});
  EXPECT_EQ(crossings("F32LE", {1e-30, -1e-30, 1e-30}), {2, 2, 2});
}

Audio random_audio(Random& random) {
  Audio audio{random.pick<std::string>({"S16LE", "S24LE", "S24_32LE", "S32LE", "F32LE", "F64LE"}),
              {},
              random.one_in(2)};
  audio.channels.assign(random.pick<int>({1, 2, 6, 64}), Samples(random.between(1, 900)));
  for (Samples& channel : audio.channels) {
    for (double& sample : channel) {
      const double value = random.one_in(5) ? 0 : std::pow(random.real(-1, 1), 5);
      sample =
          audio.unit() > 1 ? std::round(value * (audio.unit() - 1)) : static_cast<float>(value);
    }
  }
  return audio;
}

TEST(windows_are_cut_at_the_sample_however_the_buffers_are) {
  for (int seed = 0; seed < rounds(60); ++seed) {
    Random random(seed);
    const Audio audio = random_audio(random);
    const std::size_t window = random.between(20, 400);
    const std::vector<std::size_t> cuts{1, window,
                                        static_cast<std::size_t>(random.between(1, 500))};
    const auto mode = random.pick<std::string>({"zcr", "xor", "zcc"});
    const double level = random.pick<double>({0, 0.01});
    const double threshold = random.pick<double>({0, 0.004, 1.0 / 32768});
    const std::string common =
        text(" domain=normalized interval=", GST_FRAMES_TO_CLOCK_TIME(window, kRate));
    const auto counts = audio.measure(
        text("cudazerocrossing mode=", mode, " level=", level, " threshold=", threshold, common),
        cuts);
    const auto sums = audio.measure("cudasumln" + common, cuts);

    const std::size_t length = audio.channels[0].size();
    const double unit = audio.unit();
    EXPECT(counts.size() == (length + window - 1) / window && sums.size() == counts.size());
    for (std::size_t w = 0; w < counts.size(); ++w) {
      const std::size_t end = std::min(length, (w + 1) * window);
      EXPECT_NEAR(counts[w]["timestamp"], 1e9 * w * window / kRate, 2);
      EXPECT_NEAR(counts[w]["duration"], 1e9 * (end - w * window) / kRate, 1);
      Samples all;
      double total = 0;
      for (std::size_t c = 0; c < audio.channels.size(); ++c) {
        Samples paired;
        for (std::size_t i = w > 0 ? w * window - 1 : 0; i < end; ++i) {
          paired.push_back(audio.channels[c][i] / unit);
          if (i >= w * window) all.push_back(std::abs(paired.back()));
        }
        const double crossed = reference::crossings(paired, mode, level, threshold);
        total += crossed;
        EXPECT_EQ(counts[w].array("channels").at(c),
                  crossed / std::max<double>(1, paired.size() - 1));
      }
      EXPECT_EQ(counts[w]["crossings"], total);
      const reference::LogSum sum = reference::sum_ln(all, unit > 1 ? 1 / unit : 0x1p-24);
      const long double n = all.size();
      EXPECT_NEAR(sums[w]["sum-ln"], sum.sum,
                  audio.format == "F64LE" ? 1e-13 * sum.magnitude + n * 0x1p-52
                                          : 2e-7 * std::max(n, sum.magnitude));
      EXPECT_NEAR(sums[w]["floored"], sum.floored, 0);
    }
  }
}

TEST(a_gap_is_silence_a_discontinuity_reports_the_window_and_a_flush_drops_it) {
  const Audio audio{"S16LE", {{-1, -1, -1, -1, 1, 1, -1, -1, 1, -1}}};
  Rig rig(text("cudazerocrossing interval=", GST_FRAMES_TO_CLOCK_TIME(4, kRate)));
  rig.set_caps(audio.caps());
  const auto push = [&](std::size_t first, guint flags) {
    BufferRef buffer = audio.buffer(first, 2);
    GST_BUFFER_FLAGS(buffer.get()) |= flags;
    rig.push(std::move(buffer));
  };
  push(0, 0);
  push(2, GST_BUFFER_FLAG_GAP);
  push(0, 0);
  push(4, GST_BUFFER_FLAG_DISCONT);
  push(6, 0);
  push(6, 0);
  gst_harness_push_event(rig.pad(), gst_event_new_flush_start());
  gst_harness_push_event(rig.pad(), gst_event_new_flush_stop(TRUE));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_harness_push_event(rig.pad(), gst_event_new_segment(&segment));
  push(8, 0);
  rig.end();

  const auto& figures = rig.messages().figures;
  EXPECT_EQ(figures.size(), 4);
  for (const auto& [i, first, pairs, crossed] :
       {std::tuple{0, 0, 3, 1}, {1, 0, 2, 1}, {2, 4, 3, 1}, {3, 8, 1, 1}}) {
    EXPECT_NEAR(figures[i]["timestamp"], GST_FRAMES_TO_CLOCK_TIME(first, kRate), 0);
    EXPECT_EQ(figures[i]["count"], pairs);
    EXPECT_EQ(figures[i]["crossings"], crossed);
  }
}

TEST(deep_integers_are_read_exactly_to_their_ends) {
  for (const auto& [format, unit] :
       {std::pair{"S24LE", 0x1p23}, {"S24_32LE", 0x1p23}, {"S32LE", 0x1p31}}) {
    const Audio audio{format, {{-unit, unit - 1, unit - 2, 0}}};
    const auto sums = audio.measure("cudasumln");
    EXPECT_NEAR(sums.at(0)["sum-ln"], std::log(unit) + std::log(unit - 1) + std::log(unit - 2),
                1e-12);
    EXPECT_EQ(sums[0]["floored"], 1);
    EXPECT_EQ(audio.measure(text("cudazerocrossing level=", unit - 1.5)).at(0)["crossings"], 2);
  }
}

}  // namespace

void check_audio(int seed) {
  Random random(seed);
  Audio audio{std::array{"S16LE", "F32LE", "F64LE"}[seed % 3], {{}}};
  Samples& samples = audio.channels[0];
  for (int n = random.between(2, 3000); n > 0; --n) samples.push_back(random.between(-99, 99));
  const reference::LogSum sum = reference::sum_ln(samples, 0.5);
  on_each_target([&] {
    EXPECT_NEAR(audio.measure("cudasumln domain=raw floor=0.5 absolute=false").at(0)["sum-ln"],
                sum.sum, 2e-7 * sum.magnitude);
    EXPECT_EQ(audio.measure("cudazerocrossing mode=zcr").at(0)["crossings"],
              reference::crossings(samples, "zcr"));
  });
}

}  // namespace test
