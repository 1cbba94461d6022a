// The lock that a sink pad's thread holds while it delivers a buffer or a serialized event.
#pragma once

#include <gst/gst.h>

namespace cudaops {

class StreamLock {
 public:
  explicit StreamLock(GstPad* pad) : pad_(pad) { GST_PAD_STREAM_LOCK(pad_); }
  StreamLock(const StreamLock&) = delete;
  StreamLock& operator=(const StreamLock&) = delete;
  ~StreamLock() { GST_PAD_STREAM_UNLOCK(pad_); }

 private:
  GstPad* pad_;
};

}  // namespace cudaops
