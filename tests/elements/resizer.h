// A cudaresize, for tests.
#pragma once

#include "elements/rig.h"

namespace test {

class Resizer : public Rig {
 public:
  /// `wanted` is what follows the media type in downstream's caps.
  Resizer(const std::string& properties, const std::string& wanted)
      : Rig("cudaresize " + properties) {
    gst_harness_set_sink_caps_str(
        pad(), (wanted.starts_with("video") ? wanted : "video/x-raw" + wanted).c_str());
  }

  BufferRef send(BufferRef frame) {
    EXPECT(push(std::move(frame)) == GST_FLOW_OK, messages().errors);
    return pull();
  }

  BufferRef send(const Picture& picture, Where where = Where::kSystem) {
    set_caps(caps_of(picture, where));
    return send(timed(to_buffer(picture, where), 0));
  }

  /// These fields of the output's caps, with "-" for one that is absent.
  std::string output(const std::vector<const char*>& fields = {"width", "height"}) {
    const cudaops::CapsRef caps(gst_pad_get_current_caps(pad()->sinkpad));
    std::string words;
    for (const char* field : fields) {
      const GValue* value = gst_structure_get_value(gst_caps_get_structure(caps.get(), 0), field);
      words += text(words.empty() ? "" : " ",
                    value != nullptr ? cudaops::take_string(gst_value_serialize(value)) : "-");
    }
    return words;
  }
};

inline Figures source_meta_of(GstBuffer* frame) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(frame, "GstCudaOpsSourceMeta");
  EXPECT(meta != nullptr);
  return Figures(gst_custom_meta_get_structure(meta));
}

}  // namespace test
