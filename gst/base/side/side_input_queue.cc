// How long a full pad holds up its source, and how it moves on when the main stream does not.
#include <gst/base/gstbasetransform.h>

#include "base/side/side_pad.h"

namespace cudaops {
namespace {

using namespace std::chrono_literals;

/// Without a frame for this long, a live main stream is silent.
constexpr auto kSilence = 200ms;

std::chrono::nanoseconds since(SteadyTime time) { return std::chrono::steady_clock::now() - time; }

}  // namespace

std::size_t SideInput::wanted_length() const {
  return branch_.latency.live || branch_.kinship == Kinship::kSameThread ? kLongQueueLength
                                                                         : kQueueLength;
}

std::size_t SideInput::length() const { return std::min(wanted_length(), branch_.promised_length); }

bool SideInput::is_full() const { return stream_.timeline.waiting() >= length(); }

/// Whether to wake a source that is held up. That takes the main stream's thread as long as drawing
/// a small layer does, so a file is woken for several frames at once.
bool SideInput::has_run_low(std::size_t waiting_before) const {
  const std::size_t low = wanted_length() == kQueueLength ? 1 : length() - 1;
  return waiting_before > low && stream_.timeline.waiting() <= low;
}

guint SideInput::promise_room(GstElement* element) {
  Lock lock(mutex_);
  branch_.promised_length = kLongQueueLength;
  branch_.is_surveyed = false;
  survey(element, lock);
  branch_.promised_length = wanted_length();
  // Besides the queue: the frame on show, and one that the GPU may still be reading.
  return branch_.promised_length + 2;
}

/// Returns what is to become of the frame: kKeepPace, unless the main stream has ended.
SideInput::AfterEnd SideInput::wait_for_room(GstElement* element, Lock& lock) {
  Timeline& timeline = stream_.timeline;
  for (;;) {
    if (flushing_ || !expected_ || !settings_.get().sync) return AfterEnd::kKeepPace;
    survey(element, lock);
    if (main_.ended) {
      const AfterEnd fate = after_end(element, lock);
      if (!main_.ended) continue;
      if (fate != AfterEnd::kKeepPace) return fate;
      timeline.skip_until(progress_.start + since(progress_.at).count());
    }
    if (is_full() && progress_.horizon) timeline.skip_until(*progress_.horizon);
    if (is_full() && branch_.kinship == Kinship::kSameThread) timeline.drop_oldest();
    if (flushing_ || !expected_ || !is_full()) return AfterEnd::kKeepPace;

    if (changed_.wait_for(lock, kPollInterval) == std::cv_status::no_timeout) continue;
    // A seek waits for this thread, and a closed valve would keep its flush from here.
    const bool blocks_seek = stream_.seek_sent && since(*stream_.seek_sent) >= kStuck;
    if (is_full() && (blocks_seek || (main_.playing && timeline.next_has_no_time())))
      timeline.drop_oldest();
    follow_clock_if_silent(element, lock);
    const bool starves_other = starves_another_pad(lock);
    if (starves_other && !flushing_ && timeline.waiting() < kLongQueueLength)
      return AfterEnd::kKeepPace;
    yield_if_starving(element, starves_other, lock);
  }
}

SideInput::AfterEnd SideInput::after_end(GstElement* element, Lock& lock) {
  if (branch_.latency.live) return AfterEnd::kDiscard;
  lock.unlock();
  const bool is_shared = is_read_elsewhere(pad_);
  // Only a seek starts a source again once it has been told to stop.
  const bool may_be_missed = !can_seek(pad_) && can_seek(GST_BASE_TRANSFORM_SINK_PAD(element));
  lock.lock();
  // A tee that is told to stop on one branch stops them all.
  if (is_shared) return AfterEnd::kDiscard;
  return may_be_missed ? AfterEnd::kKeepPace : AfterEnd::kStop;
}

bool is_read_elsewhere(GstPad* sink_pad) {
  return std::ranges::any_of(other_readers(sink_pad), [](const auto& reader) {
    if (is_side_pad(reader.get())) return !input_of(reader.get()).takes_no_more();
    return gst_pad_get_last_flow_return(reader.get()) != GST_FLOW_EOS;
  });
}

bool SideInput::takes_no_more() {
  const std::scoped_lock lock(mutex_);
  return main_.ended;
}

bool SideInput::is_awaited() {
  const std::scoped_lock lock(mutex_);
  return is_awaited_;
}

/// Whether the source is held up here while a main stream waits for its frame on another side pad.
bool SideInput::starves_another_pad(Lock& lock) {
  lock.unlock();
  const bool starves = std::ranges::any_of(other_readers(pad_), [&](const auto& reader) {
    return is_side_pad(reader.get()) && input_of(reader.get()).is_awaited() &&
           waits_for_shared_source(reader.get(), pad_);
  });
  lock.lock();
  return starves;
}

void SideInput::follow_clock_if_silent(GstElement* element, Lock& lock) {
  const auto is_silent = [&](std::chrono::nanoseconds least) {
    return main_.playing && !main_.ended && !main_.flushing && since(progress_.at) >= least;
  };
  if (!is_silent(kSilence)) return;
  GstPad* main = GST_BASE_TRANSFORM_SINK_PAD(element);
  lock.unlock();
  // If it is held up downstream, its frames are only late, and still need theirs.
  const bool idle = is_idle(main);
  const Latency upstream = upstream_latency(main);
  const std::optional<Time> now = known_time(gst_element_get_current_running_time(element));
  lock.lock();
  // A stream that is not even linked while the pipeline plays is a camera that has not answered.
  if (!idle || !now || !is_silent(upstream.known ? kSilence : kLongWait)) return;
  if (upstream.known && !upstream.live) return;
  const Time reached = *now - known_time(upstream.least).value_or(0);
  CUDAOPS_LOG(pad_, "the main stream is silent; moving on by the clock to ", time_text(reached));
  stream_.timeline.skip_until(reached);
}

/// A source that feeds both may be held up here before it has sent the main stream's next frame.
void SideInput::yield_if_starving(GstElement* element, bool starves_other, Lock& lock) {
  if (main_.flushing) return;
  const bool shares_source = branch_.kinship != Kinship::kSeparate;
  lock.unlock();
  const bool waits =
      starves_other ||
      (shares_source && waits_for_shared_source(GST_BASE_TRANSFORM_SINK_PAD(element), pad_));
  lock.lock();
  if (!has_been_stuck(waits, progress_.idle_since) || !is_full()) return;
  stream_.timeline.drop_oldest();
  warn_once(
      element, lock, Warning::kStarved,
      text("Skipping frames on pad ", GST_PAD_NAME(pad_),
           ", which holds up the source that the main stream waits for. If the main branch "
           "drops frames, have it send GAP events; if it lags, lengthen this branch's queue."));
}

}  // namespace cudaops
