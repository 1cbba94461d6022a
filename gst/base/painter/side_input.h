// A mask or layer pad's stream: where its thread and the main stream's meet.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "base/painter/timeline.h"
#include "base/painter/topology.h"
#include "memory/video_caps.h"
#include "support/error.h"
#include "support/properties.h"

namespace cudaops {

struct SideFrame {
  BufferRef buffer;
  std::shared_ptr<const VideoStream> stream;  ///< The caps that it came with.
  std::uint64_t serial;                       ///< Unique in the process.
};

struct SideSettings {
  bool repeat_after_eos;
  bool sync;
  bool required;
};

/// What the main stream is doing.
struct MainState {
  bool flushing = false;
  bool ended = false;
  bool playing = false;
};

/// A main frame that wants its layers.
struct Demand {
  Moment moment;
  std::chrono::steady_clock::time_point arrival;
  bool live;
  GstClockTime latency;  ///< The element's own.
  Time due;              ///< The running time by which a live frame must leave.
};

/// A frame's span in running time, earliest end first even in reverse.
struct RunningSpan {
  std::optional<Time> start;
  std::optional<Time> end;
};

/// Far beyond any real time, and small enough that sums of a few cannot overflow.
inline constexpr GstClockTime kLatestTime = INT64_MAX / 8;

RunningSpan running_span(const GstSegment& segment, GstClockTime timestamp, GstClockTime duration);

class SideInput {
 public:
  explicit SideInput(GstPad* pad) : pad_(pad) {}

  /// Frames that may wait for the main stream. A live source should rarely be held up.
  static constexpr std::size_t kQueueLength = 2;
  static constexpr std::size_t kLongQueueLength = 16;

  Guarded<SideSettings>& settings() { return settings_; }
  Guard& guard() { return guard_; }

  // From the pad's own thread. They throw Error.
  GstFlowReturn receive(GstElement* element, BufferRef buffer);
  bool receive(GstElement* element, GstEvent* event);
  /// Gives upstream its buffers back, by holding copies instead.
  void drain();
  /// An error has been posted for this stream; the main stream must stop too.
  void fail();

  // From any thread.
  void set_active(bool active);
  void set_main_state(MainState state);
  /// A pad is expected until it is released for good.
  void set_expected(bool expected);
  void note_link();
  bool was_ever_linked();

  // From the main stream's thread.
  /// While the main stream waits, for whichever pad, frames from before `moment` need not queue.
  void set_wanted(std::optional<Moment> moment);
  /// Waits as long as is right, and returns what shows; null for nothing. Throws Error or FlowStop.
  std::shared_ptr<const SideFrame> pick(GstElement* element, const Demand& demand);
  void follow_seek(GstElement* element, const GstSegment& main_segment, guint32 seqnum);

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// What has been learnt about the branch upstream. Forgotten when the pad is linked anew.
  struct Branch {
    Latency latency;
    Kinship kinship = Kinship::kSeparate;
    bool warned = false;
    bool given_up = false;
  };

  /// What lasts from one activation of the pad to the next.
  struct Stream {
    Timeline timeline;
    std::shared_ptr<const VideoStream> video;
    GstSegment segment{};
    Time shift = 0;  ///< Added to the stream's running times.
    Time shift_after_flush = 0;
    guint32 flush_seqnum = GST_SEQNUM_INVALID;
    bool failed = false;
  };

  GstFlowReturn enqueue(GstElement* element, std::shared_ptr<const SideFrame> frame,
                        GstClockTime timestamp, GstClockTime duration);
  void survey(GstElement* element, Lock& lock);
  void warn_once(GstElement* element, Lock& lock, const std::string& what);
  std::chrono::nanoseconds patience(GstElement* element, const Demand& demand, bool required,
                                    Lock& lock);
  bool send_seek(const GstSegment& main_segment, guint32 seqnum);

  GstPad* pad_;
  Guarded<SideSettings> settings_;
  Guard guard_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Stream stream_;
  Branch branch_;
  MainState main_;
  std::optional<Moment> wanted_;
  bool flushing_ = true;
  bool expected_ = true;
  bool ever_linked_ = false;
};

}  // namespace cudaops
