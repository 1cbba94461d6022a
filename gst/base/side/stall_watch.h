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

  explicit StallWatch(SideInput& input) : input_(input) {}

  std::chrono::nanoseconds waited() const { return time_since(began_); }

  // For the pad's own thread, while its queue is full.
  /// Whether it holds up the source that the main stream waits for.
  bool starves_main_stream(const MainState& main) {
    // If the main stream is held up downstream, its frames are only late, and still need theirs.
    if (!has_stayed_starved(input_.branch().is_shared() && !main.flushing && is_idle(main_) &&
                            is_starved_by(main_, pad_)))
      return false;
    input_.warn_once(
        SideStream::kStarved, "Skipping frames on pad ", GST_PAD_NAME(pad_),
        ", which holds up the source that the main stream waits for. If the main branch drops "
        "frames, have it send GAP events; if it lags, lengthen this branch's queue.");
    return true;
  }

  /// The running time that a live main stream has reached, if it has been silent for a while.
  std::optional<Time> time_of_silent_main(std::chrono::nanoseconds silence) const {
    constexpr std::chrono::milliseconds kLeastSilence{200};
    if (silence < kLeastSilence || !is_idle(main_)) return std::nullopt;
    // A stream that is not even linked while the pipeline plays is a camera that has not answered.
    const Latency upstream = upstream_latency(main_);
    if (upstream.known ? !upstream.live : silence < kLongWait) return std::nullopt;
    std::optional<Time> reached =
        known_time(gst_element_get_current_running_time(input_.element()));
    if (reached) *reached -= known_time(upstream.least).value_or(0);
    return reached;
  }

  /// For the main stream's thread, while the queue is empty and nothing is live. Returns whether
  /// the frame must go on without the pad. Throws if a required pad is not linked in time.
  bool is_starved() {
    if (waited() < kPollInterval) return false;
    if (waited() >= 4 * kStuck) input_.tell([](SideStream& stream) { stream.give_up_seek(); });
    if (!has_stayed_starved(input_.branch().is_shared() && is_starved_by(pad_, main_))) {
      if (waited() >= kLongWait) report_long_wait();
      return false;
    }
    // Whether a frame that is required goes without is for the element to say.
    if (input_.is_news(SideStream::kStarved) && !input_.is_required()) {
      post_warning(
          input_.element(), "Going on without pad ", GST_PAD_NAME(pad_),
          " while its source is held up by the main branch. Lengthen that branch's queue.");
    }
    return true;
  }

 private:
  /// Takes one look in a series. What has happened once is soon believed again.
  bool has_stayed_starved(bool seems_starved) {
    if (!seems_starved) starved_since_.reset();
    if (seems_starved && !starved_since_) starved_since_ = std::chrono::steady_clock::now();
    const bool is_again = input_.has_noticed(SideStream::kStarved);
    return seems_starved && time_since(*starved_since_) >= (is_again ? kStuck / 5 : kStuck);
  }

  void report_long_wait() const {
    const char* name = GST_PAD_NAME(pad_);
    if (!gst_pad_is_linked(pad_)) {
      const std::string what = text("Pad ", name, " was not linked within 5 s");
      if (input_.is_required()) throw Error(GST_CORE_ERROR_PAD, what + ", and it is required.");
      input_.tell([](SideStream& stream) { stream.note_stall(); });
      return input_.warn_once(SideStream::kStalled, what, "; going on without it.");
    }
    const std::string if_sparse =
        text(" If that stream comes only now and then, set ", name, "::sync=false.");
    input_.warn_once(SideStream::kStalled, "The main stream has waited 5 s for a frame on pad ",
                     name, ", and goes on waiting.", input_.role() == Role::kLayer ? if_sparse : "",
                     " If one element feeds several pads, put a queue before each.");
  }

  SideInput& input_;
  GstPad* pad_ = input_.pad();
  GstPad* main_ = input_.main_pad();
  SteadyTime began_ = std::chrono::steady_clock::now();
  std::optional<SteadyTime> starved_since_;
};

}  // namespace cudaops
