// Orders of events that threads produce only now and then, each played step by step.
#include <gst/base/gstbasetransform.h>

#include <future>

#include "elements/pipeline.h"

namespace test {
namespace {

/// A compositor whose main source answers seeks when the test says so.
class Seeker {
 public:
  Seeker() {
    for (const char* pad : {"sink", "layer_0"}) rig_.set_caps(caps_of(Picture("RGB", 2, 2)), pad);
  }

  void seek(guint32 seqnum, GstSeekFlags flags = GST_SEEK_FLAG_FLUSH) {
    EXPECT(gst_harness_push_upstream_event(
        rig_.pad(), numbered(gst_event_new_seek(1, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET, 0,
                                                GST_SEEK_TYPE_NONE, 0),
                             seqnum)));
  }

  void flush(guint32 seqnum) {
    gst_harness_push_event(rig_.pad(), numbered(gst_event_new_flush_start(), seqnum));
    gst_harness_push_event(rig_.pad(), numbered(gst_event_new_flush_stop(TRUE), seqnum));
  }

  /// Starts a segment on the main stream, and returns the positions that the layer is sought to.
  std::vector<gint64> land(guint32 seqnum, guint64 position) {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.start = segment.time = position;
    gst_harness_push_event(rig_.pad(), numbered(gst_event_new_segment(&segment), seqnum));
    std::vector<gint64> positions;
    while (
        const cudaops::EventRef event{gst_harness_try_pull_upstream_event(rig_.pad("layer_0"))}) {
      if (GST_EVENT_TYPE(event.get()) != GST_EVENT_SEEK) continue;
      gst_event_parse_seek(event.get(), nullptr, nullptr, nullptr, nullptr,
                           &positions.emplace_back(), nullptr, nullptr);
    }
    return positions;
  }

 private:
  static GstEvent* numbered(GstEvent* event, guint32 seqnum) {
    gst_event_set_seqnum(event, seqnum);
    return event;
  }

  Rig rig_{"cudaalphacomp"};
};

TEST(a_seek_sent_before_the_last_has_landed_hides_neither_from_a_layer) {
  // Some sources give their events numbers of their own.
  for (const guint32 renumbering : {0, 50}) {
    Seeker seeker;
    seeker.seek(1001);
    seeker.flush(1001 + renumbering);
    seeker.seek(1002);
    EXPECT_EQ(seeker.land(1001 + renumbering, 10), {10});
    seeker.flush(1002 + renumbering);
    EXPECT_EQ(seeker.land(1002 + renumbering, 20), {20});
    seeker.flush(1003);
    EXPECT_EQ(seeker.land(1003, 30), {});
  }
}

TEST(two_queued_seeks_that_do_not_flush_are_both_followed) {
  Seeker seeker;
  for (const guint32 seqnum : {1001, 1002}) seeker.seek(seqnum, GST_SEEK_FLAG_SEGMENT);
  EXPECT_EQ(seeker.land(1001, 10), {10});
  EXPECT_EQ(seeker.land(1002, 20), {20});
}

TEST(a_seek_that_each_of_two_sinks_sends_is_followed_each_time) {
  Pipeline pipeline(
      "countersrc ! cudaalphacomp name=c ! appsink name=out sync=false max-buffers=1 "
      "countersrc ! c.layer_0");
  pipeline.pause().play();
  const cudaops::EventRef seek(gst_event_new_seek(1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                                  GST_SEEK_TYPE_SET, GST_SECOND, GST_SEEK_TYPE_NONE,
                                                  0));
  for (int sink = 0; sink < 2; ++sink) {
    EXPECT(gst_element_send_event(pipeline.get(), gst_event_ref(seek.get())));
    EXPECT_EQ(pipeline.values(5), counting(25, 5));
  }
}

TEST(a_seek_is_followed_though_a_bare_flush_overtakes_it) {
  Pipeline pipeline(
      "countersrc name=main ! cudamulscale name=m ! appsink name=out sync=false max-buffers=1 "
      "async=false countersrc ! m.mask");
  pipeline.play().values(1);
  // A pipeline holds this lock for a seek, and the mask is not sought until it is free.
  GST_STATE_LOCK(pipeline.get());
  pipeline.seek(4);
  g_usleep(50'000);
  gst_element_send_event(pipeline["main"], gst_event_new_flush_start());
  gst_element_send_event(pipeline["main"], gst_event_new_flush_stop(FALSE));
  GST_STATE_UNLOCK(pipeline.get());
  for (const Pipeline::Frame& frame : pipeline.frames(5)) {
    const auto n = static_cast<int>(frame.timestamp * 25 / GST_SECOND);
    EXPECT_EQ(frame.value, (n * n + 127) / 255);
  }
}

TEST(a_thread_that_feeds_two_layers_is_not_left_blocked_on_either) {
  Pipeline pipeline(
      "countersrc fps=5 frames=4 ! cudaalphacomp name=c ! appsink name=out sync=false "
      "countersrc fps=50 ! tee name=t t. ! c.layer_0 t. ! c.layer_1");
  EXPECT_EQ(pipeline.play().values(), counting(4, 4, 10));
}

TEST(a_frame_that_enters_a_pad_as_it_stops_is_no_error) {
  Rig rig("cudamulscale");
  const ObjectRef<GstPad> mask(gst_pad_get_peer(rig.pad("mask")->srcpad));
  // Stopping a pad calls this function before it waits for the streaming thread.
  const auto stop = [](GstPad* pad, GstPadProbeInfo*, void*) {
    GST_PAD_ACTIVATEMODEFUNC(pad)(pad, GST_OBJECT_PARENT(pad), GST_PAD_MODE_PUSH, FALSE);
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(mask.get(), GST_PAD_PROBE_TYPE_BUFFER, stop, nullptr, nullptr);
  EXPECT_EQ(rig.push(Picture("RGB", 2, 2), 0, 1, "mask"), GST_FLOW_FLUSHING);
}

/// An upstream that is already running. GStreamer opens a pad before it tells the element, and this
/// sends a stream's first events in between.
class EarlyStream {
 public:
  EarlyStream(GstElement* element, const char* name, const Picture& picture, const char* tag)
      : pad_(gst_element_get_static_pad(element, name)),
        activate_(GST_PAD_ACTIVATEMODEFUNC(pad_.get())),
        picture_(picture),
        tag_(tag) {
    gst_pad_set_activatemode_function_full(pad_.get(), activate_late, this, nullptr);
  }
  EarlyStream(const EarlyStream&) = delete;
  EarlyStream& operator=(const EarlyStream&) = delete;
  ~EarlyStream() { gst_pad_set_activatemode_function(pad_.get(), activate_); }

  GstFlowReturn send_frame() {
    events_.get();
    return gst_pad_chain(pad_.get(), timed(to_buffer(picture_), 0, 1).release());
  }

 private:
  static gboolean activate_late(GstPad* pad, GstObject* parent, GstPadMode mode, gboolean active) {
    auto& self = *static_cast<EarlyStream*>(pad->activatemodedata);
    self.events_ = std::async(std::launch::async, [&] { self.send_events(); });
    // The pad may hold them back instead.
    self.events_.wait_for(std::chrono::milliseconds(100));
    return self.activate_(pad, parent, mode, active);
  }

  void send_events() {
    const cudaops::CapsRef caps(gst_caps_from_string(caps_of(picture_).c_str()));
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    for (GstEvent* event :
         {gst_event_new_stream_start("early"), gst_event_new_caps(caps.get()),
          gst_event_new_segment(&segment),
          gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, tag_, nullptr))}) {
      gst_pad_send_event(pad_.get(), event);
    }
  }

  ObjectRef<GstPad> pad_;
  GstPadActivateModeFunction activate_;
  Picture picture_;
  const char* tag_;
  std::future<void> events_;
};

TEST(events_that_enter_a_pad_as_it_starts_are_kept) {
  Rig rig("cudamulscale");
  rig.pad();
  rig.set_pad("mask", "upright=true");
  gst_element_set_state(rig.element(), GST_STATE_READY);
  Picture left_hidden = Picture("GRAY8", 2, 2).fill({255});
  for (const int y : {0, 1}) left_hidden.set_pixel(0, y, {0});
  const Picture picture = Picture("GRAY8", 2, 2).fill({9});
  EarlyStream main(rig.element(), "sink", picture, "rotate-180");
  EarlyStream mask(rig.element(), "mask", left_hidden, "rotate-0");
  gst_element_set_state(rig.element(), GST_STATE_PLAYING);
  EXPECT_EQ(mask.send_frame(), GST_FLOW_OK);
  EXPECT_EQ(main.send_frame(), GST_FLOW_OK);
  const Picture result = to_picture(rig.pull().get(), picture);
  EXPECT_EQ(result.pixel(0, 0), {9});
  EXPECT_EQ(result.pixel(1, 0), {0});
}

TEST(an_event_that_enters_an_element_as_it_stops_is_no_error) {
  for (const bool caps_change : {false, true}) {
    Rig rig("cudasumln");
    rig.run(Picture("RGB", 2, 2));
    // An element's source pad stops first.
    gst_pad_set_active(ObjectRef<GstPad>(gst_pad_get_peer(rig.pad()->sinkpad)).get(), FALSE);
    if (!caps_change)
      gst_harness_push_event(rig.pad(), gst_event_new_tag(gst_tag_list_new_empty()));
    EXPECT_EQ(rig.push(Picture("RGB", 2, caps_change ? 3 : 2), 0, 1), GST_FLOW_FLUSHING);
  }
}

TEST(a_query_that_enters_an_element_as_it_stops_does_not_start_it_again) {
  for (const std::string& element : every_element()) {
    const Note note(element);
    Rig rig(element);
    rig.run(Picture("RGB", 2, 2));
    int changes = 0;
    // This comes as the element lets go of its back end, and the pad still has its caps.
    const auto ask = +[](GstBaseTransform* self, GParamSpec*, int* count) {
      if (++*count > 1) return;
      gst_base_transform_reconfigure_src(self);
      const cudaops::CapsRef caps(gst_pad_get_current_caps(self->sinkpad));
      gst_pad_query(self->sinkpad,
                    cudaops::QueryRef(gst_query_new_allocation(caps.get(), TRUE)).get());
    };
    g_signal_connect(rig.element(), "notify::active-backend", G_CALLBACK(ask), &changes);
    rig.stop();
    EXPECT_EQ(changes, 1);
  }
}

TEST(a_pad_that_is_being_released_keeps_its_name_until_it_has_gone) {
  Rig rig("cudaalphacomp");
  rig.pad("layer_0");
  ObjectRef<GstPad> newcomer;
  const auto request = +[](GstElement* element, GObject*, const char*, ObjectRef<GstPad>* pad) {
    pad->reset(gst_element_request_pad_simple(element, "layer_%u"));
  };
  const gulong handler =
      g_signal_connect(rig.element(), "child-removed", G_CALLBACK(request), &newcomer);
  rig.release("layer_0");
  g_signal_handler_disconnect(rig.element(), handler);
  EXPECT_EQ(std::string(GST_PAD_NAME(newcomer.get())), "layer_1");
}

}  // namespace
}  // namespace test
