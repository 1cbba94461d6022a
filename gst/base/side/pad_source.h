// An element's side pads as sources of frames: it keeps their streams in step with the main one.
#pragma once

#include <map>

#include "base/filter.h"
#include "base/side/request_pads.h"
#include "base/side/seeks.h"

namespace cudaops {

struct MainFrame {
  GstBuffer* buffer;
  const VideoStream& video;
  Orientation orientation;  ///< How a viewer would rotate it.
};

/// What becomes of a main frame, in rising order of caution.
enum class Verdict { kDraw, kBlack, kDrop };

/// A side pad, and its frame for the current main frame.
struct SideFrame {
  GstPad* pad;
  std::shared_ptr<const SourceFrame> frame;
  double fade;  ///< What its schedule multiplies its opacity by.
  bool is_moving;
};

struct PadSourceSettings {
  guint64 latency;  ///< GST_CLOCK_TIME_NONE for automatic.
};

class PadSource {
 public:
  /// What the element makes of its pads.
  class Placer {
   public:
    /// For a pad of Role::kReports, which the element reads itself: whether they vouch for the
    /// frame.
    virtual Selection vouch() { return {}; }
    /// How long it keeps frames before they come here.
    virtual Time look_ahead() { return 0; }
    /// Whether a required pad that has been released counts as missing until another has its name.
    virtual bool misses_released_pads() const { return false; }
    /// The name of a pad that no frame may leave without, even if there is no such pad; or null.
    virtual const char* indispensable_pad() const { return nullptr; }
    /// Whether to end the main stream once the pads' clips are over.
    virtual bool ends_with_clips() const { return false; }

   protected:
    ~Placer() = default;
  };

  PadSource(const Filter& filter, Placer& placer) : filter_(filter), placer_(placer) {}

  Guarded<PadSourceSettings>& settings() { return settings_; }
  RequestPads& pads() { return pads_; }

  // From any thread.
  /// The main stream is about to be sought.
  void expect_seek(GstEvent* seek);
  void cancel_seek(guint32 seqnum);
  void add_latency(GstQuery* answered_by_main);

  // From the main stream's thread, but for a flush.
  void reset();
  void forget_pads() {
    records_.clear();
    pads_.take_released();
  }
  void observe(GstEvent* event);
  /// The main stream has no frame for this time.
  void skip_gap(GstClockTime timestamp, GstClockTime duration);
  /// Comes before select(): finds the frame's time, and sets the element's controlled properties.
  void begin_frame(const MainFrame& frame);
  /// Gives the pads that have a frame for it. It may wait, and may throw Error or FlowStop.
  Verdict select(std::vector<SideFrame>& shown);
  /// The frame that has begun.
  const FrameRequest& request() const { return request_; }
  /// For a frame that came at this time.
  Timeout timeout_for(Time start, SteadyTime arrival);
  /// Of the main stream.
  Latency upstream();
  /// After select(): whether the pad's frame, which seems to be of a clip, is a still after all.
  bool proves_still(GstPad* pad);
  /// After select(): a layer cannot be shown. Throws that, unless a live stream can do without it.
  void hide_faulty(GstPad* pad, const Error& fault);

 private:
  /// What became of a pad on the last frame.
  struct Record {
    enum class State { kNotYet, kShowing, kLost };

    ObjectRef<GstPad> pad;
    State state = State::kNotYet;
    bool is_current = false;
    std::optional<Time> missing_since;  ///< While kNotYet.
    /// The number of the last frame on which it had a fault, of which one warning tells.
    std::optional<std::uint64_t> faulty_on;
  };

  void start_segment(GstEvent* event);
  [[noreturn]] void end_main_stream();
  GstFlowReturn flow_after_end() const;
  void note(Record& record, bool has_frame);
  void go_without(GstPad* pad, const char* name, Selection::Cause cause);
  void note_empty(GstPad* pad, Record& record);
  Record& record_of(GstPad* pad, const char* indispensable);
  bool is_missed(const Record& record, const char* indispensable) const;
  void account_for_absent(const char* indispensable);

  const Filter& filter_;
  GstElement* element_ = filter_.element();
  Placer& placer_;
  Guarded<PadSourceSettings> settings_;
  Guarded<Seeks> seeks_;
  RequestPads pads_{element_};
  std::atomic<bool> knows_upstream_ = false;
  Latency upstream_;
  MainTime time_;
  FrameRequest request_;
  Timeout timeout_;
  Verdict verdict_ = Verdict::kDraw;
  std::uint64_t frames_ = 0;
  std::optional<Time> first_time_;  ///< The stream time at which the main stream began.
  std::map<std::string, Record, std::less<>> records_;
  gboolean may_have_been_sought_ = FALSE;
  bool has_ended_early_ = false;
  bool warned_of_missing_ = false;
};

}  // namespace cudaops
