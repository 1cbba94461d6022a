// Sending a seek up a side pad's branch, from the main stream's thread.
#pragma once

#include <functional>

#include "base/side/seek_follower.h"
#include "support/pad_graph.h"
#include "support/pipeline_lock.h"

namespace cudaops {

/// What GStreamer adds to the running times of the stream on a sink pad.
Time pad_offset_of(GstPad* pad);

std::optional<Time> duration_of(GstPad* pad);

/// Waits for a moment at most until the pipeline is neither seeking nor changing its state, and
/// says whether it has. A seek that does not flush may itself be waiting for the caller's thread.
bool await_pipeline(PipelineLock& pipeline, const std::function<bool()>& is_overtaken);

/// The seek of one source, and so of all the side pads that it feeds.
class SourceSeek {
 public:
  explicit SourceSeek(GstPad* pad);

  /// A pipeline seeks through one sink after another, and stops one element after another. If the
  /// source has other readers, a seek of ours in between could hang it or a queue.
  bool await_permission(const std::function<bool()>& is_overtaken) {
    return is_sole_reader_ || await_pipeline(pipeline_, is_overtaken);
  }
  /// Returns whether the source has obeyed.
  bool send(const SideSeek& seek, guint32 seqnum, std::optional<Time> duration);

 private:
  Pads moved_;
  bool is_sole_reader_ = true;
  PipelineLock pipeline_;
};

}  // namespace cudaops
