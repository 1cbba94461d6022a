// Whether a wait at a side pad would last for ever, and what to tell the application if so.
#pragma once

#include "base/side/side_input.h"

namespace cudaops {

/// One wait of one thread, which asks it each time that it wakes, with no lock held.
class StallWatch {
 public:
  /// Clocks, links and starvation announce no change, so a wait looks at them this often.
  static constexpr std::chrono::milliseconds kPollInterval{20};
  /// Threads that have waited for each other this long are stuck.
  static constexpr std::chrono::milliseconds kStuck{500};
  /// For a link, and before a warning that the main stream is stalled.
  static constexpr std::chrono::seconds kLongWait{5};

  StallWatch(GstElement* element, GstPad* pad) : element_(element), pad_(pad) {}

  std::chrono::nanoseconds waited() const { return time_since(began_); }

  // For the pad's own thread, while its queue is full.
  /// Whether it holds up the source that the main stream waits for.
  bool starves_main_stream(const MainState& main);
  /// The running time that a live main stream has reached, if it has been silent for a while.
  std::optional<Time> time_of_silent_main(std::chrono::nanoseconds silence) const;

  /// For the main stream's thread, while the queue is empty and nothing is live. Returns whether
  /// the frame must go on without the pad. Throws if a required pad is not linked in time.
  bool is_starved();

 private:
  GstPad* main_pad() const;
  bool has_stayed_starved(bool seems_starved);
  void report_long_wait() const;

  GstElement* element_;
  GstPad* pad_;
  SteadyTime began_ = std::chrono::steady_clock::now();
  std::optional<SteadyTime> starved_since_;
};

}  // namespace cudaops
