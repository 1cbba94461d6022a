// An element's side pads as a source of layers: it keeps their streams in step with the main one.
#pragma once

#include <map>

#include "base/render/layer_source.h"
#include "base/side/request_pads.h"
#include "base/side/seeks.h"

namespace cudaops {

/// A side pad, and its frame for the current main frame.
struct Shown {
  GstPad* pad;
  std::shared_ptr<const LayerFrame> frame;
  double fade;  ///< What its schedule multiplies its opacity by.
};

struct PadSourceSettings {
  guint64 latency;
};

class PadSource final : public LayerSource {
 public:
  /// What the element makes of its pads.
  class Placer {
   public:
    /// Adds to the plan what the pads that have a frame come to.
    virtual void place(std::span<const Shown> shown, const MainFrame& frame, Plan& plan) = 0;
    /// Is called instead for a frame that is withheld.
    virtual void pass_over(std::span<const Shown> /*shown*/, const MainFrame& /*frame*/) {}
    /// Whether a required pad that has been released counts as missing until another has its name.
    virtual bool misses_released_pads() const { return false; }
    /// The name of a pad that no frame may leave without, even if there is no such pad; or null.
    virtual const char* indispensable_pad() const { return nullptr; }
    /// Whether to end the main stream once the pads' clips are over.
    virtual bool ends_with_clips() const { return false; }

   protected:
    ~Placer() = default;
  };

  PadSource(GstElement* element, Placer& placer)
      : element_(element), placer_(placer), pads_(element) {}

  Guarded<PadSourceSettings>& settings() { return settings_; }
  RequestPads& pads() { return pads_; }

  // From any thread.
  /// The main stream is about to be sought.
  void expect_seek(GstEvent* seek);
  void cancel_seek(guint32 seqnum);
  void add_latency(GstQuery* answered_by_main);

  // From the main stream's thread, but for a flush.
  void reset();
  void forget_pads() { records_.clear(); }
  void observe(GstEvent* event, const GstSegment& segment);
  /// The main stream has no frame for this time.
  void skip_gap(const GstSegment& segment, GstClockTime timestamp, GstClockTime duration);
  /// Comes before add_to(): finds the frame's time, and sets the element's controlled properties.
  void begin_frame(const MainFrame& frame);
  void add_to(Plan& plan, const MainFrame& frame) override;
  /// Of the current frame.
  const Demand& demand() const { return demand_; }

 private:
  /// What became of a pad on the last frame.
  struct Record {
    enum class State { kNotYet, kShowing, kLost };

    ObjectRef<GstPad> pad;
    State state = State::kNotYet;
    bool is_current = false;
  };

  void start_segment(GstEvent* event);
  void survey_again();
  Latency upstream();
  [[noreturn]] void end_main_stream();
  GstFlowReturn flow_after_end() const;
  void note(Record& record, bool has_frame);
  void go_without(const char* name, OnMissing how, bool for_good, Plan& plan);
  bool is_missed(const Record& record, const char* indispensable) const;
  void account_for_absent(const char* indispensable, Plan& plan);

  GstElement* element_;
  Placer& placer_;
  Guarded<PadSourceSettings> settings_;
  Guarded<Seeks> seeks_;
  RequestPads pads_;
  std::atomic<bool> knows_upstream_ = false;
  Latency upstream_;
  MainTime time_;
  Demand demand_;
  std::map<std::string, Record, std::less<>> records_;
  bool may_have_been_sought_ = false;
  bool has_had_frame_ = false;
  bool has_ended_early_ = false;
  bool warned_of_missing_ = false;
};

}  // namespace cudaops
