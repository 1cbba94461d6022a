// What the stress test's mask source sent, where that makes another frame's mask the right one.
#pragma once

#include <gst/gst.h>

#include <array>
#include <atomic>
#include <utility>

namespace test {

template <int kFrames>
class MaskHistory {
 public:
  /// From a probe of the source's buffers and downstream events.
  void note(GstPadProbeInfo* info) {
    if ((info->type & GST_PAD_PROBE_TYPE_BUFFER) == 0) {
      const GstEventType type = GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info));
      if (type == GST_EVENT_CAPS) has_new_caps_ = true;
      if (type == GST_EVENT_SEGMENT) last_end_ = 0;
      return;
    }
    const GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
    const auto n = static_cast<int>(GST_BUFFER_OFFSET(buffer));
    const GstClockTime moment = GST_BUFFER_PTS(buffer) + GST_BUFFER_DURATION(buffer) * 2 / 5;
    earliest_[n] = moment < last_end_ ? last_ : n;
    follows_caps_[n] = std::exchange(has_new_caps_, false);
    last_ = n;
    last_end_ = GST_BUFFER_PTS(buffer) + GST_BUFFER_DURATION(buffer);
  }

  /// A live source that is resumed starts its times afresh, so the frame before may cover this one.
  int earliest_for(int n) const { return earliest_[n]; }

  /// At new caps videorate drops the frame that it holds, and the next takes its time.
  int latest_from_videorate_for(int n) const {
    int latest = n + 1;
    while (latest + 1 < kFrames && follows_caps_[latest] && follows_caps_[latest + 1]) ++latest;
    return latest;
  }

 private:
  std::array<std::atomic<int>, kFrames> earliest_{};
  std::array<std::atomic<bool>, kFrames> follows_caps_{};
  bool has_new_caps_ = false;
  int last_ = 0;
  GstClockTime last_end_ = 0;
};

}  // namespace test
