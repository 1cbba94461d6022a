// Where cudaredact's regions come from, for how long they last, and how it fails.
#ifdef CUDAOPS_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <span>

#include "elements/detections.h"
#include "elements/pipeline.h"

namespace test {
namespace {

constexpr GstClockTime kTenth = GST_SECOND / 10;

Picture white(int width = 10, int height = 1) {
  return Picture("GRAY8", width, height).fill({255});
}

/// "#" for each hidden pixel, and "/" between rows.
std::string sketch(const Picture& result) {
  std::string marks;
  for (int y = 0; y < result.height(); ++y) {
    if (y > 0) marks += '/';
    for (int x = 0; x < result.width(); ++x) marks += result.code(0, x, y) == 0 ? '#' : '.';
  }
  return marks;
}

class Redactor : public Rig {
 public:
  explicit Redactor(const std::string& properties = "")
      : Rig("cudaredact margin=0 require-source=false look-ahead=0 " + properties) {}

  /// "dropped" if no frame leaves.
  std::string frame(int tenths, const Detections& detections = {}, const Picture& main = white()) {
    set_caps(caps_of(main));
    BufferRef buffer = timed(to_buffer(main), tenths * kTenth, kTenth);
    attach(buffer.get(), detections);
    EXPECT(push(std::move(buffer)) == GST_FLOW_OK, messages().errors);
    const BufferRef result = pull();
    return result ? sketch(to_picture(result.get(), main)) : "dropped";
  }

  /// With no memory at all, so that mapping it would fail.
  void detect(int tenths, const Detections& detections, const char* size = "width=10,height=1") {
    set_caps(text("video/x-raw(memory:Unheard),format=v210,framerate=10/1,", size), "detections");
    BufferRef buffer = timed(BufferRef(gst_buffer_new()), tenths * kTenth, kTenth);
    attach(buffer.get(), detections);
    EXPECT_EQ(push(std::move(buffer), "detections"), GST_FLOW_OK);
    // Or another report of this time might follow.
    gst_harness_push_event(pad("detections"), gst_event_new_gap(tenths * kTenth + 1, kTenth - 1));
  }
};

TEST(what_to_hide_must_be_said) {
  Rig unsaid("cudaredact");
  unsaid.expect_refusal(unsaid.push(white(), 0, kTenth), "require-source=false");
  EXPECT_EQ(sketch(Rig("cudaredact regions=<>").run(white())), "..........");
  EXPECT_EQ(Redactor().frame(0), "..........");
  EXPECT_EQ(Redactor("invert=true").frame(0), "##########");
}

TEST(boxes_of_any_size_and_place_have_a_result) {
  const std::vector<std::pair<Detection, std::string>> cases{
      {{2, 0, 0, 1}, ".........."},
      {{8, 0, 5, 9}, "........##"},
      {{-2, -1, 4, 2}, "##........"},
      {{3, 0, G_MAXUINT, G_MAXUINT}, "...#######"},
      {{G_MAXINT, 0, G_MAXUINT, 1}, ".........."},
      {{G_MININT, G_MININT, G_MAXUINT, G_MAXUINT}, "##########"}};
  for (const auto& [box, wanted] : cases) EXPECT_EQ(Redactor().frame(0, {box}), wanted);
  EXPECT_EQ(Redactor("regions=<<-1,-1,2,2>>").frame(0), "##########");
}

TEST(regions_are_read_in_either_kind_of_brackets_with_spaces_anywhere) {
  for (const char* regions :
       {"<<0.1,0,0.2,1>,<0.89,0,0.02,1>>", " [ [0.1, 0, 0.2, 1.0] ,\n\t[8.9e-1, -0.0, 0.02, 1] ] ",
        "< < (double)0.1, (int)0, 0.2, 1 >, < 0.89, 0, 0.02, 1 > >"}) {
    Redactor rig;
    gst_util_set_object_arg(G_OBJECT(rig.element()), "regions", regions);
    EXPECT_EQ(rig.frame(0), ".##.....##");
  }
}

TEST(a_margin_moves_each_side_out) {
  EXPECT_EQ(Redactor("margin=0.5").frame(0, {{4, 0, 2, 1}}), "...####...");
  EXPECT_EQ(Redactor("margin=0.15").frame(0, {{4, 0, 2, 1}}), "...####...");
}

TEST(a_polygon_that_winds_twice_has_no_hole) {
  const std::string ring = "0.2,0.2,0.8,0.2,0.8,0.8,0.2,0.8";
  EXPECT_EQ(Redactor(text("regions=<<", ring, ",", ring, ">>")).frame(0, {}, white(5, 5)),
            "...../.###./.###./.###./.....");
}

TEST(malformed_regions_are_an_error_and_no_frame_leaves) {
  for (const auto& [regions, cause] : {std::pair{"<0,0,1,1>", "needs < or [ at character 2"},
                                       {"", "needs < or ["},
                                       {"<<0,0,1,1>>,<<0,0,1,1>>", "needs its end at character 12"},
                                       {"<<0,0,1,1]]", "needs a comma or >"},
                                       {"<<0,0,1,1>", "needs a comma or >"},
                                       {"<<0,0,1>>", "neither 4 numbers"},
                                       {"<<0,0,1,1>,<0,0,1,1,1>>", "Region 2"},
                                       {"<<0,0,-1,1>>", "no area"},
                                       {"<<0.5,0,0,1>>", "no area"},
                                       {"<<0,1,0,1,0,2,0,2>>", "no area"},
                                       {"<<0,0,0.1,0.1,0.3,0.3>>", "no area"},
                                       {"<<0,0,1,0,nan,1>>", "needs a number"},
                                       {"<<0,0,inf,1>>", "needs a number"},
                                       {"<<0,0,half,1>>", "needs a number"},
                                       {"<<0,5,0,5,0,2,0,2>>", "decimal commas"},
                                       {"<<20,0,30,10>>", "pixels"},
                                       {"<<1,0,1,1>>", "off the picture"},
                                       {"<<-1,0.5,0.5,-1,-1,-1>>", "off the picture"}}) {
    const Note note(regions);
    Redactor rig(text("regions=", regions));
    rig.expect_refusal(rig.push(white(), 0, kTenth), cause);
  }
}

TEST(while_playing_they_hide_whole_frames_until_they_are_mended) {
  for (const char* faulty : {"<<20,0,30,10>>", static_cast<const char*>(nullptr)}) {
    Redactor rig("regions=<<0,0,0.1,1>>");
    rig.frame(0);
    g_object_set(rig.element(), "regions", faulty, nullptr);
    for (const int tenths : {1, 2}) EXPECT_EQ(rig.frame(tenths), "##########");
    rig.messages().expect_warning("until that is mended");
    set_properties(rig.element(), "regions=<<-1,-1,2,-1,2,2,-1,2>>");
    EXPECT_EQ(rig.frame(3), "##########");
    set_properties(rig.element(), "regions=<>");
    EXPECT_EQ(rig.frame(4), "..........");
  }
}

TEST(regions_and_the_mask_follow_the_viewer_and_detections_the_stored_frame) {
  for (const bool upright : {true, false}) {
    Redactor rig(text("regions=<<0,0,0.3,0.3>> upright=", upright));
    rig.still("mask", Picture("GRAY8", 3, 3).set_pixel(1, 0, {1}));
    rig.set_orientation(caps_of(white(3, 3)), "rotate-90");
    EXPECT_EQ(rig.frame(0, {{2, 2, 1, 1}}, white(3, 3)), upright ? ".../#../#.#" : "##./.../..#");
  }
}

TEST(a_mask_that_is_tagged_as_the_video_is_lies_on_it_as_stored) {
  for (const char* element : {"cudaredact", "cudamulscale"}) {
    Rig rig(element);
    const bool white_hides = element == std::string("cudaredact");
    Picture mask("GRAY8", 3, 2);
    mask.fill({white_hides ? 0 : 255}).set_pixel(0, 0, {white_hides ? 255 : 0});
    rig.set_orientation(caps_of(mask), "rotate-90", "mask");
    rig.still("mask", mask);
    rig.set_orientation(caps_of(white(3, 2)), "rotate-90");
    EXPECT_EQ(sketch(rig.run(white(3, 2))), "#../...");
  }
}

TEST(labels_and_confidence_choose_detections_and_doubt_hides) {
  const Detections all{{0, 0, 1, 1, "FACE", 0.7},
                       {1, 0, 1, 1, "car", 0.9},
                       {2, 0, 1, 1, "Größe"},
                       {3, 0, 1, 1, "face", 0.69},
                       {4, 0, 1, 1, nullptr, 0.9}};
  EXPECT_EQ(Redactor().frame(0, all), "#####.....");
  EXPECT_EQ(Redactor("labels=all min-confidence=0.7").frame(0, all), "###.#.....");
  Redactor rig;
  g_object_set(rig.element(), "labels", " Face , GRÖSSE,", nullptr);
  EXPECT_EQ(rig.frame(0, all), "#.###.....");
  rig.messages().expect_warning("labelled \"car\"");
  EXPECT_EQ(Redactor("labels=face;car").frame(0, all), "##.##.....");
  EXPECT_EQ(Redactor("labels=*").frame(0, all), "#####.....");
}

TEST(with_invert_doubt_shows_less) {
  const Detections all{{0, 0, 1, 1, "host", 0.9}, {2, 0, 1, 1, nullptr, 0.9}, {4, 0, 1, 1, "host"}};
  Redactor rig("invert=true margin=0.9 labels=host min-confidence=0.5");
  EXPECT_EQ(rig.frame(0, all), ".#########");
  EXPECT_EQ(rig.frame(1), "##########");
  Redactor soft("invert=true");
  soft.still("mask", Picture("GRAY8", 2, 1).fill({2}).set_pixel(1, 0, {250}));
  EXPECT_EQ(soft.frame(0), "#####.....");
  set_properties(soft.element(), "mask-threshold=0");
  EXPECT_EQ(soft.frame(1), "..........");
}

TEST(a_detection_is_held_up_to_the_hold_and_no_longer) {
  Redactor rig("hold=200000000");
  for (const int tenths : {0, 1}) rig.frame(tenths, {{0, 0, 20, 9}}, white(100, 9));
  const auto hidden = [&](int tenths, int width) {
    return rig.frame(tenths, {}, white(width, 9)).find('.');
  };
  // It may have moved by two of its pixels in the time that it was seen for.
  EXPECT_EQ(hidden(2, 100), 22);
  EXPECT_EQ(hidden(3, 50), 14);
  EXPECT_EQ(hidden(4, 50), 0);
}

TEST(a_detection_hides_the_frames_of_the_look_ahead_before_it) {
  Rig rig("cudaredact margin=0 hold=0 require-source=false");
  rig.set_caps(caps_of(white()));
  for (int n = 0; n < 6; ++n) {
    BufferRef buffer = timed(to_buffer(white()), n * kTenth, kTenth);
    if (n == 3) attach(buffer.get(), {{0, 0, 1, 1}});
    rig.push(std::move(buffer));
    EXPECT_EQ(gst_harness_buffers_received(rig.pad()), std::max(n - 1, 0));
  }
  rig.end();
  std::string first_pixels;
  while (const BufferRef frame = rig.pull())
    first_pixels += sketch(to_picture(frame.get(), white()))[0];
  EXPECT_EQ(first_pixels, ".###..");
}

TEST(caps_and_tags_keep_their_place_among_held_frames_and_lose_their_pictures) {
  Rig rig("cudaredact require-source=false");
  std::vector<std::string> order;
  const auto note = [](GstPad*, GstPadProbeInfo* info, void* seen) {
    std::string what = "frame";
    if (GST_IS_EVENT(info->data)) what = GST_EVENT_TYPE_NAME(info->data);
    if (what == "tag") {
      GstTagList* tags = nullptr;
      gst_event_parse_tag(GST_PAD_PROBE_INFO_EVENT(info), &tags);
      what = cudaops::take_string(gst_tag_list_to_string(tags));
    }
    static_cast<decltype(&order)>(seen)->push_back(what);
    return GST_PAD_PROBE_OK;
  };
  rig.push(white(), 0, kTenth);
  gst_pad_add_probe(rig.pad()->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, note, &order, nullptr);
  GstSample* cover = gst_sample_new(to_buffer(white()).get(), nullptr, nullptr, nullptr);
  gst_harness_push_event(
      rig.pad(), gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE, cover, GST_TAG_TITLE, "kept",
                                                    GST_TAG_PREVIEW_IMAGE, cover,
                                                    GST_TAG_ATTACHMENT, cover, nullptr)));
  gst_sample_unref(cover);
  rig.push(white(20), kTenth, kTenth);
  gst_pad_push_event(rig.pad()->sinkpad, gst_event_new_reconfigure());
  rig.end();
  EXPECT_EQ(order, {"frame", "taglist, title=(string)kept;", "caps", "frame", "eos"});
  EXPECT_EQ(rig.messages().errors, {});
}

TEST(the_latency_is_the_look_ahead_and_time_for_a_live_detector) {
  for (const auto& [properties, pad, milliseconds] :
       {std::tuple{"regions=<>", "", 0},
        {"require-source=false", "", 250},
        {"", "mask", 250},
        {"", "detections", 500},
        {"latency=0 look-ahead=7000000", "detections", 7}}) {
    Rig rig(text("cudaredact ", properties));
    gst_harness_set_live(rig.pad(), TRUE);
    if (*pad != 0) gst_harness_set_live(rig.pad(pad), TRUE);
    EXPECT_EQ(gst_harness_query_latency(rig.pad()), milliseconds * GST_MSECOND);
  }
}

TEST(automatic_blocks_are_few_to_a_region_and_seldom_change) {
  Picture ramp("GRAY8", 256, 64);
  for (int i = 0; i < 256 * 64; ++i) ramp.set_code(0, i % 256, i / 256, i % 256);
  Redactor rig("style=pixelate hold=0");
  rig.set_caps(caps_of(ramp));
  const auto block_for = [&](int tenths, int side) {
    BufferRef buffer = timed(to_buffer(ramp), tenths * kTenth, kTenth);
    attach(buffer.get(), {{0, 0, 200, side}});
    rig.push(std::move(buffer));
    const Picture result = to_picture(rig.pull().get(), ramp);
    return std::ranges::count(std::span(result.bytes()).first(200), result.code(0, 0, 0));
  };
  EXPECT_EQ(block_for(0, 8), 4);
  EXPECT_EQ(block_for(1, 16), 4);
  EXPECT_EQ(block_for(2, 17), 8);
  EXPECT_EQ(block_for(3, 16), 8);
  EXPECT_EQ(block_for(4, 60), 16);
  EXPECT_EQ(block_for(30, 8), 4);
}

TEST(what_is_held_outlasts_a_stumbling_timestamp_and_a_join_but_not_a_seek_back) {
  Redactor rig;
  rig.frame(9, {{0, 0, 1, 1}});
  EXPECT_EQ(rig.frame(8)[0], '#');
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_harness_push_event(rig.pad(), gst_event_new_segment(&segment));
  EXPECT_EQ(rig.frame(1)[0], '#');
  gst_harness_push_event(rig.pad(), gst_event_new_flush_start());
  gst_harness_push_event(rig.pad(), gst_event_new_flush_stop(TRUE));
  gst_harness_push_event(rig.pad(), gst_event_new_segment(&segment));
  EXPECT_EQ(rig.frame(0), "..........");
}

TEST(past_the_limit_the_whole_frame_is_hidden_with_one_warning) {
  for (const bool invert : {false, true}) {
    Redactor rig(text("hold=100000000 invert=", invert));
    const std::string usual = invert ? ".#########" : "#.........";
    for (const int tenths : {0, 1})
      EXPECT_EQ(rig.frame(tenths, Detections(4096, {0, 0, 1, 1})), usual);
    EXPECT_EQ(rig.frame(4, Detections(4097, {0, 0, 1, 1})), "##########");
    EXPECT_EQ(rig.frame(5), "##########");
    EXPECT_EQ(rig.frame(6, {{0, 0, 1, 1}}), usual);
    rig.messages().expect_warning("4096");
  }
  std::string corners;
  for (int i = 0; i < 65535; ++i) corners += "0,0,";
  Redactor rig(text("regions=<<", corners, "0,1,0.1,1>>"));
  EXPECT_EQ(rig.frame(0), "##########");
  rig.messages().expect_warning("65536");
}

TEST(detections_on_their_pad_are_scaled_from_its_size) {
  Redactor rig("hold=0");
  rig.set_pad("detections", "fit=stretch");
  rig.detect(0, {{1, 0, 1, 1}}, "width=4,height=1");
  rig.detect(1, {{90000, 0, 10000, 7}}, "width=100000,height=7");
  EXPECT_EQ(rig.frame(0), "..###.....");
  EXPECT_EQ(rig.frame(1, {{0, 0, 1, 1}}), "#........#");
}

TEST(frames_are_withheld_when_the_detector_stops) {
  Redactor rig;
  rig.set_pad("detections", "max-last-buffer-repeat=0 on-missing=drop");
  rig.detect(0, {});
  rig.end("detections");
  EXPECT_EQ(rig.frame(0), "..........");
  EXPECT_EQ(rig.frame(1), "dropped");
  rig.set_pad("detections", "on-missing=black");
  EXPECT_EQ(rig.frame(2), "##########");
}

TEST(held_boxes_never_reach_the_limit) {
  Redactor rig;
  Random random(0);
  for (int n = 0; n < 5; ++n) {
    Detections scattered(2000, {0, 0, 1, 1});
    for (Detection& one : scattered) one = {random.between(0, 400), random.between(0, 400), 1, 1};
    const std::string result = rig.frame(n, scattered, white(500, 420));
    for (const Detection& one : scattered) EXPECT_EQ(result[one.y * 501 + one.x], '#');
    EXPECT_EQ(result.back(), '.');
  }
  EXPECT_EQ(rig.messages().warnings, {});
}

TEST(a_detector_that_ends_without_a_frame_is_an_error) {
  Redactor rig;
  rig.end("detections");
  rig.expect_refusal(rig.push(white(), 0, kTenth), "without a frame");
}

TEST(a_released_pad_is_missed_until_another_takes_its_place) {
  Redactor rig("hold=0");
  rig.set_pad("detections", "on-missing=drop");
  rig.detect(0, {});
  rig.frame(0);
  rig.release("detections");
  EXPECT_EQ(rig.frame(1, {{0, 0, 1, 1}}), "dropped");
  rig.detect(2, {{1, 0, 1, 1}});
  EXPECT_EQ(rig.frame(2), ".#........");
  rig.set_pad("detections", "required=false");
  rig.release("detections");
  EXPECT_EQ(rig.frame(9), "..........");
}

TEST(changes_while_playing_reach_a_still_mask_and_polygons) {
  Redactor rig("regions=<<0,0,0.1,0,0.1,1,0,1>>");
  rig.still("mask", Picture("GRAY8", 5, 1).set_pixel(3, 0, {100}).set_pixel(4, 0, {200}));
  EXPECT_EQ(rig.frame(0), "#.....####");
  set_properties(rig.element(), "mask-threshold=0.5");
  EXPECT_EQ(rig.frame(1), "#.......##");
  set_properties(rig.element(), "regions=<<0.1,0,0.2,0,0.2,1,0.1,1>>");
  EXPECT_EQ(rig.frame(2), ".#......##");
  set_properties(rig.element(), "invert=true hold=0");
  EXPECT_EQ(rig.frame(3), "#.######..");
  EXPECT_EQ(rig.frame(4, {{4, 0, 1, 1}}), "#.##.###..");
  EXPECT_EQ(rig.frame(5, {}, white(20)), "##..############....");
}

TEST(the_other_branch_of_a_tee_keeps_the_clear_picture) {
  Pipeline pipeline(
      "countersrc frames=9 ! tee name=t ! queue ! cudaredact regions=<> invert=true ! appsink "
      "name=out "
      "sync=false t. ! queue ! appsink name=clear sync=false");
  EXPECT_EQ(pipeline.play().values(), std::vector(9, 0));
  EXPECT_EQ(pipeline.values(9, "clear"), counting(0, 9));
}

#ifdef CUDAOPS_ANALYTICS
TEST(the_analytics_metas_objects_are_hidden_on_either_pad) {
  const auto with_objects = [](BufferRef frame, int x) {
    GstAnalyticsRelationMeta* meta = gst_buffer_add_analytics_relation_meta(frame.get());
    const auto add = [&](const char* label, int left, float confidence) {
      GstAnalyticsODMtd object;
      gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_string(label), left, 0, 2, 1,
                                             confidence, &object);
    };
    add("face", x, 0.9F);
    add("face", 3, 0.1F);
    add("car", 5, 0.9F);
    return timed(std::move(frame), 0, kTenth);
  };
  Redactor rig("labels=face min-confidence=0.5");
  for (const char* pad : {"detections", "sink"}) rig.set_caps(caps_of(white()), pad);
  rig.push(with_objects(to_buffer(white()), -1), "detections");
  rig.end("detections");
  rig.push(with_objects(to_buffer(white()), 8));
  EXPECT_EQ(sketch(to_picture(rig.pull().get(), white())), "#.......##");
}
#endif

}  // namespace
}  // namespace test
