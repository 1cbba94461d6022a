#include "base/side/stall_watch.h"

#include <gst/base/gstbasetransform.h>

#include "base/side/side_pad.h"

namespace cudaops {

GstPad* StallWatch::main_pad() const { return GST_BASE_TRANSFORM_SINK_PAD(element_); }

/// Takes one look in a series. What has happened once is soon believed again.
bool StallWatch::has_stayed_starved(bool seems_starved) {
  if (!seems_starved) starved_since_.reset();
  if (seems_starved && !starved_since_) starved_since_ = std::chrono::steady_clock::now();
  const bool is_again = input_of(pad_).has_noticed(SideStream::kStarved);
  return seems_starved && time_since(*starved_since_) >= (is_again ? kStuck / 5 : kStuck);
}

bool StallWatch::starves_main_stream(const MainState& main) {
  SideInput& input = input_of(pad_);
  // If the main stream is held up downstream, its frames are only late, and still need theirs.
  if (!has_stayed_starved(input.branch().is_shared() && !main.flushing && is_idle(main_pad()) &&
                          is_starved_by(main_pad(), pad_)))
    return false;
  if (input.is_news(SideStream::kStarved)) {
    post_warning(
        element_,
        text("Skipping frames on pad ", GST_PAD_NAME(pad_),
             ", which holds up the source that the main stream waits for. If the main branch "
             "drops frames, have it send GAP events; if it lags, lengthen this branch's queue."));
  }
  return true;
}

std::optional<Time> StallWatch::time_of_silent_main(std::chrono::nanoseconds silence) const {
  constexpr std::chrono::milliseconds kLeastSilence{200};
  if (silence < kLeastSilence || !is_idle(main_pad())) return std::nullopt;
  // A stream that is not even linked while the pipeline plays is a camera that has not answered.
  const Latency upstream = upstream_latency(main_pad());
  if (upstream.known ? !upstream.live : silence < kLongWait) return std::nullopt;
  std::optional<Time> reached = known_time(gst_element_get_current_running_time(element_));
  if (reached) *reached -= known_time(upstream.least).value_or(0);
  return reached;
}

bool StallWatch::is_starved() {
  if (waited() < kPollInterval) return false;
  SideInput& input = input_of(pad_);
  if (waited() >= 4 * kStuck) input.tell([](SideStream& stream) { stream.give_up_seek(); });
  if (!has_stayed_starved(input.branch().is_shared() && is_starved_by(pad_, main_pad()))) {
    if (waited() >= kLongWait) report_long_wait();
    return false;
  }
  // Whether a frame that is required goes without is for the element to say.
  if (input.is_news(SideStream::kStarved) && !input.is_required()) {
    post_warning(
        element_,
        text("Going on without pad ", GST_PAD_NAME(pad_),
             " while its source is held up by the main branch. Lengthen that branch's queue."));
  }
  return true;
}

void StallWatch::report_long_wait() const {
  SideInput& input = input_of(pad_);
  const char* name = GST_PAD_NAME(pad_);
  if (!gst_pad_is_linked(pad_)) {
    const std::string what = text("Pad ", name, " was not linked within 5 s");
    if (input.is_required()) throw Error(GST_CORE_ERROR_PAD, what + ", and it is required.");
    input.tell([](SideStream& stream) { stream.note_stall(); });
    if (input.is_news(SideStream::kStalled))
      post_warning(element_, what + "; going on without it.");
  } else if (input.is_news(SideStream::kStalled)) {
    const std::string if_sparse =
        input.role() == Role::kLayer
            ? text(" If that stream comes only now and then, set ", name, "::sync=false.")
            : "";
    post_warning(element_, text("The main stream has waited 5 s for a frame on pad ", name,
                                ", and goes on waiting.", if_sparse,
                                " If one element feeds several pads, put a queue before each."));
  }
}

}  // namespace cudaops
