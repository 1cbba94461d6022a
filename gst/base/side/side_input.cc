#include "base/side/side_input.h"

#include <utility>

#include "base/filter.h"
#include "base/side/side_seek.h"
#include "base/side/stall_watch.h"

namespace cudaops {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

/// Frames that may wait for the main stream. A live source should rarely be held up.
constexpr std::size_t kQueueLength = 4;
constexpr std::size_t kLongQueueLength = 16;
constexpr std::size_t kMostReports = 1024;

}  // namespace

SideInput::Lock SideInput::lock_stream() {
  SideSettings settings = settings_.get();
  settings.required = settings.required || is_indispensable_;
  Lock lock(mutex_);
  stream_.configure(settings);
  return lock;
}

/// The pad is open already, so what its thread writes is left alone here.
void SideInput::activate() {
  settings_.update([](SideSettings& settings) { settings.missed = 0; });
  tell([&](SideStream&) { flushing_ = false; });
}

void SideInput::deactivate(const std::function<void()>& reset) {
  start_flush();
  GST_PAD_STREAM_LOCK(pad_);
  reset();
  error_boundary_.rearm();
  knows_upstream_ = false;
  noticed_ = 0;
  SideStream dropped(role_);
  tell([&](SideStream& stream) {
    std::swap(stream, dropped);
    flushing_ = true;  // The end of a flush may have been on its way in.
    failed_ = false;
    was_in_time_ = true;
    promised_length_ = SIZE_MAX;
    fault_.reset();
  });
  GST_PAD_STREAM_UNLOCK(pad_);
}

void SideInput::set_main_state(MainState state) {
  tell([&](SideStream& stream) {
    if (state.flushing) stream.flush_main();
    main_arrival_ = std::chrono::steady_clock::now();
    main_ = state;
  });
}

void SideInput::set_being_sought(bool is) {
  tell([&](SideStream& stream) {
    restarts_before_seek_ = stream.restarts();
    sought_since_ = is ? std::optional(std::chrono::steady_clock::now()) : std::nullopt;
  });
}

void SideInput::stop_flush(guint32 seqnum) {
  tell([&](SideStream& stream) {
    flushing_ = false;
    stream.flush(seqnum);
  });
}

void SideInput::note_link() {
  ever_linked_ = true;
  knows_upstream_ = false;
  noticed_ = 0;
  tell([](SideStream& stream) { stream.forget_clip(); });
}

/// Asks upstream about itself, until it answers.
void SideInput::inspect_upstream() {
  if (knows_upstream_) return;
  const Branch found = branch_of(main_pad(), pad_);
  Lock lock(mutex_);
  knows_upstream_ = found.latency.known;
  const Branch before = stream_.source();
  if (before == found) return;
  stream_.set_source(found);
  const std::size_t length = wanted_length();
  const bool needs_more = length > promised_length_ && role_ != Role::kReports;
  lock.unlock();
  changed_.notify_all();

  CUDAOPS_DEBUG(pad_, "upstream is ", found.is_live() ? "live" : "not live",
                found.is_shared() ? ", and feeds the main stream too" : "", "; the queue holds ",
                length, " frames");
  if (needs_more) gst_pad_push_event(pad_, gst_event_new_reconfigure());
  if (found.is_live() != before.is_live() && is_required()) announce_latency(element_);
  if (found.shared == SharedUpstream::kThread && role_ != Role::kReports && settings_.get().sync) {
    warn_once(SideStream::kOneThread, "One thread feeds both sink and ", GST_PAD_NAME(pad_),
              ", so neither can wait for the other and frames may not match. Put a queue on each "
              "branch after the tee or demuxer.");
  }
}

void SideInput::report(unsigned notices) {
  if ((notices & ~noticed_) == 0) return;
  const char* name = GST_PAD_NAME(pad_);
  const bool is_too_long = (notices & SideStream::kLoopIsTooLong) != 0;
  if ((notices & SideStream::kCannotLoop) != 0 ||
      (is_too_long && (branch().is_shared() || !can_seek(pad_)))) {
    throw Error(
        GST_RESOURCE_ERROR_NO_SPACE_LEFT, "The clip on pad ", name,
        " cannot loop: its source cannot seek, and the limit for the frames that are kept is ",
        LoopBuffer::kMostBytes >> 20, " MiB. Read it from a file, or make it smaller.");
  }
  if (is_too_long)
    CUDAOPS_DEBUG(pad_, "the loop is too long to keep, and is decoded for each pass");
  const auto warn = [&](SideStream::Notice notice, const auto&... parts) {
    if ((notices & notice) != 0) warn_once(notice, parts...);
  };
  warn(SideStream::kNoRate, "The frames on pad ", name,
       " have no timestamps that advance and no frame rate, so each shows as soon as it comes. Put "
       "a framerate in their caps.");
  warn(SideStream::kMainHasNoRate, "The main stream has no timestamps and no frame rate, so pad ",
       name, " cannot move on. Put a framerate in the main stream's caps.");
  warn(SideStream::kCannotGoBack, "The clip on pad ", name,
       " should go back, and its source cannot seek. It is out of step until the main stream "
       "catches up.");
  warn(SideStream::kCannotFadeOut, "The layer on pad ", name,
       " has no end that is known ahead, and so does not fade out. Set ", name, "::end-time.");
}

/// A paused pipeline is looked at ever more seldom, and with no `longest`, never.
void SideInput::sleep(Lock& lock, const StallWatch& watch, std::optional<nanoseconds> longest) {
  if (!longest && !main_.playing) return changed_.wait(lock);
  const nanoseconds interval = StallWatch::kPollInterval + (main_.playing ? 0ns : watch.waited());
  changed_.wait_for(lock, std::min(interval, longest.value_or(interval)));
}

// The pad's own thread.

std::size_t SideInput::wanted_length() const {
  if (role_ == Role::kReports) return kMostReports;
  const Branch& branch = stream_.source();
  const bool is_long =
      branch.is_live() || branch.shared == SharedUpstream::kThread || branch.shares_thread;
  return is_long ? kLongQueueLength : kQueueLength;
}

guint SideInput::promise_room() {
  tell([&](SideStream&) { promised_length_ = SIZE_MAX; });
  forget_upstream();
  inspect_upstream();
  const std::scoped_lock lock(mutex_);
  promised_length_ = wanted_length();
  // Besides the queue: the frame on show, and one that the GPU may still be reading.
  return promised_length_ + 2;
}

bool SideInput::wants_copy() {
  inspect_upstream();
  if (!settings_.get().loop) return false;
  const Lock lock = lock_stream();
  return stream_.wants_copy();
}

void SideInput::note_fault(const Error& fault) {
  const Latency main = upstream_latency(main_pad());
  if (is_required() || role_ != Role::kLayer || (main.known && !main.live)) throw fault;
  tell([&](SideStream&) { fault_ = fault; });
}

GstFlowReturn SideInput::add(SideBuffer input) {
  for (StallWatch watch(*this);; relieve_full_queue(watch)) {
    inspect_upstream();
    const bool sync = settings_.get().sync;
    const bool has_ended = sync && main_state().ended;
    const AfterEnd fate = has_ended ? after_end() : AfterEnd::kKeepPace;
    Lock lock = lock_stream();
    if (flushing_ || !expected_) return GST_FLOW_FLUSHING;
    if (has_ended != (sync && main_.ended)) continue;
    // A seek may come here before it reaches the main stream, whose first frames are then lost.
    if (main_.ended) stream_.note_main_end();
    if (fate == AfterEnd::kStop) {
      stream_.refuse_frame();
      return GST_FLOW_EOS;
    }
    if (has_ended) stream_.timeline().skip_until(main_start_ + time_since(main_arrival_).count());
    const std::size_t length = std::min(wanted_length(), promised_length_);
    const bool cannot_wait =
        fate == AfterEnd::kDiscard || stream_.source().shared == SharedUpstream::kThread;
    while (cannot_wait && !stream_.make_room(has_ended ? 1 : length))
      stream_.timeline().drop_oldest();
    if (!stream_.make_room(length)) {
      const bool may_be_stuck = stream_.source().is_shared() || sought_since_;
      sleep(lock, watch, may_be_stuck ? std::optional(nanoseconds::max()) : std::nullopt);
      continue;
    }
    const RunningSpan span = input.span;
    const bool is_frame = input.frame != nullptr;
    stream_.add(std::move(input));
    last_arrival_ = std::chrono::steady_clock::now();
    // Warnings are left to the main stream's thread, so that none comes after its end.
    const unsigned notices = stream_.take_notices(SideStream::kLoopIsTooLong);
    lock.unlock();
    changed_.notify_all();
    CUDAOPS_LOG(pad_, is_frame ? "a frame" : "a gap", " for running time ", time_text(span.start),
                " to ", time_text(span.end));
    report(notices);
    return GST_FLOW_OK;
  }
}

SideInput::AfterEnd SideInput::after_end() {
  // A tee that is told to stop on one branch stops them all.
  if (branch().is_live() || is_read_elsewhere(pad_)) return AfterEnd::kDiscard;
  // Only a seek starts a source again once it has been told to stop.
  if (!can_seek(pad_) && can_seek(main_pad())) return AfterEnd::kKeepPace;
  CUDAOPS_DEBUG(pad_, "stopping upstream: the main stream has ended");
  return AfterEnd::kStop;
}

/// Moves on without the main stream, if that will not come.
void SideInput::relieve_full_queue(StallWatch& watch) {
  if (watch.waited() < StallWatch::kPollInterval) return;
  Lock lock(mutex_);
  const MainState main = main_;
  const bool is_running = main.playing && !main.ended && !main.flushing;
  const nanoseconds silence = is_running ? time_since(main_arrival_) : 0ns;
  // A seek waits for this thread, and a closed valve would keep its flush from here. But once it
  // has landed, the queue holds the frames that it was sent for.
  const bool has_landed = stream_.restarts() != restarts_before_seek_;
  const bool blocks_seek =
      sought_since_ &&
      time_since(*sought_since_) >= (has_landed ? StallWatch::kLongWait : StallWatch::kStuck);
  lock.unlock();

  const std::optional<Time> reached = watch.time_of_silent_main(silence);
  // It warns first, as the main stream may end once it is let go on.
  const bool starves_main = watch.starves_main_stream(main);
  tell([&](SideStream& stream) {
    if (reached) stream.timeline().skip_until(*reached);
    const bool must_drop =
        blocks_seek || starves_main || (main.playing && stream.timeline().next_has_no_time());
    if (must_drop && !stream.make_room(std::min(wanted_length(), promised_length_)))
      stream.timeline().drop_oldest();
  });
}

void SideInput::drain() {
  const auto copy = [](std::shared_ptr<const SourceFrame>& frame) {
    if (BufferRef own = frame && !frame->recurs ? copy_of(frame->buffer.get()) : nullptr)
      frame = std::make_shared<const SourceFrame>(std::move(own), frame->stream, frame->content,
                                                  frame->orientation);
  };
  tell([&](SideStream& stream) { stream.timeline().for_each_frame(copy); });
}

// The main stream's thread.

void SideInput::start_main_segment(const MainSegment& segment) {
  forget_upstream();
  if (segment.seek) inspect_upstream();
  tell([&](SideStream& stream) { stream.start_main_segment(segment); });
  if (segment.seek) send_due_seek();
}

void SideInput::begin(const FrameRequest& request, SteadyTime arrival) {
  Lock lock = lock_stream();
  if (main_.flushing) return;
  main_start_ = request.start;
  main_arrival_ = arrival;
  const std::size_t before = stream_.timeline().waiting();
  const Time waited = nanoseconds(arrival - last_arrival_).count() - request.length;
  stream_.begin(request, request.is_live ? std::max<Time>(waited, 0) : 0);
  // Waking a source takes this thread as long as drawing a small layer does, so while playing, a
  // file is woken for several frames at once.
  const std::size_t after = stream_.timeline().waiting();
  const bool is_batched = main_.playing && wanted_length() == kQueueLength;
  const bool wakes = is_batched ? before > 1 && after <= 1 : after < before;
  // First, or the thread that is woken would only go to sleep on the lock.
  lock.unlock();
  if (wakes) changed_.notify_all();
}

Selection SideInput::select(const Timeout& timeout, bool needs_kind) {
  return await(timeout,
               [this, needs_kind](bool deadline) { return stream_.select(deadline, needs_kind); });
}

Selection SideInput::collect(const Timeout& timeout, Time time, int epoch,
                             std::vector<Timeline::Entry>& into) {
  return await(timeout,
               [&](bool deadline) { return stream_.collect(time, epoch, deadline, into); });
}

Selection SideInput::await(const Timeout& timeout, const Decide& decide) {
  std::optional<StallWatch> watch;
  std::optional<nanoseconds> left;  // None: there is no limit.
  bool is_starved = false;
  bool has_let_pipeline_seek = false;
  for (;;) {
    Lock lock = lock_stream();
    if (main_.flushing) throw FlowStop{GST_FLOW_FLUSHING};
    if (failed_) throw FlowStop{GST_FLOW_ERROR};
    if (!expected_) return {.cause = Selection::Cause::kReleased};
    // What a seek brings, such as a loop's end, may call for another.
    for (int attempt = 0; attempt < 3 && stream_.wants_upstream(); ++attempt) {
      lock.unlock();
      const bool is_sent = send_due_seek();
      lock = lock_stream();
      if (main_.flushing) throw FlowStop{GST_FLOW_FLUSHING};
      if (is_sent) continue;
      left = 0ns;
      break;
    }
    const std::size_t before = stream_.timeline().waiting();
    Selection selection = decide(is_starved || (left && left <= 0ns));
    const bool waits = selection.kind == Selection::Kind::kWait;
    const bool was_moved = stream_.follower().was_moved_alone();
    if (stream_.timeline().waiting() < before || (!waits && stream_.reads_on()))
      changed_.notify_all();
    if (waits && watch) {
      if (timeout.comes_back_at && (!left || left >= -time_since(*timeout.comes_back_at)))
        return selection;
      sleep(lock, *watch, left.value_or(nanoseconds::max()));
    }
    const unsigned notices = stream_.take_notices();
    if (!waits) was_in_time_ = selection.kind != Selection::Kind::kNothing;
    lock.unlock();
    report(notices);

    if (selection.kind == Selection::Kind::kNothing && was_moved &&
        !std::exchange(has_let_pipeline_seek, true)) {
      // The seek that has moved it may be about to flush this frame.
      PipelineLock(pad_).await([&] { return main_state().flushing; });
      continue;
    }
    if (!waits) {
      if (is_starved) selection.cause = Selection::Cause::kStarved;
      return selection;
    }
    if (!watch) watch.emplace(*this);
    // A source need not say that it has become live.
    if (watch->waited() >= StallWatch::kPollInterval) forget_upstream();
    inspect_upstream();
    left = time_left(timeout);
    is_starved = !left && watch->is_starved();
  }
}

/// None if the main frame waits for as long as it takes.
std::optional<nanoseconds> SideInput::time_left(const Timeout& timeout) {
  const bool required = is_required();
  const bool sync = settings_.get().sync;
  Lock lock(mutex_);
  const Branch branch = stream_.source();
  const bool playing = main_.playing;
  const bool was_in_time = was_in_time_;
  const bool has_stopped =
      stream_.may_never_end() && time_since(last_arrival_) > StallWatch::kLongWait;
  if (has_stopped) stream_.note_stall();
  lock.unlock();
  if (has_stopped) {
    warn_once(SideStream::kStalled, "The stream on pad ", GST_PAD_NAME(pad_),
              " has timestamps that do not advance, and has sent nothing for 5 s, not even its "
              "end. Going on as if it had ended.");
  }

  const bool live = timeout.upstream.live;
  if (!sync && (live || branch.is_live())) return 0ns;
  if (branch.shared == SharedUpstream::kThread && !timeout.comes_back_at) return 0ns;
  if (!live && !branch.is_live()) return std::nullopt;
  const Time automatic = required && branch.is_live() ? Timeout::kAutomaticLatency : 0;
  const nanoseconds allowed(timeout.latency.value_or(automatic) + timeout.look_ahead);
  const nanoseconds since_arrival = allowed - time_since(timeout.arrival);
  // A pipeline that lags behind its clock is no reason to withhold a frame. A pad that has failed
  // the last one must not make it lag more.
  if (live && required && (was_in_time || role_ == Role::kReports)) return since_arrival;
  // There is no clock before PLAYING, and a file would lose all its frames in the meantime.
  if (!playing) return required && !live ? nanoseconds(1h) : 0ns;
  const std::optional<Time> now = known_time(gst_element_get_current_running_time(element_));
  const Time upstream = known_time(timeout.upstream.least).value_or(0);
  const nanoseconds until_due = now ? allowed + nanoseconds(timeout.start + upstream - *now) : 0ns;
  return live ? std::min(until_due, since_arrival) : until_due;
}

/// Returns false if one is due, and cannot be sent yet.
bool SideInput::send_due_seek() {
  const std::optional<Time> duration = duration_of(pad_);
  std::optional<SideSeek> seek;
  tell([&](SideStream& stream) {
    stream.note_duration(duration);
    seek = stream.take_seek();
  });
  if (!seek) return true;
  // A pipeline seeks through one sink after another, and stops one element after another. If the
  // source has other readers, a seek of ours in between could hang it or a queue.
  PipelineLock pipeline(pad_);
  const bool may_send =
      is_sole_reader(pad_) || pipeline.await([&] { return main_state().flushing; });
  const guint32 seqnum = seek->seqnum.value_or(gst_util_seqnum_next());
  tell([&](SideStream& stream) {
    may_send ? stream.note_sending_seek(seqnum) : stream.postpone(*seek);
  });
  if (!may_send) return false;
  const bool obeyed = send_seek(pad_, *seek, seqnum, duration);
  CUDAOPS_DEBUG(element_, GST_PAD_NAME(pad_), obeyed ? " has been sought to " : " cannot seek to ",
                time_text(seek->start));
  tell([&](SideStream& stream) { stream.note_answer(*seek, obeyed); });
  return true;
}

}  // namespace cudaops
