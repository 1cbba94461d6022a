// Where a side pad's thread and the main stream's meet: a SideStream behind a lock, and the waits
// of both. It decides only how long they last.
#pragma once

#include <gst/base/gstbasetransform.h>

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "base/render/source_frame.h"
#include "base/side/side_stream.h"
#include "support/debug.h"
#include "support/properties.h"

namespace cudaops {

class StallWatch;

using SteadyTime = std::chrono::steady_clock::time_point;

inline std::chrono::nanoseconds time_since(SteadyTime time) {
  return std::chrono::steady_clock::now() - time;
}

/// What the main stream is doing.
struct MainState {
  bool flushing = false;
  bool ended = false;
  bool playing = false;
};

/// How long a main frame may wait, if either side is live.
struct Timeout {
  /// For a required pad whose stream is live, unless the element has a latency of its own.
  static constexpr Time kAutomaticLatency = 250'000'000;

  SteadyTime arrival;
  Time start = 0;  ///< The frame's running time.
  Latency upstream;
  std::optional<Time> latency;
  Time look_ahead = 0;
  /// When the frame will ask again. It then waits only if its time would be up before that.
  std::optional<SteadyTime> comes_back_at;
};

class SideInput {
 public:
  SideInput(GstPad* pad, Role role) : pad_(pad), role_(role), stream_(role) {}

  /// Before the pad is added to it.
  void set_element(GstElement* element) { element_ = element; }

  GstPad* pad() const { return pad_; }
  GstElement* element() const { return element_; }
  GstPad* main_pad() const { return GST_BASE_TRANSFORM_SINK_PAD(element_); }
  Role role() const { return role_; }
  Guarded<SideSettings>& settings() { return settings_; }

  // From any thread.
  void activate();
  /// `reset` is called once the pad's own thread has left.
  void deactivate(const std::function<void()>& reset);
  void set_main_state(MainState state);
  MainState main_state() { return read(main_); }
  /// A pad is expected until it is released for good.
  void set_expected(bool expected) {
    tell([&](SideStream&) { expected_ = expected; });
  }
  /// It counts as required, whatever its property says.
  void set_indispensable(bool is) { is_indispensable_ = is; }
  bool is_required() const { return is_indispensable_ || settings_.get().required; }
  void set_being_sought(bool is);
  void note_link();
  bool was_ever_linked() const { return ever_linked_; }
  /// Something upstream may have changed, such as its latency.
  void forget_upstream() { knows_upstream_ = false; }
  void inspect_upstream();
  Branch branch() { return read(stream_.source()); }
  /// True only the first time since the pad was linked or started.
  bool is_news(SideStream::Notice notice) { return (noticed_.fetch_or(notice) & notice) == 0; }
  void warn_once(SideStream::Notice notice, const auto&... parts) {
    if (is_news(notice)) post_warning(element_, parts...);
  }
  bool has_noticed(SideStream::Notice notice) const { return (noticed_ & notice) != 0; }
  /// Passes an event to the state machine.
  template <typename Event>
  void tell(Event event) {
    Lock lock = lock_stream();
    event(stream_);
    lock.unlock();
    changed_.notify_all();
  }

  // From the pad's own thread. They throw Error.
  bool is_flushing() { return read(flushing_); }
  void start_flush() {
    tell([&](SideStream&) { flushing_ = true; });
  }
  void stop_flush(guint32 seqnum);
  bool wants_copy();
  /// Waits for room.
  GstFlowReturn add(SideBuffer input);
  /// Throws it again, unless the main stream may be live and can do without this pad.
  void note_fault(const Error& fault);
  /// How many of upstream's buffers the pad may hold from now on.
  guint promise_room();
  /// Gives upstream its buffers back, by holding copies instead.
  void drain();
  /// Posts what the body throws. The main stream must then stop too.
  template <typename Body>
  void run(Body body) {
    if (!error_boundary_.run(element_, body)) tell([&](SideStream&) { failed_ = true; });
  }

  // From the main stream's thread. They throw Error or FlowStop.
  void start_main_segment(const MainSegment& segment);
  /// One thread may feed several pads. It must not stay blocked on one while the main stream waits
  /// for another, so all are told of a frame before any is selected from.
  void begin(const FrameRequest& request, SteadyTime arrival);
  /// Never kWait. The arguments that follow `timeout` are those of SideStream's functions.
  Selection select(const Timeout& timeout, bool needs_kind = false);
  /// kWait only with Timeout::comes_back_at.
  Selection collect(const Timeout& timeout, Time time, int epoch,
                    std::vector<Timeline::Entry>& into);
  std::optional<Error> take_fault() {
    const Lock lock(mutex_);
    return std::exchange(fault_, std::nullopt);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Decide = std::function<Selection(bool deadline)>;
  enum class AfterEnd { kStop, kDiscard, kKeepPace };

  template <typename T>
  T read(const T& member) {
    const Lock lock(mutex_);
    return member;
  }

  Lock lock_stream();
  void sleep(Lock& lock, const StallWatch& watch, std::optional<std::chrono::nanoseconds> longest);
  void report(unsigned notices);

  std::size_t wanted_length() const;
  AfterEnd after_end();
  void relieve_full_queue(StallWatch& watch);

  Selection await(const Timeout& timeout, const Decide& decide);
  std::optional<std::chrono::nanoseconds> time_left(const Timeout& timeout);
  bool send_due_seek();

  GstPad* pad_;
  GstElement* element_ = nullptr;
  const Role role_;
  Guarded<SideSettings> settings_;
  ErrorBoundary error_boundary_;
  std::atomic<bool> is_indispensable_ = false;
  std::atomic<bool> ever_linked_ = false;
  std::atomic<bool> knows_upstream_ = false;
  std::atomic<unsigned> noticed_ = 0;

  std::mutex mutex_;  ///< Guards the rest. Nothing of GStreamer's is called under it.
  std::condition_variable changed_;
  SideStream stream_;
  std::size_t promised_length_ = SIZE_MAX;  ///< Of the queue, to upstream's pool.
  MainState main_;
  Time main_start_ = 0;  ///< Of its last frame, and when that came.
  SteadyTime main_arrival_ = std::chrono::steady_clock::now();
  SteadyTime last_arrival_;
  std::optional<SteadyTime> sought_since_;
  unsigned restarts_before_seek_ = 0;
  std::optional<Error> fault_;
  bool flushing_ = true;
  bool expected_ = true;
  bool failed_ = false;
  bool was_in_time_ = true;  ///< For the last main frame.
};

}  // namespace cudaops
