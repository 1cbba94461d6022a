// A mask or layer pad's stream: where its thread and the main stream's meet. Each of the files
// side_input_*.cc has one of its jobs.
#pragma once

#include <condition_variable>
#include <mutex>

#include "base/orientation_tags.h"
#include "base/render/plan.h"
#include "base/side/frame_placer.h"
#include "base/side/playback.h"
#include "support/debug.h"
#include "support/pipeline_lock.h"
#include "support/properties.h"

namespace cudaops {

enum class OnMissing { kDrop, kBlack };

struct SideSettings : Schedule {
  bool repeat_after_eos;
  bool sync;
  bool required;
  OnMissing on_missing;
  guint64 max_repeat;
  guint64 missed;
};

/// What the main stream is doing.
struct MainState {
  bool flushing = false;
  bool ended = false;
  bool playing = false;
};

/// What a pad has for a main frame.
struct Pick {
  /// How far a clip has been shown. Stills and endless loops are no clips.
  enum class Run { kNoClip, kUnderWay, kOver };

  std::shared_ptr<const LayerFrame> frame;  ///< Null for nothing.
  double fade = 1;
  bool is_spent = false;   ///< Its stream has ended, and no frame is still to show.
  bool is_hidden = false;  ///< By its schedule, so that nothing is amiss.
  Run run = Run::kNoClip;
  bool is_live = false;  ///< Nothing says that it will ever end.
};

class SideInput {
 public:
  explicit SideInput(GstPad* pad) : pad_(pad) {}

  Guarded<SideSettings>& settings() { return settings_; }
  ErrorBoundary& error_boundary() { return error_boundary_; }

  /// For a pad's init: only the metas of its frames are of use, so any raw video will do.
  void ignore_pixels() { reads_pixels_ = false; }
  bool reads_pixels() const { return reads_pixels_; }

  // From the pad's own thread. They throw Error.
  GstFlowReturn receive(GstElement* element, BufferRef buffer);
  bool receive(GstElement* element, GstEvent* event);
  /// How many of upstream's buffers the pad may hold from now on.
  guint promise_room(GstElement* element);
  /// Gives upstream its buffers back, by holding copies instead.
  void drain();
  /// An error has been posted for this stream; the main stream must stop too.
  void fail();

  // From any thread.
  void activate();
  /// Waits for the pad's own thread to leave.
  void deactivate();
  void set_main_state(MainState state);
  /// A pad is expected until it is released for good.
  void set_expected(bool expected);
  void note_link();
  bool was_ever_linked();
  bool takes_no_more();
  /// Something upstream may have changed, such as its latency.
  void survey_again();

  // From the main stream's thread.
  /// One thread may feed several pads. It must not stay blocked on one while the main stream waits
  /// for another, so all are told of a frame before any is picked from.
  void announce(const Demand& demand);
  /// The main stream has no frame before this moment.
  void skip_to(const Moment& moment);
  /// Waits as long as is right. Throws Error or FlowStop.
  Pick pick(GstElement* element, const Demand& demand, bool required);
  /// For each segment of the main stream, with the seek that it answers, if any.
  void follow_seek(const GstSegment& main_segment, std::optional<guint32> seek);

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// Frames that may wait for the main stream. A live source should rarely be held up.
  static constexpr std::size_t kQueueLength = 4;
  static constexpr std::size_t kLongQueueLength = 16;
  /// For a link, and before a warning that the main stream is stalled.
  static constexpr std::chrono::seconds kLongWait{5};
  /// Clocks, links and liveness announce no change, so a wait looks at them this often.
  static constexpr std::chrono::milliseconds kPollInterval{20};

  /// Threads that have waited for each other this long are stuck.
  static constexpr std::chrono::milliseconds kStuck{500};

  enum class Warning { kOneThread, kStalled, kStarved, kNoRate, kMainHasNoRate, kCannotGoBack };
  enum class AfterEnd { kStop, kDiscard, kKeepPace };

  /// What has been learnt about the branch upstream. Forgotten when the pad is linked anew.
  struct Branch {
    Latency latency;
    Kinship kinship = Kinship::kSeparate;
    bool is_pushed = false;
    bool is_surveyed = false;
    std::size_t promised_length = kLongQueueLength;  ///< Of the queue, to upstream's pool.
    unsigned warnings = 0;                           ///< A bit for each Warning given.
    bool given_up = false;
  };

  /// How far the main stream has come. Forgotten when either stream is flushed.
  struct Progress {
    Time start = 0;               ///< Of its last frame.
    std::optional<Time> horizon;  ///< Frames that are over by then need not wait in the queue.
    SteadyTime at = std::chrono::steady_clock::now();
    std::optional<SteadyTime> idle_since;
  };

  /// For how long a frame with no usable time has been there.
  struct Age {
    std::uint64_t content = 0;
    Time age = 0;
    Time counted_to = 0;
  };

  /// What lasts from one activation of the pad to the next.
  struct Stream {
    Timeline timeline;
    FramePlacer placer;
    Playback playback;
    std::optional<Timeline::Entry> gap_in_doubt;  ///< Of a loop; it counts if a frame follows it.
    std::optional<Time> appeared;  ///< The stream time of the first main frame that showed it.
    std::shared_ptr<const VideoStream> video;
    GstSegment segment{};
    bool has_segment = false;  ///< Since the last flush.
    Time offset = 0;           ///< The pads', as of that segment.
    Time shift = 0;            ///< Added to the stream's running times.
    /// The main stream's, after a seek that this one follows: before its own flush, then after.
    std::optional<SegmentOrigin> sought;
    std::optional<SegmentOrigin> to_align;
    std::optional<SteadyTime> seek_sent;  ///< While the call that sends it lasts.
    std::optional<guint32> owed_seek;     ///< A flush came before it could be followed.
    guint32 sought_seqnum = GST_SEQNUM_INVALID;
    guint32 followed_seqnum = GST_SEQNUM_INVALID;  ///< Of a seek that another side pad has sent.
    guint32 flush_seqnum = GST_SEQNUM_INVALID;     ///< Of the last flush, until a main frame comes.
    SteadyTime last_arrival;
    Age age;
    bool is_dry = false;  ///< Not to be waited for, until it sends something.
    bool failed = false;
  };

  // side_input.cc
  void survey(GstElement* element, Lock& lock);
  void warn_once(GstElement* element, Lock& lock, Warning warning, const std::string& what);
  bool has_warned(Warning warning) const;
  bool has_been_stuck(bool is_stuck, std::optional<SteadyTime>& since) const;
  Time pad_offset() const;

  // side_input_receive.cc
  GstFlowReturn enqueue(GstElement* element, std::shared_ptr<const LayerFrame> frame,
                        GstClockTime timestamp, GstClockTime duration, GstClockTime length);
  bool take_in(Timeline::Entry entry, std::optional<std::size_t> bytes_to_keep);
  void start_segment(GstEvent* event);
  void flush();

  // side_input_queue.cc
  std::size_t wanted_length() const;
  std::size_t length() const;
  bool is_full() const;
  bool has_run_low(std::size_t waiting_before) const;
  AfterEnd wait_for_room(GstElement* element, Lock& lock);
  AfterEnd after_end(GstElement* element, Lock& lock);
  void follow_clock_if_silent(GstElement* element, Lock& lock);
  bool starves_another_pad(Lock& lock);
  void yield_if_starving(GstElement* element, bool starves_other, Lock& lock);
  bool is_awaited();

  // side_input_pick.cc
  bool advance_to(const Demand& demand);
  bool is_starved(GstElement* element, std::optional<SteadyTime>& stuck_since, Lock& lock);
  bool wait_until_settled(GstElement* element, const Demand& demand, bool required, Lock& lock);
  std::chrono::nanoseconds patience(GstElement* element, const Demand& demand, bool required,
                                    Lock& lock);
  void stop_waiting_for_end(GstElement* element, const Demand& demand, Lock& lock);
  Pick::Run run_of(const Timeline::Showing& showing, bool loops) const;
  Time age_of(const LayerFrame& frame, const Demand& demand);

  // side_input_schedule.cc
  bool plays_by_schedule() const;
  void keep_to_schedule(const Demand& demand);
  void anchor();
  bool seek_if_astray(GstElement* element, Lock& lock);
  std::optional<std::size_t> copy_for_reel(std::shared_ptr<const LayerFrame>& frame, Lock& lock);
  void refuse_unless_it_can_loop(Lock& lock);
  Error cannot_loop() const;
  void note_end_of_clip();
  void forget_clip();
  Pick pick_hidden(const Schedule& schedule, const Demand& demand) const;

  // side_input_seek.cc
  template <typename Change>
  static void change_streams(const Pads& pads, Change change);
  bool seek_alone(Time position);
  bool await_turn_to_seek(PipelineLock& pipeline);
  static void await_landing(const Pads& pads);
  bool send_seek(const Pads& moved, const GstSegment& main_segment, Time least_offset,
                 Time most_offset, guint32 seqnum);
  void align();

  GstPad* pad_;
  bool reads_pixels_ = true;
  Guarded<SideSettings> settings_;
  ErrorBoundary error_boundary_;
  OrientationTags tags_;  ///< Under the pad's stream lock.

  std::mutex mutex_;
  std::condition_variable changed_;
  Stream stream_;
  Branch branch_;
  MainState main_;
  Progress progress_;
  bool flushing_ = true;
  bool expected_ = true;
  bool ever_linked_ = false;
  bool is_awaited_ = false;  ///< By a main frame.
};

/// Whether some sink or side pad that has not ended is fed by this pad's source too.
bool is_read_elsewhere(GstPad* sink_pad);

}  // namespace cudaops
