// Sending a seek up a side pad's branch, from the main stream's thread.
#pragma once

#include <functional>

#include "base/side/seek_follower.h"
#include "support/pad_graph.h"

namespace cudaops {

/// What GStreamer adds to the running times of the stream on a sink pad.
Time pad_offset_of(GstPad* pad);

std::optional<Time> duration_of(GstPad* pad);

/// The lock under which GStreamer does a pipeline's state changes and seeks, one at a time.
class PipelineLock {
 public:
  /// For the outermost bin around a pad. It is not held yet.
  explicit PipelineLock(GstPad* pad);
  PipelineLock(const PipelineLock&) = delete;
  PipelineLock& operator=(const PipelineLock&) = delete;
  ~PipelineLock();

  /// Waits for it for a moment at most, as its holder may be waiting for the caller's thread: a
  /// seek that does not flush does. Returns whether it is held.
  bool await(const std::function<bool()>& is_overtaken);

 private:
  ObjectRef<GstObject> pipeline_;
  bool is_held_ = false;
};

/// Whether the pad's source feeds nothing but side pads of the same element.
bool is_sole_reader(GstPad* pad);

/// Seeks the pad's source, and so all the side pads that it feeds. Returns whether it has obeyed.
bool send_seek(GstPad* pad, const SideSeek& seek, guint32 seqnum, std::optional<Time> duration);

}  // namespace cudaops
