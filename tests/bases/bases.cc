// The ways in that later elements take, each tried by a small element of its own. This program
// holds the plugin's classes itself, and so never loads the plugin.
#include "base/video_filter.h"
#include "elements/rig.h"

namespace {

using namespace cudaops;

/// A white dot for each region meta on the frame.
class Dotter final : public VideoFilter {
 public:
  using VideoFilter::VideoFilter;

  static void init_class(void* klass) {
    describe_element(klass, "example", "Example", "Filter", "For a test");
    add_main_pads(klass, video_caps().get());
  }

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

void register_dotter() {
  gst_element_register(nullptr, "dotter", GST_RANK_NONE,
                       Filter::type_for<Dotter>("Dotter", VideoFilter::type()));
}

}  // namespace

namespace test {

const char* any_element() {
  register_dotter();
  return "dotter";
}

namespace {

TEST(a_source_with_no_pad_is_drawn_by_the_same_renderer) {
  register_dotter();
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
  register_dotter();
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
