// What lies upstream of a side pad, and how that bears on the main stream.
#pragma once

#include "base/side/running_time.h"
#include "support/pad_graph.h"

namespace cudaops {

struct Latency {
  bool known = false;  ///< The query fails until the branch is complete.
  bool live = false;
  GstClockTime least = 0;

  bool operator==(const Latency&) const = default;
};

Latency upstream_latency(GstPad* sink_pad);

enum class SharedUpstream {
  kNone,
  kSource,  ///< A tee or demuxer feeds both, so a seek of one is a seek of both.
  kThread,  ///< And no queue follows it on the way to `main`: waiting there would stall it.
};

SharedUpstream shared_upstream_of(GstPad* main, GstPad* side);

/// The branch that ends at a side pad, at one moment.
struct Branch {
  Latency latency;
  SharedUpstream shared = SharedUpstream::kNone;
  bool is_pushed = false;      ///< By an application, which may send few frames or none.
  bool feeds_a_sink = false;   ///< Its source does, and a pipeline's seeks reach it by that.
  bool shares_thread = false;  ///< With another side pad, which waits while this one is full.

  bool is_live() const { return latency.live; }
  /// Its source feeds the main stream too.
  bool is_shared() const { return shared != SharedUpstream::kNone; }
  bool operator==(const Branch&) const = default;
};

Branch branch_of(GstPad* main, GstPad* side);

/// The sink pads of the stream that ends at `pad`, itself included.
Pads path_to(GstPad* pad);

/// Whether no thread is at work, or held up, at this sink pad.
bool is_idle(GstPad* pad);

/// Whether nothing can reach `pad` because the source that it shares with `other` is held up on its
/// way there. False if that cannot be told, as of an element that works on threads of its own.
bool is_starved_by(GstPad* pad, GstPad* other);

/// Where else the streams of `side`'s source end: at sinks, and at side pads.
Pads other_readers(GstPad* side);

/// Whether some sink or side pad that has not ended is fed by this pad's source too.
bool is_read_elsewhere(GstPad* sink_pad);

/// Whether the pad's source feeds nothing but side pads of the same element.
bool is_sole_reader(GstPad* pad);

/// What GStreamer adds to the running times of the stream on a sink pad.
Time pad_offset_of(GstPad* pad);

std::optional<Time> duration_of(GstPad* pad);
bool can_seek(GstPad* sink_pad);

}  // namespace cudaops
