// What lies upstream of a side pad, and how that bears on the main stream.
#pragma once

#include "support/pad_graph.h"

namespace cudaops {

enum class Kinship {
  kSeparate,
  kSameSource,  ///< A tee or demuxer feeds both, so a seek of one is a seek of both.
  kSameThread,  ///< And no queue follows it on the way to `main`: waiting there would stall it.
};

Kinship kinship_of(GstPad* main, GstPad* side);

/// Whether no thread is at work, or held up, at this sink pad.
bool is_idle(GstPad* pad);

/// Whether nothing can reach `pad` before the source that it shares with `other` sends more. False
/// if that cannot be told, as of an element that works on threads of its own.
bool waits_for_shared_source(GstPad* pad, GstPad* other);

/// Whether that source is in the midst of sending, or held up in it.
bool shared_source_is_busy(GstPad* pad, GstPad* other);

/// Where else the streams of `side`'s source end: at sinks, and at side pads.
Pads other_readers(GstPad* side);

/// Whether the frames come from an application, which may send few or none.
bool is_fed_by_application(GstPad* side);

bool can_seek(GstPad* sink_pad);

struct Latency {
  bool known = false;  ///< The query fails until the branch is complete.
  bool live = false;
  GstClockTime least = 0;

  bool operator==(const Latency&) const = default;
};

Latency upstream_latency(GstPad* sink_pad);

}  // namespace cudaops
