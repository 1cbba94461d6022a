// What cudatonemap negotiates, and how it exposes by itself.
#include <gst/base/gstbasetransform.h>

#include "elements/pipeline.h"
#include "elements/tone_mapper.h"

namespace test {
namespace {

using cudaops::CapsRef;

constexpr const char* kLevels = ",content-light-level=(string)1000:400";

/// The format, colorimetry and light level of the current output.
std::string output_of(GstPad* pad) {
  const CapsRef caps(gst_pad_get_current_caps(pad));
  EXPECT(caps != nullptr);
  std::string words;
  for (const char* field : {"format", "colorimetry", "content-light-level"}) {
    if (const char* value = gst_structure_get_string(gst_caps_get_structure(caps.get(), 0), field))
      words += text(words.empty() ? "" : " ", value);
  }
  return words;
}

std::string chosen_for(const std::string& format, const std::string& signal,
                       const std::string& downstream = "video/x-raw",
                       const std::string& properties = "") {
  Rig rig("cudatonemap " + properties);
  gst_harness_set_sink_caps_str(rig.pad(), downstream.c_str());
  EXPECT(rig.push(Picture(format, 4, 4, signal), 0, 1) == GST_FLOW_OK, rig.messages().errors);
  return output_of(rig.pad()->sinkpad);
}

TEST(left_open_hdr_becomes_bt709_in_eight_bits_of_the_same_layout) {
  EXPECT_EQ(chosen_for("P010_10LE", text(kPq, kLevels)), "NV12 bt709");
  EXPECT_EQ(chosen_for("P016_LE", kHlg), "NV12 bt709");
  EXPECT_EQ(chosen_for("I420_10LE", kHlg), "I420 bt709");
  EXPECT_EQ(chosen_for("I422_10LE", kPq), "Y42B bt709");
  EXPECT_EQ(chosen_for("Y444_16LE", kPq), "Y444 bt709");
  EXPECT_EQ(chosen_for("NV12", kHlg), "NV12 bt709");
  EXPECT_EQ(chosen_for("GBR_10LE", "colorimetry=1:1:14:7"), "GBR sRGB");
  EXPECT_EQ(chosen_for("RGBA64_LE", "colorimetry=1:1:14:7"), "RGBA sRGB");
}

TEST(downstream_chooses_the_rest) {
  EXPECT_EQ(chosen_for("P010_10LE", kPq, "video/x-raw,format={P010_10LE,Y444,I420,BGRA}"),
            "I420 bt709");
  EXPECT_EQ(chosen_for("P010_10LE", kPq, "video/x-raw,format=P010_10LE"), "P010_10LE bt709");
  EXPECT_EQ(chosen_for("P010_10LE", kPq, "video/x-raw,colorimetry={bt2100-pq,bt601,bt709}"),
            "NV12 bt709");
  EXPECT_EQ(chosen_for("P010_10LE", text(kPq, kLevels), text("video/x-raw,", kHlg)),
            "P010_10LE bt2100-hlg");
  EXPECT_EQ(chosen_for("NV12", kSdr, text("video/x-raw,", kHlg)), "P010_10LE bt2100-hlg");
  EXPECT_EQ(chosen_for("I420", kSdr, text("video/x-raw,", kPq, ";video/x-raw")),
            "I420_10LE bt2100-pq");
  EXPECT_EQ(chosen_for("I420", "colorimetry=bt601", "video/x-raw,format=NV12"), "NV12 bt601");
  EXPECT_EQ(chosen_for("I420", "colorimetry=bt601", "video/x-raw,format=RGB;video/x-raw"),
            "I420 bt601");
}

TEST(light_levels_stay_only_while_they_are_true) {
  const Picture frame("P010_10LE", 4, 4, text(kPq, kLevels));
  Rig rig("cudatonemap");
  gst_harness_set_sink_caps_str(rig.pad(), text("video/x-raw,", kPq).c_str());
  for (const char* setting : {"dither=true", "exposure=1", "exposure=0", "auto-exposure=true"}) {
    set_properties(rig.element(), setting);
    EXPECT_EQ(rig.push(frame, 0, 1), GST_FLOW_OK);
    const bool is_true = setting[0] == 'd' || std::string(setting) == "exposure=0";
    EXPECT_EQ(output_of(rig.pad()->sinkpad),
              text("P010_10LE bt2100-pq", is_true ? " 1000:400" : ""));
  }
}

TEST(sdr_passes_untouched_before_and_after_hdr_which_keeps_its_times_and_metas) {
  Rig rig("cudatonemap");
  for (const char* signal : {kSdr, kPq, "", kHlg, "colorimetry=bt2020"}) {
    const bool hdr = signal == kPq || signal == kHlg;
    const Picture frame = Picture("P010_10LE", 6, 4, signal).fill({940, 512, 512});
    rig.set_caps(caps_of(frame));
    const BufferRef input = timed(to_buffer(frame), 7, 9);
    gst_buffer_add_video_region_of_interest_meta(input.get(), "face", 1, 1, 2, 2);
    EXPECT_EQ(rig.push(cudaops::share(input.get())), GST_FLOW_OK);
    const BufferRef output = rig.pull();
    EXPECT_EQ(output == input, !hdr);
    EXPECT(GST_BUFFER_PTS(output.get()) == 7 && GST_BUFFER_DURATION(output.get()) == 9);
    EXPECT(gst_buffer_get_video_region_of_interest_meta(output.get()) != nullptr);
    if (hdr)
      EXPECT_EQ(to_picture(output.get(), Picture("NV12", 6, 4)).pixel(5, 3), {235, 128, 128});
  }
}

TEST(a_request_that_cannot_be_met_names_the_cause) {
  for (const auto& [downstream, cause] : {std::pair{"video/x-raw,width=8", "wants width=8"},
                                          {"video/x-raw,format=v210", "wants format=v210"},
                                          {"video/x-raw(memory:GLMemory)", "kind of memory"}}) {
    Rig rig("cudatonemap");
    gst_harness_set_sink_caps_str(rig.pad(), downstream);
    rig.expect_refusal(rig.push(Picture("P010_10LE", 4, 4, kPq), 0, 1), cause);
  }
}

TEST(a_decoder_whose_cuda_memory_is_refused_may_offer_system_memory) {
  Rig rig("cudatonemap");
  const Picture picture("P010_10LE", 4, 4, kPq);
  gst_harness_set_sink_caps_str(rig.pad(), "video/x-raw");
  const CapsRef offer(gst_caps_from_string(caps_of(picture, Where::kCuda).c_str()));
  gst_harness_push_event(rig.pad(), gst_event_new_caps(offer.get()));
  EXPECT_EQ(rig.push(picture, 0, 1), GST_FLOW_OK);
  EXPECT(rig.messages().errors.empty(), rig.messages().errors);
}

TEST(it_converts_between_converters_and_as_playbins_filter) {
  const std::string source =
      text("videotestsrc num-buffers=2 pattern=white ! video/x-raw,format=I420_10LE,", kPq);
  Pipeline chain(source +
                 " ! videoconvert ! cudatonemap name=map ! videoconvert ! video/x-raw,format=NV12 "
                 "! appsink name=out sync=false");
  EXPECT_EQ(chain.play().values(), {235, 235});
  EXPECT_EQ(output_of(GST_BASE_TRANSFORM_SRC_PAD(chain["map"])), "I420 bt709");

  Pipeline sink(source + " ! player.video_raw_sink playsink name=player flags=video");
  GstElement* filter = gst_element_factory_make("cudatonemap", nullptr);
  set_properties(filter, text("backend=", backend()));
  g_object_set(sink["player"], "video-filter", filter, "video-sink",
               gst_element_factory_make("fakesink", nullptr), nullptr);
  sink.pause();
  EXPECT_EQ(output_of(GST_BASE_TRANSFORM_SRC_PAD(filter)), "I420 bt709");
}

/// Finds the step of 1/64 stop at which the reference gives a result's first pixel.
double stops_seen(const Picture& input, const Picture& result) {
  double best = 0;
  double least_error = HUGE_VAL;
  for (int step = -640; step <= 640; ++step) {
    const reference::Colour wanted =
        reference::convert(read(input, 0, 0), input, result, {.stops = step / 64.0});
    const double error = std::abs(wanted[1] - read(result, 0, 0)[1]);
    if (error < least_error) best = step / 64.0;
    least_error = std::min(error, least_error);
  }
  return best;
}

double aim_for(const Picture& picture, double key = 0.18) {
  return (std::log(key * 203) - reference::mean_ln_light(picture, 203)) / std::log(2.0);
}

TEST(the_first_frame_takes_its_aim_at_once_in_any_format) {
  Random random(0);
  const Picture deep("RGBA64_LE", 40, 6, "colorimetry=1:1:14:7");
  for (const auto& [format, signal] : {std::pair{"P010_10LE", kPq},
                                       {"I420_10LE", kHlg},
                                       {"NV12", kSdr},
                                       {"BGRA", "colorimetry=sRGB"},
                                       {"GRAY8", ""}}) {
    Picture input = noise_in(random, format, 40, 6, signal);
    const int middle = input.max_code() / 2;
    input.set_pixel(0, 0, std::vector(input.components(), middle));
    const Note note(input.caps());
    EXPECT_NEAR(stops_seen(input, ToneMapper("auto-exposure=true key=0.5", deep).map(input)),
                aim_for(input, 0.5), 1.0 / 64);
    EXPECT_NEAR(
        stops_seen(input,
                   ToneMapper("auto-exposure=true key=1 max-auto-exposure=0.25 exposure=-1", deep)
                       .map(input)),
        -0.75, 0);
  }
}

/// A dim scene of 48x24, in the middle of a black frame whose codes a codec has disturbed.
Picture dim_scene(const char* format, const char* signal, int width, int height) {
  Random random(0);
  Picture frame(format, width, height, signal);
  const int unit = 1 << (frame.depth() - 8);
  frame.fill({16 * unit, 128 * unit, 128 * unit});
  for (int i = 0; i < width * height; ++i) {
    const int x = i % width - (width - 48) / 2;
    const int y = i / width - (height - 24) / 2;
    const bool is_bar = x < 0 || x >= 48 || y < 0 || y >= 24;
    frame.set_code(0, i % width, i / width,
                   unit * (is_bar ? random.between(13, 19) : 16 + x + 2 * y));
  }
  return frame;
}

double mean_of_scene(const Picture& frame) {
  double sum = 0;
  for (int i = 0; i < 48 * 24; ++i)
    sum += frame.code(0, (frame.width() - 48) / 2 + i % 48, (frame.height() - 24) / 2 + i / 48);
  return sum / (48 * 24);
}

constexpr std::array kEachSignal{std::pair{"NV12", kSdr}, std::pair{"P010_10LE", kPq},
                                 std::pair{"I420_10LE", kHlg}};

TEST(bars_do_not_change_the_exposure) {
  for (const auto& [format, signal] : kEachSignal) {
    const auto mean_within = [&, format = format, signal = signal](int width, int height,
                                                                   const char* properties) {
      return mean_of_scene(ToneMapper(properties, Picture("NV12", width, height, kSdr))
                               .map(dim_scene(format, signal, width, height)));
    };
    const double alone = mean_within(48, 24, "auto-exposure=true");
    EXPECT(alone > mean_within(48, 24, "") + 20);
    EXPECT_NEAR(mean_within(48, 32, "auto-exposure=true"), alone, 0.5);
    EXPECT_NEAR(mean_within(150, 24, "auto-exposure=true"), alone, 0.5);
    EXPECT_NEAR(mean_within(64, 44, "auto-exposure=true"), alone, 0.5);
  }
}

TEST(black_frames_leave_the_exposure_as_it_was_even_with_a_caption) {
  for (const auto& [format, signal] : kEachSignal) {
    const Picture scene = dim_scene(format, signal, 48, 24);
    const int unit = 1 << (scene.depth() - 8);
    Picture black = Picture(scene).fill({16 * unit, 128 * unit, 128 * unit});
    for (int x = 0; x < 40; ++x) black.set_code(0, x, 20, 180 * unit);
    const Picture shape("NV12", 48, 24, kSdr);
    const double alone = mean_of_scene(ToneMapper("auto-exposure=true", shape).map(scene));
    ToneMapper mapper("auto-exposure=true", shape);
    for (int n = 0; n < 12; ++n) {
      const bool is_black = n % 6 < 5;
      const Picture result = mapper.map(is_black ? black : scene, n * 40 * GST_MSECOND);
      EXPECT_NEAR(is_black ? result.code(0, 0, 0) : mean_of_scene(result), is_black ? 16 : alone,
                  0);
    }
  }
}

TEST(a_sudden_change_of_light_is_followed_smoothly_and_at_once_after_a_flush) {
  const auto lit = [](int code) { return Picture("NV12", 4, 4, kSdr).fill({code, 128, 128}); };
  const Picture dark = lit(60);
  const Picture bright = lit(150);
  ToneMapper mapper("auto-exposure=true adaptation-time=500000000",
                    Picture("RGBA64_LE", 4, 4, "colorimetry=1:1:14:7"));
  double before = stops_seen(dark, mapper.map(dark, 0));
  EXPECT_NEAR(before, aim_for(dark), 1.0 / 64);
  for (int n = 1; n < 30; n += 1 + n % 2) {
    const double stops = stops_seen(bright, mapper.map(bright, n * 40 * GST_MSECOND));
    EXPECT_NEAR(stops, aim_for(bright) + (aim_for(dark) - aim_for(bright)) * std::exp(-0.08 * n),
                1.0 / 64);
    EXPECT(stops < before);
    before = stops;
  }
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  for (GstEvent* event : {gst_event_new_flush_start(), gst_event_new_flush_stop(TRUE),
                          gst_event_new_segment(&segment)})
    gst_harness_push_event(mapper.rig().pad(), event);
  EXPECT_NEAR(stops_seen(dark, mapper.map(dark, 0)), aim_for(dark), 1.0 / 64);
}

}  // namespace
}  // namespace test
