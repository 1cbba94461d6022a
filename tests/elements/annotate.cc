// cudaannotate's boxes, and which report shows. tests/python/test_annotate.py has the labels.
#include "elements/detections.h"
#include "support/noise.h"

namespace test {
namespace {

class Annotator : public Rig {
 public:
  explicit Annotator(const std::string& properties = "")
      : Rig("cudaannotate draw-labels=false line-width=1 color=0 " + properties) {}

  /// "#" for each black pixel, and "/" between rows.
  std::string frame(int tenths, const Detections& detections = {}, int height = 1) {
    const Picture main = Picture("GRAY8", 10, height).fill({255});
    set_caps(caps_of(main));
    BufferRef buffer = timed(to_buffer(main), tenths * kTenth, kTenth);
    attach(buffer.get(), detections);
    EXPECT(push(std::move(buffer)) == GST_FLOW_OK, messages().errors);
    const Picture result = to_picture(pull().get(), main);
    std::string marks;
    for (int y = 0; y < height; ++y) {
      if (y > 0) marks += '/';
      for (int x = 0; x < 10; ++x) marks += result.code(0, x, y) == 0 ? '#' : '.';
    }
    return marks;
  }

  void report(int tenths, const Detections& detections, const char* size = "width=20,height=2") {
    set_caps(text("video/x-raw(memory:Unheard),format=v210,framerate=10/1,", size), "detections");
    BufferRef buffer = timed(BufferRef(gst_buffer_new()), tenths * kTenth, kTenth);
    attach(buffer.get(), detections);
    EXPECT_EQ(push(std::move(buffer), "detections"), GST_FLOW_OK);
  }

  static constexpr GstClockTime kTenth = GST_SECOND / 10;
};

TEST(edges_lie_inside_a_box_of_any_size_and_place) {
  EXPECT_EQ(Annotator().frame(0, {{1, 0, 4, 3}}, 4), ".####...../.#..#...../.####...../..........");
  EXPECT_EQ(Annotator().frame(0, {{-5, -5, 9, 99}}, 3), "####....../#..#....../####......");
  EXPECT_EQ(Annotator("line-width=16384").frame(0, {{7, 0, 9, 3}}, 3),
            ".......###/.......###/.......###");
  EXPECT_EQ(Annotator().frame(0, {{G_MININT, G_MININT, G_MAXUINT, G_MAXUINT}}), "##########");
  EXPECT_EQ(Annotator().frame(0, {{G_MAXINT, 0, G_MAXUINT, 1}, {2, 0, 0, 1}}), "..........");
}

TEST(labels_and_confidence_choose_what_is_drawn) {
  Annotator annotator("labels=Cat;dog min-confidence=0.7");
  EXPECT_EQ(annotator.frame(0, {{0, 0, 1, 1, "cat", 0.7},
                                {2, 0, 1, 1, "cat", 0.6},
                                {4, 0, 1, 1, "DOG"},
                                {6, 0, 1, 1, "bird", 1}}),
            "#...#.....");
  EXPECT(annotator.messages().warnings.empty());
}

TEST(a_report_shows_until_the_next_for_at_most_a_second) {
  Annotator annotator;
  annotator.report(1, {{0, 0, 2, 2}});
  annotator.report(1, {{4, 0, 2, 2}});
  annotator.report(3, {});
  annotator.report(4, {{18, 0, 2, 2}});
  annotator.end("detections");
  for (int tenths = 0; tenths < 17; ++tenths) {
    const Note note(text("frame ", tenths));
    const bool shows_last = tenths >= 4 && tenths <= 14;
    const char* wanted = shows_last ? ".........#" : "..........";
    EXPECT_EQ(annotator.frame(tenths), tenths == 1 || tenths == 2 ? "#.#......." : wanted);
  }
}

TEST(a_detector_that_sends_nothing_or_goes_withholds_no_frame) {
  Annotator silent;
  silent.set_caps("video/x-raw,format=RGB,width=10,height=1", "detections");
  silent.end("detections");
  EXPECT_EQ(silent.frame(0, {{3, 0, 1, 1}}), "...#......");

  Annotator released;
  released.report(0, {{0, 0, 2, 2}});
  released.report(5, {});
  EXPECT_EQ(released.frame(0), "#.........");
  released.release("detections");
  EXPECT_EQ(released.frame(1), "..........");
}

TEST(no_report_outlasts_a_flush) {
  Annotator annotator;
  annotator.report(0, {{0, 0, 2, 2}});
  annotator.report(5, {});
  EXPECT_EQ(annotator.frame(0), "#.........");
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  for (const char* name : {"sink", "detections"}) {
    for (GstEvent* event : {gst_event_new_flush_start(), gst_event_new_flush_stop(FALSE),
                            gst_event_new_segment(&segment)})
      gst_harness_push_event(annotator.pad(name), event);
  }
  annotator.report(1, {{4, 0, 2, 2}});
  annotator.end("detections");
  EXPECT_EQ(annotator.frame(0), "..........");
  EXPECT_EQ(annotator.frame(1), "..#.......");
}

TEST(past_the_limit_the_first_detections_are_drawn_with_one_warning) {
  Detections many(4096, {0, 0, 3, 3});
  many.push_back({5, 0, 3, 3});
  Annotator annotator;
  for (const int tenths : {0, 1})
    EXPECT_EQ(annotator.frame(tenths, many, 3), "###......./#.#......./###.......");
  annotator.messages().expect_warning("4096");
}

TEST(each_format_gets_the_colour_on_the_edges_and_keeps_the_rest) {
  Random random(1);
  for (const std::string& format : all_formats()) {
    const Note note(format);
    Picture main = noise_in(random, format, 41, 25, "");
    // Y41B's chroma spans four pixels.
    const auto is_edge = [](int x, int y) {
      const auto is_within = [&](int inset) {
        return x >= 4 + inset && x < 32 - inset && y >= 4 + inset && y < 20 - inset;
      };
      return is_within(0) && !is_within(4);
    };
    const reference::Colour codes = reference::encode(main, {0.2, 0.8, 0.4, 1});
    for (const Where where : {Where::kSystem, Where::kCuda}) {
      if (where == Where::kCuda && !fits_cuda_memory(main)) continue;
      Rig rig("cudaannotate draw-labels=false line-width=4 color=0x33CC66");
      rig.set_dresser([](GstBuffer* frame) { attach(frame, {{4, 4, 28, 16}}); });
      const Picture result = rig.run(main, where);
      for (int i = 0; i < main.width() * main.height() * main.components(); ++i) {
        const int c = i % main.components();
        const int x = i / main.components() % main.width();
        const int y = i / main.components() / main.width();
        if (is_edge(x, y)) {
          EXPECT_NEAR(result.code(c, x, y), codes[c], 1);
        } else {
          EXPECT_EQ(result.code(c, x, y), main.code(c, x, y));
        }
      }
    }
  }
}

}  // namespace
}  // namespace test
