// Flat grey frames, for tests that ask which frame came out.
#pragma once

#include "elements/pipeline.h"

namespace test {

using Values = std::vector<int>;

inline constexpr GstClockTime kFrame = 40 * GST_MSECOND;
inline constexpr GstClockTime kNone = GST_CLOCK_TIME_NONE;
inline constexpr int kDropped = -1;

inline Picture grey(int value, int width = 2, int height = 2) {
  return Picture("GRAY8", width, height).fill({value});
}

/// The value of the next frame to have come out, or kDropped.
inline int pulled(Rig& rig) {
  const BufferRef output = rig.pull();
  return output ? to_picture(output.get(), grey(0)).code(0, 0, 0) : kDropped;
}

/// Sends main frame n, of value 200, and returns the value that comes out.
inline int show(Rig& rig, int n) {
  EXPECT(rig.push(grey(200), n * kFrame, kFrame) == GST_FLOW_OK, rig.messages().errors);
  return pulled(rig);
}

inline Values show(Rig& rig, int first, int count) {
  Values values;
  for (const int n : counting(first, count)) values.push_back(show(rig, n));
  return values;
}

/// A cudaalphacomp named c, between two descriptions and the appsink "out".
inline std::string comp(const std::string& main, const std::string& layer,
                        const std::string& properties = "") {
  return text(main, " ! cudaalphacomp name=c ", properties, " ! appsink name=out sync=false ",
              layer, " ! c.layer_0");
}

}  // namespace test
