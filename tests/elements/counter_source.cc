#include "elements/counter_source.h"

#include <gst/base/gstpushsrc.h>

#include <array>
#include <atomic>
#include <utility>

#include "support/test.h"

namespace {

enum Setting { kFps = 1, kFrames, kKeyInterval, kLive, kSeekable, kDelay, kShape, kSettings };

struct CounterSource {
  GstPushSrc parent;
  std::array<std::atomic<int>, kSettings> settings;
  int negotiated_shape;
  gint64 next;
  bool repeats_caps;
};

using CounterSourceClass = GstPushSrcClass;
G_DEFINE_TYPE(CounterSource, counter_source, GST_TYPE_PUSH_SRC)

CounterSource& self_of(void* object) { return *static_cast<CounterSource*>(object); }

GstClockTime time_of(const CounterSource& self, gint64 frame) {
  return gst_util_uint64_scale_ceil(frame, GST_SECOND, self.settings[kFps]);
}

test::Picture picture_of(const CounterSource& self, int shape) {
  const test::CounterShape& chosen = test::kCounterShapes[shape];
  return {chosen.format, chosen.width, chosen.height,
          test::text("framerate=", self.settings[kFps].load(), "/1")};
}

gboolean negotiate(GstBaseSrc* source) {
  CounterSource& self = self_of(source);
  const int shape = self.negotiated_shape = self.settings[kShape];
  const std::string caps =
      test::caps_of(picture_of(self, shape), test::kCounterShapes[shape].where);
  return gst_base_src_set_caps(source, cudaops::CapsRef(gst_caps_from_string(caps.c_str())).get());
}

gboolean seek(GstBaseSrc* source, GstSegment* segment) {
  CounterSource& self = self_of(source);
  const auto frame_at = [&](guint64 time) {
    return static_cast<gint64>(gst_util_uint64_scale(time, self.settings[kFps], GST_SECOND));
  };
  self.next = frame_at(segment->rate > 0 ? segment->start : segment->stop - 1);
  if (g_object_steal_data(G_OBJECT(source), "snap") != nullptr) {
    self.next -= self.next % self.settings[kKeyInterval];
    segment->start = segment->position = time_of(self, self.next);
  }
  segment->time = segment->start;
  self.repeats_caps = true;
  return TRUE;
}

gboolean handle_event(GstBaseSrc* source, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK) {
    GstSeekFlags flags{};
    gst_event_parse_seek(event, nullptr, nullptr, &flags, nullptr, nullptr, nullptr, nullptr);
    g_object_set_data(G_OBJECT(source), "snap",
                      (flags & GST_SEEK_FLAG_KEY_UNIT) != 0 ? source : nullptr);
  }
  return GST_BASE_SRC_CLASS(counter_source_parent_class)->event(source, event);
}

gboolean handle_query(GstBaseSrc* source, GstQuery* query) {
  const CounterSource& self = self_of(source);
  if (GST_QUERY_TYPE(query) != GST_QUERY_DURATION || self.settings[kFrames] == 0) {
    return GST_BASE_SRC_CLASS(counter_source_parent_class)->query(source, query);
  }
  gst_query_set_duration(query, GST_FORMAT_TIME,
                         static_cast<gint64>(time_of(self, self.settings[kFrames])));
  return TRUE;
}

GstFlowReturn create(GstPushSrc* source, GstBuffer** buffer) {
  CounterSource& self = self_of(source);
  if (self.next == 0) g_usleep(1000UL * self.settings[kDelay]);
  if (self.next < 0 || (self.settings[kFrames] != 0 && self.next >= self.settings[kFrames]))
    return GST_FLOW_EOS;
  // A queue that was told to stop has thrown away its events, new caps among them.
  if (GstPad* pad = GST_BASE_SRC_PAD(source); std::exchange(self.repeats_caps, false)) {
    gst_pad_push_event(pad,
                       gst_event_new_caps(cudaops::CapsRef(gst_pad_get_current_caps(pad)).get()));
  }
  test::Picture picture = picture_of(self, self.negotiated_shape);
  std::ranges::fill(picture.bytes(), self.next % 256);
  *buffer = test::to_buffer(picture, test::kCounterShapes[self.negotiated_shape].where).release();
  GST_BUFFER_OFFSET(*buffer) = self.next;
  GST_BUFFER_PTS(*buffer) = time_of(self, self.next);
  GST_BUFFER_DURATION(*buffer) = time_of(self, self.next + 1) - time_of(self, self.next);
  self.next += source->parent.segment.rate > 0 ? 1 : -1;
  return GST_FLOW_OK;
}

void counter_source_class_init(CounterSourceClass* klass) {
  G_OBJECT_CLASS(klass)->set_property = [](GObject* object, guint id, const GValue* value,
                                           GParamSpec*) {
    self_of(object).settings[id] = g_value_get_int(value);
    if (id == kShape) gst_pad_mark_reconfigure(GST_BASE_SRC_PAD(object));
    if (id == kLive) gst_base_src_set_live(GST_BASE_SRC(object), g_value_get_int(value));
  };
  guint id = kFps;
  for (const auto& [name, usual] : {std::pair{"fps", 25},
                                    {"frames", 0},
                                    {"key-interval", 1},
                                    {"live", 0},
                                    {"seekable", 1},
                                    {"delay", 0},
                                    {"shape", 0}}) {
    const auto flags = static_cast<GParamFlags>(G_PARAM_WRITABLE | G_PARAM_CONSTRUCT);
    g_object_class_install_property(G_OBJECT_CLASS(klass), id++,
                                    g_param_spec_int(name, name, name, 0, G_MAXINT, usual, flags));
  }
  static GstStaticPadTemplate pad =
      GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS,
                              GST_STATIC_CAPS("video/x-raw;video/x-raw(memory:CUDAMemory)"));
  gst_element_class_add_static_pad_template(GST_ELEMENT_CLASS(klass), &pad);
  gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), "Counter", "Source",
                                        "Numbered frames", "Tests");

  GstBaseSrcClass* base = GST_BASE_SRC_CLASS(klass);
  base->is_seekable = [](GstBaseSrc* source) { return self_of(source).settings[kSeekable].load(); };
  base->get_times = [](GstBaseSrc* source, GstBuffer* buffer, GstClockTime* start, GstClockTime*) {
    if (gst_base_src_is_live(source)) *start = GST_BUFFER_PTS(buffer);
  };
  base->negotiate = negotiate;
  base->do_seek = seek;
  base->event = handle_event;
  base->query = handle_query;
  klass->create = create;
}

void counter_source_init(CounterSource* self) {
  gst_base_src_set_format(GST_BASE_SRC(self), GST_FORMAT_TIME);
}

}  // namespace

void test::register_counter_source() {
  gst_element_register(nullptr, "countersrc", GST_RANK_NONE, counter_source_get_type());
}
