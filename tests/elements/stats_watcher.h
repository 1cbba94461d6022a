// A cudastats whose events are read as text.
#pragma once

#include "elements/grey_frames.h"

namespace test {

using Events = std::vector<std::string>;

/// Frames go at 25 a second.
class EventWatcher : public Rig {
 public:
  explicit EventWatcher(const std::string& properties = "")
      : Rig("cudastats post-messages=false " + properties) {}

  int next() const { return next_; }
  void go_to(int frame) { next_ = frame; }

  void send(const Picture& picture, Where where = Where::kSystem, bool is_discontinuous = false) {
    set_caps(caps_of(picture, where));
    BufferRef buffer = timed(to_buffer(picture, where), next_++ * kFrame, kFrame);
    if (is_discontinuous) GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
    EXPECT(push(std::move(buffer)) == GST_FLOW_OK, messages().errors);
    pull();
  }

  /// Those that begin with `kind`, each with its frame, the frames that it lasted, and its picture.
  Events events(const std::string& kind = "") {
    Events found;
    for (const Figures& one : messages().figures) {
      EXPECT_EQ(one.name(), "cudastats-event");
      if (!one.words("event").starts_with(kind)) continue;
      found.push_back(text(
          one.words("event"), " ", one["stream-time"] / kFrame,
          one["duration"] > 0 ? text(" +", one["duration"] / kFrame) : "",
          one.has("x") ? text(" ", one["width"], "x", one["height"], "+", one["x"], "+", one["y"])
                       : ""));
    }
    return found;
  }

  Events ended(const std::string& kind = "") {
    end();
    return events(kind);
  }

 private:
  int next_ = 0;
};

}  // namespace test
