// What cudaresize negotiates, and what it does with tags and metas.
#ifdef CUDAOPS_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "elements/detections.h"
#include "elements/pipeline.h"
#include "elements/resizer.h"
#include "reference/views.h"

namespace test {
namespace {

std::string negotiated(const Picture& picture, const std::string& wanted,
                       const std::vector<const char*>& fields = {"width", "height"},
                       const std::string& properties = "") {
  Resizer resizer(properties, wanted);
  resizer.send(picture);
  return resizer.output(fields);
}

TEST(open_caps_keep_the_displayed_shape_in_square_pixels_and_even_sides) {
  const Picture wide("NV12", 64, 36);
  EXPECT_EQ(negotiated(wide, ",height=18"), "32 18");
  EXPECT_EQ(negotiated(wide, ",width=50"), "50 28");
  EXPECT_EQ(negotiated(wide, ",width=[1,33],height=[1,33]"), "32 18");
  EXPECT_EQ(negotiated(wide, ",width={16,96},height=[20,99]"), "96 54");
  EXPECT_EQ(negotiated(wide, ",pixel-aspect-ratio=2/1"), "32 36");
  EXPECT_EQ(negotiated(wide, "", {"width", "height"}, "crop-left=9 video-direction=90r"), "36 54");
  EXPECT_EQ(negotiated(Picture("NV12", 65, 37), ""), "64 36");
  EXPECT_EQ(negotiated(Picture("RGB", 65, 37), ""), "65 37");
  const Picture anamorphic("I420", 36, 36, "pixel-aspect-ratio=16/9");
  EXPECT_EQ(negotiated(anamorphic, "", {"width", "height", "pixel-aspect-ratio"}), "64 36 1/1");
  EXPECT_EQ(negotiated(anamorphic, "", {"width", "height"}, "video-direction=90l"), "36 64");
}

TEST(a_small_branch_of_a_tee_does_not_shrink_the_others) {
  for (const char* scaler : {"cudaresize", "videoscale"}) {
    Pipeline pipeline(text(
        "videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8,width=64,height=32 ! cudaresize "
        "! tee name=fork ! queue ! appsink name=out sync=false fork. ! queue ! ",
        scaler, " ! video/x-raw,width=16 ! fakesink"));
    EXPECT_EQ(pipeline.play().frames().at(0).size, 64 * 32);
  }
}

TEST(a_matrix_that_the_height_implied_is_kept) {
  EXPECT_EQ(negotiated(Picture("NV12", 2, 720), ",height=360", {"colorimetry"}), "bt709");
  EXPECT_EQ(negotiated(Picture("NV12", 2, 360), ",height=720", {"colorimetry"}), "2:4:16:0");
  EXPECT_EQ(negotiated(Picture("NV12", 2, 360), ",height=576", {"colorimetry"}), "-");
}

TEST(hdr_stays_unless_it_must_become_8_bits) {
  const auto of = [](const char* format, const char* wanted) {
    return negotiated(
        Picture(format, 8, 8, "colorimetry=bt2100-pq,content-light-level=(string)900:90"), wanted,
        {"format", "colorimetry", "content-light-level"});
  };
  EXPECT_EQ(of("P010_10LE", ",width=4"), "P010_10LE bt2100-pq 900:90");
  EXPECT_EQ(of("P010_10LE", ",format={NV12,I420_10LE}"), "I420_10LE bt2100-pq 900:90");
  EXPECT_EQ(of("P010_10LE", ",format=RGBA64_LE"), "RGBA64_LE 1:1:14:7 900:90");
  EXPECT_EQ(of("P010_10LE", ",format=NV12"), "NV12 bt709 -");
  EXPECT_EQ(of("P010_10LE", ",format=RGB"), "RGB sRGB -");
  EXPECT_EQ(of("P010_10LE", ",format=NV12,colorimetry={bt2100-pq,bt709}"), "NV12 bt709 -");
  EXPECT_EQ(of("I420_10LE", ",colorimetry=bt709"), "I420 bt709 -");
  // As a converter before an encoder says it.
  EXPECT_EQ(of("P010_10LE", ",format=I420;video/x-raw"), "NV12 bt709 -");
}

TEST(with_nothing_to_change_a_buffer_passes) {
  for (const char* caps : {"", "colorimetry=bt2100-hlg,chroma-site=jpeg", "interlace-mode=mixed"}) {
    const Picture picture("P010_10LE", 8, 6, caps);
    Resizer resizer("", "");
    resizer.set_orientation(caps_of(picture), "rotate-0");
    const BufferRef input = timed(to_buffer(picture), 0);
    EXPECT(resizer.send(cudaops::share(input.get())) == input);
  }
}

TEST(either_memory_becomes_either) {
  const Picture picture = Picture("NV12", 64, 36).fill({90, 100, 110});
  if (!on_cuda()) {
    Resizer resizer("", caps_of(picture, Where::kCuda));
    resizer.expect_refusal(resizer.push(picture, 0, 1), "memory");
    return;
  }
  for (const Where from : {Where::kSystem, Where::kCuda}) {
    for (const std::string to :
         {"video/x-raw", "video/x-raw(memory:CUDAMemory)", "video/x-raw(ANY)"}) {
      for (const int height : {36, 18}) {
        Resizer resizer("", text(to, ",height=", height));
        const BufferRef output = resizer.send(picture, from);
        EXPECT_EQ(
            gst_memory_is_type(gst_buffer_peek_memory(output.get(), 0), "gst.cuda.memory") != FALSE,
            to.ends_with("ANY)") ? from == Where::kCuda : to.ends_with("Memory)"));
        EXPECT_EQ(to_picture(output.get(), Picture("NV12", height * 16 / 9, height)).pixel(31, 17),
                  {90, 100, 110});
      }
    }
  }
}

TEST(what_cannot_be_made_names_the_cause) {
  const Picture picture("NV12", 64, 8, "interlace-mode=interleaved");
  for (const auto& [properties, wanted, cause] :
       {std::tuple{"crop-left=32 crop-right=32", "", "leaves nothing of the 64x8"},
        {"", ",width=16385", "limit is 16384"},
        {"", ",height=4096", "32768x4096"},
        {"", ",framerate=30/1", "wants framerate=30/1"},
        {"deinterlace=never video-direction=90r", "", "cannot be turned"}}) {
    Resizer resizer(properties, wanted);
    resizer.expect_refusal(resizer.push(picture, 0, 1), cause);
  }
}

std::string tag_after(Resizer& resizer) {
  const cudaops::EventRef event(gst_pad_get_sticky_event(resizer.pad()->sinkpad, GST_EVENT_TAG, 0));
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event.get(), &tags);
  char* name = nullptr;
  gst_tag_list_get_string(tags, GST_TAG_IMAGE_ORIENTATION, &name);
  return cudaops::take_string(name);
}

TEST(caps_crop_and_orientation_change_while_playing_and_the_tag_describes_the_output) {
  const Picture picture("RGB", 8, 4);
  Resizer resizer("", "");
  resizer.set_orientation(caps_of(picture), "rotate-90");
  for (const auto& [properties, wanted] : {std::pair{"", "4 8 rotate-0"},
                                           {"crop-left=2", "4 6 rotate-0"},
                                           {"video-direction=identity", "6 4 rotate-90"},
                                           {"video-direction=180", "6 4 rotate-270"},
                                           {"video-direction=auto", "4 6 rotate-0"}}) {
    set_properties(resizer.element(), properties);
    resizer.send(picture);
    EXPECT_EQ(resizer.output() + " " + tag_after(resizer), wanted);
  }
  const Picture larger("NV12", 22, 10);
  resizer.set_orientation(caps_of(larger), "rotate-0");
  resizer.send(larger);
  EXPECT_EQ(resizer.output({"format", "width", "height"}), "NV12 20 10");
}

TEST(a_zoom_into_a_fixed_size_is_not_negotiated_for_each_frame) {
  const Picture picture("GRAY8", 64, 36);
  Resizer resizer("", ",width=32,height=18");
  resizer.send(picture);
  int queries = 0;
  gst_pad_add_probe(
      resizer.pad()->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      [](GstPad*, GstPadProbeInfo*, void* count) {
        ++*static_cast<int*>(count);
        return GST_PAD_PROBE_OK;
      },
      &queries, nullptr);
  for (int n = 1; n < 9; ++n) {
    set_properties(resizer.element(), text("crop-left=", n));
    const Figures meta = source_meta_of(resizer.send(picture).get());
    EXPECT_NEAR(meta["x0"] + meta["left"] * meta["xx"], n, 1e-9);
  }
  EXPECT_EQ(queries, 0);
  resizer.stop();
}

TEST(a_crop_meta_comes_first_and_goes_no_further) {
  Picture stored("GRAY8", 12, 8);
  for (int i = 0; i < 96; ++i) stored.set_code(0, i % 12, i / 12, i);
  // As videocrop sends it, and with the caps of the whole frame.
  for (const Picture& caps : {Picture("GRAY8", 6, 4), stored}) {
    Resizer resizer("crop-left=1", "");
    resizer.set_caps(caps_of(caps));
    for (const guint x : {5, 12}) {
      BufferRef frame = timed(to_buffer(stored), 0);
      GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(frame.get());
      std::tie(crop->x, crop->y, crop->width, crop->height) = std::tuple(x, 3, 6, 4);
      if (x == 12) {
        resizer.expect_refusal(resizer.push(std::move(frame)), "crop meta that leaves nothing");
        break;
      }
      const BufferRef output = resizer.send(std::move(frame));
      EXPECT_EQ(resizer.output(), "5 4");
      EXPECT_EQ(to_picture(output.get(), Picture("GRAY8", 5, 4)).code(0, 4, 3), 6 * 12 + 10);
      EXPECT(gst_buffer_get_video_crop_meta(output.get()) == nullptr);
    }
  }
}

TEST(boxes_and_overlays_go_with_the_picture_and_captions_stay) {
  const Picture picture("RGB", 40, 20);
  // The 32x20 that are left are turned, halved and centred: 10x16 at 5,0.
  Resizer resizer("crop-left=8 video-direction=90r", ",width=20,height=16");
  resizer.set_caps(caps_of(picture));
  BufferRef frame = timed(to_buffer(picture), 0);
  attach(frame.get(), {{0, 0, 8, 8, "cut"}, {-4, 2, 17, 4, "face", 0.5}});
  gst_buffer_add_video_caption_meta(frame.get(), GST_VIDEO_CAPTION_TYPE_CEA708_RAW,
                                    picture.bytes().data(), 3);
  gst_buffer_add_video_time_code_meta_full(frame.get(), 25, 1, nullptr,
                                           GST_VIDEO_TIME_CODE_FLAGS_NONE, 1, 2, 3, 4, 0);
  gst_buffer_add_video_affine_transformation_meta(frame.get());
  const BufferRef pixels = to_buffer(Picture("BGRA", 2, 1).set_pixel(1, 0, {1, 2, 3, 4}));
  GstVideoOverlayRectangle* rectangle = gst_video_overlay_rectangle_new_raw(
      pixels.get(), 12, 0, 8, 4, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
  GstVideoOverlayComposition* overlay = gst_video_overlay_composition_new(rectangle);
  gst_buffer_add_video_overlay_composition_meta(frame.get(), overlay);
  gst_video_overlay_composition_unref(overlay);
  gst_video_overlay_rectangle_unref(rectangle);
#ifdef CUDAOPS_ANALYTICS
  GstAnalyticsODMtd object;
  GstAnalyticsODMtd from_far_corner;
  GstAnalyticsRelationMeta* objects = gst_buffer_add_analytics_relation_meta(frame.get());
  const GQuark face = g_quark_from_string("face");
  gst_analytics_relation_meta_add_od_mtd(objects, face, -4, 2, 17, 4, 0.5F, &object);
  gst_analytics_relation_meta_add_od_mtd(objects, face, 13, 6, -17, -4, 0.5F, &from_far_corner);
#endif

  const BufferRef output = resizer.send(cudaops::share(frame.get()));
  EXPECT_EQ(gst_buffer_get_n_meta(output.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
  const auto* region = gst_buffer_get_video_region_of_interest_meta(output.get());
  EXPECT_EQ((std::vector{region->x, region->y, region->w, region->h}), {12, 0, 2, 3});
  EXPECT(region->params != nullptr && gst_buffer_get_video_caption_meta(output.get()) != nullptr &&
         gst_buffer_get_video_time_code_meta(output.get()) != nullptr &&
         gst_buffer_get_video_affine_transformation_meta(output.get()) == nullptr);
  std::vector<int> box(4);
#ifdef CUDAOPS_ANALYTICS
  float confidence = 0;
  for (GstAnalyticsODMtd one : {object, from_far_corner}) {
    one.meta = gst_buffer_get_analytics_relation_meta(output.get());
    gst_analytics_od_mtd_get_location(&one, box.data(), &box[1], &box[2], &box[3], &confidence);
    EXPECT(box == (std::vector{12, 0, 2, 3}) && confidence == 0.5F, box);
  }
#endif
  overlay = gst_buffer_get_video_overlay_composition_meta(output.get())->overlay;
  rectangle = gst_video_overlay_composition_get_rectangle(overlay, 0);
  gst_video_overlay_rectangle_get_render_rectangle(rectangle, box.data(), &box[1],
                                                   reinterpret_cast<guint*>(&box[2]),
                                                   reinterpret_cast<guint*>(&box[3]));
  EXPECT_EQ(box, {13, 2, 2, 4});
  GstBuffer* turned = gst_video_overlay_rectangle_get_pixels_unscaled_raw(
      rectangle, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
  EXPECT_EQ(to_picture(turned, Picture("BGRA", 1, 2)).pixel(0, 1), {1, 2, 3, 4});
  EXPECT(gst_buffer_get_video_overlay_composition_meta(resizer.send(std::move(frame)).get())
             ->overlay == overlay);
}

TEST(the_source_meta_leads_back_through_several) {
  for (const std::string& tag : reference::orientation_tags()) {
    const Note note(tag);
    const Picture picture = Picture("GRAY8", 40, 24).set_pixel(13, 6, {255});
    Resizer first("crop-left=4 crop-bottom=2", "");
    first.set_orientation(caps_of(picture), tag);
    BufferRef frame = first.send(picture);
    Resizer second(
        "method=nearest-neighbour crop-top=1 crop-left=2 video-direction=90l "
        "sizing-policy=keep-aspect-ratio",
        ",width=210,height=200");
    const bool swaps = reference::swaps_sides(tag);
    second.set_caps(caps_of(Picture("GRAY8", swaps ? 22 : 36, swaps ? 36 : 22)));
    frame = second.send(std::move(frame));
    const Picture result = to_picture(frame.get(), Picture("GRAY8", 210, 200));
    const Figures meta = source_meta_of(frame.get());
    EXPECT(meta["source-width"] == 40 && meta["source-height"] == 24 && meta["width"] == 210);
    for (int i = 0; i < 210 * 200; ++i) {
      const auto [row, column] = std::div(i, 210);
      const double x = meta["xx"] * (column + 0.5) + meta["xy"] * (row + 0.5) + meta["x0"];
      const double y = meta["yx"] * (column + 0.5) + meta["yy"] * (row + 0.5) + meta["y0"];
      const double distance = std::max(std::abs(x - 13.5), std::abs(y - 6.5));
      if (std::abs(distance - 0.5) > 1e-6)
        EXPECT_EQ(result.code(0, column, row), distance < 0.5 ? 255 : 0);
    }
  }
}

}  // namespace
}  // namespace test
