// draw-overlays=auto on HDR video in system memory, where overlay elements would draw at its peak.
#include "elements/overlay_metas.h"
#include "elements/tone_mapper.h"

namespace test {
namespace {

using cudaops::CapsRef;

CapsRef with_feature(const std::string& fields) {
  return CapsRef(gst_caps_from_string(
      text("video/x-raw(meta:GstVideoOverlayComposition),width=8,height=8,framerate=25/1,format=",
           fields)
          .c_str()));
}

bool offers(GstPad* upstream, const CapsRef& caps, bool asks_by_name) {
  const CapsRef answer(gst_pad_peer_query_caps(upstream, asks_by_name ? caps.get() : nullptr));
  return gst_caps_can_intersect(answer.get(), caps.get()) != FALSE;
}

// Subtitle renderers ask what is taken without naming their caps, and fail if those are then
// refused.
TEST(what_is_offered_for_hdr_is_accepted_and_keeps_its_colorimetry) {
  for (const auto& [fields, is_drawn] : {std::pair{"P010_10LE,colorimetry=bt2100-pq", true},
                                         {"I420_10LE,colorimetry=bt2100-hlg", true},
                                         {"P010_10LE,colorimetry=(string)1:6:14:7", true},
                                         {"P010_10LE", true},
                                         {"P010_10LE,colorimetry=bt709", false},
                                         {"NV12", false}}) {
    for (const std::string when : {"auto", "never"}) {
      const Note note(text(when, " ", fields));
      const bool offered = when == "auto" && is_drawn;
      const CapsRef caps = with_feature(fields);
      Rig rig("cudaalphacomp draw-overlays=" + when);
      GstPad* upstream = rig.pad()->srcpad;
      EXPECT_EQ(offers(upstream, caps, true), offered);
      EXPECT_EQ(offers(upstream, caps, false), offered);
      EXPECT_EQ(gst_pad_peer_query_accept_caps(upstream, caps.get()) != FALSE, offered);
      if (!offered) continue;
      rig.set_caps(cudaops::take_string(gst_caps_to_string(caps.get())));
      const CapsRef out(gst_pad_get_current_caps(rig.pad()->sinkpad));
      EXPECT(gst_structure_is_equal(gst_caps_get_structure(out.get(), 0),
                                    gst_caps_get_structure(caps.get(), 0)));
      const cudaops::QueryRef query(gst_query_new_allocation(caps.get(), FALSE));
      gst_pad_peer_query(upstream, query.get());
      EXPECT(gst_query_find_allocation_meta(query.get(),
                                            GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr));
    }
  }
}

TEST(unusual_hdr_is_offered_to_an_element_that_names_it) {
  Rig rig("cudaalphacomp");
  for (const char* fields :
       {"NV12,colorimetry=bt2100-hlg", "P010_10LE,colorimetry=(string)2:3:14:1"}) {
    EXPECT(offers(rig.pad()->srcpad, with_feature(fields), true), fields);
    EXPECT(gst_pad_peer_query_accept_caps(rig.pad()->srcpad, with_feature(fields).get()), fields);
  }
}

TEST(metas_are_drawn_while_the_stream_is_hdr) {
  const Composition text = composition_of({{Picture("BGRA", 2, 2).fill({255, 255, 255, 255})}});
  Rig rig("cudaalphacomp");
  rig.set_dresser(attaching(text));
  for (const auto& [signal, white] : {std::pair{kPq, 573}, {kSdr, 64}, {kHlg, 721}})
    EXPECT_EQ(rig.run(Picture("P010_10LE", 4, 2, signal).fill({64, 512, 512})).code(0, 0, 0),
              white);
}

}  // namespace
}  // namespace test
