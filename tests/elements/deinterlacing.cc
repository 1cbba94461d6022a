// cudaresize on interlaced video.
#include "elements/resizer.h"
#include "support/noise.h"

namespace test {
namespace {

constexpr GstClockTime kPairOfFields = 40 * GST_MSECOND;
constexpr const char* kMixed = "interlace-mode=mixed";
constexpr auto kTopFirst = GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF;

/// A bar whose place is the number of the field.
Picture bar_at(int field) {
  Picture picture = Picture("GRAY8", 64, 16).fill({40});
  for (int i = 0; i < 4 * 16; ++i) picture.set_code(0, 4 * field + i % 4, i / 4, 200);
  return picture;
}

BufferRef woven(int frame, unsigned flags = kTopFirst) {
  Picture picture = bar_at(2 * frame);
  const Picture second = bar_at(2 * frame + 1);
  const int parity = (flags & GST_VIDEO_BUFFER_FLAG_TFF) != 0 ? 1 : 0;
  for (int i = 0; (flags & GST_VIDEO_BUFFER_FLAG_INTERLACED) != 0 && i < 64 * 8; ++i)
    picture.set_code(0, i % 64, i / 64 * 2 + parity, second.code(0, i % 64, i / 64 * 2 + parity));
  BufferRef buffer = timed(to_buffer(picture), frame * kPairOfFields, kPairOfFields);
  GST_BUFFER_FLAG_SET(buffer.get(), flags);
  return buffer;
}

class FieldRig : public Resizer {
 public:
  explicit FieldRig(const std::string& properties, const std::string& wanted = "")
      : Resizer(properties, wanted) {
    set_caps(caps_of(Picture("GRAY8", 64, 16, kMixed)));
  }

  /// The fields that have come out, by their timestamps. Each must show its own bar, and no other.
  std::vector<int> fields() {
    std::vector<int> numbers;
    while (const BufferRef frame = pull()) {
      const int field = numbers.emplace_back(GST_BUFFER_PTS(frame.get()) / (kPairOfFields / 2));
      EXPECT(to_picture(frame.get(), bar_at(0)).bytes() == bar_at(field).bytes(), "field ", field);
      EXPECT(!GST_BUFFER_FLAG_IS_SET(frame.get(), GST_VIDEO_BUFFER_FLAG_INTERLACED));
    }
    return numbers;
  }

  std::vector<int> fields_after(BufferRef frame) {
    EXPECT(push(std::move(frame)) == GST_FLOW_OK, messages().errors);
    return fields();
  }

  void restart(double rate) {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.rate = rate;
    segment.stop = GST_SECOND;
    for (GstEvent* event : {gst_event_new_flush_start(), gst_event_new_flush_stop(TRUE),
                            gst_event_new_segment(&segment)})
      gst_harness_push_event(pad(), event);
  }
};

TEST(each_frame_goes_by_its_flags_and_only_an_interlaced_one_waits) {
  FieldRig rig("fields=all");
  EXPECT_EQ(rig.fields_after(woven(0, 0)), {0});
  EXPECT_EQ(rig.output({"interlace-mode", "framerate"}), "progressive 25/1");
  EXPECT_EQ(gst_harness_query_latency(rig.pad()), kPairOfFields);
  EXPECT_EQ(rig.fields_after(woven(1)), {});
  EXPECT_EQ(rig.fields_after(woven(2)), {2, 3});
  EXPECT_EQ(rig.output({"framerate"}), "50/1");
  EXPECT_EQ(rig.fields_after(woven(3, 0)), {4, 5, 6});
  EXPECT_EQ(rig.fields_after(woven(4, GST_VIDEO_BUFFER_FLAG_INTERLACED)), {});
  EXPECT_EQ(rig.fields_after(woven(5, GST_VIDEO_BUFFER_FLAG_INTERLACED)), {8, 9});
  set_properties(rig.element(), "fields=first");
  EXPECT_EQ(rig.fields_after(woven(6, GST_VIDEO_BUFFER_FLAG_INTERLACED)), {10, 11});
  EXPECT_EQ(rig.output({"framerate"}), "25/1");
  rig.end();
  EXPECT_EQ(rig.fields(), {12});
}

TEST(a_seek_drops_the_frame_that_waits_and_fields_play_backwards) {
  FieldRig rig("fields=all");
  EXPECT_EQ(rig.fields_after(woven(0)), {});
  rig.restart(-1);
  EXPECT_EQ(rig.fields_after(woven(5)), {});
  EXPECT_EQ(rig.fields_after(woven(4)), {11, 10});
  EXPECT_EQ(rig.fields_after(woven(3)), {9, 8});
  gst_harness_push_event(rig.pad(), gst_event_new_gap(0, 1));
  EXPECT_EQ(rig.fields(), {7, 6});
}

TEST(a_frame_that_waits_may_be_refused_as_the_sink_pad_closes) {
  FieldRig rig("");
  EXPECT_EQ(rig.fields_after(woven(0)), {});
  gst_pad_set_active(rig.pad()->sinkpad, FALSE);
  const ObjectRef<GstPad> sink(gst_element_get_static_pad(rig.element(), "sink"));
  EXPECT(gst_pad_set_active(sink.get(), FALSE));
  EXPECT_EQ(rig.messages().errors, {});
}

TEST(captions_go_with_the_first_field_alone) {
  FieldRig rig("fields=all");
  BufferRef frame = woven(0);
  gst_buffer_add_video_caption_meta(frame.get(), GST_VIDEO_CAPTION_TYPE_CEA708_RAW,
                                    bar_at(0).bytes().data(), 3);
  EXPECT(rig.send(std::move(frame)) == nullptr);
  rig.end();
  for (const bool is_first : {true, false}) {
    frame = rig.pull();
    EXPECT_EQ(gst_buffer_get_video_caption_meta(frame.get()) != nullptr, is_first);
    EXPECT_EQ(GST_BUFFER_DURATION(frame.get()), kPairOfFields / 2);
  }
}

TEST(fields_stay_if_the_element_or_downstream_says_so) {
  for (const auto& [properties, wanted] :
       {std::pair{"deinterlace=never", ""}, {"fields=all", ",interlace-mode=mixed"}}) {
    FieldRig rig(properties, wanted);
    const BufferRef frame = woven(0);
    EXPECT(rig.send(cudaops::share(frame.get())) == frame);
    EXPECT_EQ(rig.output({"interlace-mode", "framerate"}), "mixed 25/1");
    EXPECT_EQ(gst_harness_query_latency(rig.pad()), 0);
  }
}

/// With each row of chroma where a progressive frame has it.
Picture as_progressive(const Picture& picture, const char* caps) {
  Picture copy(GST_VIDEO_INFO_NAME(&picture.info()), picture.width(), picture.height(), caps);
  return to_picture(to_buffer(picture).get(), copy);
}

TEST(new_caps_hold_though_downstream_refuses_the_frame_that_waits) {
  FieldRig rig("");
  EXPECT_EQ(rig.fields_after(woven(0)), {});
  const auto refuse = [](GstPad*, GstPadProbeInfo* info, void*) {
    gst_buffer_unref(GST_PAD_PROBE_INFO_BUFFER(info));
    GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_NOT_LINKED;
    return GST_PAD_PROBE_HANDLED;
  };
  GstPad* sink = rig.pad()->sinkpad;
  const gulong probe = gst_pad_add_probe(sink, GST_PAD_PROBE_TYPE_BUFFER, refuse, nullptr, nullptr);
  const Picture other = Picture("Y444", 64, 16, "interlace-mode=interleaved").fill({90, 60, 30});
  rig.set_caps(caps_of(other));
  gst_pad_remove_probe(sink, probe);
  EXPECT(rig.send(to_buffer(other)) == nullptr);
  const BufferRef frame = rig.send(to_buffer(other));
  const Picture wanted = as_progressive(other, "");
  EXPECT(to_picture(frame.get(), wanted).bytes() == wanted.bytes());
}

TEST(a_still_picture_is_exact_and_the_back_ends_agree_in_any_format) {
  Random random(0);
  for (const std::string& format : all_formats()) {
    const int width = 4 * random.between(1, 40);
    const int height = 2 * random.between(1, 9);
    const char* fields = "interlace-mode=interleaved";
    const Picture still = noise_in(random, format, width, height, fields);
    const Picture other = noise_in(random, format, width, height, fields);
    const Note note(still.caps());
    const auto run = [&](const std::string& properties, Where where) {
      Resizer resizer("fields=all " + properties, "");
      std::vector<Picture> results;
      resizer.set_caps(caps_of(still, where));
      for (const Picture* one : {&still, &still, &still, &other})
        EXPECT(resizer.push(to_buffer(*one, where)) == GST_FLOW_OK, resizer.messages().errors);
      resizer.end();
      while (const BufferRef frame = resizer.pull())
        results.push_back(to_picture(frame.get(), Picture(format, width, height)));
      EXPECT_EQ(results.size(), 8);
      return results;
    };
    const std::vector<Picture> results =
        run("", fits_cuda_memory(still) && random.one_in(2) ? Where::kCuda : Where::kSystem);
    const Picture wanted = as_progressive(still, "");
    for (int i = width * height; i < 4 * width * height; ++i)
      EXPECT_EQ(results[i / width / height].pixel(i % width, i / width % height),
                wanted.pixel(i % width, i / width % height));
    if (!on_cuda()) continue;
    const std::vector<Picture> on_cpu = run("backend=cpu", Where::kSystem);
    for (int n = 0; n < 8; ++n) EXPECT(results[n].bytes() == on_cpu[n].bytes(), "field ", n);
  }
}

}  // namespace
}  // namespace test
