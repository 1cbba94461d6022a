// Which frame a main frame takes, and how long it waits to know.
#include "base/filter.h"
#include "base/side/side_input.h"
#include "support/lock_eagerly.h"

namespace cudaops {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

nanoseconds until_running_time(GstElement* element, Time running) {
  const GstClockTime now = gst_element_get_current_running_time(element);
  return GST_CLOCK_TIME_IS_VALID(now) ? nanoseconds(running - static_cast<Time>(now)) : 0ns;
}

}  // namespace

void SideInput::announce(const Demand& demand) {
  Lock lock = lock_eagerly(mutex_);
  if (main_.flushing) return;
  stream_.flush_seqnum = GST_SEQNUM_INVALID;
  progress_ = {demand.start, demand.moment.running, demand.arrival};
  keep_to_schedule(demand);
  const std::size_t waiting = stream_.timeline.waiting();
  advance_to(demand);
  const bool wakes = has_run_low(waiting);
  // First, or the thread that is woken would only go to sleep on the lock.
  lock.unlock();
  if (wakes) changed_.notify_all();
}

bool SideInput::advance_to(const Demand& demand) {
  const bool has_twins = branch_.kinship != Kinship::kSeparate && !plays_by_schedule();
  return stream_.timeline.advance(demand.moment, has_twins ? demand.original : std::nullopt);
}

void SideInput::skip_to(const Moment& moment) {
  announce({.moment = moment, .start = moment.running, .position = moment.stream});
}

Pick SideInput::pick(GstElement* element, const Demand& demand, bool required) {
  Lock lock = lock_eagerly(mutex_);
  const SideSettings settings = settings_.get();
  Timeline& timeline = stream_.timeline;
  if (settings.hides(demand)) {
    // A pipeline that prerolls before a decodebin in it has, may never post its end.
    if (!timeline.has_had_frame()) wait_until_settled(element, demand, false, lock);
    return pick_hidden(settings, demand);
  }
  if (!wait_until_settled(element, demand, required, lock)) return {};
  const char* name = GST_PAD_NAME(pad_);
  if (required && timeline.ended() && !timeline.has_had_frame()) {
    throw Error(GST_STREAM_ERROR_FAILED, text("The stream on pad ", name,
                                              " ended without a frame, and the pad is required."));
  }

  const bool is_scheduled = plays_by_schedule();
  const bool loops = is_scheduled && settings.loop;
  const auto kept = is_scheduled ? stream_.playback.from_reel() : std::nullopt;
  Timeline::Showing showing = kept ? *kept : timeline.show(settings.repeat_after_eos || loops);
  if (branch_.given_up) showing = {};
  Pick pick{.frame = showing.frame,
            .is_spent = !kept && !loops && timeline.is_spent(),
            .run = run_of(showing, loops),
            .is_live = branch_.latency.live || !settings.sync};
  if (pick.frame) {
    const Time overdue =
        settings.sync && showing.overdue ? *showing.overdue : age_of(*pick.frame, demand);
    if (static_cast<guint64>(overdue) > settings.max_repeat) pick.frame.reset();
    if (!stream_.appeared) stream_.appeared = demand.stream_start();
    pick.fade = settings.fade(demand, *stream_.appeared);
  }
  CUDAOPS_LOG(element, "the frame at ", time_text(demand.start), " takes from ", name, ": ",
              pick.frame      ? "the frame at " + time_text(showing.start)
              : showing.frame ? "nothing, as its frame is past max-last-buffer-repeat"
                              : "nothing");

  // A live main stream will not wait, so a file must be read ahead of it.
  if (demand.upstream.live && !branch_.latency.live && progress_.horizon) {
    progress_.horizon = demand.next_moment_after;
    changed_.notify_all();
  }
  if (demand.timeless && settings.sync && timeline.has_had_several()) {
    warn_once(element, lock, Warning::kMainHasNoRate,
              text("The main stream has no timestamps and no frame rate, so pad ", name,
                   " cannot move on. Put a framerate in the main stream's caps."));
  }
  return pick;
}

Pick::Run SideInput::run_of(const Timeline::Showing& showing, bool loops) const {
  using enum Pick::Run;
  const Timeline& timeline = stream_.timeline;
  if (timeline.is_still() || branch_.given_up) return kNoClip;
  if (loops) return GST_CLOCK_TIME_IS_VALID(settings_.get().end_time) ? kUnderWay : kNoClip;
  const bool sends_no_more = timeline.ended() || stream_.is_dry;
  return sends_no_more && (showing.is_past_end || !timeline.has_had_frame()) ? kOver : kUnderWay;
}

/// Returns false if the pad is to count as having nothing.
bool SideInput::wait_until_settled(GstElement* element, const Demand& demand, bool required,
                                   Lock& lock) {
  Timeline& timeline = stream_.timeline;
  std::optional<SteadyTime> stuck_since;
  for (;;) {
    const bool sync = settings_.get().sync;
    if (sync && !timeline.ended()) survey(element, lock);
    if (main_.flushing) throw FlowStop{GST_FLOW_FLUSHING};
    if (stream_.failed) throw FlowStop{GST_FLOW_ERROR};
    if (!expected_) return false;

    keep_to_schedule(demand);
    const bool is_scheduled = plays_by_schedule();
    if (is_scheduled && seek_if_astray(element, lock)) continue;

    // A seek by way of another sink may have come meanwhile. This frame spends what it brought.
    stream_.flush_seqnum = GST_SEQNUM_INVALID;
    const std::size_t waiting = stream_.timeline.waiting();
    const bool settled = advance_to(demand) || (is_scheduled && stream_.playback.from_reel());
    if (!sync) timeline.skip_to_newest();
    if (has_run_low(waiting)) changed_.notify_all();
    if (settled) stream_.playback.settle();
    if (settled || !sync) return true;
    const nanoseconds wait = patience(element, demand, required, lock);
    if (wait <= 0ns) return true;
    is_awaited_ = true;
    const std::cv_status woken =
        changed_.wait_for(lock, std::min<nanoseconds>(wait, kPollInterval));
    is_awaited_ = false;
    if (woken == std::cv_status::timeout) {
      // A source need not say that it has become live.
      branch_.is_surveyed = false;
      if (is_starved(element, stuck_since, lock)) return false;
    }
  }
}

/// A source that feeds both may be held up by the main branch before it has sent what this one
/// needs.
bool SideInput::is_starved(GstElement* element, std::optional<SteadyTime>& stuck_since,
                           Lock& lock) {
  if (branch_.kinship == Kinship::kSeparate) return false;
  GstPad* main = GST_BASE_TRANSFORM_SINK_PAD(element);
  lock.unlock();
  const bool is_stuck = waits_for_shared_source(pad_, main) && shared_source_is_busy(pad_, main);
  lock.lock();
  if (!has_been_stuck(is_stuck, stuck_since)) return false;
  warn_once(
      element, lock, Warning::kStarved,
      text("Going on without pad ", GST_PAD_NAME(pad_),
           " while its source is held up by another branch. Lengthen the main branch's queue."));
  return true;
}

/// How much longer a main frame may wait for this stream.
nanoseconds SideInput::patience(GstElement* element, const Demand& demand, bool required,
                                Lock& lock) {
  const char* name = GST_PAD_NAME(pad_);
  const bool live = demand.upstream.live;
  const nanoseconds waited = std::chrono::steady_clock::now() - demand.arrival;
  if ((live || branch_.latency.live || branch_.is_pushed) && settings_.get().hides(demand))
    return 0ns;
  const bool may_never_end = !required && !stream_.is_dry && stream_.placer.is_stuck_in_time();
  if (live || branch_.latency.live) {
    if (may_never_end && demand.arrival - stream_.last_arrival > kLongWait)
      stop_waiting_for_end(element, demand, lock);
    // There is no clock before PLAYING, and a file would lose all its frames in the meantime.
    if (!main_.playing) return required && !live ? kPollInterval : 0ns;
    const nanoseconds until_due = until_running_time(element, demand.due());
    return live ? std::min(until_due, nanoseconds(demand.latency) - waited) : until_due;
  }
  if (branch_.kinship == Kinship::kSameThread || branch_.given_up || stream_.is_dry) return 0ns;
  if (waited < kLongWait) return kPollInterval;

  if (may_never_end) {
    stop_waiting_for_end(element, demand, lock);
    return 0ns;
  }
  if (gst_pad_is_linked(pad_)) {
    warn_once(element, lock, Warning::kStalled,
              text("The main stream has waited 5 s for a frame on pad ", name,
                   ", and goes on waiting. If that stream comes only now and then, set ", name,
                   "::sync=false; if one element feeds both pads, put a queue before each."));
    return kPollInterval;
  }
  const std::string what = text("Pad ", name, " was not linked within 5 s");
  if (required) throw Error(GST_CORE_ERROR_PAD, what + ", and it is required.");
  branch_.given_up = true;
  warn_once(element, lock, Warning::kStalled, what + "; going on without it.");
  return 0ns;
}

/// As with a GIF, whose demuxer may never end its stream.
void SideInput::stop_waiting_for_end(GstElement* element, const Demand& demand, Lock& lock) {
  stream_.is_dry = true;
  note_end_of_clip();
  keep_to_schedule(demand);
  warn_once(element, lock, Warning::kStalled,
            text("The stream on pad ", GST_PAD_NAME(pad_),
                 " has timestamps that do not advance, and has sent nothing for 5 s, not even its "
                 "end. Going on as if it had ended."));
}

/// Since the frame arrived, in the main stream's time, and never less for a seek.
Time SideInput::age_of(const LayerFrame& frame, const Demand& demand) {
  Age& age = stream_.age;
  const Time now = demand.moment.running;
  if (age.content != frame.content) {
    // It may have come while a live main stream was silent.
    const Time waited = nanoseconds(demand.arrival - stream_.last_arrival).count() - demand.length;
    age = {frame.content, demand.upstream.live ? std::max<Time>(waited, 0) : 0, now};
  }
  age.age = std::min<Time>(age.age + std::max<Time>(now - age.counted_to, 0), kLatestTime);
  age.counted_to = now;
  return age.age;
}

}  // namespace cudaops
