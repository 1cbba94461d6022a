// A cudatonemap between two fixed formats, for tests.
#pragma once

#include "elements/scenes.h"

namespace test {

inline constexpr const char* kPq = "colorimetry=bt2100-pq";
inline constexpr const char* kHlg = "colorimetry=bt2100-hlg";
inline constexpr const char* kSdr = "colorimetry=bt709";

class ToneMapper {
 public:
  /// Downstream takes the caps of `shape` alone.
  ToneMapper(const std::string& properties, Picture shape, Where where = Where::kSystem)
      : rig_("cudatonemap " + properties), shape_(std::move(shape)), where_(where) {
    gst_harness_set_sink_caps_str(rig_.pad(), caps_of(shape_, where).c_str());
  }

  Rig& rig() { return rig_; }

  Picture map(const Picture& picture, GstClockTime timestamp = 0) {
    rig_.set_caps(caps_of(picture, where_));
    EXPECT(rig_.push(timed(to_buffer(picture, where_), timestamp)) == GST_FLOW_OK,
           rig_.messages().errors);
    return to_picture(rig_.pull().get(), shape_);
  }

 private:
  Rig rig_;
  Picture shape_;
  Where where_;
};

/// A row of 10-bit greys.
inline Picture hdr_greys(const std::string& colorimetry, const std::vector<int>& codes) {
  Picture picture("Y444_10LE", static_cast<int>(codes.size()), 1, colorimetry);
  for (int x = 0; x < picture.width(); ++x) picture.set_pixel(x, 0, {codes[x], 512, 512});
  return picture;
}

inline std::vector<int> lumas_of(const Picture& picture) {
  std::vector<int> codes(picture.width());
  for (int x = 0; x < picture.width(); ++x) codes[x] = picture.code(0, x, 0);
  return codes;
}

}  // namespace test
