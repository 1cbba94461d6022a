#include "elements/concat_leak.h"

#include "elements/buffers.h"

namespace test {
namespace {

/// A second reference to the frame, from when it enters concat until it leaves.
thread_local GstBuffer* in_concat = nullptr;

GstFlowReturn chain_and_free(GstPad* pad, GstObject* concat, GstBuffer* frame) {
  in_concat = gst_buffer_make_writable(frame);
  const auto chain = reinterpret_cast<GstPadChainFunction>(pad->chaindata);
  const GstFlowReturn flow = chain(pad, concat, gst_buffer_ref(in_concat));
  if (in_concat != nullptr && !gst_buffer_is_writable(in_concat)) gst_buffer_unref(in_concat);
  gst_clear_buffer(&in_concat);
  return flow;
}

GstPadProbeReturn let_go(GstPad* /*pad*/, GstPadProbeInfo* /*info*/, void* /*data*/) {
  gst_clear_buffer(&in_concat);
  return GST_PAD_PROBE_OK;
}

}  // namespace

void plug_leak_of(GstElement* concat) {
  const ObjectRef<GstPad> sink(gst_element_get_static_pad(concat, "sink_0"));
  const ObjectRef<GstPad> src(gst_element_get_static_pad(concat, "src"));
  gst_pad_set_chain_function_full(sink.get(), chain_and_free,
                                  reinterpret_cast<void*>(GST_PAD_CHAINFUNC(sink.get())), nullptr);
  gst_pad_add_probe(src.get(), GST_PAD_PROBE_TYPE_BUFFER, let_go, nullptr, nullptr);
}

}  // namespace test
