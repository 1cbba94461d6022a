// A whole pipeline, with threads and a clock.
#pragma once

#include <gst/app/app.h>

#include "elements/rig.h"

namespace test {

class Pipeline {
 public:
  /// As for gst-launch, with `countersrc` available. Our elements get the back end under test.
  explicit Pipeline(const std::string& description);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  GstElement* get() const { return pipeline_.get(); }
  /// Owned by the pipeline.
  GstElement* operator[](const char* name) const;
  /// Adds a probe to a pad of the named element.
  void watch(const char* element, const char* pad, int types, void* data,
             GstPadProbeCallback callback) const;

  Pipeline& play();
  /// Waits until the pipeline has prerolled.
  Pipeline& pause();
  void seek(double seconds, int flags = GST_SEEK_FLAG_FLUSH, double rate = 1,
            double stop_seconds = -1) const;
  void push(const char* appsrc, const Picture& picture, GstClockTime timestamp,
            GstClockTime duration = GST_CLOCK_TIME_NONE) const;

  struct Frame {
    int value;  ///< Its first byte.
    GstClockTime timestamp;
    gsize size;
  };

  /// Takes frames from an appsink until its stream ends, or there are `most`.
  std::vector<Frame> frames(std::size_t most = SIZE_MAX, const char* appsink = "out");
  std::vector<int> values(std::size_t most = SIZE_MAX, const char* appsink = "out");

  /// Fails if no message of these types comes.
  Messages& wait_for(int types = GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  Messages& messages();

 private:
  ObjectRef<GstElement> pipeline_;
  Messages messages_;
};

/// Every element, on NV12, with a still mask, an endless layer and the appsink "out".
/// With -1 frames it never ends.
std::string all_in_a_row(int frames, const char* size = "width=64,height=64");

/// first, first + step, ...
std::vector<int> counting(int first, int count, int step = 1);

}  // namespace test
