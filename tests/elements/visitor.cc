#include "elements/visitor.h"

#include "support/noise.h"

namespace test {

Visitor::Visitor(GstElement* element, const char* pad, const char* properties)
    : element_(element),
      pad_(gst_element_request_pad_simple(element, pad)),
      source_(GST_PAD(gst_object_ref_sink(gst_pad_new("src", GST_PAD_SRC)))) {
  EXPECT(pad_ != nullptr);
  set_properties(pad_.get(), properties);
  EXPECT_EQ(gst_pad_link_full(source_.get(), pad_.get(),
                              static_cast<GstPadLinkCheck>(GST_PAD_LINK_CHECK_NOTHING)),
            GST_PAD_LINK_OK);
}

Visitor::~Visitor() {
  gst_element_release_request_pad(element_, pad_.get());
  gst_pad_set_active(source_.get(), FALSE);
}

void Visitor::send(Random& random) {
  const Picture picture =
      random_picture(random, random_format(random), random.between(1, 20), random.between(1, 20));
  const Where where = random.one_in(2) && fits_cuda_memory(picture) ? Where::kCuda : Where::kSystem;
  send(picture, where);
  // The main stream may now wait for it.
  if (random.one_in(2)) set_properties(pad_.get(), "sync=true");
  if (random.one_in(4))
    gst_pad_push_event(source_.get(), gst_event_new_gap(GST_SECOND, GST_SECOND));
  if (random.one_in(2)) gst_pad_push_event(source_.get(), gst_event_new_eos());
  set_properties(pad_.get(), "sync=false");
}

void Visitor::send(const Picture& picture, Where where) {
  GstPad* source = source_.get();
  gst_pad_set_active(source, FALSE);
  gst_pad_set_active(source, TRUE);
  gst_pad_push_event(source, gst_event_new_flush_start());
  gst_pad_push_event(source, gst_event_new_flush_stop(TRUE));
  gst_pad_push_event(source, gst_event_new_stream_start("visitor"));
  const cudaops::CapsRef caps(gst_caps_from_string(caps_of(picture, where).c_str()));
  gst_pad_push_event(source, gst_event_new_caps(caps.get()));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_pad_push_event(source, gst_event_new_segment(&segment));
  gst_pad_push_event(source, gst_event_new_tag(gst_tag_list_new(
                                 GST_TAG_IMAGE_ORIENTATION,
                                 picture.width() % 2 == 0 ? "rotate-90" : "rotate-0", nullptr)));
  gst_pad_push(source, timed(to_buffer(picture, where), 0).release());
}

void Visitor::move(Random& random) {
  set_properties(pad_.get(),
                 text("xpos=", random.between(-9, 30), " ypos=", random.between(-9, 9),
                      " width=", random.between(0, 40), " height=", random.between(0, 40),
                      " zorder=", random.between(0, 9), " alpha=", random.between(0, 2) / 2.0));
  set_properties(
      pad_.get(),
      text("anchor=", random.between(0, 9), " sizing-policy=", random.between(0, 2),
           " relative-x=", random.real(-0.5, 0.5), " relative-height=", random.between(0, 1),
           " crop-left=", random.between(0, 5), " crop-bottom=", random.between(0, 5),
           " alpha-mode=", random.pick<const char*>({"auto", "chroma-key"}),
           " loop=", random.one_in(4), " start-time=", random.one_in(4) ? "80000000" : "-1"));
}

}  // namespace test
