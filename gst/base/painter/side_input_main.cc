// The main stream's half of SideInput: how long to wait, and how to follow a seek.
#include <gst/base/gstbasetransform.h>

#include <utility>

#include "base/filter.h"
#include "base/painter/side_input.h"
#include "support/error.h"

namespace cudaops {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

/// For a link, and before a warning that the main stream is stalled.
constexpr auto kLongWait = 5s;
/// Clocks, links and liveness announce no change, so a wait looks at them this often.
constexpr auto kPollInterval = 20ms;

nanoseconds until_running_time(GstElement* element, Time running) {
  const GstClockTime now = gst_element_get_current_running_time(element);
  return GST_CLOCK_TIME_IS_VALID(now) ? nanoseconds(running - static_cast<Time>(now)) : 0ns;
}

Kinship kinship_with_main(GstElement* element, GstPad* pad) {
  return kinship_of(GST_BASE_TRANSFORM_SINK_PAD(element), pad);
}

}  // namespace

void SideInput::set_wanted(std::optional<Moment> moment) {
  const std::scoped_lock lock(mutex_);
  wanted_ = moment;
  changed_.notify_all();
}

std::shared_ptr<const SideFrame> SideInput::pick(GstElement* element, const Demand& demand) {
  Lock lock(mutex_);
  Timeline& timeline = stream_.timeline;
  SideSettings settings{};
  for (;;) {
    settings = settings_.get();
    if (settings.sync && !timeline.ended()) survey(element, lock);
    if (main_.flushing) throw FlowStop{GST_FLOW_FLUSHING};
    if (stream_.failed) throw FlowStop{GST_FLOW_ERROR};
    if (!expected_) return nullptr;

    const bool settled = timeline.advance(demand.moment);
    if (!settings.sync) timeline.skip_to_newest();
    changed_.notify_all();
    if (settled || !settings.sync) break;
    const nanoseconds wait = patience(element, demand, settings.required, lock);
    if (wait <= 0ns) break;
    changed_.wait_for(lock, std::min<nanoseconds>(wait, kPollInterval));
  }
  if (settings.required && timeline.ended() && !timeline.has_had_frame()) {
    throw Error(GST_STREAM_ERROR_FAILED, text("The stream on pad ", GST_PAD_NAME(pad_),
                                              " ended without a frame, and the pad is required."));
  }
  return branch_.given_up ? nullptr : timeline.show(settings.repeat_after_eos);
}

/// How much longer a main frame may wait for this stream.
nanoseconds SideInput::patience(GstElement* element, const Demand& demand, bool required,
                                Lock& lock) {
  const char* name = GST_PAD_NAME(pad_);
  const nanoseconds waited = std::chrono::steady_clock::now() - demand.arrival;
  if (demand.live || branch_.latency.live) {
    // There is no clock before PLAYING, and a file would lose all its frames in the meantime.
    if (!main_.playing) return required && !demand.live ? kPollInterval : 0ns;
    const nanoseconds until_due = until_running_time(element, demand.due);
    return demand.live ? std::min(until_due, nanoseconds(demand.latency) - waited) : until_due;
  }
  if (branch_.kinship == Kinship::kSameThread || branch_.given_up) return 0ns;
  if (waited < kLongWait) return kPollInterval;

  if (gst_pad_is_linked(pad_)) {
    warn_once(element, lock,
              text("The main stream has waited 5 s for a frame on pad ", name,
                   ", and goes on waiting. If that stream comes only now and then, set ", name,
                   "::sync=false; if one element feeds both pads, put a queue before each."));
    return kPollInterval;
  }
  const std::string what = text("Pad ", name, " was not linked within 5 s");
  if (required) throw Error(GST_CORE_ERROR_PAD, what + ", and it is required.");
  branch_.given_up = true;
  warn_once(element, lock, what + "; going on without it.");
  return 0ns;
}

/// Asks upstream about itself, with the lock released, until it answers.
void SideInput::survey(GstElement* element, Lock& lock) {
  if (branch_.latency.known) return;
  lock.unlock();
  const Latency latency = upstream_latency(pad_);
  const Kinship kinship = kinship_with_main(element, pad_);
  lock.lock();
  branch_.latency = latency;
  branch_.kinship = kinship;
  changed_.notify_all();
  if (kinship == Kinship::kSameThread) {
    warn_once(element, lock,
              text("One thread feeds both sink and ", GST_PAD_NAME(pad_),
                   ", so neither can wait for the other and frames may not match. Put a queue on "
                   "each branch after the tee or demuxer."));
  }
}

void SideInput::warn_once(GstElement* element, Lock& lock, const std::string& what) {
  if (std::exchange(branch_.warned, true)) return;
  lock.unlock();
  post_warning(element, what);
  lock.lock();
}

void SideInput::follow_seek(GstElement* element, const GstSegment& main_segment, guint32 seqnum) {
  const bool sought_with_main = kinship_with_main(element, pad_) != Kinship::kSeparate;
  const auto base = static_cast<Time>(main_segment.base);
  Lock lock(mutex_);
  Timeline& timeline = stream_.timeline;
  if (timeline.is_still()) return timeline.pin_still();
  if (sought_with_main || stream_.flush_seqnum == seqnum || !settings_.get().sync) return;

  // A pad offset delays the stream against the main one; it must do so after the seek too.
  const ObjectRef<GstPad> peer(gst_pad_get_peer(pad_));
  const Time offset = gst_pad_get_offset(pad_) + (peer ? gst_pad_get_offset(peer.get()) : 0);
  GstSegment target = main_segment;
  const Time skipped =
      target.rate > 0 ? std::clamp<Time>(offset, 0, static_cast<Time>(target.time)) : 0;
  target.time -= skipped;
  stream_.shift_after_flush = base - skipped;
  lock.unlock();
  const bool followed = send_seek(target, seqnum);
  lock.lock();
  // Each sink sends the same seek, and a source that obeys twice must be followed twice.
  stream_.flush_seqnum = GST_SEQNUM_INVALID;
  if (followed) return;
  stream_.shift_after_flush = 0;
  stream_.shift += timeline.carry_on_at(base);
}

/// Always accurate, to where the main stream has landed, and always flushing, which stops at this
/// pad. That serves key-unit seeks and loops as well.
bool SideInput::send_seek(const GstSegment& main_segment, guint32 seqnum) {
  auto start = static_cast<gint64>(main_segment.time);
  gint64 stop = -1;
  const double rate = main_segment.rate * main_segment.applied_rate;
  if (rate < 0 && GST_CLOCK_TIME_IS_VALID(main_segment.stop)) {
    stop = start + static_cast<gint64>(main_segment.stop - main_segment.start);
  }
  // Past a clip's end there would be no last frame to hold.
  gint64 duration = -1;
  if (rate > 0 && gst_pad_peer_query_duration(pad_, GST_FORMAT_TIME, &duration) && duration > 0) {
    start = std::min(start, duration - 1);
  }
  GstEvent* seek =
      gst_event_new_seek(rate, GST_FORMAT_TIME,
                         static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE),
                         GST_SEEK_TYPE_SET, start, GST_SEEK_TYPE_SET, stop);
  gst_event_set_seqnum(seek, seqnum);
  return gst_pad_push_event(pad_, seek);
}

}  // namespace cudaops
