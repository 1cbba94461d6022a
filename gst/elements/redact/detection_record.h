// All that is known of detections, from the metas of the main frames and from the detections pad:
// when a held frame may leave, whether a report vouches for it, and what to hide on it.
#pragma once

#include "base/side/pad_source.h"
#include "elements/redact/held_frame.h"
#include "elements/redact/settings.h"
#include "elements/redact/tracker.h"

namespace cudaops {

/// For the main stream's thread. Its functions throw Error or FlowStop.
class DetectionRecord {
 public:
  /// For one frame, in fractions of it.
  struct Findings {
    Selection vouching;
    std::vector<Area> areas;
    double widest = 0;  ///< The longest shorter side of a detection, in heights of the frame.
    bool is_too_many = false;
    Time time = 0;  ///< HeldFrame::time.
  };

  /// `settings` are read by each call.
  DetectionRecord(GstElement* element, PadSource& side_pads, const RedactSettings& settings)
      : side_pads_(side_pads), settings_(settings), reader_(element) {}

  /// A frame has been added to those that are held.
  void read_metas(const HeldFrame& frame);
  /// Of the oldest frame, if it can leave. That is always so when `draining`. `pad` may be null.
  std::optional<Findings> find(const std::deque<HeldFrame>& frames, bool draining, Time look_ahead,
                               GstPad* pad);
  void flush();

  /// The most time that the held frames span, but for a few frames more.
  static Time capacity(Time look_ahead, GstPad* pad);

 private:
  /// What is kept of a report besides its boxes.
  struct Note {
    Time time;
    int run;
    Area seen;  ///< What its frame covered.
  };

  std::optional<Selection> collect(const std::deque<HeldFrame>& frames, bool draining);
  void add_report(const Timeline::Entry& report, const std::deque<HeldFrame>& frames,
                  std::size_t window);
  void add_boxes(Tracker& tracker, Time time, const HeldFrame& frame, Point pixel);
  bool is_vouched_for(const HeldFrame& frame) const;
  Area seen_around(const HeldFrame& frame) const;
  Tracker::Footage footage_of(const HeldFrame& frame) const;
  Time hold() const { return static_cast<Time>(settings_.hold); }

  PadSource& side_pads_;
  const RedactSettings& settings_;
  DetectionReader reader_;
  Time look_ahead_ = 0;
  GstPad* pad_ = nullptr;
  SideSettings pad_settings_;

  Tracker of_metas_;
  Tracker of_pad_;
  std::deque<Note> notes_;
  std::deque<Time> overflows_;  ///< The times of reports with more boxes than the limit.
  std::optional<Time> last_out_;
  std::vector<Area> boxes_;
  Fitter fitter_;
};

}  // namespace cudaops
