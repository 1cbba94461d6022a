// The lock under which GStreamer does a pipeline's state changes and seeks, one at a time.
#pragma once

#include "support/refs.h"

namespace cudaops {

/// There is no lock(): the holder may be waiting for the caller's streaming thread.
class PipelineLock {
 public:
  /// For the outermost bin around a pad.
  explicit PipelineLock(GstPad* pad) {
    for (ObjectRef<GstObject> parent(gst_pad_get_parent(pad)); parent;
         parent.reset(gst_object_get_parent(pipeline_.get()))) {
      pipeline_ = std::move(parent);
    }
  }
  PipelineLock(const PipelineLock&) = delete;
  PipelineLock& operator=(const PipelineLock&) = delete;
  ~PipelineLock() {
    if (is_held_) GST_STATE_UNLOCK(pipeline_.get());
  }

  bool try_lock() {
    is_held_ = is_held_ || (pipeline_ && GST_STATE_TRYLOCK(pipeline_.get()));
    return is_held_;
  }

 private:
  ObjectRef<GstObject> pipeline_;
  bool is_held_ = false;
};

}  // namespace cudaops
