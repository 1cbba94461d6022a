// The ways in that later elements take, each tried by a small element of its own. This program
// holds the plugin's classes itself, and so never loads the plugin.
#include <cstring>

#include "base/converter.h"
#include "base/video_filter.h"
#include "elements/rig.h"

namespace {

using namespace cudaops;

/// Turns GRAY8 into any format, by laying it on a frame of that.
class Expander final : public Converter {
 public:
  using Converter::Converter;

  CapsRef counterpart(GstPadDirection direction, const GstCaps* caps) const override {
    CapsRef other(gst_caps_copy(caps));
    for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
      gst_structure_remove_fields(gst_caps_get_structure(other.get(), i), "format", "colorimetry",
                                  "chroma-site", nullptr);
    }
    if (direction == GST_PAD_SRC)
      gst_caps_set_simple(other.get(), "format", G_TYPE_STRING, "GRAY8", nullptr);
    return other;
  }

 private:
  void prepare(const VideoStream& /*from*/, const VideoStream& /*to*/) override {}

  void convert(Job& job, GstBuffer* /*input*/, const Image& src, const Image& dst) override {
    auto source = std::make_shared<Source>();
    source->image = src;
    renderer_.render(job, {dst, dst.planes},
                     {.items = {{source, dst.bounds()}}, .resampling = Resampling{}});
  }

  Renderer renderer_;
};

/// A white dot for each region meta on the frame.
class Dotter final : public VideoFilter {
 public:
  using VideoFilter::VideoFilter;

 private:
  Drawing prepare(const MainFrame& frame, std::span<const SideFrame> /*side_frames*/) override {
    Pass pass;
    void* state = nullptr;
    while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
               frame.buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
      const auto* region = reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
      const Rect dot =
          Rect{0, 0, 2, 2}.moved(static_cast<int>(region->x), static_cast<int>(region->y));
      pass.items.push_back({solid_source(0xFFFFFF, frame.video.space, 203), dot});
    }
    return drawing_of(std::move(pass), frame);
  }
};

template <typename Element>
void register_element(const char* name, GType base) {
  if (g_type_from_name(name) != 0) return;
  const auto init_class = [](void* klass, void*) {
    describe_element(klass, "example", "Example", "Filter", "For a test");
    add_main_pads(klass, video_caps().get());
  };
  const auto init = [](GTypeInstance* self, void*) {
    reinterpret_cast<GstCudaOpsFilter*>(self)->filter = new Element(GST_ELEMENT_CAST(self));
  };
  gst_element_register(
      nullptr, name, GST_RANK_NONE,
      g_type_register_static_simple(base, name, sizeof(GstCudaOpsFilterClass), init_class,
                                    sizeof(GstCudaOpsFilter), init, {}));
}

}  // namespace

namespace test {

const char* any_element() {
  register_element<Expander>("expander", gst_cuda_ops_converter_get_type());
  return "expander";
}

namespace {

TEST(a_converter_gives_the_format_that_downstream_asks_for_with_the_frames_metas) {
  register_element<Expander>("expander", gst_cuda_ops_converter_get_type());
  Rig rig("expander");
  const Picture input = Picture("GRAY8", 5, 3).fill({255});
  for (const auto& [format, white] : {std::pair{"NV12", std::vector{235, 128, 128}},
                                      {"GRAY8", {255}},
                                      {"RGBA64_LE", std::vector(4, 65535)}}) {
    gst_harness_set_sink_caps_str(rig.pad(), test::text("video/x-raw,format=", format).c_str());
    rig.set_caps(caps_of(input));
    const BufferRef frame = timed(to_buffer(input), 7, 9);
    gst_buffer_add_video_region_of_interest_meta(frame.get(), "face", 1, 0, 2, 2);
    EXPECT(rig.push(share(frame.get())) == GST_FLOW_OK, rig.messages().errors);
    const BufferRef output = rig.pull();
    EXPECT_EQ(to_picture(output.get(), Picture(format, 5, 3)).pixel(4, 2), white);
    EXPECT(GST_BUFFER_PTS(output.get()) == 7 &&
           gst_buffer_get_video_region_of_interest_meta(output.get()) != nullptr);
    EXPECT_EQ(output == frame, std::strcmp(format, "GRAY8") == 0);
  }
}

TEST(a_source_with_no_pad_is_drawn_by_the_same_renderer) {
  register_element<Dotter>("dotter", gst_cuda_ops_video_filter_get_type());
  Rig rig("dotter");
  const Picture black("GRAY8", 200, 100);
  rig.set_caps(caps_of(black));
  BufferRef frame = to_buffer(black);
  for (const int place : {1, 90})
    gst_buffer_add_video_region_of_interest_meta(frame.get(), "dot", 2 * place, place, 0, 0);
  EXPECT(rig.push(std::move(frame)) == GST_FLOW_OK, rig.messages().errors);
  const Picture result = to_picture(rig.pull().get(), black);
  EXPECT_EQ(std::ranges::count(result.bytes(), 255), 8);
  EXPECT(result.code(0, 2, 1) == 255 && result.code(0, 181, 91) == 255);
}

TEST(a_source_cannot_pass_the_limit_on_items) {
  register_element<Dotter>("dotter", gst_cuda_ops_video_filter_get_type());
  Rig rig("dotter");
  const Picture black("GRAY8", 200, 2);
  rig.set_caps(caps_of(black));
  BufferRef frame = to_buffer(black);
  for (int i = 0; i <= cudaops::kMaxOverlays; ++i)
    gst_buffer_add_video_region_of_interest_meta(frame.get(), "dot", 2 * (i % 100), 0, 0, 0);
  rig.expect_refusal(rig.push(std::move(frame)), "32769 overlays; the limits are 64 and 32768");
}

}  // namespace
}  // namespace test
