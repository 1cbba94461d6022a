// What lies upstream of two sink pads.
#pragma once

#include <gst/gst.h>

namespace cudaops {

enum class Kinship {
  kSeparate,
  kSameSource,  ///< A tee or demuxer feeds both, so a seek of one is a seek of both.
  kSameThread,  ///< And no queue follows it on the way to `main`: waiting there would stall it.
};

Kinship kinship_of(GstPad* main, GstPad* side);

struct Latency {
  bool known = false;  ///< The query fails until the branch is complete.
  bool live = false;
  GstClockTime least = 0;
};

Latency upstream_latency(GstPad* sink_pad);

}  // namespace cudaops
