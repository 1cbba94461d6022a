// One list of cases names every variant of every kernel. A case runs until each of its variants has
// been held against the reference, on each Highway target or on CUDA; Rig checks the padding. A
// variant that has no case fails the run.
#include <hwy/targets.h>

#include <atomic>
#include <iterator>
#include <mutex>
#include <set>

#include "elements/seeded_checks.h"
#include "elements/tone_mapper.h"
#include "reference/hiding.h"
#include "reference/resizing.h"

namespace test {
namespace {

/// Reads the elements' debug output for the variants that there are, and those that run.
class VariantLog {
 public:
  VariantLog() {
    current_ = this;
    gst_debug_set_threshold_from_string("cuda*:7", FALSE);
  }
  VariantLog(const VariantLog&) = delete;
  VariantLog& operator=(const VariantLog&) = delete;
  ~VariantLog() {
    gst_debug_set_threshold_from_string("cuda*:0", FALSE);
    current_ = nullptr;
  }

  /// Once, and before gst_init(): GStreamer leaks its list of log functions whenever that changes.
  static bool install() noexcept {
    gst_debug_remove_log_function(gst_debug_log_default);
    gst_debug_add_log_function(on_message, nullptr, nullptr);
    return true;
  }

  const std::set<std::string>& all() const { return all_; }

  /// On the target that has run it least.
  int runs_of(const std::string& variant) {
    int least = INT32_MAX;
    on_each_target([&] { least = std::min(least, runs_[{variant, hwy::SupportedTargets()}]); });
    return least;
  }

 private:
  static void on_message(GstDebugCategory* category, GstDebugLevel level, const char* file,
                         const char* function, int line, GObject* object, GstDebugMessage* message,
                         void* /*data*/) {
    VariantLog* const log = current_;
    if (log == nullptr)
      return gst_debug_log_default(category, level, file, function, line, object, message, nullptr);
    std::istringstream words(gst_debug_message_get(message));
    std::string backend;
    std::string kind;
    words >> backend >> kind;
    if (backend != (on_cuda() ? "cuda" : "cpu")) return;
    const std::scoped_lock lock(log->mutex_);
    for (std::string name; words >> name;) {
      if (kind == "kernels:") log->all_.insert(name);
      if (kind == "kernel:") ++log->runs_[{name, hwy::SupportedTargets()}];
    }
  }

  static inline std::atomic<VariantLog*> current_;
  std::mutex mutex_;
  std::set<std::string> all_;
  std::map<std::pair<std::string, std::int64_t>, int> runs_;
};

[[maybe_unused]] const bool kIsLogInstalled = VariantLog::install();

struct Drawn {
  const char* format;
  double shrink = 1;
  double alpha = 1;
  const char* op = "over";
  const char* mode = "auto";
  const char* tag = "";
};

Picture noise_for(Random& random, const char* format, int width, int height) {
  return noise_in(random, format, width, height, Picture(format, 2, 2).is_yuv() ? kSdr : "");
}

/// Wider than a span and than a warp's strip. Each layer leaves an edge of it bare.
std::function<void(int)> layers_on(const char* format, const std::vector<Drawn>& all,
                                   int repeats = 0, const char* op = "over") {
  return [=](int seed) {
    Random random(seed);
    const Picture main = noise_for(random, format, 2 * random.between(140, 150), 6);
    std::vector<reference::Layer> layers;
    for (const Drawn& drawn : all) {
      const int width = main.width() - random.between(0, 3);
      layers.push_back({noise_for(random, drawn.format, static_cast<int>(width * drawn.shrink),
                                  std::min(static_cast<int>(5 * drawn.shrink), 9)),
                        seed % 3, seed % 2, width, 5, drawn.alpha});
      layers.back().op = drawn.op;
      layers.back().mode = drawn.mode;
      layers.back().tag = drawn.tag;
    }
    check_composite(random, main, layers, {op}, repeats);
  };
}

std::function<void(int)> mask_on(const char* format, const char* own, double gain,
                                 double shrink = 1) {
  return [=](int seed) {
    Random random(seed);
    const Picture main = noise_for(random, format, random.between(280, 300), 6);
    const Picture mask = noise_for(random, own, static_cast<int>(main.width() * shrink),
                                   static_cast<int>(6 * shrink));
    check_multiply(random, main, &mask, {gain, seed % 2 == 0});
  };
}

void check_steep_layer(int seed) {
  Random random(seed);
  check_composite(random, noise_for(random, "RGBA", 5, 2),
                  {{noise_for(random, "RGBA", 3000, 3), 1, 0, 3, 2}}, {});
}

void check_tone_mapping(int seed) {
  Random random(seed);
  Picture input("P010_10LE", 272, 6, kPq);
  fill_with_noise(input, random);
  const Picture shape("NV12", 272, 6, kSdr);
  reference::Expected expected{.tolerance = reference::conversion_tolerance(shape)};
  for (int i = 0; i < 272 * 6; ++i)
    expected.pixels.push_back(
        {reference::convert(read(input, i % 272, i / 272), input, shape, {})});
  // With no room to move, auto-exposure must find the exposure that was set.
  on_each_target([&] {
    const auto wrong = mismatch(
        expected, shape, ToneMapper("auto-exposure=true max-auto-exposure=0", shape).map(input));
    EXPECT(!wrong, *wrong);
  });
}

/// Blocks so wide that they are read 16 bytes at a time, and for the last seeds summed in parts.
void check_large_blocks(int seed) {
  Random random(seed);
  Picture main(seed % 2 == 0 ? "NV12" : "P010_10LE", 256, 200);
  fill_with_noise(main, random);
  const int block = seed % 4 < 2 ? 64 : 200;
  const reference::BlockMeans means(main, block);
  on_each_target([&] {
    const Picture result =
        Rig(text("cudaredact regions=<<0,0,1,1>> style=pixelate block-size=", block)).run(main);
    for (const auto& [address, sample] :
         reference::hidden_samples(main, [](int, int) { return true; }))
      EXPECT_EQ(result.code(sample.component, sample.x, sample.y), means.pixelated(sample));
  });
}

void check_deinterlacing(int seed) {
  Random random(seed);
  const char* format = std::array{"NV12", "P010_10LE", "GRAY16_BE"}[seed % 3];
  const int width = 2 * random.between(60, 70);
  std::vector<Picture> frames(3, Picture(format, width, 12, "interlace-mode=interleaved"));
  // Motion of every strength, down to none.
  for (int i = 0; i < width * 12; ++i) {
    const int unit = 1 << (frames[0].depth() - 8);
    const int code = random.between(0, 191 * unit);
    for (Picture& frame : frames)
      frame.set_code(0, i % width, i / width, code + random.between(0, i % width / 2 % 64 * unit));
  }
  on_each_target([&] {
    Rig rig("cudaresize");
    for (const Picture& frame : frames) EXPECT_EQ(rig.push(frame, 0, 1), GST_FLOW_OK);
    rig.pull();
    const Picture result = to_picture(rig.pull().get(), Picture(format, width, 12));
    for (int i = 0; i < width * 12; ++i) {
      const auto [y, x] = std::div(i, width);
      EXPECT_NEAR(result.code(0, x, y), reference::deinterlaced_code(frames, x, y), 0.52);
    }
  });
}

struct Case {
  const char* cpu;  ///< Variants, with spaces between.
  const char* cuda;
  std::function<void(int seed)> check;
};

std::vector<Case> cases() {
  constexpr const char* kP010 = "P010_10LE";
  return {
      {"composite composite/packed", "composite_kRgba_on_kRgba_kOver",
       layers_on("BGRA", {{"RGBA"}})},
      {"composite/packed_premultiplied", "",
       layers_on("RGBA", {{"RGBA", 1, 1, "inherit"}}, 0, "over-premul")},
      {"", "composite_kRgba_on_kRgba_kPorterDuff", layers_on("RGBA", {{"ARGB", 1, 1, "xor"}})},
      {"", "composite_kRgba64_on_kRgba64_kPorterDuff", layers_on("RGBA64_LE", {{"RGBA64_LE"}})},
      {"composite/pairs", "composite_kRgba_on_kNv12_kOver", layers_on("NV12", {{"RGBA"}})},
      {"", "composite_kRgba_on_kI420_kOver", layers_on("YV12", {{"ARGB"}})},
      {"", "composite_kRgba_on_kP010_kOver", layers_on(kP010, {{"BGRA"}})},
      {"composite/mix", "composite_kNv12_on_kNv12_kOver", layers_on("NV12", {{"NV12", 1, 0.3}})},
      {"composite/pair_stack", "composite_graphics", layers_on("I420", {{"RGBA"}, {"RGBA64_LE"}})},
      {"composite/rows", "composite_graphics", check_rectangles},
      {"scale/rgba", "composite_one_layer", layers_on("NV12", {{"RGBA", 0.5}})},
      {"scale/any", "composite_one_layer",
       layers_on("UYVY", {{"NV12", 1.5, 1, "over", "chroma-key"}})},
      {"scale/codes composite/packed_stack", "composite_over",
       layers_on("RGBA", {{"UYVY", 2}, {"RGBA"}, {"I420", 3, 0.5}})},
      {"scale/steep", "composite_one_layer", check_steep_layer},
      {"composite/rows", "composite_any",
       layers_on("RGBA", {{"RGBA", 2, 1, "atop"}, {"NV12", 1, 1, "screen"}})},
      {"resolve", "resolve_layers", layers_on("NV12", {{"RGBA", 2}}, kHeldRepeats)},
      {"blit", "blit_planes", layers_on("UYVY", {{"UYVY", 2}, {kP010, 0.5}})},
      {"rotate", "rotate_planes", layers_on("NV12", {{"NV12", 1, 1, "over", "auto", "rotate-90"}})},

      {"multiply_samples", "multiply_samples_8", mask_on("RGBA", "RGBA", 1)},
      {"", "multiply_samples_16", mask_on("RGBA64_LE", "RGBA64_LE", 1)},
      {"multiply multiply/exact", "multiply_kRgba_by_kGrey_kRgb", mask_on("BGRA", "GRAY8", 1)},
      {"multiply/rows", "multiply_kRgba_by_kAny_kRgb", mask_on("BGRA", "I420", 1)},
      {"", "multiply_kAny_by_kAny_kRgb", mask_on("RGB", "GRAY16_LE", 1)},
      {"multiply/pairs", "multiply_kNv12_by_kGrey_kRgb", mask_on("NV12", "GRAY8", 2)},
      {"", "multiply_kNv12_by_kRgba_kYuv", mask_on("NV12", "RGBA", 1)},
      {"", "multiply_by_grey", mask_on(kP010, "GRAY8", 1, 0.5)},
      {"", "multiply_by_colour", mask_on("I420", "NV12", 0.7, 2)},
      {"", "multiply_any_by_colour", mask_on("Y41B", "RGB", 1)},

      {"deinterlace", "deinterlace_planes", check_deinterlacing},
      {"convert", "convert_any", check_conversion},
      {"adapt", "convert_p010_to_nv12 adapt_exposure", check_tone_mapping},
      {"redact threshold make_coverage",
       "fill_1 fill_2 pixelate_1 pixelate_2 blur_1 blur_2 average_1_by_1 average_2_by_1 "
       "threshold_mask make_coverage",
       check_redaction},
      {"", "average_1_by_4 average_2_by_4 join_parts", check_large_blocks},

      {"measure_frame",
       "sum_ln_plane8 sum_ln_plane16 sum_ln_packed sum_ln_pixels sum_ln_plane8_by_table "
       "sum_ln_plane16_by_table sum_ln_packed_by_table finish",
       check_sums},
      {"measure_frame", "crossings_plane8 crossings_plane16 crossings_packed crossings_pixels",
       check_crossings},
      {"measure_samples",
       "sum_ln_s16 sum_ln_f32 sum_ln_f64 crossings_s16 crossings_f32 crossings_f64", check_audio},
      {"statistics", "statistics_plane8 statistics_plane16 statistics_packed statistics_pixels",
       check_statistics},
  };
}

std::vector<std::string> variants_of(const Case& one) {
  std::istringstream words(on_cuda() ? one.cuda : one.cpu);
  return {std::istream_iterator<std::string>(words), {}};
}

TEST(every_variant_has_a_case) {
  const VariantLog log;
  Rig("cudamulscale gain=2").run(Picture("RGBA", 2, 2));
  std::set<std::string> named;
  for (const Case& one : cases()) {
    for (const std::string& variant : variants_of(one)) named.insert(variant);
  }
  for (const std::string& variant : log.all())
    EXPECT(named.contains(variant), variant, " has none");
  for (const std::string& variant : named) EXPECT(log.all().contains(variant), variant, " is gone");
}

TEST(each_case_reaches_its_variants_and_they_agree_with_the_reference) {
  constexpr int kLeastRuns = 3;
  constexpr int kMostSeeds = 1000;
  for (const Case& one : cases()) {
    VariantLog log;
    int seed = 0;
    for (const std::string& variant : variants_of(one)) {
      const Note note(variant);
      for (; log.runs_of(variant) < kLeastRuns; ++seed) {
        EXPECT(seed < kMostSeeds, "its case does not reach it");
        one.check(seed);
      }
    }
  }
}

}  // namespace
}  // namespace test
