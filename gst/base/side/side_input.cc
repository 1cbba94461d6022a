// What any thread may tell a SideInput, and what it learns of the branch upstream.
#include "base/side/side_input.h"

#include <gst/base/gstbasetransform.h>

#include "support/stream_lock.h"

namespace cudaops {

void SideInput::fail() {
  const std::scoped_lock lock(mutex_);
  stream_.failed = true;
  changed_.notify_all();
}

/// The pad is open already, so what its thread writes is left alone here.
void SideInput::activate() {
  const std::scoped_lock lock(mutex_);
  flushing_ = false;
  branch_ = {};
  progress_ = {};
  settings_.update([](SideSettings& settings) { settings.missed = 0; });
  changed_.notify_all();
}

void SideInput::deactivate() {
  Lock lock(mutex_);
  flushing_ = true;
  lock.unlock();
  changed_.notify_all();

  const StreamLock streaming(pad_);
  lock.lock();
  flushing_ = true;  // The end of a flush may have been on its way in.
  error_boundary_.rearm();
  stream_ = {};
  tags_ = {};
  branch_ = {};
  progress_ = {};
  changed_.notify_all();
}

void SideInput::set_main_state(MainState state) {
  const std::scoped_lock lock(mutex_);
  if (state.flushing || main_.flushing) progress_ = {};
  progress_.at = std::chrono::steady_clock::now();
  main_ = state;
  changed_.notify_all();
}

void SideInput::set_expected(bool expected) {
  const std::scoped_lock lock(mutex_);
  expected_ = expected;
  changed_.notify_all();
}

void SideInput::note_link() {
  const std::scoped_lock lock(mutex_);
  ever_linked_ = true;
  forget_clip();
  branch_ = {};
  changed_.notify_all();
}

bool SideInput::was_ever_linked() {
  const std::scoped_lock lock(mutex_);
  return ever_linked_;
}

void SideInput::survey_again() {
  const std::scoped_lock lock(mutex_);
  branch_.is_surveyed = false;
}

/// Asks upstream about itself, with the lock released, until it answers.
void SideInput::survey(GstElement* element, Lock& lock) {
  if (branch_.is_surveyed) return;
  lock.unlock();
  const Latency latency = upstream_latency(pad_);
  const Kinship kinship = kinship_of(GST_BASE_TRANSFORM_SINK_PAD(element), pad_);
  const bool is_pushed = is_fed_by_application(pad_);
  lock.lock();
  branch_.is_surveyed = latency.known;
  branch_.is_pushed = is_pushed;
  if (latency == branch_.latency && kinship == branch_.kinship) return;
  branch_.latency = latency;
  branch_.kinship = kinship;
  changed_.notify_all();
  CUDAOPS_DEBUG(pad_, "upstream is ", latency.live ? "live" : "not live",
                kinship == Kinship::kSeparate ? "" : ", and feeds the main stream too",
                "; the queue holds ", wanted_length(), " frames");
  if (wanted_length() > branch_.promised_length) {
    lock.unlock();
    gst_pad_push_event(pad_, gst_event_new_reconfigure());
    lock.lock();
  }
  if (kinship == Kinship::kSameThread) {
    warn_once(element, lock, Warning::kOneThread,
              text("One thread feeds both sink and ", GST_PAD_NAME(pad_),
                   ", so neither can wait for the other and frames may not match. Put a queue on "
                   "each branch after the tee or demuxer."));
  }
}

bool SideInput::has_warned(Warning warning) const {
  return (branch_.warnings >> static_cast<unsigned>(warning) & 1) != 0;
}

void SideInput::warn_once(GstElement* element, Lock& lock, Warning warning,
                          const std::string& what) {
  if (has_warned(warning)) return;
  branch_.warnings |= 1U << static_cast<unsigned>(warning);
  lock.unlock();
  post_warning(element, what);
  lock.lock();
}

/// Takes one look in a series.
bool SideInput::has_been_stuck(bool is_stuck, std::optional<SteadyTime>& since) const {
  const SteadyTime now = std::chrono::steady_clock::now();
  since = is_stuck ? since.value_or(now) : std::optional<SteadyTime>();
  // What has happened once is soon believed again.
  return since && now - *since >= (has_warned(Warning::kStarved) ? kStuck / 5 : kStuck);
}

Time SideInput::pad_offset() const {
  const ObjectRef<GstPad> peer(gst_pad_get_peer(pad_));
  const auto offset_of = [](GstPad* pad) {
    return std::clamp<Time>(gst_pad_get_offset(pad), -Time{kLatestTime}, kLatestTime);
  };
  return offset_of(pad_) + (peer ? offset_of(peer.get()) : 0);
}

}  // namespace cudaops
