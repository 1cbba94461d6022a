#include "elements/rig.h"

#include <utility>

namespace test {

void set_properties(void* object, const std::string& properties) {
  std::istringstream words(properties);
  for (std::string word; words >> word;) {
    const std::string name = word.substr(0, word.find('='));
    EXPECT(g_object_class_find_property(G_OBJECT_GET_CLASS(object), name.c_str()) != nullptr, name);
    gst_util_set_object_arg(G_OBJECT(object), name.c_str(), word.substr(name.size() + 1).c_str());
  }
}

std::vector<std::string> every_element() {
  std::vector<std::string> all{"cudamulscale gain=2",
                               "cudaalphacomp",
                               "cudaredact style=blur regions=<<0,0,0.5,0.5>>",
                               "cudaresize video-direction=horiz deinterlace=never",
                               "cudatonemap exposure=1",
                               "cudastats",
                               "cudasumln",
                               "cudazerocrossing"};
  // It is built only with Pango.
  if (const ObjectRef<GstElementFactory> factory{gst_element_factory_find("cudaannotate")})
    all.emplace_back("cudaannotate");
  return all;
}

BufferRef timed(BufferRef buffer, GstClockTime timestamp, GstClockTime duration) {
  GST_BUFFER_PTS(buffer.get()) = timestamp;
  GST_BUFFER_DURATION(buffer.get()) = duration;
  return buffer;
}

Rig::Rig(const std::string& description) : bus_(gst_bus_new()) {
  const std::string factory = description.substr(0, description.find(' '));
  element_.reset(
      GST_ELEMENT(gst_object_ref_sink(gst_element_factory_make(factory.c_str(), nullptr))));
  set_properties(element(), text("backend=", backend(), description.substr(factory.size())));
  gst_element_set_bus(element(), bus_.get());
  share_cuda_context(element());
}

Rig::~Rig() {
  stop();
  gst_bus_set_flushing(bus_.get(), TRUE);
}

void Rig::stop() {
  gst_element_set_state(element(), GST_STATE_NULL);
  for (const auto& [name, harness] : std::exchange(harnesses_, {})) gst_harness_teardown(harness);
  caps_.clear();
}

GstHarness* Rig::pad(const std::string& name) {
  GstHarness*& harness = harnesses_[name];
  if (harness == nullptr) {
    harness =
        gst_harness_new_with_element(element(), name.c_str(), name == "sink" ? "src" : nullptr);
    gst_harness_set_live(harness, FALSE);
    gst_harness_play(harness);
  }
  return harness;
}

void Rig::set_pad(const std::string& name, const std::string& properties) {
  set_properties(ObjectRef<GstPad>(gst_pad_get_peer(pad(name)->srcpad)).get(), properties);
}

void Rig::release(const std::string& name) {
  gst_harness_teardown(harnesses_.extract(name).mapped());
  caps_.erase(name);
}

void Rig::set_caps(const std::string& caps, const std::string& name) {
  if (caps_[name] == caps) return;
  GstPad* source = pad(name)->srcpad;
  gst_pad_push_event(
      source, gst_event_new_caps(cudaops::CapsRef(gst_caps_from_string(caps.c_str())).get()));
  if (std::exchange(caps_[name], caps).empty()) {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_push_event(source, gst_event_new_segment(&segment));
  }
}

void Rig::set_orientation(const std::string& caps, const std::string& tag,
                          const std::string& name) {
  set_caps(caps, name);
  gst_harness_push_event(pad(name), gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION,
                                                                       tag.c_str(), nullptr)));
}

GstFlowReturn Rig::push(BufferRef buffer, const std::string& name) {
  return gst_harness_push(pad(name), buffer.release());
}

GstFlowReturn Rig::push(const Picture& picture, GstClockTime timestamp, GstClockTime duration,
                        const std::string& name) {
  set_caps(caps_of(picture), name);
  return push(timed(to_buffer(picture), timestamp, duration), name);
}

void Rig::end(const std::string& name) { gst_harness_push_event(pad(name), gst_event_new_eos()); }

void Rig::still(const std::string& name, const Picture& picture, const std::string& properties,
                Where where) {
  set_pad(name, properties);
  set_caps(caps_of(picture, where), name);
  EXPECT(push(timed(to_buffer(picture, where), 0), name) == GST_FLOW_OK, messages().errors);
  end(name);
}

BufferRef Rig::pull() { return BufferRef(gst_harness_try_pull(pad())); }

Picture Rig::run(const Picture& main, Where where, bool writable) {
  set_caps(caps_of(main, where));
  BufferRef input = timed(to_buffer(main, where), 0);
  if (dress_) dress_(input.get());
  const GstBuffer* address = input.get();
  const BufferRef kept = writable ? nullptr : cudaops::share(input.get());
  EXPECT(push(std::move(input)) == GST_FLOW_OK, messages().errors);
  const BufferRef output = pull();
  EXPECT(output != nullptr, messages().warnings);
  Picture result = to_picture(output.get(), main);

  if (kept) {
    EXPECT(to_picture(kept.get(), main).bytes() == to_picture(to_buffer(main).get(), main).bytes(),
           "a shared input was changed");
    return result;
  }
  if (g_type_is_a(G_OBJECT_TYPE(element()), g_type_from_name("GstCudaOpsConverter"))) return result;
  EXPECT(output.get() == address, "a writable frame was copied");
  if (where == Where::kSystem) {
    Picture whole = main;
    gst_buffer_extract(output.get(), 0, whole.bytes().data(), whole.bytes().size());
    EXPECT(to_picture(output.get(), whole).bytes() == result.bytes(), "padding was changed");
  }
  return result;
}

Messages& Rig::messages() {
  messages_.collect(bus_.get());
  return messages_;
}

void Rig::expect_refusal(GstFlowReturn flow, const std::string& cause) {
  EXPECT(flow == GST_FLOW_ERROR || flow == GST_FLOW_NOT_NEGOTIATED, gst_flow_get_name(flow));
  EXPECT(pull() == nullptr);
  messages().expect_error(cause);
  EXPECT(messages().errors.size() == 1, messages().errors);
}

}  // namespace test
